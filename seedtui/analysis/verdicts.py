"""The evidence for one finding, and the verdict that follows from it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple, Self

import numpy as np

from seedtui.analysis.groups import Floats
from seedtui.analysis.item_luck import Luck
from seedtui.analysis.student import ALPHA, upper_tail

FEWEST_TO_SETTLE = 3
FEWEST_SEEDS_TO_BE_CLEAR = 5

Verdict = Literal["reverses", "holds", "on_average", "unsettled", "one_draw", "undefined"]
Across = Literal["draws", "seeds", "tasks"]
Interval = tuple[float, float]

Caveat = Literal[
    "assumed_share",
    "before_first_look",
    "cut_to_size",
    "equal_differences",
    "fixed_rows",
    "items_unknown",
    "items_unpaired",
    "like_sizes",
    "lone_trial",
    "outvoted",
    "printed",
    "smaller_set",
]
"""What a verdict takes for granted, or what stands in its way. `present.sentences` words each."""

TestName = Literal["typical_seed", "no_scatter", "shuffle", "one_setting", "rounding", "look"]


class Test(NamedTuple):
    """A test that decides in place of the t test of the average."""

    name: TestName
    p: float
    side: int


@dataclass(frozen=True)
class Scale:
    """Where effects are averaged. `forward` takes no effect to 0."""

    forward: Callable[[Floats], Floats] = np.asarray
    back: Callable[[Floats], Floats] = np.asarray


@dataclass(frozen=True, eq=False)
class Evidence:
    """A finding's effects, taken together across draws, seeds or tasks."""

    across: Across
    signs: Floats
    """Of each draw, seed or task. Empty for unpaired seeds."""
    n: int
    """Units with an effect. For unpaired seeds, the smaller count above 1."""
    of_one_sign: bool
    reverses: bool = False
    estimate: float | None = None

    scale: Scale = Scale()
    mean: float = 0.0
    """This, its standard error and the interval's half-width are on the `scale`."""
    error: float = math.nan
    degrees: float = math.nan
    half_width: float = math.nan
    floor: float = 0.0
    """The part of the error that more units would not lessen."""
    overlap: float = 0.0
    """The part of that which comes of resplits sharing their rows."""

    items: Luck | None = None
    """Where the error is that of seeds and test items together. One seed is then enough."""

    test: Test | None = None
    caveats: tuple[Caveat, ...] = ()

    def count(self, sign: int) -> int:
        return int(np.count_nonzero(self.signs == sign))

    @cached_property
    def mixed(self) -> bool:
        return self.count(1) > 0 and self.count(-1) > 0

    @property
    def side(self) -> int:
        """The one that the deciding test favours, which a few far seeds can keep from the mean."""
        return self.test.side if self.test else int(np.sign(self.mean))

    @cached_property
    def interval(self) -> Interval | None:
        if not math.isfinite(self.half_width):
            return None
        with np.errstate(over="ignore"):
            low, high = self.scale.back(self.mean + np.array([-1, 1]) * self.half_width).tolist()
        return low, high

    @cached_property
    def p(self) -> float | None:
        """Of the average, by Student's t. None where more than chance could make the effect."""
        if not math.isfinite(self.half_width) or {"outvoted", "smaller_set"} & set(self.caveats):
            return None
        return 2 * float(upper_tail(abs(self.mean) / self.error, self.degrees))

    @property
    def deciding_p(self) -> float | None:
        return self.test.p if self.test else self.p

    @property
    def is_enough(self) -> bool:
        """Whether it rests on enough to be settled."""
        return self.n >= FEWEST_TO_SETTLE or self.items is not None

    def verdict_at(self, p: float | None, level: float = ALPHA) -> Verdict:
        if self.n == 0:
            return "undefined"
        if self.n == 1 and self.across != "seeds":
            return "one_draw"
        if self.reverses:
            return "reverses"
        if self.is_enough and p is not None and p < level:
            return "holds" if self.of_one_sign else "on_average"
        return "unsettled"

    @property
    def could_settle(self) -> bool:
        """Whether only its p stands between it and a settled verdict."""
        return self.deciding_p is not None and self.verdict_at(0) in ("holds", "on_average")

    def noting(self, *caveats: Caveat) -> Self:
        return replace(self, caveats=(*self.caveats, *caveats))

    def checked_by(self, second: Test) -> Self:
        """Both tests must pass, and on one side: the larger p decides."""
        p = second.p if second.side == self.side else 1.0
        if self.deciding_p is None or p <= self.deciding_p:
            return self
        return replace(self, test=Test(second.name, p, self.side))
