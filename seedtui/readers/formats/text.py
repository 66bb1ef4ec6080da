"""Text of `name = value` or `name: value`: a file of nothing else, or a program's log."""

import re
from itertools import groupby, pairwise
from typing import Any

from seedtui.data.notes import Note, caution
from seedtui.errors import SeedtuiError
from seedtui.readers import limits, names
from seedtui.readers.blobs import Blob
from seedtui.readers.formats.base import Format
from seedtui.readers.logs import read_log
from seedtui.readers.names import Kind
from seedtui.readers.numbers import NO_SCORE, numeral
from seedtui.readers.raw import POSITION, Curve, Document, RawTable

_PAIR = re.compile(r"([^\W\d][^=:,;|\t]{0,99}?)\s*[=:](?!=)\s*(.*)")
_SHORT_PAIR = re.compile(r"([^\W\d][\w./@-]{0,99}) ?[=:] ?([^\s=;|]+?)(?:[,;|]?\s+|[,;|](?=\D)|$)")
_NAMED_NUMBER = re.compile(r"""(?<![\w@/-])([^\W\d][\w@/-]{0,40})["')]? ?[=:]\s{0,9}-?\.?\d""")
_SEED = re.compile(r"(?i)(?<![a-z])seed[ =:_#]{0,3}(\d{1,20})(?![\d.]\d|/)")
_RUN = re.compile(r"(?im)^[^\w\n]{0,80}(?:run|trial|fold)[ =:#]{1,3}(\d{1,4})(?![\d.]?\d)")
_FOLD = re.compile(r"(?im)^[^\w\n]{0,80}fold[ =:#]{1,3}\d")
_OVER_SEEDS = re.compile(
    r"(?im)^.{0,60}\b(?:over|across|of) (?:all |\d+ )?(?:seeds|runs)\b|^\W{0,80}summary"
    r"|^.{0,200}\d ?(?:±|\+/?-) ?\d"
)
_MEASURES_FIRST = re.compile(r"(?m)^(\w{1,20}(?:/\w{1,20}){0,5}): (?=[|A-Za-z])(.{1,500})$")
_SIDE_AND_VALUES = re.compile(r"([A-Za-z][A-Za-z ]{0,30}): (-?[\d.]+(?:/-?[\d.]+)*)")
_REMARK = ("#", ";", "[", "*", "=", "-")
_LOGS = (".log", ".out")
_SAMPLE = 8192
_ALIKE_LENGTHS = 1.25


def _recognises(blob: Blob) -> bool:
    lines = _lines(blob.head)[:20]
    pairs = sum(bool(_PAIR.fullmatch(line)) for line in lines)
    if blob.suffix in (".csv", ".tsv"):
        return pairs == len(lines) > 0
    if pairs * 4 >= len(lines) * 3 > 0:
        return True
    whole = blob.head.split("\n")[:20][:-1]
    is_table = any(
        len({line.count(mark) for line in whole} | {0}) == 2 and mark in whole[0]
        for mark in ",\t;"
        if len(whole) > 1
    )
    is_table = (
        is_table
        and all(re.search("[,\t;]", line) for line in whole)
        and not _NAMED_NUMBER.search(whole[0])
    )
    said = _NAMED_NUMBER.findall(blob.head + blob.text[-_SAMPLE:])
    return not is_table and (any(map(names.measure, said)) or (blob.suffix in _LOGS and bool(said)))


def _read(blob: Blob) -> RawTable | Document:
    limits.check_bytes(blob.name, len(blob.data), limits.MAX_DOCUMENT_BYTES)
    if records := _records(blob):
        return Document(records[0] if len(records) == 1 else records)
    rows: list[dict[str, Any]] = []
    curves: list[dict[str, Curve]] = []
    step_name = ""
    for seed, text in _by_trial(_MEASURES_FIRST.sub(_spelled_out, blob.text)):
        log = read_log(text)
        last = {name: float(values[-1]) for name, (_, values) in log.curves.items()}
        values = {**last, **log.values}
        kept = {
            _plain(name, values): it
            for name, it in values.items()
            if not isinstance(it, list | dict) and names.kind(name) is not Kind.STEP
        }
        if any(names.measure(name) or names.is_split(name) for name in kept):
            own = {k: v for k, v in kept.items() if not seed or names.kind(k) is not Kind.SEED}
            rows.append(own | seed)
            curves.append({name: Curve(*curve) for name, curve in log.curves.items()})
            step_name = step_name or log.step_name
            notes = [_one_of_many(note, seed) for note in log.notes]
            blob.notes += [note for note in notes if note not in blob.notes]
    if not rows:
        raise SeedtuiError(f"Found no scores in {blob.name}. Print them as in accuracy: 0.84")
    table = RawTable.of_records(rows, blob.name)
    table.kinds = dict.fromkeys(table.of_kind(Kind.DRAW, Kind.REPEAT, Kind.STATUS), Kind.FACT)
    table.kinds |= {POSITION: Kind.PLACE} | ({"fold": Kind.DRAW} if "fold" in seed else {})
    logged = {name: None for one in curves for name in one if name in table.columns}
    table.curves = {name: [one.get(name) for one in curves] for name in logged}
    table.step_name = step_name or table.step_name
    return table


def _one_of_many(note: Note, seed: dict[str, str]) -> Note:
    if seed or note.code != "step_restarts":
        return note
    return caution(note.code, f"{note} If it holds several runs, only the last was read.")


def _spelled_out(line: re.Match[str]) -> str:
    """`P/R: dev: 0.8/0.7 | test: 0.9/0.6` has `dev P`, `dev R`, `test P` and `test R`."""
    measures = line[1].split("/")
    pairs = [
        f"{side.strip()} {measure}: {value}"
        for side, values in _SIDE_AND_VALUES.findall(line[2])
        if names.is_split(side) and values.count("/") + 1 == len(measures)
        for measure, value in zip(measures, values.split("/"), strict=True)
    ]
    return " | ".join(pairs) if pairs and any(map(names.measure, measures)) else line[0]


def _plain(name: str, values: dict[str, Any]) -> str:
    """In `final val_loss: 1.9`, the first word says when, and not what."""
    when, _, rest = name.partition(" ")
    return rest if when.casefold() == "final" and rest and rest not in values else name


def _by_trial(text: str) -> list[tuple[dict[str, str], str]]:
    """A script that loops over seeds or runs leaves them all in one log."""
    seeds, runs = (_stretches(pattern, text) for pattern in (_SEED, _RUN))
    if len(seeds) > len(runs):
        return [({"seed": seed}, piece) for seed, piece in seeds]
    # A run's heading comes first, while its seed may stand anywhere among its scores.
    own = [found[1] for _, piece in runs if (found := _SEED.search(piece))]
    if len(own) == len(runs) and len(set(own)) > 1:
        return [({"seed": seed}, piece) for seed, (_, piece) in zip(own, runs, strict=True)]
    axis = "fold" if _FOLD.search(text) else POSITION
    return [({axis: run}, piece) for run, piece in runs] or _by_pass(text)


def _stretches(pattern: re.Pattern[str], text: str) -> list[tuple[str, str]]:
    """Each id that the log names in turn, with the text that is about it."""
    mentions = list(pattern.finditer(text))
    if len({int(found[1]) for found in mentions}) < 2:
        return []
    firsts = [next(same) for _, same in groupby(mentions, key=lambda found: found[1])]
    starts = [text.rfind("\n", 0, found.start()) + 1 for found in firsts]
    if read_log(text[: starts[0]]).curves:  # Each is named after its training, with its result.
        starts = [0, *(text.find("\n", found.end()) + 1 or len(text) for found in firsts)]
    else:
        summary = _OVER_SEEDS.search(text, mentions[-1].end())
        starts.append(summary.start() if summary else len(text))
    ends = zip(firsts, pairwise(starts), strict=True)
    return [(found[1], text[start:stop]) for found, (start, stop) in ends]


def _by_pass(text: str) -> list[tuple[dict[str, str], str]]:
    """Runs that were appended to one log each start with the same line, and count steps afresh.

    If that line holds a score, or a run has phases, only many passes that are alike show it.
    """
    if not _restarts(text):
        return [({}, text)]
    lines = list(filter(str.strip, text[:_SAMPLE].split("\n")[:10]))
    for start in dict.fromkeys([*lines, *(line.partition(":")[0] for line in lines)]):
        pieces = [start + piece for piece in f"\n{text}".split(f"\n{start}")[1:]]
        is_plain = start in lines and len(pieces) > 1 and not any(map(_restarts, pieces))
        if is_plain or (len(pieces) > 2 and _are_alike(pieces)):
            return [({POSITION: str(number)}, piece) for number, piece in enumerate(pieces, 1)]
    return [({}, text)]


def _restarts(text: str) -> bool:
    return any(note.code == "step_restarts" for note in read_log(text).notes)


def _are_alike(passes: list[str]) -> bool:
    """Whether each trains for about as long, and then reports on the same held-out scores."""
    lengths = [text.count("\n") for text in passes]
    if max(lengths) > _ALIKE_LENGTHS * min(lengths):
        return False
    logs = list(map(read_log, passes))
    reported = {frozenset(filter(names.is_split, log.values)) for log in logs}
    return len(reported) == 1 and all(log.curves or log.notes for log in logs)


def _records(blob: Blob) -> list[dict[str, str]]:
    """Empty unless every line is pairs, and every score a number."""
    records: list[dict[str, str]] = [{}]
    for line in _lines(blob.text):
        pairs = _pairs(line)
        if (not pairs and any(character.isdigit() for character in line)) or not all(
            map(_fits, pairs, pairs.values())
        ):
            return []
        # A key that comes round again starts the next record.
        if not pairs.keys().isdisjoint(records[-1]):
            records.append({})
        records[-1] |= pairs
    is_regular = all(record.keys() == records[0].keys() for record in records)
    has_ids = all(any(names.kind(key) is Kind.SEED for key in record) for record in records)
    is_table = len(records) > 1 and (is_regular or has_ids)
    return (
        records
        if is_table or (len(records) == 1 and records[0] and blob.suffix not in _LOGS)
        else []
    )


def _fits(key: str, cell: str) -> bool:
    if (_NAMED_NUMBER.search(cell) and "/" not in cell) or any(
        word.isdigit() for word in key.split()[1:]
    ):
        return False
    if names.kind(key) not in (Kind.SCORE, Kind.STEP) or not any(map(str.isdigit, cell)):
        return True
    return (
        numeral(cell) is not None
        or cell.casefold() in NO_SCORE
        or cell[0].isalpha()
        or cell[0] == "["
    )


def _lines(text: str) -> list[str]:
    stripped = map(str.strip, text.split("\n"))
    return [
        line
        for line in stripped
        if line
        and not (line.startswith(_REMARK) and (line[0] in "#;" or not _NAMED_NUMBER.search(line)))
    ]


def _pairs(line: str) -> dict[str, str]:
    several, start = {}, 0
    while short := _SHORT_PAIR.match(line, start):
        several[short[1]], start = short[2], short.end()
    if start == len(line):
        return several
    pair = _PAIR.fullmatch(line)
    return {pair[1]: pair[2].strip("\"'")} if pair else {}


FORMAT = Format((".txt", ".ini", ".cfg", ".properties", *_LOGS), _recognises, _read)
