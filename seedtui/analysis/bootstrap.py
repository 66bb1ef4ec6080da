"""How resampled means become a 95% interval. The resampling itself is a kernel."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy import special

from seedtui.analysis.groups import Floats
from seedtui.analysis.student import ALPHA
from seedtui_kernels.resampling import resampled_means

RESAMPLES = 9_999
_COLUMNS_AT_ONCE = 64
_TAILS = np.array([ALPHA / 2, 1 - ALPHA / 2])
_TIES = np.array([-1e-7, 1e-7], np.float32)
"""Single precision leaves a resample with the observed mean this close to it."""


def bootstrap_intervals(
    scores: Floats, method: Literal["studentised", "percentile", "bca"], resamples: int = RESAMPLES
) -> Floats:
    """The two ends for the mean of each row of `scores`. They are not finite where it fails.

    Every row meets the same resamples, so its interval does not depend on the other rows.
    """
    blocks = np.split(scores, range(_COLUMNS_AT_ONCE, len(scores), _COLUMNS_AT_ONCE))
    with np.errstate(all="ignore"):
        return np.concatenate([_intervals(block, method, resamples) for block in blocks])


def _intervals(scores: Floats, method: str, resamples: int) -> Floats:
    mean = scores.mean(axis=1, keepdims=True)
    unit = np.ptp(scores, axis=1, keepdims=True)
    deviations = (scores - mean) / np.where(unit > 0, unit, 1)
    resampled = resampled_means(deviations, resamples, studentised=method == "studentised")
    resampled.sort(axis=1)
    if method == "studentised":
        error = deviations.std(axis=1, ddof=1, keepdims=True) / np.sqrt(scores.shape[1])
        ends: Floats = mean - unit * error * _quantiles(resampled, _TAILS[::-1])
    else:
        tails = _bca_tails(deviations, resampled) if method == "bca" else _TAILS
        lowest, highest = scores.min(axis=1, keepdims=True), scores.max(axis=1, keepdims=True)
        ends = np.clip(mean + unit * _quantiles(resampled, tails), lowest, highest)
    return ends


def _bca_tails(deviations: Floats, resampled: NDArray[np.float32]) -> Floats:
    # A resample that ties with the observed mean counts as half below it.
    below = np.array([np.searchsorted(row, _TIES) for row in resampled]).mean(axis=1)
    bias = special.ndtri(below / resampled.shape[1])[:, np.newaxis]
    acceleration = (deviations**3).sum(axis=1) / (6 * (deviations**2).sum(axis=1) ** 1.5)
    z = bias + special.ndtri(_TAILS)
    tails: Floats = special.ndtr(bias + z / (1 - acceleration[:, np.newaxis] * z))
    return tails


def _quantiles(ordered: NDArray[np.float32], levels: Floats) -> Floats:
    places = np.broadcast_to(levels * (ordered.shape[1] - 1), (len(ordered), 2))
    known = np.nan_to_num(places)
    lower, upper = (
        np.take_along_axis(ordered, index.astype(np.int64), axis=1)
        for index in (np.floor(known), np.ceil(known))
    )
    quantiles: Floats = lower + (upper - lower) * (places % 1)
    return quantiles
