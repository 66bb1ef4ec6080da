"""Two sets of scores, matched by draw and seed: what every kind of finding is measured on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from seedtui.analysis.groups import Flags, Floats, Groups, Ids, Integers, Sample, minus
from seedtui.analysis.layout import Layout

FEWEST_PAIRS = 3
_KEPT_BY_PAIRING = 2 / 3


@dataclass(frozen=True, eq=False)
class Matched:
    """Each column is one finding, and each group one draw."""

    first: Sample
    second: Sample
    better: Floats
    """For each column, 1 if more of `first` is better and otherwise -1."""
    draws: Ids
    seeds: Ids
    seed_codes: Integers
    """Each row's place in `seeds`."""
    unmatched: Flags
    """Scores that were left out for want of a partner."""
    places: Sequence[Integers]
    """For each side, the row of each of its model's trials."""
    overlap: float
    """Between the seeds of one draw, where they are resplits."""

    @property
    def groups(self) -> Groups:
        return self.first.groups

    @property
    def sides(self) -> tuple[Sample, Sample]:
        return self.first, self.second

    @cached_property
    def magnitudes(self) -> Floats:
        """Of each row's scores."""
        return np.fmax(np.abs(self.first.values), np.abs(self.second.values))

    @cached_property
    def magnitude(self) -> Floats:
        return np.fmax(self.first.magnitude, self.second.magnitude)

    @cached_property
    def n(self) -> Integers:
        return np.minimum(self.first.n, self.second.n)

    @cached_property
    def differences(self) -> Sample:
        differences = minus(self.first.values, self.second.values)
        # A tie is exact, however large the two scores are.
        return Sample(differences, self.groups, np.where(differences == 0, 0, self.magnitudes))

    @cached_property
    def paired(self) -> Flags:
        paired: Flags = self.differences.n == np.maximum(self.first.n, self.second.n)
        return paired

    @cached_property
    def pooled(self) -> "Matched":
        """With all trials as the seeds of one draw."""
        if len(self.draws) == 1:
            return self
        whole = Groups(np.array([self.groups.rows]))
        first, second = (Sample(side.values, whole) for side in self.sides)
        return replace(self, first=first, second=second, draws=self.draws[:1])

    def rescored(self, column: int, versions: Sequence[Floats | None]) -> "Matched":
        """One finding, with a column for each version of a side's scores. None keeps a side."""
        count = max(len(version) for version in versions if version is not None)
        sides = np.array([self.first.values[column], self.second.values[column]])
        both = np.repeat(sides[:, np.newaxis], count, axis=1)
        for values, places, version in zip(both, self.places, versions, strict=True):
            if version is not None:
                values[:, places] = np.where(np.isnan(values[:, places]), np.nan, version)
        lost = (np.isnan(both) & ~np.isnan(sides[:, np.newaxis])).any(axis=0)
        first, second = (Sample(np.where(lost, np.nan, side), self.groups) for side in both)
        better = np.repeat(self.better[[column]], count, axis=0)
        return replace(self, first=first, second=second, better=better, unmatched=lost)


def match_metrics(layout: Layout, model: str, metrics: Sequence[tuple[str, str]]) -> Matched:
    """One model's scores on pairs of metrics, for the seeds that have both."""
    rows = layout.rows(model)
    firsts, seconds = (layout.columns(side) for side in zip(*metrics, strict=True))
    both = np.array([layout.values[firsts, rows], layout.values[seconds, rows]])
    alone = np.isnan(both[0]) != np.isnan(both[1])
    codes = layout.draw_codes[rows], layout.seed_codes[rows]
    places = [np.arange(both.shape[-1])] * 2
    return _matched(layout, both, alone, layout.better[firsts], *codes, places)


def trial_keys(layout: Layout, models: Sequence[str]) -> list[Integers]:
    """For each of two models, a number for each trial, which is equal for trials that meet."""
    seeds = len(layout.seed_ids)
    rows = [layout.rows(model) for model in models]
    keys = [layout.draw_codes[own] * 2 * seeds + layout.seed_codes[own] for own in rows]
    if not layout.may_pair(*models):
        keys[1] = keys[1] + seeds  # Ids that mean nothing to each other never meet.
    return keys


def match_models(layout: Layout, pairs: Sequence[Sequence[str]], metrics: Sequence[str]) -> Matched:
    """A column for each metric of each pair of models. The pairs must have equal `trial_keys`.

    A draw in which two models share too few seeds keeps them all, unpaired.
    """
    columns, seeds = layout.columns(metrics), len(layout.seed_ids)
    keys = trial_keys(layout, pairs[0])
    either = keys[0] if np.array_equal(keys[0], keys[1]) else np.union1d(*keys)
    places = [np.searchsorted(either, own) for own in keys]
    both = np.full((2, len(pairs) * len(columns), len(either)), np.nan)
    for values, side, own_places in zip(both, zip(*pairs, strict=True), places, strict=True):
        values[:, own_places] = np.vstack([layout.values[columns, layout.rows(it)] for it in side])

    draw_codes, seed_codes = np.divmod(either, 2 * seeds)
    draws, present = Groups.of(draw_codes), ~np.isnan(both)
    shared, sizes = draws.count(present.all(axis=0)), draws.count(present)
    # Two pairs will do when they are all that one model has: unpairing would gain it nothing.
    paired = (shared >= FEWEST_PAIRS) | ((shared == 2) & (sizes.min(axis=0) == 2))
    if layout.design.pairing != "paired":
        paired &= shared >= _KEPT_BY_PAIRING * sizes.max(axis=0)
    alone = (present[0] != present[1]) & draws.each(paired)
    better = layout.better[columns * len(pairs)]
    return _matched(layout, both, alone, better, draw_codes, seed_codes, places)


def _matched(
    layout: Layout,
    both: Floats,
    alone: Flags,
    better: Floats,
    draw_codes: Integers,
    seed_codes: Integers,
    places: Sequence[Integers],
) -> Matched:
    groups = Groups.of(draw_codes)
    seeds, codes = np.unique(seed_codes, return_inverse=True)
    first, second = (Sample(side, groups) for side in np.where(alone, np.nan, both))
    return Matched(
        first=first,
        second=second,
        better=better,
        draws=layout.draw_ids[draw_codes[groups.starts]],
        seeds=layout.seed_ids.take(seeds, mode="wrap"),
        seed_codes=codes,
        unmatched=alone,
        places=places,
        overlap=layout.design.overlap("seed"),
    )
