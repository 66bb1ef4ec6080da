"""The lists in a document that run over training steps."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from seedtui.readers import names, series
from seedtui.readers import vocabulary as known
from seedtui.readers.cells import numbers_of
from seedtui.readers.documents import shapes
from seedtui.readers.documents.blocks import Nodes
from seedtui.readers.documents.positions import Position
from seedtui.readers.names import Kind
from seedtui.readers.options import ReadOptions
from seedtui.readers.raw import POSITION, Curve, RawTable


def says_steps(key: str) -> bool:
    return not known.HISTORIES.isdisjoint(names.words(key))


def are_curves(nodes: Nodes, at: Position, options: ReadOptions) -> bool:
    if options.step_col == POSITION or any(map(says_steps, at.keys[-2:])):
        return True
    is_of_one_run = at.in_trial or at.block.axis == POSITION
    if is_of_one_run and names.measure(at.column) == "loss":
        return True
    if at.in_trial and not at.keys and max(map(len, nodes.values())) >= series.LONG:
        return True  # The whole of one trial's file. Inference asks about it if nothing moves.
    thinned = {row: items[:: max(len(items) // 200, 1)] for row, items in nodes.items()}
    lists = _arrays(thinned).values()
    # A short or a sorted list may as well hold the seeds' scores, so inference asks about it.
    is_sorted = all(len(set(np.sign(np.diff(values))) - {0}) == 1 for values in lists)
    if is_of_one_run:
        return series.has_trend(lists, 4)
    return not is_sorted and series.has_trend(lists, series.LONG)


def are_steps(key: str, sample: list[Any], beside: Iterable[Nodes], options: ReadOptions) -> bool:
    if options.step_col and names.matching(options.step_col, [key]):
        return True
    is_named = Kind.STEP in (names.kind(key), shapes.singular_kind(key))
    if not is_named or (steps := numbers_of(sample)) is None or not series.mostly_rises(steps):
        return False
    if not series.may_count_repeats(key.removesuffix("s")):
        return True
    return any(series.has_trend(_arrays(nodes).values(), 3) for nodes in beside)


def put_curves(
    nodes: Nodes, at: Position, steps: Nodes | None = None, step: str = POSITION
) -> None:
    if (at.kind or names.kind(at.column)) not in (Kind.SCORE, Kind.UNKNOWN):
        return
    counts = _arrays(steps or {})
    for row, values in _arrays(nodes).items():
        fits = row in counts and len(counts[row]) == len(values)
        curve = Curve(counts[row] if fits else np.arange(1.0, len(values) + 1), values)
        at.block.curves.setdefault(at.column, {})[row] = curve
    at.block.step_name = step


def put_log(nodes: Nodes, at: Position, file: str, options: ReadOptions) -> bool:
    """A trial's `history`, with a record for each step. False if it is no such thing."""
    first = shapes.first_item(max(nodes.values(), key=len))
    if not (says_steps(at.key) or any(names.kind(key) is Kind.STEP for key in first)):
        return False
    folded = series.folded([_table(items, file) for items in nodes.values()], options)
    prefix = tuple(filter(shapes.names_scores, at.name))
    for row, table in zip(nodes, folded, strict=True):
        for column, (curve,) in table.curves.items():
            if curve is not None:
                name = column if names.is_split(column) else ".".join((*prefix, column))
                at.block.curves.setdefault(name, {})[row] = curve
                at.block.step_name = table.step_name
    return any(table.curves for table in folded)


def _table(items: list[Any], file: str) -> RawTable:
    records = [item for item in items if isinstance(item, dict)]
    ends = (cell for record in records[:1] + records[-1:] for cell in record.values())
    if any(map(shapes.is_container, ends)):
        records = [shapes.flattened(record, file) for record in records]
    return RawTable.of_records(records, file)


def _arrays(nodes: Nodes) -> dict[int, series.Floats]:
    read = ((row, numbers_of(items)) for row, items in nodes.items() if isinstance(items, list))
    return {row: values for row, values in read if values is not None and len(values)}
