"""A table, the order of its rows, and which of its columns fit."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from seedtui.analysis.groups import Flags, Integers
from seedtui.app.tables.columns import Column, Texts, is_plot

GAP = 1


class Sort(NamedTuple):
    column: str
    descending: bool


@dataclass(frozen=True, eq=False)
class Table:
    keys: Texts = ()
    """What names each row, in this table and in the one that replaces it."""
    columns: Sequence[Column] = ()
    faint: Flags | None = None
    """The rows that no statistic uses."""
    foot: "Table | None" = None
    """Rows that stay below the others. Its columns go by name."""
    when_empty: str = ""

    def column(self, name: str) -> Column | None:
        return next((column for column in self.columns if column.name == name), None)

    def row_of(self, key: str) -> int | None:
        rows = np.flatnonzero(np.asarray(self.keys, object) == key)
        return int(rows[0]) if len(rows) else None

    def in_order(self, sort: Sort | None) -> Integers:
        """Ties keep the table's own order, whichever the direction."""
        column = self.column(sort.column) if sort else None
        if sort is None or column is None:
            return np.arange(len(self.keys))
        return np.argsort(-column.order if sort.descending else column.order, kind="stable")


def widths_in(table: Table, room: int) -> dict[Column, int]:
    """Drop spare columns and cut those that allow it, to fit. A plot takes what is left."""
    columns, foot = table.columns, table.foot or Table()
    widths = {c: max(c.width, (foot.column(c.name) or c).width) for c in columns}

    def excess() -> int:
        return sum(widths.values()) + GAP * (len(widths) - 1) - room

    for column in reversed(columns):
        if column.spare and excess() > 0:
            del widths[column]
    for column in sorted(widths, key=widths.__getitem__, reverse=True):
        if column.least and excess() > 0:
            widths[column] = max(widths[column] - excess(), min(column.least, widths[column]))
    for column in filter(is_plot, widths):
        widths[column] -= min(excess(), 0)
    return widths


def window(widths: Sequence[int], room: int, start: int, needed: int) -> list[int]:
    """The columns in view: the first, and then a stretch near `start` that holds `needed`."""

    def fits(first: int, last: int) -> bool:
        return widths[0] + sum(width + GAP for width in widths[first : last + 1]) <= room

    if len(widths) < 2:
        return list(range(len(widths)))
    first = min(max(start, 1), needed or len(widths) - 1)
    while first < needed and not fits(first, needed):
        first += 1
    while first > 1 and fits(first - 1, len(widths) - 1):
        first -= 1
    last = first
    while last + 1 < len(widths) and fits(first, last + 1):
        last += 1
    return [0, *range(first, last + 1)]
