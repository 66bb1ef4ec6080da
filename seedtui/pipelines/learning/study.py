"""What the pipeline, its splitters and its learners hand one another."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Protocol

import pandas as pd

from seedtui.data.design import EVEN_ODDS, Design
from seedtui.data.notes import Note
from seedtui.data.trials import Arrays, Fact, TrialKey
from seedtui.pipelines.base import Context
from seedtui.pipelines.learning.columns import Floats, Positions
from seedtui.pipelines.learning.features import Features, Scaling, permutation
from seedtui.pipelines.learning.request import COLUMNS

Place = tuple[int, int]
"""A draw and a seed."""


@dataclass(frozen=True, eq=False)
class Fit:
    """Rows to train on, and by side the rows on which that model is scored."""

    train: Positions
    tests: Mapping[str, Positions]


@dataclass(frozen=True, eq=False)
class TrialFits:
    """The fits of one trial, or else why no score on it would mean anything."""

    fits: Sequence[Fit]
    objection: str | None = None
    facts: Mapping[str, Fact] = field(default_factory=dict)
    bundles: Mapping[str, Arrays] = field(default_factory=dict)
    notes: Sequence[Note] = ()


@dataclass(frozen=True, eq=False)
class Study:
    features: Mapping[str, Features]
    """By feature set."""
    truth: Floats
    classes: int
    """0 for a number."""
    clip: bool | None
    flips: Mapping[str, tuple[float, ...]]
    """The inputs to move in a fit's first side, each with its two values if they are swapped."""
    threshold: float = EVEN_ODDS
    own_columns: pd.DataFrame | None = None
    """The table as it is, if some model takes it so."""


@dataclass(frozen=True)
class Scored:
    """Rows to predict: a side as it is, or with one input moved."""

    side: str
    flip: str | None = None


@dataclass(frozen=True, eq=False)
class Scaled:
    """One fit's inputs. Each set is made when asked for, since together they may be large."""

    study: Study
    feature_set: str
    fit: Fit

    @property
    def scored(self) -> list[Scored]:
        first, sources = next(iter(self.fit.tests)), self._features.sources
        flips = (Scored(first, name) for name in self.study.flips if name in sources)
        return [*map(Scored, self.fit.tests), *flips]

    def train(self) -> Features:
        return self._scaling.apply(self._features[self.fit.train])

    def test(self, scored: Scored) -> Features:
        rows = self._features[self.fit.tests[scored.side]]
        if scored.flip is not None:
            rows = rows.flipped(scored.flip, self.study.flips[scored.flip])
        return self._scaling.apply(rows)

    def frame(self, scored: Scored | None = None) -> pd.DataFrame:
        """The training rows or some scored ones, for a model that takes columns by name."""
        table = self.study.own_columns
        if table is None or self.feature_set != COLUMNS:
            rows = self.train() if scored is None else self.test(scored)
            return pd.DataFrame(rows.matrix(), columns=rows.sources)
        frame = table.iloc[self.fit.train if scored is None else self.fit.tests[scored.side]]
        frame = frame.reset_index(drop=True)
        if scored and scored.flip is not None:
            column = frame[scored.flip]
            two = pd.concat([table[scored.flip].iloc[self.fit.train], column]).dropna().unique()
            if self.study.flips[scored.flip] and len(two) == 2:
                moved = column.mask(column.isin(two[:1]), two[1]).mask(column.isin(two[1:]), two[0])
            else:
                moved = column.iloc[permutation(len(column))].reset_index(drop=True)
            frame = frame.assign(**{scored.flip: moved})
        return frame

    @property
    def _features(self) -> Features:
        return self.study.features[self.feature_set]

    @cached_property
    def _scaling(self) -> Scaling:
        return Scaling.fit(self._features[self.fit.train], clip=self.study.clip)


Lesson = tuple[Fit, int]
"""A fit, and the seed to train it with."""

Predicted = Mapping[Scored, Floats]


class Learner(Protocol):
    """A model on a feature set."""

    def predict(self, study: Study, lessons: Sequence[Lesson]) -> list[Predicted | Exception]:
        """For each lesson, its predictions or what stopped them. The rest go on."""


Cutter = Callable[[Sequence[Place], Mapping[Place, Arrays]], Mapping[Place, TrialFits]]
"""A splitter's part on the worker: from the places, and the arrays known of some, to splits."""


@dataclass(frozen=True)
class Batch:
    """The trials of one job, and what it needs to split for them."""

    keys: Sequence[TrialKey]
    cutter: Cutter
    known: Mapping[Place, Arrays] = field(default_factory=dict)


class Splitter(Protocol):
    @property
    def settings(self) -> Mapping[str, Any]:
        """What decides the splits, beside the table and the request."""

    @property
    def design(self) -> Design:
        """All but its `scored_rows` and `splits`."""

    @property
    def checksum(self) -> str:
        """The same for runs that have the same rows on each side."""

    @property
    def sides(self) -> Mapping[str, tuple[int | None, bool]]:
        """Each scored side's size, if it has one, and whether it is the same in every draw."""

    @property
    def facts(self) -> Sequence[str]: ...

    @property
    def notes(self) -> Sequence[Note]: ...

    def batches(
        self, missing: Sequence[TrialKey], study: Study, context: Context
    ) -> Iterable[Batch]: ...
