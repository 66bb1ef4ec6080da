"""Tables whose header holds the seeds or the runs, turned into one row a value."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from seedtui.readers import names
from seedtui.readers import vocabulary as known
from seedtui.readers.cells import categories
from seedtui.readers.meaning.values import numbers_in
from seedtui.readers.names import Kind
from seedtui.readers.options import ReadOptions
from seedtui.readers.table import Table, free_name
from seedtui.readers.tokens import id_kind, tokens
from seedtui.readers.wording import named

_CHART_COLUMN = re.compile(r"(.+) - (.+?)(__MIN|__MAX)?")
_BARE_SEED = re.compile(r"[sS]?(\d{1,10})")

Heading = Mapping[str, str]
"""What a column's name says of all its cells: {"seed": "3", "name": "val_acc"}."""


def one_column_of_seeds(table: Table, options: ReadOptions) -> None:
    if not _unstack_chart(table):
        _unstack_seeds(table, options)


def _unstack_chart(table: Table) -> bool:
    """A W&B chart export: a column for each `run - metric`, and its `__MIN` and `__MAX`."""
    matches = {
        column: match for column in table.columns if (match := _CHART_COLUMN.fullmatch(column))
    }
    others = [column for column in table.columns if column not in matches]
    twins = [column for column, match in matches.items() if match[3]]
    is_chart = len(matches) > 1 and len(others) == 1 and table.kind(others[0]) is Kind.STEP
    if not twins and not is_chart:
        return False
    frame = table.frame
    if any(not frame[twin].equals(frame.get(twin[:-5], frame[twin])) for twin in twins):
        table.notes.append(
            "The chart was grouped: each line is an average, which hides the spread of its runs. "
            "Export it without grouping."
        )
    table.frame = frame.drop(columns=twins)
    table.kinds |= dict.fromkeys(others[:1], Kind.STEP)
    _melt(table, {c: {"name": m[1], "metric": m[2]} for c, m in matches.items() if not m[3]})
    # A blank says only that another run logged at this step.
    table.frame = table.frame[table.frame[table.columns[-1]].notna().to_numpy()]
    return True


def _unstack_seeds(table: Table, options: ReadOptions) -> None:
    has_seeds = any(table.varies(c) and not tokens(c).ids for c in table.of_kind(Kind.SEED))
    headings: dict[str, Heading] = {}
    for column in table.columns:
        found, bare = tokens(column), _BARE_SEED.fullmatch(column)
        if found.ids and not (has_seeds and Kind.SEED in map(id_kind, found.ids)):
            headings[column] = {**found.ids, "name": found.label}
        elif bare and not (has_seeds or options.seed_col or table.of_kind(Kind.REPEAT)):
            headings[column] = {"seed": bare[1], "name": ""}
    if len({tuple({**heading, "name": ""}.items()) for heading in headings.values()}) < 2:
        return
    rest = [column for column in table.columns if column not in headings]
    summaries = [column for column in rest if _sums_up_seeds(table, column)]
    if summaries:
        table.notes.append(f"Left out the summary columns {named(summaries)}.")
    table.frame = table.frame.drop(columns=summaries)
    for column in set(rest) - set(summaries):
        if table.kind(column) is Kind.UNKNOWN and table.is_numeric(column):
            table.kinds[column] = Kind.SETTING
    _melt(table, headings)


def _sums_up_seeds(table: Table, column: str) -> bool:
    """Beside a column for each seed, any other score can only be a summary of them."""
    said, kind = names.words(column), table.kind(column)
    is_named_so = not known.SUMMARIES.isdisjoint(said[:1] + said[-1:]) and kind is not Kind.SETTING
    return is_named_so or (kind is Kind.SCORE and table.is_numeric(column))


def _melt(table: Table, headings: Mapping[str, Heading]) -> None:
    """The values end up in the last column."""
    length = len(table.frame)
    values = np.concatenate([numbers_in(table, column) for column in headings])
    kept = table.frame.drop(columns=list(headings))
    melted = kept.take(np.tile(np.arange(length), len(headings)))
    sources = np.repeat(np.arange(len(headings)), length)
    added: dict[str, Any] = {}
    for key in dict.fromkeys(key for heading in headings.values() for key in heading):
        column, kind = free_name(key, kept.columns), id_kind(key)
        cells = [heading.get(key, "") for heading in headings.values()]
        if kind is not None:
            table.kinds[column] = kind
            cells = [cell.lstrip("0") or cell[-1:] for cell in cells]
        added[column] = categories(cells, sources)
    added[value := free_name("score", kept.columns)] = values
    table.kinds[value] = Kind.SCORE
    table.frame = pd.concat([melted, pd.DataFrame(added, index=melted.index)], axis=1)
