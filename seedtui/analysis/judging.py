"""Measures findings of one kind, and gives each its verdict."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np

from seedtui.analysis import influence
from seedtui.analysis.finding import Effects, Finding, Influence, Tally
from seedtui.analysis.groups import Flags, Floats
from seedtui.analysis.kinds.base import Kind, Scale, Subject
from seedtui.analysis.kinds.means import error_and_degrees
from seedtui.analysis.matched import Matched
from seedtui.analysis.sentences import Writer
from seedtui.analysis.student import ALPHA
from seedtui.analysis.verdicts import (
    FEWEST_SEEDS_TO_BE_CLEAR,
    Evidence,
    across_draws,
    across_seeds,
)


class Judge:
    """Measures every column of `matched` at once, and then makes a finding of each."""

    def __init__(self, kind: Kind, matched: Matched, *, one_draw: bool) -> None:
        self._kind = kind
        self._matched = matched
        self._by_seed = one_draw and kind.of_means
        self._measured = kind.measure(matched)
        self._signs = np.sign(self._measured.estimate - kind.no_effect)
        self._clear = self._clearly_on_one_side()
        self._hangs_on, self._without = influence.seeds_that_draws_hang_on(
            kind, matched, self._measured
        )

    def findings(
        self, subjects: Sequence[Subject], decimals: Mapping[str, int]
    ) -> Iterator[Finding]:
        for column, subject in enumerate(subjects):
            in_unit = max(decimals[metric.name] for metric in subject.metrics)
            yield self._finding(column, subject, self._kind.decimals or in_unit)

    def _finding(self, column: int, subject: Subject, decimals: int) -> Finding:
        kind, estimates = self._kind, self._measured.estimate[column]
        scale = kind.scale(estimates)
        if self._by_seed:
            evidence = self._across_seeds(column)
        else:
            evidence = across_draws(estimates, self._signs[column], self._clear[column], scale)
        effects = self._effects(column)
        writer = Writer(kind, subject, decimals, evidence, effects)
        of_models = len(subject.models) == 2
        win = int(self._matched.better[column, 0]) if of_models else 1
        tally = Tally(evidence.count(win), evidence.count(0), evidence.count(-win))
        hangs_on, draw_hangs_on = self._influences(column, scale, evidence, writer)
        return Finding(
            kind=kind.name,
            metrics=tuple(metric.name for metric in subject.metrics),
            models=subject.models,
            across=evidence.across,
            title=writer.title,
            sentence=writer.sentence(self._matched, column),
            verdict=evidence.verdict,
            sign_changes=evidence.mixed and (of_models or not self._by_seed),
            estimate=evidence.estimate,
            interval=evidence.interval,
            p=evidence.p,
            no_effect=kind.no_effect,
            decimals=decimals,
            signs=evidence.signs,
            tally=tally if sum(tally) else None,
            effects=effects,
            hangs_on=hangs_on,
            draw_hangs_on=draw_hangs_on,
            needed=writer.needed(),
            aside=kind.aside(effects),
        )

    def _clearly_on_one_side(self) -> Flags:
        if self._measured.p is None:
            return np.zeros(self._signs.shape, bool)
        draws = np.count_nonzero(~np.isnan(self._signs), axis=-1, keepdims=True)
        enough = (self._matched.n >= FEWEST_SEEDS_TO_BE_CLEAR) & (np.abs(self._signs) == 1)
        clear: Flags = enough & (self._measured.p <= ALPHA / draws)
        return clear

    def _effects(self, column: int) -> Effects:
        measured = self._measured
        nothing = np.full(len(self._matched.draws), np.nan)
        low, high = (
            (end[column] for end in measured.interval) if measured.interval else [nothing] * 2
        )
        return Effects(
            draws=self._matched.draws,
            n=self._matched.n[column],
            estimate=np.where(
                np.isinf(measured.estimate[column]), np.nan, measured.estimate[column]
            ),
            low=low,
            high=high,
            sign=self._signs[column],
            clear=self._clear[column],
            hangs_on=self._hangs_on[column],
            without=self._without[column],
            details={name: values[column] for name, values in measured.details.items()},
        )

    def _across_seeds(self, column: int) -> Evidence:
        matched, draw = self._matched, (column, 0)
        first, second = matched.first, matched.second
        estimate, n = float(self._measured.estimate[draw]), int(matched.n[draw])
        if not np.isfinite(estimate) or max(first.n[draw], second.n[draw]) == 1:
            return Evidence("seeds", np.zeros(0), n=0, of_one_sign=False)
        if matched.paired[draw]:
            differences = matched.differences
            signs = np.sign(differences.values[column, differences.present[column]])
            of_one_sign = abs(signs.sum()) == len(signs)
        else:
            signs = np.zeros(0)
            of_one_sign = first.min[draw] > second.max[draw] or first.max[draw] < second.min[draw]
        error, degrees = (float(values[draw]) for values in self._error_and_degrees)
        return across_seeds(estimate, error, degrees, n=n, signs=signs, of_one_sign=of_one_sign)

    def _influences(
        self, column: int, scale: Scale, evidence: Evidence, writer: Writer
    ) -> tuple[Influence | None, Influence | None]:
        estimates, without = self._measured.estimate[column], self._without[column]
        hanging = np.flatnonzero(self._hangs_on[column] != np.array(None))
        if evidence.side == 0:
            whole = None
        elif len(only := np.flatnonzero(~np.isnan(estimates))) == 1:
            seed = self._hangs_on[column, only[0]]
            return (None if seed is None else writer.influence(seed, without[only[0]])), None
        else:
            found = influence.seed_that_average_hangs_on(
                self._kind, self._matched, scale, estimates, self._left_out[column]
            )
            whole = writer.influence(*found) if found else None
        if len(hanging) == 0:
            return whole, None
        # An effect that is left undefined has moved by all of itself.
        after = np.nan_to_num(without[hanging], nan=self._kind.no_effect)
        draw = hanging[np.argmax(np.abs(estimates[hanging] - after))]
        return whole, writer.influence_on_draw(draw, len(hanging) - 1)

    @cached_property
    def _left_out(self) -> Floats:
        return influence.seeds_left_out(self._kind, self._matched, self._measured)

    @cached_property
    def _error_and_degrees(self) -> tuple[Floats, Floats]:
        return error_and_degrees(self._matched)
