"""What a source recorded about how each trial's training ended."""

from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

STOPPED_EARLY = "stopped_early"
"""The fact that is true of a trial which was stopped on purpose."""


class Ending(IntEnum):
    OPEN = 0
    """A log of its own with no record of an end, which may still be growing."""
    CLOSED = 1
    """It will not grow, but nothing says that it is whole."""
    RECORDED = 2
    """A status, an exit record or final scores say that it finished."""
    PLANNED = 3
    """It reached the steps that were planned, or was stopped early on purpose."""
    JUDGED = 4
    """`prepare/finishing.py` has dealt with it, and will not do so again."""


def endings(count: int, kind: ArrayLike = Ending.CLOSED, plan: ArrayLike = np.nan) -> NDArray[Any]:
    """A record for each trial: its `kind` of Ending, and the step at which it was to end."""
    records = np.empty(count, [("kind", np.int8), ("plan", np.float64)])
    records["kind"], records["plan"] = kind, plan
    return records
