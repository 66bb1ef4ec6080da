"""One model against another, over all tasks. Tasks are to a benchmark as draws are to a sweep."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np

from seedtui.analysis.comparisons import one_setting_test
from seedtui.analysis.finding import Comparison, Effects, Finding, Influence, Subject
from seedtui.analysis.groups import Floats, minus, snapped
from seedtui.analysis.student import ALPHA, StandardError, summed, upper_tail
from seedtui.analysis.tasks import runs as statistics
from seedtui.analysis.tasks.aggregates import around, no_narrower
from seedtui.analysis.tasks.runs import Runs
from seedtui.analysis.tasks.suite import Suite
from seedtui.analysis.verdicts import (
    FEWEST_SEEDS_TO_BE_CLEAR,
    FEWEST_TO_SETTLE,
    Evidence,
    Interval,
    Scale,
)


class Lead:
    """The first model's IQM minus the second's.

    With no common scale it is the net share of wins: of the pairs of runs on one task, the share
    in which the first is higher, less the share in which it is lower.
    """

    def __init__(self, suite: Suite, models: tuple[str, str], runs: Mapping[str, Runs]) -> None:
        self._suite, self._models = suite, models
        self._first, self._second = (runs[name] for name in models)
        self._has_scale = suite.top is not None

    @cached_property
    def evidence(self) -> Evidence:
        """On these tasks. With one run a task, only the scatter between tasks can speak."""
        signs, (estimate, terms) = np.sign(self._by_task), self._overall
        scatter = self._of_wins if not self._has_scale else statistics.on_these_tasks(*terms)
        if self._of_items is not None and self._has_scale:
            scatter = statistics.with_items(scatter, self._item_errors_of(*terms))
        elif self._of_items is not None:
            # All seeds share a task's items, so only the scatter between tasks shows their luck.
            like = statistics.on_like_tasks(terms[0])
            scatter = like if like.half_width > scatter.half_width else scatter
        if np.isnan(scatter.error):
            scatter = statistics.on_like_tasks(*terms)
        return Evidence(
            "tasks",
            signs,
            n=max(len(signs), min(self._first.tasks.sizes.min(), self._second.tasks.sizes.min())),
            of_one_sign=abs(signs.sum()) == len(signs),
            estimate=estimate,
            scale=Scale() if self._has_scale else Scale(back=lambda wins: np.clip(wins, -1, 1)),
            mean=estimate,
            error=float(scatter.error),
            degrees=float(scatter.degrees),
            half_width=float(scatter.half_width),
        )

    def finding(self, decimals: int, margin: float | None, *, has_baseline: bool) -> Finding:
        suite, models, evidence = self._suite, self._models, self.evidence
        design, win = suite.layout.design, int(suite.better)
        if layout := suite.layout.at_one_setting:
            runs = replace(suite, layout=layout).runs(models=models)
            evidence = evidence.checked_by(one_setting_test(Lead(suite, models, runs).evidence))
        if self._first.overlap and design.test_share is None:
            evidence = evidence.noting("assumed_share")
        chance = self._wins[0].value if win > 0 else 1 - self._wins[0].value
        ends = _within_one(around(2 * chance - 1, self._of_wins))
        return Finding(
            "difference",
            Subject((suite.metric,), models, design, "", models, has_baseline, win),
            evidence,
            self._effects(),
            decimals if self._has_scale else 2,
            hangs_on=self._task_it_hangs_on(evidence.mean),
            comparison=Comparison(
                probability=chance,
                probability_interval=ends and ((ends[0] + 1) / 2, (ends[1] + 1) / 2),
            ),
            margin=margin if self._is_in_own_unit else None,
            statistic="iqm" if self._has_scale else "net_wins",
            interval_over_tasks=self._over_tasks(evidence),
        )

    @cached_property
    def _of_items(self) -> StandardError | None:
        """Of the difference on each task."""
        return self._suite.item_errors(*self._models)

    def _item_errors_of(self, *terms: Runs) -> StandardError | None:
        """On each task, of the two terms' sum. Luck that the models share cancels in part."""
        paired = self._of_items
        errors = [it.items.error for it in (self._first, self._second, *terms) if it.items]
        if paired is None or len(errors) < 4:
            return paired
        first, second, first_term, second_term = errors
        twice_r = np.nan_to_num((first**2 + second**2 - paired.error**2) / (first * second))
        variance = first_term**2 + second_term**2 - twice_r * first_term * second_term
        return paired._replace(error=np.sqrt(np.maximum(variance, 0)))

    @property
    def _is_in_own_unit(self) -> bool:
        return self._has_scale and not self._suite.scales

    @cached_property
    def _wins(self) -> tuple[statistics.Estimate, statistics.Estimate]:
        sides = self._first, self._second
        return statistics.share_beaten(*sides), statistics.share_beaten(*sides[::-1])

    @cached_property
    def _net_wins(self) -> tuple[Runs, Runs]:
        won, lost = (side.working for side in self._wins)
        return won.scoring(2 * won.values), lost.scoring(-2 * lost.values)

    @cached_property
    def _of_wins(self) -> StandardError:
        scatter = statistics.on_these_tasks(*self._net_wins)
        if scatter.error != 0 or not self._by_task.any():
            return scatter
        # No run overlaps a rival's, so their ranks show no scatter. Take what chance would give.
        first, second = self._first.tasks.sizes, self._second.tasks.sizes
        errors = np.sqrt((first + second + 1) / (3 * first * second)) / len(first)
        return summed(errors, np.maximum(first + second - 2.0, 1))

    @cached_property
    def _overall(self) -> tuple[float, tuple[Runs, ...]]:
        """The estimate, and the working values whose means add up to it."""
        if not self._has_scale:
            return float(self._by_task.mean()), self._net_wins
        first, second = statistics.iqm(self._first), statistics.iqm(self._second)
        estimate = float(minus(np.array(first.value), np.array(second.value)))
        return estimate, (first.working, second.working.scoring(-second.working.values))

    @cached_property
    def _by_task(self) -> Floats:
        if self._has_scale:
            return minus(self._first.by_task.mean, self._second.by_task.mean)
        return snapped(2 * self._wins[0].working.by_task.mean - 1, np.array(1.0))

    def _over_tasks(self, evidence: Evidence) -> Interval | None:
        if len(self._suite.tasks) < FEWEST_TO_SETTLE:
            return None
        # Each of the net wins' two terms holds the whole of a task's effect.
        terms = self._overall[1] if self._has_scale else self._net_wins[:1]
        error, degrees = statistics.on_like_tasks(*terms)
        scatter = StandardError(error if error > 0 else np.array(evidence.error), degrees)
        return self._bounded(no_narrower(around(evidence.mean, scatter), than=evidence.interval))

    def _bounded(self, ends: Interval | None) -> Interval | None:
        return ends if self._has_scale else _within_one(ends)

    def _effects(self) -> Effects:
        sides = (self._first, self._second) if self._has_scale else self._net_wins
        sizes = np.array([runs.tasks.sizes for runs in sides])
        errors = np.array([runs.by_task.sd for runs in sides]) * np.sqrt(
            1 / sizes + sides[0].overlap
        )
        scatter, estimate, n = summed(errors, sizes - 1.0), self._by_task, sizes.min(axis=0)
        if self._of_items is not None and self._has_scale:
            scatter = summed(*np.nan_to_num(np.stack([scatter, self._of_items], axis=1)))
        p = upper_tail(np.abs(estimate) / scatter.error, scatter.degrees)
        half, bound = scatter.half_width, np.inf if self._has_scale else 1
        ends = np.maximum(estimate - half, -bound), np.minimum(estimate + half, bound)
        clear = (n >= FEWEST_SEEDS_TO_BE_CLEAR) & (half > 0) & (p <= ALPHA / len(n))
        return Effects.of(np.array(self._suite.tasks, object), n, estimate, ends, clear)

    def _task_it_hangs_on(self, estimate: float) -> Influence | None:
        count = len(self._suite.tasks)
        if count < FEWEST_TO_SETTLE or estimate == 0:
            return None
        if self._has_scale:
            without = self._first.iqm_without_each_task - self._second.iqm_without_each_task
        else:
            without = (self._by_task.sum() - self._by_task) / (count - 1)
        task = int(np.argmin(without / estimate))
        if without[task] / estimate > 0.5:
            return None
        return Influence(None, None, float(without[task]), task=self._suite.tasks[task])


def _within_one(ends: Interval | None) -> Interval | None:
    return ends and (max(ends[0], -1), min(ends[1], 1))
