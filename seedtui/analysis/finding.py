"""A finding: a claim with a signed effect in each draw, and a verdict."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from seedtui.analysis.groups import Flags, Floats, Integers

Verdict = Literal["reverses", "holds", "on_average", "unsettled", "one_draw", "undefined"]
Across = Literal["draws", "seeds", "tasks"]
Mark = Literal["best", "baseline", "tied", "ahead", "behind"]
"""Tied models cannot be told from the best or the baseline. Only a baseline has any ahead of it."""
Interval = tuple[float, float]
Ids = NDArray[np.object_]


class Tally(NamedTuple):
    """Wins, ties and losses of the first model. Elsewhere a positive effect counts as a win."""

    wins: int
    ties: int
    losses: int


@dataclass(frozen=True, eq=False)
class Effects:
    """A finding in each draw: arrays of one length, with NaN for what is undefined."""

    draws: Ids
    n: Integers
    estimate: Floats
    low: Floats
    high: Floats
    sign: Floats
    """1, 0 or -1. A ratio whose held-out spread is 0 has a sign and no estimate."""
    clear: Flags
    """Whether the draw is clearly on its side."""
    hangs_on: Ids
    """The seed without which the effect halves or changes sign, or None."""
    without: Floats
    """The effect without that seed."""
    details: Mapping[str, Floats]
    """`spearman` for a correlation. For a ratio, `held_out_` and `shifted_` `spread` and `sd`."""


@dataclass(frozen=True)
class Influence:
    """A seed or a task without which an effect halves or changes sign."""

    seed: str | None
    draw: str | None
    """None when the effect is the whole finding's."""
    without: float | None
    sentence: str
    task: str | None = None


@dataclass(frozen=True)
class Needed:
    """About how many draws or seeds in all would settle the margin, or the effect seen."""

    count: int | None
    """None when the effect is too small for a sweep of practical size."""
    unit: Across
    sentence: str


@dataclass(frozen=True)
class Comparison:
    """What a difference between two models adds to a finding."""

    better: str | None
    """The model with the better mean. The verdict says whether to believe it."""
    paired: bool
    left_out: tuple[str, ...]
    """Seeds that only one of the two has."""
    left_out_in: tuple[str, ...]
    """The draws in which that is so. Empty if there is only one draw."""
    probability: float | None
    """That the first model beats the second in one trial, with a tie as half."""
    holm_p: float | None
    matters: Literal["yes", "no", "unsettled"] | None
    """Whether the interval lies beyond the margin or inside it. None if no margin applies."""
    sentence: str
    probability_interval: Interval | None = field(default=None, kw_only=True)
    """Over all tasks only."""


@dataclass(frozen=True, eq=False)
class Finding:
    kind: str
    metrics: tuple[str, ...]
    models: tuple[str, ...]
    across: Across
    title: str
    sentence: str
    verdict: Verdict
    verdict_alone: Verdict
    """Had this been the only comparison, as it is for a claim that was named beforehand."""
    sign_changes: bool
    estimate: float | None
    interval: Interval | None
    p: float | None
    error: float | None
    """The corrected standard error, on the scale of the average. None with no scatter."""
    degrees: float | None
    turn: int
    """−1 where the words read second − first, so that the leader comes first, and otherwise 1."""
    no_effect: float
    decimals: int
    signs: Floats
    """Of each draw, or of each seed when `across` is "seeds". Empty for unpaired seeds."""
    tally: Tally | None
    effects: Effects
    hangs_on: Influence | None = None
    draw_hangs_on: Influence | None = None
    """Among the draws that hang on one seed, the one that it moves furthest."""
    needed: Needed | None = None
    comparison: Comparison | None = None
    aside: str = ""
    caveat: str = ""
    """What the verdict takes for granted. It ends the sentence."""
    statistic: Literal["mean", "iqm", "net_wins"] = "mean"
    interval_over_tasks: Interval | None = None
    """On tasks like these. Across tasks, `models` are names and `effects.draws` are tasks."""

    def mark_of(self, model: str) -> Mark:
        """Of one of the two models in a difference, against the other."""
        if not (self.is_settled and self.comparison):
            return "tied"
        return "ahead" if self.comparison.better == model else "behind"

    @property
    def holm_p(self) -> float | None:
        return self.comparison.holm_p if self.comparison else None

    @property
    def is_settled(self) -> bool:
        return self.verdict in ("holds", "on_average")

    @property
    def key(self) -> tuple[str, tuple[str, ...], tuple[str, ...]]:
        """Names the same finding in another report on the same run."""
        return self.kind, self.metrics, self.models

    @property
    def remarks(self) -> tuple[str, ...]:
        """The sentences that follow the main one."""
        parts = (self.comparison, self.hangs_on, self.draw_hangs_on, self.needed)
        return tuple(filter(None, [self.aside, *(part.sentence for part in parts if part)]))
