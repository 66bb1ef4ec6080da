"""From effects to a verdict."""

import math
from dataclasses import dataclass

import numpy as np

from seedtui.analysis.finding import Across, Interval, Verdict
from seedtui.analysis.groups import ROUNDING, Flags, Floats
from seedtui.analysis.kinds.base import Scale
from seedtui.analysis.student import ALPHA, half_width, size_to_settle, upper_tail

FEWEST_TO_SETTLE = 3
FEWEST_SEEDS_TO_BE_CLEAR = 5


@dataclass(frozen=True, eq=False)
class Evidence:
    """A finding's effects, taken together across draws or across seeds."""

    across: Across
    signs: Floats
    n: int
    """Draws or seeds with an effect. For unpaired seeds, those of the model with fewer."""
    of_one_sign: bool
    reverses: bool = False
    estimate: float | None = None
    side: int = 0
    interval: Interval | None = None
    p: float | None = None
    size_to_settle: float | None = None

    def count(self, sign: int) -> int:
        return int(np.count_nonzero(self.signs == sign))

    @property
    def mixed(self) -> bool:
        return self.count(1) > 0 and self.count(-1) > 0

    @property
    def verdict(self) -> Verdict:
        if self.n == 0:
            return "undefined"
        if self.n == 1 and self.across == "draws":
            return "one_draw"
        if self.reverses:
            return "reverses"
        if self.n >= FEWEST_TO_SETTLE and self.p is not None and self.p < ALPHA:
            return "holds" if self.of_one_sign else "on_average"
        return "unsettled"


def across_draws(estimates: Floats, signs: Floats, clear: Flags, scale: Scale) -> Evidence:
    defined = signs[~np.isnan(signs)]
    of_one_sign = abs(defined.sum()) == len(defined)
    reverses = bool((signs[clear] > 0).any() and (signs[clear] < 0).any())
    values = scale.forward(estimates)
    averaged = np.isfinite(values)
    values = values[averaged]
    if len(values) == 0:
        return Evidence("draws", signs, len(defined), of_one_sign, reverses)

    unit = float(np.abs(values).max()) or 1.0
    mean = float(np.mean(values / unit))
    mean = 0.0 if abs(mean) < 100 * ROUNDING else mean * unit
    sd = float(np.std(values / unit, ddof=1)) * unit if len(values) > 1 else math.nan
    interval, p = _tested(mean, sd / math.sqrt(len(values)), len(values) - 1, scale)
    # Draws that have only a sign are outside the average, which cannot speak against most of them.
    if np.nansum(signs[~averaged]) * mean < 0 and defined.sum() * mean <= 0:
        p = None
    estimate = estimates[averaged][0] if len(values) == 1 else scale.back(np.array(mean))
    return Evidence(
        across="draws",
        signs=signs,
        n=len(defined),
        of_one_sign=of_one_sign,
        reverses=reverses,
        estimate=float(estimate),
        side=int(np.sign(mean)),
        interval=interval,
        p=p,
        size_to_settle=None if p is None else size_to_settle(mean, sd),
    )


def across_seeds(
    estimate: float, error: float, degrees: float, *, n: int, signs: Floats, of_one_sign: bool
) -> Evidence:
    interval, p = _tested(estimate, error, degrees, Scale())
    return Evidence(
        across="seeds",
        signs=signs,
        n=n,
        of_one_sign=of_one_sign,
        estimate=estimate,
        side=int(np.sign(estimate)),
        interval=interval,
        p=p,
        size_to_settle=None if p is None else size_to_settle(estimate, error * math.sqrt(n)),
    )


def _tested(
    mean: float, error: float, degrees: float, scale: Scale
) -> tuple[Interval | None, float | None]:
    half = float(half_width(error, degrees))
    if not math.isfinite(half):
        return None, None
    low, high = scale.back(np.array([mean - half, mean + half])).tolist()
    t = abs(mean) / error if error else math.inf if mean else 0.0
    return (low, high), 2 * float(upper_tail(t, degrees))
