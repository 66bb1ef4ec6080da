"""Distances between rows, and UMAP's weights for a row's neighbours, rounded as by umap-learn.

The caller keeps the blocks of rows small, since Ctrl-C has to wait for a call to return.
"""

import functools
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from seedtui_kernels.compiling import borrowing_kernel, kernel
from seedtui_kernels.packed_bits import ones

Singles = NDArray[np.float32]

_BISECTIONS, _TOLERANCE = 64, 1e-5
_NARROWEST = 1e-3
"""A bandwidth is at least this share of the mean distance."""


def euclidean_distances(first: Singles, second: Singles) -> Singles:
    out = _room_for(first, second, np.float32)
    first, second = (np.require(it, np.float32, ["C", "W"]) for it in (first, second))
    _euclidean(first, second, out)
    return out


def set_distances(first: NDArray[Any], second: NDArray[Any], *, dice: bool) -> NDArray[np.float64]:
    """Jaccard's or Dice's, between the sets of columns in which the rows are not zero."""
    out = _room_for(first, second, np.float64)
    packed = (np.packbits(it != 0, axis=1) for it in (first, second))
    words = [np.pad(it, ((0, 0), (0, -it.shape[1] % 8))).copy().view(np.uint64) for it in packed]
    sizes = [np.bitwise_count(it).sum(axis=1, dtype=np.int64) for it in words]
    _of_sets(words[0], words[1], sizes[0], sizes[1], dice, out)
    return out


def memberships(apart: Singles) -> Singles:
    """A weight for each of a row's ascending distances. Infinity is no neighbour, and weighs 0.

    Weights fall from 1 at the nearest other point, at the rate that makes k of them sum to log2 k.
    """
    is_near = np.isfinite(apart)
    finite = np.where(is_near, apart, 0)
    nearest = np.take_along_axis(finite, (finite > 0).argmax(axis=1)[:, None], axis=1).clip(0)
    mean = finite.cumsum(axis=1)[:, -1] / is_near.sum(axis=1).clip(1)
    mean[nearest[:, 0] == 0] = finite.sum() / max(is_near.sum(), 1)
    weights = np.array(apart - nearest, np.float32, order="C")
    _weigh(weights, _NARROWEST * mean, math.log2(apart.shape[1]))
    return weights


def _room_for(first: NDArray[Any], second: NDArray[Any], dtype: type) -> NDArray[Any]:
    if first.ndim != 2 or first.shape[1:] != second.shape[1:]:
        raise ValueError("both sets of rows need the same columns")
    return np.empty((len(first), len(second)), dtype)


# Each square is single and their sum is double, so its order is lost in the last rounding.
@functools.partial(kernel, _nrt=False, fastmath=True)
def _euclidean(first: Singles, second: Singles, out: Singles) -> None:
    for other in range(len(second)):
        for row in range(len(first)):
            total = 0.0
            for column in range(first.shape[1]):
                difference = first[row, column] - second[other, column]
                total += difference * difference
            out[row, other] = math.sqrt(total)


@borrowing_kernel
def _of_sets(
    first: NDArray[np.uint64],
    second: NDArray[np.uint64],
    first_sizes: NDArray[np.int64],
    second_sizes: NDArray[np.int64],
    dice: bool,
    out: NDArray[np.float64],
) -> None:
    for row in range(len(first)):
        for other in range(len(second)):
            shared = np.int64(0)
            for place in range(first.shape[1]):
                shared += ones(first[row, place] & second[other, place])
            total = first_sizes[row] + second_sizes[other]
            out[row, other] = (total - 2 * shared) / max(total if dice else total - shared, 1)


@borrowing_kernel
def _weigh(beyond: Singles, narrowest: NDArray[np.float64], wanted: float) -> None:
    """In place, from how far each neighbour lies beyond the nearest."""
    for row in range(len(beyond)):
        low, width, high = 0.0, 1.0, np.inf
        for _ in range(_BISECTIONS):
            total = 0.0
            for place in range(1, beyond.shape[1]):
                total += math.exp(-max(beyond[row, place], 0.0) / width)
            if abs(total - wanted) < _TOLERANCE:
                break
            low, high = (low, width) if total > wanted else (width, high)
            width = 2 * width if high == np.inf else (low + high) / 2
        single = np.float32(max(width, narrowest[row]))
        for place in range(beyond.shape[1]):
            beyond[row, place] = math.exp(-max(beyond[row, place], np.float32(0)) / single)
