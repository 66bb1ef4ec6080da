"""A Markdown page: the tables that hold seeds' scores, with the headings that they stand under."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from seedtui.data.notes import remark
from seedtui.errors import SeedtuiError
from seedtui.readers import names
from seedtui.readers import vocabulary as known
from seedtui.readers.blobs import Blob
from seedtui.readers.formats.base import Format
from seedtui.readers.formats.text import FORMAT as TEXT
from seedtui.readers.names import Kind
from seedtui.readers.numbers import clean, numeral
from seedtui.readers.raw import POSITION, RawTable, distinct_names, free_name
from seedtui.readers.tokens import ID_KINDS, id_kind, tokens
from seedtui.wording import counted

_HEADING = re.compile(r"(#{1,6}) +(.*)")
_RULE = re.compile(r"[ \t:|-]{3,}")
_MARKUP = re.compile(r"\*\*|`|</?\w{1,6}>|\[(?=[^\[\]]{1,200}\]\()|\]\([^()]{0,500}\)")
_LIST = re.compile(
    r"(?m)^\W{0,9}(\w[\w ]{0,40}?) ?[:=] ?(?:[\w.]{1,30}\()?"
    r"\[((?: ?-?\d+\.\d+,){2,999} ?-?\d+\.\d+)\]"
)


@dataclass
class _Found:
    headings: dict[int, str]
    header: tuple[str, ...]
    rows: dict[int, list[str]] = field(default_factory=dict)


def _is_rule(line: str) -> bool:
    return "|" in line and "--" in line.replace(":", "-") and bool(_RULE.fullmatch(line))


def _recognises(blob: Blob) -> bool:
    if blob.suffix in FORMAT.suffixes:  # A page with no table may still list its runs.
        has_table = any(map(_is_rule, blob.text.split("\n")))
        return has_table or bool(_listed_scores(blob.text)) or not TEXT.recognises(blob)
    lines = blob.head.split("\n")
    return any(map(_HEADING.fullmatch, lines)) and any(map(_is_rule, lines))


def _cells(line: str) -> list[str]:
    inner = line.strip().removeprefix("|").removesuffix("|")
    return [clean(_MARKUP.sub("", cell)) for cell in re.split(r"(?<!\\)\|", inner)]


def _tables(text: str) -> list[_Found]:
    found: list[_Found] = []
    headings: dict[int, str] = {}
    above, is_open, is_code = "", False, False
    for number, line in enumerate(text.split("\n"), 1):
        is_code ^= line.startswith("```")
        is_open &= "|" in line
        if (heading := _HEADING.fullmatch(line)) and not is_code:
            headings = {at: title for at, title in headings.items() if at < len(heading[1])}
            headings[len(heading[1])] = clean(_MARKUP.sub("", heading[2])).strip("# ")
        elif is_open and not _is_rule(line):
            found[-1].rows[number] = _cells(line)
        elif not is_open and "|" in above and _is_rule(line):
            found.append(_Found(headings, tuple(distinct_names(_cells(above)))))
            is_open = True
        above = line
    return [table for table in found if table.rows]


def _likeness_to_trials(tables: list[_Found]) -> tuple[bool, int]:
    first = tables[0]
    said = [*first.header, *(title for one in tables for title in one.headings.values())]
    said += [cells[0] for cells in first.rows.values()]
    has_ids = any(names.kind(name) in ID_KINDS or tokens(name).ids for name in said)
    cells = (cell for one in tables for row in one.rows.values() for cell in row)
    return has_ids, sum(numeral(cell) is not None for cell in cells)


def _listed_scores(text: str) -> dict[str, list[str]]:
    """As in `Test scores: [0.871, 0.869, 0.872]`. With a name twice, whose they are is unknown."""
    found = [(" ".join(name.split()), items.split(",")) for name, items in _LIST.findall(text)]
    found = [(name, items) for name, items in found if _names_runs_scores(name)]
    lists = {name: [item.strip() for item in items] for name, items in found}
    return lists if len(lists) == len(found) and len(set(map(len, lists.values()))) == 1 else {}


def _names_runs_scores(name: str) -> bool:
    is_other = (known.SIDE_LISTS | known.HISTORIES).intersection(names.words(name))
    is_knob = names.kind(name) not in (Kind.SCORE, Kind.UNKNOWN)
    return bool(names.measure(name) or names.is_split(name)) and not (is_other or is_knob)


def _read(blob: Blob) -> RawTable:
    alike: dict[tuple[str, ...], list[_Found]] = defaultdict(list)
    for table in (found := _tables(blob.text)):
        alike[tuple(map(names.folded, table.header))].append(table)
    has_ids = any(_likeness_to_trials(tables)[0] for tables in alike.values())
    if not has_ids and (lists := _listed_scores(blob.text)):
        places = range(1, len(next(iter(lists.values()))) + 1)
        kinds = {POSITION: Kind.PLACE} | dict.fromkeys(lists, Kind.SCORE)
        return RawTable({POSITION: places, **lists}, kinds=kinds)
    if not alike:
        raise SeedtuiError(f"{blob.name} holds no table. Save the scores as CSV or JSON.")
    tables = max(alike.values(), key=_likeness_to_trials)
    if others := len(found) - len(tables):
        text = f"Left out {counted(others, 'table')} with other columns than the one that was read."
        blob.notes.append(remark("other_tables", text))
    header = tables[0].header
    records: list[dict[str, Any]] = []
    kinds = {}
    for table, described in zip(tables, _described(tables, kinds), strict=True):
        records += [described | dict(zip(header, row, strict=False)) for row in table.rows.values()]
    read = RawTable.of_records(records, blob.name)
    return RawTable(read.columns, [line for table in tables for line in table.rows], kinds)


def _described(tables: list[_Found], kinds: dict[str, Kind]) -> list[dict[str, str]]:
    """What sets each table apart: the ids in its headings, the rest of them, or else its number."""
    header = tables[0].header
    described: list[dict[str, str]] = [{} for _ in tables]
    for level in sorted({level for table in tables for level in table.headings}):
        titles = [table.headings.get(level, "") for table in tables]
        if len(set(titles)) < 2:
            continue
        found = [tokens(title) for title in titles]
        labels = [one.label if one.ids else title for one, title in zip(found, titles, strict=True)]
        column = free_name("section", [*header, *kinds])
        kinds |= {column: Kind.NAME} if any(labels) else {}
        for own, label, one in zip(described, labels, found, strict=True):
            own |= ({column: label} if any(labels) else {}) | one.ids
            kinds |= {key: kind for key in one.ids if (kind := id_kind(key))}
    if len({tuple(own.items()) for own in described}) < len(tables):
        kinds[column := free_name("table", header)] = Kind.NAME
        for number, own in enumerate(described, 1):
            own[column] = f"table {number}"
    return described


FORMAT = Format((".md", ".markdown"), _recognises, _read)
