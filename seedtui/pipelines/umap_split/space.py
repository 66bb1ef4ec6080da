"""The rows as UMAP sees them, and distances between them."""

import hashlib
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from seedtui.pipelines.learning.columns import Floats, Mask, Positions
from seedtui.pipelines.learning.scaling import centre_and_scale, filled, medians

_SET_METRICS = ("jaccard", "dice")
BIT_METRICS = (*_SET_METRICS, "hamming")
METRICS = ("euclidean", "manhattan", "chebyshev", "cosine", "correlation", "canberra", *BIT_METRICS)

_PAIRS_AT_ONCE = 8_000_000

Points = NDArray[np.float32]


@dataclass(frozen=True)
class Space:
    """Two spaces are equal when their points are, so a worker can tell that it has seen one."""

    points: Points = field(compare=False)
    point_of_row: Positions = field(compare=False)
    digest: bytes

    @classmethod
    def of(cls, values: Floats, metric: str, *, as_given: bool) -> "Space":
        """Unless `as_given`, copies share one point and the order of the rows has no effect."""
        points, point_of_row = filled(values, medians(values)), np.arange(len(values))
        if not as_given:
            points, point_of_row = distinct_rows(points)
            if is_standardised(points, metric):
                centre, scale = centre_and_scale(points)
                points = (points - centre) / scale
        single = np.ascontiguousarray(points, np.float32)
        digest = hashlib.sha256(repr(single.shape).encode() + single.tobytes()).digest()
        return cls(single, point_of_row, digest)

    def mean_distance(self, test: Mask, train: Mask, metric: str) -> float:
        """From a test row to its nearest training row."""
        points = (self.points != 0 if metric in _SET_METRICS else self.points).astype(np.float64)
        asked, copies = np.unique(self.point_of_row[test], return_counts=True)
        known = points[np.unique(self.point_of_row[train])]
        blocks = np.array_split(asked, 1 + len(asked) * len(known) // _PAIRS_AT_ONCE)
        nearest = [_distances(points[block], known, metric).min(axis=1) for block in blocks]
        return float(np.average(np.concatenate(nearest), weights=copies))


def distinct_rows(values: Floats) -> tuple[Floats, Positions]:
    """The distinct rows in ascending order, and which of them each row is."""
    order = np.lexsort(values.T[::-1])
    ordered = values[order]
    is_new = np.r_[True, (ordered[1:] != ordered[:-1]).any(axis=1)]
    which = np.empty(len(values), np.intp)
    which[order] = np.cumsum(is_new) - 1
    return ordered[is_new] + 0.0, which  # Adding zero turns -0.0 into 0.0.


def is_standardised(values: Floats, metric: str) -> bool:
    """Bits are not: they would stop being bits, and the rarest would count for the most."""
    return metric not in BIT_METRICS and not np.isin(values[~np.isnan(values)], (0, 1)).all()


def _distances(first: Floats, second: Floats, metric: str) -> Floats:
    from sklearn.metrics import pairwise_distances

    if metric in _SET_METRICS:  # As one product, which is far faster than pair by pair.
        shared = first @ second.T
        total = np.add.outer(first.sum(axis=1), second.sum(axis=1))
        whole = total - shared if metric == "jaccard" else total
        return np.asarray((total - 2 * shared) / np.maximum(whole, 1))
    distances = pairwise_distances(first, second, metric=metric)
    return np.asarray(np.nan_to_num(distances, nan=1.0))  # A constant row has no correlation.
