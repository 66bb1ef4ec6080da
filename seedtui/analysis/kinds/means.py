"""A difference of two means, which is what both a gap and a difference between models are."""

import numpy as np

from seedtui.analysis.groups import Floats, Sample, snapped
from seedtui.analysis.kinds.base import Measured
from seedtui.analysis.matched import Matched
from seedtui.analysis.student import half_width, upper_tail


def measure_means(matched: Matched) -> Measured:
    first, second, groups = matched.first, matched.second, matched.groups
    estimate = snapped(first.mean - second.mean, matched.magnitude)
    error, degrees = error_and_degrees(matched)
    half = half_width(error, degrees)
    t = estimate / error
    corrected = np.where(matched.paired, _allowing_for_skew(t, matched.differences), t)
    return Measured(
        estimate=estimate,
        without=snapped(
            first.mean_of_others - second.mean_of_others, groups.each(matched.magnitude)
        ),
        p=upper_tail(np.fmin(np.abs(t), np.sign(t) * corrected), degrees),
        interval=(estimate - half, estimate + half),
    )


def error_and_degrees(matched: Matched) -> tuple[Floats, Floats]:
    """The standard error and its degrees of freedom: paired where the draw is, else Welch's."""
    first, second = matched.first, matched.second
    error = np.hypot(first.standard_error, second.standard_error)
    weight = np.where(error > 0, (first.standard_error / error) ** 2, 0.5)
    degrees = 1 / (weight**2 / (first.n - 1) + (1 - weight) ** 2 / (second.n - 1))
    return (
        np.where(matched.paired, matched.differences.standard_error, error),
        np.where(matched.paired, matched.n - 1, degrees),
    )


def _allowing_for_skew(t: Floats, differences: Sample) -> Floats:
    """Hall's transformation of t.

    A draw that happened to miss the long tail looks both symmetric and certain, so its own
    skewness would not correct it. The mean over all draws does.
    """
    skewness = differences.skewness
    known = np.isfinite(skewness)
    skew = np.where(known, skewness, 0).sum(-1, keepdims=True) / known.sum(-1, keepdims=True)
    root_n = np.sqrt(differences.n)
    bend = skew * t / (3 * root_n)
    corrected: Floats = t * (1 + bend + bend**2 / 3) + skew / (6 * root_n)
    return corrected
