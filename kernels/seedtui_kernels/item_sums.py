"""The sums over seeds and items from which a score's two kinds of luck are worked out."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from seedtui_kernels.compiling import borrowing_kernel


class ItemSums(NamedTuple):
    means: NDArray[np.float64]
    """Each item's, over the seeds that scored it."""
    counts: NDArray[np.int64]
    """How many seeds that is."""
    by_seed: float
    """The sum over seeds of the square of each one's total error."""
    by_cell: float
    """The sum over seeds and clusters of the square of the error in each."""
    is_binary: bool
    """Every score is 0 or 1."""


def item_sums(scores: NDArray[np.float64], clusters: NDArray[np.intp]) -> ItemSums:
    """`scores` is (seeds, items), with NaN for a missing one. `clusters` count from 0.

    A score's error is its distance from its item's mean, over items × √(n(n − 1)).
    """
    if scores.ndim != 2 or clusters.shape != scores.shape[1:] or clusters.min(initial=0) < 0:
        raise ValueError("each item needs a column of scores and a cluster")
    scores, items = np.ascontiguousarray(scores, np.float64), scores.shape[1]
    means, counts = np.zeros(items), np.zeros(items, np.int64)
    others = sum(_add(seed, means, counts) for seed in scores)
    means = np.divide(means, counts, out=np.full(items, np.nan), where=counts > 0)
    weights = (counts > 1) / (items * np.sqrt(np.maximum(counts * (counts - 1), 1)))
    cells, clusters = np.zeros(clusters.max(initial=0) + 1), clusters.astype(np.intp, copy=False)
    squares = [_squares(seed, means, weights, clusters, cells) for seed in scores]
    by_seed, by_cell = np.sum(squares, axis=0).tolist()
    return ItemSums(means, counts, by_seed, by_cell, others == 0)


@borrowing_kernel
def _add(scores: NDArray[np.float64], sums: NDArray[np.float64], counts: NDArray[np.int64]) -> int:
    """Returns how many scores are neither 0 nor 1."""
    others = 0
    for item in range(len(scores)):
        score = scores[item]
        is_known = score == score
        sums[item] += score if is_known else 0.0
        counts[item] += is_known
        others += is_known & (score != 0) & (score != 1)
    return others


@borrowing_kernel
def _squares(
    scores: NDArray[np.float64],
    means: NDArray[np.float64],
    weights: NDArray[np.float64],
    clusters: NDArray[np.intp],
    cells: NDArray[np.float64],
) -> tuple[float, float]:
    for item in range(len(scores)):
        if scores[item] == scores[item]:
            cells[clusters[item]] += (scores[item] - means[item]) * weights[item]
    total = squares = 0.0
    for cluster in range(len(cells)):
        total += cells[cluster]
        squares += cells[cluster] ** 2
        cells[cluster] = 0
    return total**2, squares
