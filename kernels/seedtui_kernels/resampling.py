"""The bootstrap of a mean, for many columns of scores at once.

A resample is how often each score was picked. Columns share those counts, so the random numbers
are drawn once and the rest is multiplying and adding, in vector lanes that run along resamples.
"""

import math

import numpy as np
from numpy.typing import NDArray

from seedtui_kernels.compiling import helper, kernel
from seedtui_kernels.streams import bits

_TILE = 128
_UNROLLED = 4
_STEPS_A_CALL = 100_000_000
_NO_VARIANCE = 1e-12


def resampled_means(
    deviations: NDArray[np.float64], resamples: int, *, studentised: bool = False, seed: int = 1
) -> NDArray[np.float64]:
    """The mean of each resample of each row, or that mean over its own standard error.

    A studentised resample of equal scores is infinite, or 0 if its mean is 0.
    """
    if deviations.ndim != 2 or deviations.shape[1] < 2 or resamples < 1:
        raise ValueError("a bootstrap needs rows of two or more scores, and a resample")
    if not np.isfinite(deviations).all():
        raise ValueError("a bootstrap needs finite scores")
    columns, n = deviations.shape
    padded = np.zeros((columns, n + -n % _UNROLLED))
    padded[:, :n] = deviations
    counts = np.empty((padded.shape[1], _TILE), np.float32)
    tiles = -(-resamples // _TILE)
    out = np.empty((columns, tiles, _TILE))
    step = max(_STEPS_A_CALL // (n * _TILE * (columns + 10)), 1)
    scratch = np.empty((2, _TILE))
    for first in range(0, tiles, step):
        stop = min(first + step, tiles)
        _resample(padded, padded**2, n, seed, first, stop, studentised, counts, scratch, out)
    return out.reshape(columns, tiles * _TILE)[:, :resamples]


@helper
def pick(seed: int, position: int, choices: int) -> np.uint64:
    """One of 0 to `choices` - 1."""
    return (np.uint64(bits(seed, position)) * np.uint64(choices)) >> np.uint64(32)


@kernel
def _resample(
    values: NDArray[np.float64],
    squares: NDArray[np.float64],
    n: int,
    seed: int,
    first_tile: int,
    stop_tile: int,
    studentised: bool,
    counts: NDArray[np.float32],
    scratch: NDArray[np.float64],
    out: NDArray[np.float64],
) -> None:
    sums, sums_of_squares = scratch[0], scratch[1]
    for tile in range(first_tile, stop_tile):
        _count_picks(n, seed, tile * _TILE, counts)
        for column in range(len(values)):
            target = out[column, tile]
            _weigh(values[column], counts, sums)
            if not studentised:
                for lane in range(_TILE):
                    target[lane] = sums[lane] * (1 / n)
                continue
            _weigh(squares[column], counts, sums_of_squares)
            for lane in range(_TILE):
                total, whole = sums[lane], sums_of_squares[lane]
                scatter = whole - total * total * (1 / n)
                scatter = scatter if scatter > _NO_VARIANCE * whole else 0.0
                t = total / math.sqrt(scatter * (n / (n - 1)))
                target[lane] = t if abs(total) > _NO_VARIANCE else 0.0


@helper
def _count_picks(n: int, seed: int, first_resample: int, counts: NDArray[np.float32]) -> None:
    for score in range(len(counts)):
        for lane in range(_TILE):
            counts[score, lane] = 0
    for turn in range(n):
        for lane in range(_TILE):
            counts[pick(seed, (first_resample + lane) * n + turn, n), lane] += np.float32(1)


@helper
def _weigh(
    values: NDArray[np.float64], counts: NDArray[np.float32], sums: NDArray[np.float64]
) -> None:
    for lane in range(_TILE):
        sums[lane] = 0.0
    # Four scores a pass, because storing the sums costs more than adding to them.
    for start in range(len(values) // _UNROLLED):
        i = np.uint32(start * _UNROLLED)
        a, b, c, d = values[i], values[i + 1], values[i + 2], values[i + 3]
        for lane in range(_TILE):
            sums[lane] += (a * counts[i, lane] + b * counts[i + 1, lane]) + (
                c * counts[i + 2, lane] + d * counts[i + 3, lane]
            )
