"""Arrays of scores, lined up and measured. NaN stands for none."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from seedtui.analysis.groups import Floats
from seedtui.analysis.verdicts import Interval

LARGEST = 1e300
"""Leaves room to subtract one end of an axis from the other."""


def floats(values: Sequence[float | None] | NDArray[Any]) -> Floats:
    return np.asarray(values, np.float64)


def aligned(values: NDArray[Any], own_ids: NDArray[Any], ids: NDArray[Any]) -> Floats:
    """The value of each of `ids`."""
    if len(own_ids) == len(ids) and (own_ids == ids).all():
        return values.astype(np.float64)
    places = pd.Index(own_ids, dtype=object).get_indexer(pd.Index(ids, dtype=object))
    return np.asarray(np.append(values, np.nan)[places], np.float64)


def extent(*values: ArrayLike) -> Interval | None:
    """The lowest and the highest of all that is finite."""
    together = np.concatenate([[], *(np.asarray(some, np.float64).ravel() for some in values)])
    finite = together[np.isfinite(together)].clip(-LARGEST, LARGEST)
    return (float(finite.min()), float(finite.max())) if len(finite) else None
