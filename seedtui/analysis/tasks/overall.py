"""All that a report says of one metric over all tasks."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from seedtui.analysis.digits import decimals_for
from seedtui.analysis.finding import Finding, Mark, findings_against, marks_of
from seedtui.analysis.groups import Floats
from seedtui.analysis.layout import Layout
from seedtui.analysis.multiplicity import MOST_FOR_ALL_PAIRS, MOST_RIVALS, among_models
from seedtui.analysis.options import Options
from seedtui.analysis.tasks.aggregates import (
    Aggregate,
    Profile,
    aggregates,
    mean_ranks,
    profiles,
)
from seedtui.analysis.tasks.leads import Lead
from seedtui.analysis.tasks.runs import iqm
from seedtui.analysis.tasks.suite import Suite
from seedtui.data.scores import Scores

MOST_METRICS = 4


@dataclass(frozen=True, eq=False)
class OverTasks:
    """Models go by their names here, with no task."""

    metric: str
    tasks: tuple[str, ...]
    models: tuple[str, ...]
    """The best first: by IQM, or with no common scale by mean rank."""
    reference: str
    """The baseline, or else the first model."""
    has_baseline: bool
    mean_ranks: Mapping[str, float]
    findings: tuple[Finding, ...]

    is_normalised: bool
    decimals: int
    aggregates: tuple[Aggregate, ...]
    """These, the profiles and the task means are empty where the tasks share no scale."""
    profiles: Mapping[str, Profile]
    task_means: Mapping[str, Floats]

    @cached_property
    def against(self) -> dict[str, Finding]:
        """Each model's difference from the reference."""
        return findings_against(self.reference, self.findings)

    @cached_property
    def marks(self) -> dict[str, Mark]:
        """Against the reference, on these tasks. A model that was not compared has none."""
        own: Mark = "baseline" if self.has_baseline else "best"
        return marks_of(self.models, self.against) | {self.reference: own} if self.against else {}


def suites(layout: Layout, scores: Scores) -> Iterator[Suite]:
    """A file of scales is for the leading metric.

    The splits and targets of one table share their rows, so they are not pooled as if they were
    independent tasks.
    """
    are_pooled = len(layout.tasks) > 1 and not layout.design.cuts_one_table
    for place, name in enumerate(layout.compared_on[:MOST_METRICS] if are_pooled else ()):
        yield Suite(layout, layout.metric(name), {} if place else scores.scales)


def over_tasks(suite: Suite, options: Options) -> OverTasks:
    runs, top = suite.runs(), suite.top
    ranks = mean_ranks(runs, suite.better)
    if top is None:
        models = sorted(runs, key=ranks.__getitem__)
    else:
        models = sorted(runs, key=lambda name: -suite.better * iqm(runs[name]).value)
    has_baseline = options.baseline in runs
    reference = str(options.baseline) if has_baseline else models[0]
    rivals = [name for name in models if name != reference]
    if has_baseline:
        pairs = [(name, reference) for name in rivals]
    else:
        is_few = len(models) <= MOST_FOR_ALL_PAIRS
        met = combinations(models, 2) if is_few else ((reference, m) for m in rivals[:MOST_RIVALS])
        pairs = [
            (a, b) if suite.models.index(a) < suite.models.index(b) else (b, a) for a, b in met
        ]

    typical = float(np.median([np.median(np.abs(own.values)) for own in runs.values()]))
    decimals = max(decimals_for(max(typical, top or 0), 0) - 1, 0)
    leads = [
        Lead(suite, pair, runs).finding(decimals, options.margin, has_baseline=has_baseline)
        for pair in pairs
    ]
    scaled = {} if top is None else {name: runs[name] for name in models}
    return OverTasks(
        metric=suite.metric.name,
        tasks=tuple(suite.tasks),
        models=tuple(models),
        reference=reference,
        has_baseline=has_baseline,
        mean_ranks=ranks,
        findings=tuple(among_models(leads, len(models), reference, has_baseline=has_baseline)),
        is_normalised=bool(suite.scales),
        decimals=decimals,
        aggregates=tuple(
            found
            for name, own in scaled.items()
            for found in aggregates(suite, name, own, top or 1)
        ),
        profiles=profiles(scaled) if scaled else {},
        task_means={name: own.by_task.mean for name, own in scaled.items()},
    )
