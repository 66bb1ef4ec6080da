"""An Analysis, what it leads with, and how much of it to show."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from seedtui.analysis.finding import Finding
from seedtui.analysis.groups import Floats
from seedtui.analysis.records import Overall, OverItems, Summary
from seedtui.analysis.result import Analysis
from seedtui.analysis.standings import Standing, Standings, standings
from seedtui.analysis.tasks.overall import OverTasks
from seedtui.data.roles import Metric, Pair
from seedtui.data.scores import DRAW, MODEL
from seedtui.present.blocks import Hint
from seedtui.present.names import ROOMY, short_names
from seedtui.wording import counted

T = TypeVar("T")

_MOST_TO_SHORTEN = 300
"""No page or screen shows more names at once, and the best models come first."""

_STANDINGS: WeakKeyDictionary[Analysis, dict[tuple[str, str], Standings]] = WeakKeyDictionary()
"""Shared by the views of one Analysis."""


@dataclass(frozen=True, eq=False)
class View:
    analysis: Analysis
    full: bool = False
    """Cut no list short."""
    name_width: int = ROOMY
    names: Mapping[str, str] = field(default_factory=dict)
    """What the user calls some of the models and tasks."""

    @property
    def pair(self) -> Pair | None:
        return self.analysis.leading_pair

    @property
    def leading_metrics(self) -> tuple[str, ...]:
        return self.analysis.leading_metrics

    @property
    def leading_reliance(self) -> list[str]:
        return self.analysis.leading_reliance

    @cached_property
    def metrics(self) -> tuple[str, ...]:
        """All of them, the leading ones first. Many shifted scores come by their width."""
        analysis = self.analysis
        named = [metric.name for metric in analysis.scores.roles.metrics]
        others = analysis.metrics if len(analysis.pairs) > 1 else named
        return tuple(dict.fromkeys([*self.leading_metrics, *self.leading_reliance, *others]))

    @property
    def luckiest_metric(self) -> str:
        """The leading score that a seed should move most."""
        return self.pair.shifted if self.pair else self.leading_metrics[0]

    @cached_property
    def models(self) -> Sequence[str]:
        """Their ids: task by task, in order on the leading metric, and last those that lack it."""
        found = (
            self.standings(task, metric)
            for task in self.tasks
            for metric in self.analysis.metrics[:1]
        )
        ranked = (standing.model for standings in found for standing in standings.models)
        return list(dict.fromkeys([*ranked, *self.analysis.models]))

    @cached_property
    def tasks(self) -> dict[str, dict[str, str]]:
        """For each task, the id of each model by its name, the best first."""
        scores, tasks = self.analysis.scores, dict[str, dict[str, str]]()
        for model in self.analysis.models:
            tasks.setdefault(scores.task_of[model], {})[scores.model_of[model].name] = model
        return tasks

    @cached_property
    def model_names(self) -> list[str]:
        """The best first."""
        model_of, ranked = self.analysis.scores.model_of, self.over_tasks
        return list(
            dict.fromkeys(
                [*(ranked.models if ranked else ()), *(model_of[m].name for m in self.models)]
            )
        )

    @property
    def over_tasks(self) -> OverTasks | None:
        """On the leading metric."""
        own = (found for found in self.analysis.over_tasks if found.metric in self.metrics[:1])
        return next(own, None)

    @property
    def curved_metrics(self) -> list[str]:
        return [metric for metric in self.metrics if metric in self.analysis.scores.curves]

    @property
    def unit(self) -> str:
        """What a mean and its SD are over."""
        design = self.analysis.scores.design
        return (
            design.repeat if self.analysis.one_draw else "fold" if design.pools_trials else "draw"
        )

    @property
    def evidence_words(self) -> str:
        """What a comparison rests on, as in "these seeds cannot tell"."""
        analysis = self.analysis
        if not (analysis.counts_items and analysis.one_draw):
            return f"{self.unit}s"
        return f"{self.unit}s and items" if analysis.seeds_varied else "items"

    def over_items(self, model: str, metric: str) -> OverItems | None:
        """Where seeds and items are all the luck."""
        return self.analysis.items.get((model, metric)) if self.analysis.one_draw else None

    @property
    def draw_noun(self) -> str:
        return "fold" if self.analysis.scores.design.draws_are_folds else "draw"

    @property
    def interval_words(self) -> str:
        """Of a difference. In a sweep that may stop early, each has the level of its own look."""
        return "planned interval" if self.analysis.scores.design.plan else "95% interval"

    def metric(self, name: str) -> Metric:
        return self.analysis.scores.roles.metric(name)

    def label(self, name: str) -> str:
        """The short name of a model or a task."""
        return self._labels.get(name, name)

    def label_of(self, model: str) -> str:
        """The short name behind an id, with the task only where there are several."""
        scores = self.analysis.scores
        name, task = self.label(scores.model_of[model].name), self.label(scores.task_of[model])
        return " on ".join(filter(None, [name, task if len(self.tasks) > 1 else ""]))

    def shortened(self, text: str) -> str:
        """A sentence of the Analysis's, with the short names."""
        if self._long_names is None:
            return text
        return self._long_names.sub(lambda name: self._labels[name[0]], text)

    def of_model(self, model: str, text: str) -> str:
        return f"{model}: {text}" if len(self.analysis.models) > 1 else text

    def over_units(self, model: str, metric: str) -> Summary | Overall | None:
        """Over the seeds of the one draw, or else over the draws."""
        analysis = self.analysis
        if analysis.one_draw:
            return analysis.summaries.get(model, analysis.draws[0], metric)
        return analysis.overall.get(model, metric)

    def standings(self, task: str, metric: str) -> Standings:
        known = _STANDINGS.setdefault(self.analysis, {})
        if (task, metric) not in known:
            known[task, metric] = standings(self.analysis, task, metric)
        return known[task, metric]

    def leads_with(self, finding: Finding) -> bool:
        """Whether it is about the leading scores alone."""
        return set(finding.metrics) <= {*self.leading_metrics, *self.leading_reliance}

    def standing(self, model: str, metric: str) -> Standing | None:
        found = self.standings(self.analysis.scores.task_of[model], metric)
        return next((standing for standing in found.models if standing.model == model), None)

    def finding(self, kind: str, pair: Pair, model: str) -> Finding | None:
        return self._findings.get((kind, (pair.held_out, pair.shifted), (model,) if model else ()))

    def overall(self) -> Iterator[Overall]:
        analysis = self.analysis
        rows = (
            analysis.overall.get(model, m) for m in analysis.metrics for model in analysis.models
        )
        return filter(None, rows)

    def scores_of(self, model: str, metric: str, draw: str | None = None) -> Floats:
        trials = self.analysis.trials
        own = trials[MODEL] == model
        own &= True if draw is None else trials[DRAW] == draw
        return trials[metric].to_numpy(np.float64)[own.to_numpy()]

    def some(self, items: Sequence[T], most: int) -> Sequence[T]:
        """All if they are few, as a line that says "1 more" saves nothing."""
        return items if self.full or len(items) <= most + 1 else items[:most]

    def rest(self, total: int, shown: int, noun: str) -> Iterator[Hint]:
        if total > shown:
            yield Hint(f"Not shown: {counted(total - shown, f'more {noun}')}", "--full")

    @cached_property
    def _labels(self) -> dict[str, str]:
        tasks, models = (
            short_names(names[:_MOST_TO_SHORTEN], self.name_width)
            for names in (list(self.tasks), self.model_names)
        )
        return {**tasks, **models, **self.names}

    @cached_property
    def _long_names(self) -> re.Pattern[str] | None:
        names = sorted((n for n, label in self._labels.items() if n != label), key=len)
        return (
            re.compile(rf"(?<!\w)({'|'.join(map(re.escape, names[::-1]))})(?!\w)")
            if names
            else None
        )

    @cached_property
    def _findings(self) -> dict[tuple[str, tuple[str, ...], tuple[str, ...]], Finding]:
        return {finding.key: finding for finding in self.analysis.findings}
