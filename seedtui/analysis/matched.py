"""Two sets of scores, matched by draw and seed: what every kind of finding is measured on."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from seedtui.analysis.finding import Ids
from seedtui.analysis.groups import Flags, Floats, Groups, Integers, Sample, minus
from seedtui.analysis.layout import Layout

FEWEST_PAIRS = 3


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

    @property
    def groups(self) -> Groups:
        return self.first.groups

    @cached_property
    def magnitude(self) -> Floats:
        return np.fmax(self.first.magnitude, self.second.magnitude)

    @cached_property
    def n(self) -> Integers:
        return np.minimum(self.first.n, self.second.n)

    @cached_property
    def differences(self) -> Sample:
        return Sample(minus(self.first.values, self.second.values), self.groups, self.magnitude)

    @cached_property
    def paired(self) -> Flags:
        paired: Flags = self.differences.n == np.maximum(self.first.n, self.second.n)
        return paired


def match_metrics(layout: Layout, model: str, metrics: Sequence[tuple[str, str]]) -> Matched:
    """One model's scores on pairs of metrics, for the seeds that have both."""
    rows = layout.rows(model)
    firsts, seconds = (layout.columns(side) for side in zip(*metrics, strict=True))
    first, second = layout.values[firsts, rows], layout.values[seconds, rows]
    alone = np.isnan(first) != np.isnan(second)
    places = layout.draw_codes[rows], layout.seed_codes[rows]
    return _matched(layout, first, second, alone, layout.better[firsts], *places)


def match_models(layout: Layout, models: Sequence[str], metrics: Sequence[str]) -> Matched:
    """Two models' scores. A draw in which they share too few seeds keeps them all, unpaired."""
    columns, width = layout.columns(metrics), len(layout.seed_ids)
    rows = [layout.rows(model) for model in models]
    keys = [layout.draw_codes[own] * width + layout.seed_codes[own] for own in rows]
    either = keys[0] if np.array_equal(keys[0], keys[1]) else np.union1d(*keys)
    first, second = both = np.full((2, len(columns), len(either)), np.nan)
    for values, own, own_keys in zip(both, rows, keys, strict=True):
        values[:, np.searchsorted(either, own_keys)] = layout.values[columns, own]

    draw_codes, seed_codes = np.divmod(either, width)
    draws, present = Groups.of(draw_codes), ~np.isnan(both)
    shared = draws.count(present.all(axis=0))
    # Two pairs will do when they are all that one model has: unpairing would gain it nothing.
    paired = (shared >= FEWEST_PAIRS) | ((shared == 2) & (draws.count(present).min(axis=0) == 2))
    alone = (present[0] != present[1]) & draws.each(paired)
    return _matched(layout, first, second, alone, layout.better[columns], draw_codes, seed_codes)


def _matched(
    layout: Layout,
    first: Floats,
    second: Floats,
    alone: Flags,
    better: Floats,
    draw_codes: Integers,
    seed_codes: Integers,
) -> Matched:
    groups = Groups.of(draw_codes)
    seeds, places = np.unique(seed_codes, return_inverse=True)
    return Matched(
        first=Sample(np.where(alone, np.nan, first), groups),
        second=Sample(np.where(alone, np.nan, second), groups),
        better=better,
        draws=layout.draw_ids[draw_codes[groups.starts]],
        seeds=layout.seed_ids[seeds],
        seed_codes=places,
        unmatched=alone,
    )
