"""A table of trials as arrays, grouped into cells: the seeds of one model in one draw."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from seedtui.analysis.groups import Floats, Groups, Ids, Integers, Sample
from seedtui.analysis.items import TrialItems
from seedtui.data.choices import one_setting_fact
from seedtui.data.roles import Metric
from seedtui.data.scores import DRAW, MODEL, SEED, Scores


def better_end(metric: Metric) -> int:
    """What to multiply a score by so that more is better."""
    return -1 if metric.direction == "lower" else 1


class Layout:
    def __init__(self, trials: pd.DataFrame, scores: Scores) -> None:
        self._trials, self._scores = trials, scores
        self.roles = roles = scores.roles
        self.design = scores.design
        self.task_of, self.model_of = scores.task_of, scores.model_of
        self.metrics = [metric.name for metric in roles.metrics]
        self._column = {name: column for column, name in enumerate(self.metrics)}
        self.values: Floats = np.ascontiguousarray(trials[self.metrics].to_numpy(np.float64).T)
        self.better = np.array([better_end(metric) for metric in roles.metrics], float).reshape(
            -1, 1
        )

        model_codes, model_ids = _coded(trials[MODEL])
        self.draw_codes, self.draw_ids = _coded(trials[DRAW])
        self.seed_codes, self.seed_ids = _coded(trials[SEED])
        self.draws: list[str] = self.draw_ids[np.unique(self.draw_codes)].tolist()

        self.cells = Groups.of(model_codes * len(self.draw_ids) + self.draw_codes)
        self.cell_models: Ids = model_ids[model_codes[self.cells.starts]]
        self.cell_draws: Ids = self.draw_ids[self.draw_codes[self.cells.starts]]
        self.cells_by_model = Groups.of(model_codes[self.cells.starts])
        self.models: list[str] = self.cell_models[self.cells_by_model.starts].tolist()
        self.model_index = {model: index for index, model in enumerate(self.models)}
        self.rows_by_model = Groups.of(model_codes)
        self.items = TrialItems(trials, scores)

    @cached_property
    def sample(self) -> Sample:
        """Every metric in every cell."""
        return Sample(self.values, self.cells)

    @cached_property
    def draw_means(self) -> Sample:
        """Every metric of every model, with one value a draw."""
        return Sample(self.sample.mean, self.cells_by_model, self.sample.magnitude)

    @cached_property
    def at_one_setting(self) -> "Layout | None":
        """After `--select` on a grid: the same trials, had all seeds chosen a setting together."""
        facts = {name: one_setting_fact(name) for name in self.metrics}
        scores = {name: self._trials[it] for name, it in facts.items() if it in self.roles.facts}
        return Layout(self._trials.assign(**scores), self._scores.itemless) if scores else None

    @cached_property
    def tasks(self) -> dict[str, list[str]]:
        """The models of each task."""
        tasks: dict[str, list[str]] = {}
        for model in self.models:
            tasks.setdefault(self.task_of[model], []).append(model)
        return tasks

    @cached_property
    def compared_on(self) -> list[str]:
        with_better_end = (m.name for m in self.roles.metrics if m.direction != "neither")
        return list(self.roles.compare_on or with_better_end)

    def may_pair(self, first: str, second: str) -> bool:
        """Whether a seed's id means the same to two models."""
        design = self.design
        if design.pairing:
            return design.pairing == "paired"
        splits = {design.splits.get(self.model_of[model].name, "") for model in (first, second)}
        return design.seed_ids not in ("places", "repeats") and len(splits) == 1

    def metric(self, name: str) -> Metric:
        return self.roles.metrics[self._column[name]]

    def columns(self, metrics: Sequence[str]) -> list[int]:
        return [self._column[name] for name in metrics]

    def rows(self, model: str) -> slice:
        return _stretch(self.rows_by_model, self.model_index[model])

    def cells_of(self, model: str) -> slice:
        return _stretch(self.cells_by_model, self.model_index[model])

    def seeds_at(self, rows: Integers) -> Ids:
        return self.seed_ids[self.seed_codes[rows]]


def _coded(ids: "pd.Series[str]") -> tuple[Integers, Ids]:
    return np.asarray(ids.cat.codes, np.int64), np.asarray(ids.cat.categories, np.object_)


def _stretch(groups: Groups, index: int) -> slice:
    return slice(groups.starts[index], groups.starts[index] + groups.sizes[index])
