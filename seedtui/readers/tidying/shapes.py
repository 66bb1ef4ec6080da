"""Tables whose header or cells hold the seeds or the runs, turned so that the rows do."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from seedtui.data.notes import remark
from seedtui.readers import names, summaries
from seedtui.readers import vocabulary as known
from seedtui.readers.cells import categories, numbers_of
from seedtui.readers.documents.shapes import repeats_by, singular_kind
from seedtui.readers.items.columns import names_items
from seedtui.readers.names import Kind
from seedtui.readers.numbers import clean
from seedtui.readers.options import ReadOptions
from seedtui.readers.raw import POSITION, RawTable, distinct_names, free_name
from seedtui.readers.table import Table, has_digits
from seedtui.readers.tokens import ID_KINDS, counted_alike, id_kind, tokens
from seedtui.wording import all_quoted

_BARE_SEED = re.compile(r"[sS]?(\d{1,10})")
_MOST_ROWS_AS_COLUMNS = 2000

Heading = Mapping[str, str]
"""What a column's name says of all its cells: {"seed": "3", "name": "val_acc"}."""


def upright(raw: RawTable) -> RawTable:
    """Where one row is the seed, each column is a run, and the first holds the names."""
    if not 1 < len(raw) <= _MOST_ROWS_AS_COLUMNS or len(raw.columns) < 3:
        return raw
    first, *runs = raw.columns
    header = [clean(str(cell)) for cell in raw.columns[first]]
    has_seed = any(names.kind(name) is Kind.SEED for name in header)
    if not has_seed or len(set(header)) < len(header) or raw.of_kind(Kind.SEED):
        return raw
    rows = zip(*(raw.columns[run] for run in runs), strict=True)
    columns: dict[str, Any] = dict(zip(distinct_names(header), map(list, rows), strict=True))
    columns[label := free_name("column", columns)] = runs
    return RawTable(
        columns, kinds={label: Kind.NAME}, notes=raw.notes, locate=lambda at: f"column {at + 2}"
    )


def with_one_column_of_seeds(table: Table, options: ReadOptions) -> Table:
    headings = _headings(table, options)
    if len({tuple({**heading, "name": ""}.items()) for heading in headings.values()}) < 2:
        return table
    rest = [column for column in table.columns if column not in headings]
    stored = [column for column in rest if _sums_up_seeds(table, column)]
    of_items = names_items(rest, options)
    are_classes = of_items and all(c in table.texts and c not in table.misfits for c in headings)
    values = np.array([table.numbers(column) for column in headings if not are_classes])
    if stored:
        table = table.noting(
            remark("left_out", f"Left out the summary columns {all_quoted(stored, 3)}.")
        )
    if len({heading["name"] for heading in headings.values()}) == 1 and not of_items:
        cells = (
            (c, cell, values[:, at], table.raw.place(at))
            for c in stored
            for at, cell in zip(range(len(table.frame)), table.raw.columns[c], strict=False)
        )
        table = table.noting(*summaries.stale(cells if len(table.frame) == len(table.raw) else ()))

    kept = table.frame.drop(columns=[*headings, *stored])
    # What stands beside the seeds' scores says whose they are.
    kinds = {c: Kind.NAME for c in kept.columns if _says_nothing(table, c) and not of_items}
    sources = np.repeat(np.arange(len(headings)), len(kept))
    added: dict[str, Any] = {}
    for key in dict.fromkeys(key for heading in headings.values() for key in heading):
        column, labels = (
            free_name(key, kept.columns),
            [one.get(key, "") for one in headings.values()],
        )
        if kind := id_kind(key):
            kinds[column], labels = kind, [label.lstrip("0") or label[-1:] for label in labels]
        added[column] = categories(labels, sources)
    is_named = any(
        map(names.measure, (label for c in (*added, *kept) for label in _labels(c, added, table)))
    )
    score = free_name("score" if is_named else names.score_in(table.name), kept.columns)
    frame = kept.take(np.tile(np.arange(len(kept)), len(headings)))
    in_percent = frozenset([score] if table.in_percent.issuperset(headings) else [])
    added[score] = values.ravel()
    if are_classes:
        added[score] = pd.Categorical(pd.concat(table.frame[c].astype(object) for c in headings))
    melted = replace(table, frame=frame.assign(**added), in_percent=in_percent)
    return melted.having({}, kinds | {score: Kind.SCORE})


def _says_nothing(table: Table, column: str) -> bool:
    """`folds:` may stand over the rows' names, as the corner of the header."""
    is_corner = column in table.texts and not all(map(has_digits, table.labels(column)))
    unsure = (Kind.UNKNOWN, Kind.SCORE, *((Kind.DRAW, Kind.REPEAT) if is_corner else ()))
    return column not in table.declared and table.kind(column) in unsure


def _labels(column: str, added: Mapping[str, "pd.Categorical[str]"], table: Table) -> list[str]:
    return list(added[column].categories) if column in added else table.labels(column)[:20]


def _headings(table: Table, options: ReadOptions) -> dict[str, Heading]:
    has_seeds = any(table.varies(c) and not tokens(c).ids for c in table.of_kind(Kind.SEED))
    has_runs = (
        has_seeds
        or options.seed_col
        or any(
            not (tokens(c).ids or _says_nothing(table, c))
            for c in table.of_kind(Kind.REPEAT, Kind.DRAW)
        )
    )
    candidates = [
        c
        for c in table.columns
        if c not in table.raw.curves and table.declared.get(c) in (None, Kind.SCORE, Kind.UNKNOWN)
    ]
    marked = {} if has_runs else counted_alike(candidates)
    headings: dict[str, Heading] = {}
    for column in candidates:
        found, bare = tokens(column), _BARE_SEED.fullmatch(column)
        if column in marked and "seed" in marked[column].ids and not bare:
            found = marked[column]
        if found.ids and not (has_seeds and Kind.SEED in map(id_kind, found.ids)):
            headings[column] = {**found.ids, "name": found.label}
        elif bare and not has_runs:
            headings[column] = {"seed": bare[1], "name": ""}
    return headings


def _sums_up_seeds(table: Table, column: str) -> bool:
    """Beside a column for each seed, any other score can only be a summary of them."""
    kind = table.kind(column)
    is_named_so = summaries.is_summary(column) and kind is not Kind.SETTING
    if column in table.texts:
        return is_named_so or any("±" in label for label in table.labels(column)[:20])
    return is_named_so or kind is Kind.SCORE


def with_a_row_a_run(raw: RawTable, options: ReadOptions) -> RawTable:
    """Where cells hold the list of their runs, as `[0.81, 0.79, 0.84]`."""
    lists = {c: found for c in raw.columns if (found := _lists_in(raw, c))}
    by_run = [column for column in lists if repeats_by(column)]
    seeds = [column for column in by_run if singular_kind(column) is Kind.SEED]
    scores = [column for column in by_run if column not in seeds]
    plain = [c for c in raw.of_kind(Kind.SCORE) if c not in lists]
    if not scores and all(map(summaries.is_summary, plain)):
        scores = [c for c in lists if c not in seeds and raw.kind(c) is Kind.SCORE]
    id_counts = (len(set(map(str, raw.columns[c]))) for c in raw.of_kind(*ID_KINDS))
    if not scores or raw.curves or max(id_counts, default=0) > 1:
        return raw
    lengths = list(map(len, lists[scores[0]]))
    alike = [c for c in (*seeds[:1], *scores) if list(map(len, lists[c])) == lengths]
    rows = np.repeat(np.arange(len(raw)), lengths).tolist()
    # Any other number in such a row sums its runs up.
    summing = [c for c in raw.of_kind(Kind.SCORE, Kind.UNKNOWN) if c not in lists]
    summing = [c for c in summing if numbers_of(raw.columns[c], options) is not None]
    kept = {c: list(cells) for c, cells in raw.columns.items() if c not in (*lists, *summing)}
    columns = {column: [cells[row] for row in rows] for column, cells in kept.items()}
    kinds = dict(raw.kinds)
    for column in alike:
        columns[column] = [item for items in lists[column] for item in items]
        kinds[column] = Kind.SEED if column in seeds else Kind.SCORE
    if alike[0] not in seeds:
        columns[POSITION] = [place for length in lengths for place in range(1, length + 1)]
        kinds[POSITION] = Kind.PLACE
    return RawTable(columns, kinds=kinds, notes=raw.notes, locate=lambda at: raw.place(rows[at]))


def _lists_in(raw: RawTable, column: str) -> list[list[str]] | None:
    cells = raw.columns[column]
    first = next(iter(cells), None)
    is_other = not (known.SIDE_LISTS | known.HISTORIES).isdisjoint(names.words(column))
    if not (isinstance(first, str) and first.startswith("[")) or is_other:
        return None
    lists = [[it.strip(" '\"") for it in str(cell).strip("[] ").split(",")] for cell in cells]
    return lists if numbers_of([item for items in lists for item in items]) is not None else None
