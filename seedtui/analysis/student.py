"""Student's t: intervals, p-values and sample sizes."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from seedtui.analysis.groups import Floats

ALPHA = 0.05
POWER = 0.8
NORMAL_QUANTILE = float(special.ndtri(1 - ALPHA / 2))


def half_width(standard_error: ArrayLike, degrees: ArrayLike) -> NDArray[Any]:
    """Of the 95% interval. NaN with no degrees of freedom."""
    # The quantile is slow to find, and thousands of draws share a few sizes.
    distinct, which = np.unique(np.asarray(degrees, np.float64), return_inverse=True)
    return np.asarray(special.stdtrit(distinct, 1 - ALPHA / 2)[which] * np.asarray(standard_error))


def upper_tail(t: ArrayLike, degrees: ArrayLike) -> Floats:
    return np.asarray(special.stdtr(np.asarray(degrees, np.float64), -np.asarray(t, np.float64)))


def size_to_settle(effect: float, sd: float) -> float:
    """The n at which a two-sided t test finds this effect four times in five."""
    if effect == 0:
        return math.inf
    per_unit = (NORMAL_QUANTILE + float(special.ndtri(POWER))) * sd / effect
    return per_unit * per_unit + NORMAL_QUANTILE**2 / 2
