"""Which of a log's counters is its step, and each score's curve over it."""

from collections.abc import Container
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from seedtui.data.notes import Note, caution, remark
from seedtui.data.trials import Curve
from seedtui.readers.logs.shapes import LogColumns, Mentions
from seedtui.readers.names import is_split, is_training
from seedtui.wording import all_quoted

_MOST_TEST_SETS = 4


class _Climb(NamedTuple):
    """A stretch of the log in which a counter never falls."""

    lines: NDArray[np.intp]
    steps: NDArray[np.float64]
    end: float
    rises: int


def curves_in(
    log: LogColumns, named: Container[str]
) -> tuple[str, dict[str, Curve], tuple[Note, ...]]:
    """The step is the finest counter that climbs just once, which a batch in an epoch does not."""
    climbs = {name: _climbs(column) for name, column in log.counters.items()}
    steady = {name: found[0] for name, found in climbs.items() if len(found) == 1}
    if not steady:
        notes = [
            remark("step_restarts", f"No curves were kept from a log whose {name} starts again.")
            for name, found in climbs.items()
            if found
        ]
        return "", {}, tuple(notes[:1])
    step_name = max(steady, key=lambda name: steady[name].rises)
    is_counted = np.zeros(1 + max(max(it.lines) for it in log.counters.values()) + 1, bool)
    for counter in log.counters.values():
        is_counted[counter.lines] = True
    curves = {
        name: _curve(column, steady[step_name], is_counted)
        for name, column in log.scores.items()
        if len(column.lines) > 1 and (name in log.sure or name in named)
    }
    kept = {name: it for name, it in curves.items() if np.isfinite(it[1]).any() and len(it[1]) > 1}
    return step_name if kept else "", kept, ()


def earlier_results(log: LogColumns, step_name: str) -> tuple[dict[str, float], tuple[Note, ...]]:
    """The values that a later line of the same form hides at the last step, under new names.

    A program that tests on two sets often prints both results with one label.
    """
    last_step = -1
    if step_name:
        climb = _climbs(log.counters[step_name])[0]
        last_step = climb.lines[climb.steps.argmax()]
    found: dict[str, float] = {}
    repeated = []
    for name, column in log.scores.items():
        if not is_split(name) or is_training(name) or not (step_name or "test" in name.casefold()):
            continue
        lines, values = _in_order(column)
        lines, values = lines[lines >= last_step], values[lines >= last_step]
        is_few = len(lines) <= _MOST_TEST_SETS and len(np.unique(values)) > 1
        if is_few and len({log.shapes[at] for at in lines}) == 1:
            repeated.append(name)
            found |= {
                f"{name} {n} of {len(values)}": it for n, it in enumerate(values[:-1].tolist(), 1)
            }
    text = (
        f"The log ends with several values of {all_quoted(repeated)}, perhaps from different "
        f"sets. The last has that name, and the others are kept as {all_quoted(found)}."
    )
    return found, (caution("repeated_label", text),) if found else ()


def _climbs(counter: Mentions) -> list[_Climb]:
    """A lone mention, as in `restored epoch 7`, is none."""
    lines, steps = _in_order(counter)
    lines, steps = lines[np.isfinite(steps)], steps[np.isfinite(steps)]
    starts = np.flatnonzero(np.diff(steps, prepend=np.inf) < 0)
    stops = np.append(starts, len(steps))[1:]
    risen = np.cumsum(np.diff(steps, prepend=np.inf) > 0)
    ends = np.append(lines, np.inf)
    return [
        _Climb(lines[start:stop], steps[start:stop], ends[stop], rises)
        for start, stop, rises in zip(starts, stops, risen[stops - 1] - risen[starts], strict=True)
        if rises
    ]


def _curve(column: Mentions, climb: _Climb, is_counted: NDArray[np.bool_]) -> Curve:
    """A line with no step has the one before it. Of several values at a step, the last counts."""
    lines, values = _in_order(column)
    kept = (climb.lines[0] <= lines) & (lines < climb.end)
    beside_counter = kept & is_counted.take(lines, mode="clip")
    if beside_counter.sum() > 1:  # So a closing summary is not taken for the last step's value.
        kept = beside_counter
    steps = climb.steps[np.searchsorted(climb.lines, lines[kept], side="right") - 1]
    is_last = np.diff(steps, append=np.inf) > 0
    return steps[is_last], values[kept][is_last]


def _in_order(column: Mentions) -> tuple[NDArray[np.intp], NDArray[Any]]:
    lines = np.array(column.lines)
    order = np.argsort(lines, kind="stable")
    return lines[order], np.array(column.numbers)[order]
