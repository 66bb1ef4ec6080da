"""How the trials were made, which decides the rules that judge them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from seedtui.data.plan import Plan

Axis = Literal["draw", "seed"]

SeedIds = Literal["seeds", "folds", "repeats", "places"]
"""What the seed column holds. Repeats are numbered runs; places are only positions in a list."""

Pairing = Literal["paired", "unpaired"]

EVEN_ODDS = 0.5
ASSUMED_TEST_SHARE = 0.3
"""Of resplits that do not say. It errs on the safe side for the usual 0.1 to 0.3."""


@dataclass(frozen=True)
class ScoredRows:
    """The rows that a metric is measured on."""

    side: str
    """Names the stored predictions and labels."""
    measure: str
    """Its name in `seedtui.measures`."""
    count: int | None = None
    is_fixed: bool = False
    """Every draw has the very same rows."""


@dataclass(frozen=True)
class Design:
    """The default is the plainest: real seeds that set the training, in independent draws."""

    seed_ids: SeedIds = "seeds"

    splitter: str = ""
    """The split that the seed sets, as in "UMAP and KMeans split". Empty if it sets none."""

    resplit_by: tuple[Axis, ...] = ()
    """The axes along which one data set is cut again, so that trials share rows."""

    draws_are_folds: bool = False
    """Each seed deals the folds afresh, so the trials of one draw have nothing in common."""

    draw_names: tuple[str, ...] = ()
    """What Scores call draws 1, 2 and so on, where each stands for something, such as a site."""

    test_share: float | None = None
    """Of each such cut: test rows over training and test rows. None if it is unknown."""

    scored_rows: Mapping[str, ScoredRows] = field(default_factory=dict)
    """By metric, where they are known."""

    splits: Mapping[str, str] = field(default_factory=dict)
    """By model name, a checksum of what decides its rows. Models that differ are not paired."""

    thresholds: Mapping[str, float] = field(default_factory=dict)
    """By task, the risk above which a row counts as positive, where it is not one half."""

    plan: Plan | None = None
    """The looks at which a sweep may stop early."""

    pairing: Pairing | None = None
    """The user's word on whether models meet seed by seed. It is never stored."""

    def overlap(self, axis: Axis) -> float:
        """Nadeau and Bengio's n_test / n_train, which is added to 1/n for resplits on an axis."""
        share = self.test_share or ASSUMED_TEST_SHARE
        return share / (1 - share) if axis in self.resplit_by else 0.0

    @property
    def pools_trials(self) -> bool:
        """Whether every trial is a resplit of its own, as in repeated cross-validation."""
        return {"draw", "seed"} <= set(self.resplit_by)

    @property
    def cuts_one_table(self) -> bool:
        """Whether any tasks are the splits and targets of one table, and so share rows."""
        return any(self.splits.values())

    def threshold(self, task: str) -> float:
        return self.thresholds.get(task, EVEN_ODDS)

    @property
    def repeat(self) -> str:
        """What to call one of a draw's trials."""
        return {"seeds": "seed", "folds": "fold"}.get(self.seed_ids, "repeat")
