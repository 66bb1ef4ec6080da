"""Gathers each trial's curves, from rows of steps or from cells, and its score at their end."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from seedtui.data.curves import Curves
from seedtui.data.endings import Ending, endings
from seedtui.data.notes import Note, caution
from seedtui.readers.applying.metrics import Floats, Observed
from seedtui.readers.names import Kind
from seedtui.readers.raw import Curve
from seedtui.readers.schema import Schema
from seedtui.readers.table import Table
from seedtui.wording import all_quoted

_PLAN = re.compile(
    r"(.*[./])?((max|num|n|total|train|num_train)[_-]?(epochs?|steps|iters|timesteps)|epochs)", re.I
)
_STOPPED_EARLY = re.compile(r"(.*[./])?(stopped_early|early_stopped)", re.I)
_NO_CURVE = np.zeros(0), np.zeros(0)


@dataclass
class Logs:
    step_name: str
    ends: Floats
    """The last step that each trial logged."""
    is_over: NDArray[np.bool_]
    """Whether it wrote a final value of a metric that has a curve."""
    values: dict[str, Floats] = field(default_factory=dict)
    curves: dict[str, Curves] = field(default_factory=dict)
    finals: set[str] = field(default_factory=set)
    """The metrics that are more than the end of a curve."""
    notes: list[Note] = field(default_factory=list)

    def endings(self, table: Table, rows: Any, are_stated: NDArray[np.bool_]) -> NDArray[Any]:
        """What each trial's row, of `rows`, says about the end of its training."""
        unsaid = Ending.OPEN if table.raw.origin else Ending.CLOSED
        kinds = np.where(are_stated | self.is_over, Ending.RECORDED, unsaid)
        for column in filter(_STOPPED_EARLY.fullmatch, table.columns):
            cells = table.frame[column].iloc[rows].astype(str).str.casefold()
            kinds[cells.isin(["true", "1", "1.0"]).to_numpy()] = Ending.PLANNED
        plans = np.full(len(kinds), np.nan)
        for column in filter(_PLAN.fullmatch, table.columns):
            if column != self.step_name and column not in table.texts:
                plans = np.where(np.isnan(plans), self._plans(column, table, rows), plans)
        return endings(len(kinds), kinds, plans)

    def _plans(self, column: str, table: Table, rows: Any) -> Floats:
        """The steps at which a setting says that trials end, if it counts what the log counts."""
        plans = table.numbers(column)[rows]
        furthest = pd.Series(self.ends).groupby(plans).transform("max").to_numpy()
        # A plan of 10 epochs may end at epoch 9.
        is_reached = np.abs(furthest - plans) <= np.maximum(1, 0.02 * plans)
        is_alike = "epoch" in column.casefold() and "epoch" in self.step_name.casefold()
        if table.kind(column) is Kind.SCORE or not (is_alike or is_reached.any()):
            return np.full(len(plans), np.nan)
        return np.where(is_reached, furthest, np.where(furthest < plans, plans, np.nan))


def gathered(
    table: Table, schema: Schema, observed: Mapping[str, Observed], trials: NDArray[Any], count: int
) -> Logs:
    """`trials` numbers each row's trial from 0. A row with no step holds final scores."""
    columns = schema.of(Kind.STEP)
    name = columns[0] if columns else table.raw.step_name if table.raw.curves else ""
    logs = Logs(name, np.full(count, np.nan), np.zeros(count, bool))
    order = _Order(table, columns, trials) if columns else None
    diverged: list[str] = []
    for metric, (column, rows, values) in observed.items():
        cells = (
            [table.raw.curves[column][at] for at in table.frame.index[rows]]
            if column in table.raw.curves
            else []
        )
        curves = order.curves(rows, values, count) if order else None
        is_final = ~np.isnan(values) & (order.has_no_step(rows) if order else True)
        if len(rows) == count == len(trials) and order is None:
            finals = values
        else:
            finals = np.full(count, np.nan)
            some: Any = slice(None) if is_final.all() else is_final
            finals[trials[rows[some]]] = values[some]
        if any(cells):
            curves = _with_cells(
                curves, dict(zip(trials[rows].tolist(), cells, strict=True)), count
            )
            is_final &= np.array([cell is None for cell in cells])
        if curves is None:
            logs.values[metric] = finals
            logs.finals.add(metric)
            continue
        logs.ends = np.fmax(logs.ends, curves.last_steps)
        logs.is_over[trials[rows[is_final]]] = True
        curves, last_numbers = _without_blanks(curves)
        ends = curves.before(curves.stops)
        is_own = ~np.isnan(finals) & (finals != last_numbers)
        logs.values[metric] = np.where(is_own, finals, ends)
        diverged += [metric] * bool((np.isnan(logs.values[metric]) & ~np.isnan(last_numbers)).any())
        if is_own.any() or (curves.stops - curves.starts).max() < 2:
            logs.finals.add(metric)
        if (curves.stops - curves.starts).max() > 1 or (order and order.is_flat):
            logs.curves[metric] = curves
    if diverged:
        text = f"In some trials, {all_quoted(diverged, 2)} turns blank or NaN before the end."
        logs.notes.append(caution("turns_blank", f"{text} No earlier value was put in its place."))
    return logs


class _Order:
    """Rows by trial, and then by step."""

    def __init__(self, table: Table, columns: list[str], trials: NDArray[Any]) -> None:
        keys = [table.numbers(column) for column in columns]
        self.trials, self.steps = trials, keys[0]
        self.is_complete = bool(np.isfinite(self.steps).all())
        changes = trials[1:] != trials[:-1]
        self.is_flat = bool(np.count_nonzero(changes) == trials.max() == len(trials) - 1)
        is_grouped = np.count_nonzero(changes) == trials.max()
        self.rank = None
        if not (is_grouped and (changes | (self.steps[1:] > self.steps[:-1])).all()):
            self.rank = np.argsort(np.lexsort([*reversed(keys), trials]))

    def has_no_step(self, rows: NDArray[np.intp]) -> NDArray[np.bool_] | bool:
        return False if self.is_complete else ~np.isfinite(self.steps[rows])

    def curves(self, rows: NDArray[np.intp], values: Floats, count: int) -> Curves | None:
        steps, trials = self.steps, self.trials
        if self.rank is not None or not self.is_complete or len(rows) < len(steps):
            kept = np.flatnonzero(np.isfinite(steps[rows]))
            kept = kept if self.rank is None else kept[np.argsort(self.rank[rows[kept]])]
            steps, trials, values = steps[rows[kept]], trials[rows[kept]], values[kept]
        if not len(steps):
            return None
        heads = np.flatnonzero(np.append(True, trials[1:] != trials[:-1]))
        starts, stops = np.zeros(count, np.intp), np.zeros(count, np.intp)
        starts[trials[heads]], stops[trials[heads]] = heads, np.append(heads[1:], len(trials))
        return Curves(steps, values, starts, stops)


def _with_cells(from_rows: Curves | None, cells: Mapping[int, Curve | None], count: int) -> Curves:
    return Curves.joined(
        [
            _resumed(cell)
            if (cell := cells.get(trial))
            else from_rows.of(trial)
            if from_rows
            else _NO_CURVE
            for trial in range(count)
        ]
    )


def _resumed(curve: Curve) -> Curve:
    """Where the steps go back, what was logged from there on is replaced."""
    steps, values = curve
    if (steps[1:] >= steps[:-1]).all():
        return curve
    kept = steps <= np.minimum.accumulate(steps[::-1])[::-1]
    return Curve(steps[kept], values[kept])


def _without_blanks(curves: Curves) -> tuple[Curves, Floats]:
    """With one value a step. One that goes blank while its trial goes on has diverged, and ends
    on NaN. Also each trial's last number.
    """
    steps, blank = curves.steps, np.isnan(curves.values)
    if not blank.any() and not (steps[1:] == steps[:-1]).any():
        return curves, curves.before(curves.stops)
    pieces, silences = [], []
    for trial in range(len(curves.starts)):
        own, values = curves.of(trial)
        kept = np.flatnonzero(~np.isnan(values))
        kept = kept[np.append(own[kept[1:]] != own[kept[:-1]], True)[: len(kept)]]
        pieces.append((own[kept], values[kept]))
        silences.append(own[-1] - own[kept[-1]] if len(kept) else np.nan)
    last_numbers = np.array([values[-1] if len(values) else np.nan for _, values in pieces])
    interval = max((np.diff(own).max() for own, _ in pieces if len(own) > 1), default=np.inf)
    is_stale = np.array(silences) >= interval
    # Where every trial falls silent, that is only when the metric was logged.
    if is_stale.sum() < np.count_nonzero(~np.isnan(last_numbers)):
        for trial in np.flatnonzero(is_stale).tolist():
            own, values = pieces[trial]
            pieces[trial] = np.append(own, own[-1] + interval), np.append(values, np.nan)
    return Curves.joined(pieces), last_numbers
