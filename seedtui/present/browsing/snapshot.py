"""One Analysis, indexed in the background so that any part of it can be looked up at once."""

from collections.abc import Iterable
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from seedtui.analysis import Analysis
from seedtui.analysis.groups import Flags, Floats, Integers
from seedtui.data.scores import DRAW, ID_COLUMNS, MODEL, SEED, STATUS, Scores
from seedtui.present.view import View

_NAME_WIDTH = 48
"""In sentences. A list has whole names, as far as it has room."""
_MOST_EMPTY_CELLS = 2_000_000


class TrialIndex:
    """Every trial, those left out too. A row is a position in `scores.table`."""

    def __init__(self, scores: Scores) -> None:
        self.table = table = scores.table
        self.codes: dict[str, Integers] = {
            name: np.asarray(table[name].cat.codes, np.int64) for name in (*ID_COLUMNS, STATUS)
        }
        self.ids: dict[str, NDArray[Any]] = {
            name: table[name].cat.categories.to_numpy(object) for name in (*ID_COLUMNS, STATUS)
        }
        self._code_of = {
            name: {id_: code for code, id_ in enumerate(self.ids[name])} for name in self.ids
        }
        self._cells = self.codes[MODEL] * len(self.ids[DRAW]) + self.codes[DRAW]
        self.numbers: dict[str, Floats] = {
            name: values.to_numpy(np.float64, na_value=np.nan)
            for name, values in table.infer_objects().items()
            if isinstance(name, str) and pd.api.types.is_any_real_numeric_dtype(values)
        }
        """Each metric, and each fact that is a number."""

    def of(self, model: str, draw: str | None = None) -> slice:
        """The rows of a model, or of one of its draws."""
        draws = len(self.ids[DRAW])
        if model not in self._code_of[MODEL] or (draw and draw not in self._code_of[DRAW]):
            return slice(0, 0)
        first = self._code_of[MODEL][model] * draws + self._code_of[DRAW].get(draw, 0)
        bounds = self._cells.searchsorted([first, first + (draws if draw is None else 1)])
        return slice(*bounds.tolist())

    def row(self, model: str, draw: str, seed: str) -> int | None:
        rows, code = self.of(model, draw), self._code_of[SEED].get(seed, -1)
        row: int = rows.start + int(self.codes[SEED][rows].searchsorted(code))
        return row if row < rows.stop and self.codes[SEED][row] == code else None

    def spelled(self, column: str, rows: slice | Integers) -> NDArray[Any]:
        return self.ids[column][self.codes[column][rows]]

    def distinct(self, column: str, rows: slice) -> Integers:
        """The codes of the ids that occur in some rows, in order."""
        return np.flatnonzero(np.bincount(self.codes[column][rows]))

    def among(self, column: str, ids: Iterable[str]) -> Flags:
        """For each code of a column, whether it is that of one of these ids."""
        flags = np.zeros(len(self.ids[column]), bool)
        flags[[self._code_of[column][id_] for id_ in ids if id_ in self._code_of[column]]] = True
        return flags


class Snapshot:
    """`whole` has nothing left out, and is the snapshot itself unless that is a what-if."""

    def __init__(
        self, analysis: Analysis, of: "Snapshot | None" = None, step: float | None = None
    ) -> None:
        """`of` is the snapshot that this one leaves something out of, or takes a step from."""
        self.analysis, self.step, options = analysis, step, analysis.options
        self.view = View(analysis, name_width=_NAME_WIDTH)
        self.whole: Snapshot = of if of and options.what_if else self
        self.loaded: Scores = of.loaded if of else analysis.scores
        """As they were read, whatever the step."""
        self.trials: TrialIndex = (
            self.whole.trials if self.is_what_if else TrialIndex(analysis.scores)
        )
        self.findings = {repr(f.key): f.as_read() for f in analysis.findings}
        """By a key that is the same in every snapshot, whichever model leads."""

        trials, scores = self.trials, analysis.scores
        self.models_on: dict[str, dict[str, str]] = of.models_on if of else _by_task(analysis)
        """Of each task, the id of each model by its name: all of them, the best as read first."""
        gone = [m for task in options.without_tasks for m in self.models_on.get(task, {}).values()]
        self.unused: Flags = (
            trials.among(SEED, (*options.without_seeds, *scores.roles.beside))[trials.codes[SEED]]
            | trials.among(DRAW, options.without_draws)[trials.codes[DRAW]]
            | trials.among(MODEL, gone)[trials.codes[MODEL]]
        )
        """For each trial, whether it was left out or ran beside the sweep."""
        analysis.summaries.get()  # The first look-up builds an index.

    def refined(self, analysis: Analysis) -> "Snapshot":
        """With a report that has the same rows and findings, and what the second pass adds."""
        analysis.summaries.get()
        refined = copy(self)
        refined.analysis, refined.view = analysis, replace(self.view, analysis=analysis)
        refined.whole = self.whole if self.is_what_if else refined
        return refined

    @property
    def is_what_if(self) -> bool:
        return self.whole is not self

    @property
    def what_if(self) -> str:
        """As in "at epoch 3, without seed 8". Empty for the results as they were read."""
        step = step_phrase(self.loaded, self.step)
        return ", ".join(filter(None, [step, self.analysis.options.what_if]))

    @cached_property
    def seeded_first(self) -> list[str]:
        return self.loaded.seeded_first(
            [m for own in self.models_on.values() for m in own.values()]
        )

    @cached_property
    def has_verdicts(self) -> bool:
        return any(finding.verdict != "undefined" for finding in self.analysis.findings)

    @cached_property
    def can_be_shaded(self) -> bool:
        """Not where so few draws or models share a seed that a map would be all but empty."""
        analysis, trials = self.analysis, self.trials
        rows = max(map(len, self.models_on.values())) if analysis.one_draw else len(analysis.draws)
        empty = rows * len(trials.ids[SEED]) - len(trials.table)
        return analysis.seeds_varied and rows > 1 and empty <= _MOST_EMPTY_CELLS

    def label(self, model: str) -> str:
        """The short name behind an id, without the task."""
        return self.whole.view.label(self.analysis.scores.model_of[model].name) if model else ""

    def used(self, column: str, rows: slice | Integers) -> Floats:
        """With NaN for the trials that no statistic uses."""
        return np.where(self.unused[rows], np.nan, self.trials.numbers[column][rows])


def step_phrase(scores: Scores, step: float | None) -> str:
    return "" if step is None else f"at {scores.step_name or 'step'} {step:,.12g}"


def _by_task(analysis: Analysis) -> dict[str, dict[str, str]]:
    scores, tasks = analysis.scores, dict[str, dict[str, str]]()
    for model in (*analysis.models, *scores.models):
        tasks.setdefault(scores.task_of[model], {})[scores.model_of[model].name] = model
    return tasks
