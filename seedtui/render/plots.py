"""Strip plots in one line of text."""

import numpy as np

from seedtui.analysis.groups import Floats

WIDTH = 48
PINNED = "◆"

_MOST_DOTS = 9
_HEIGHTS = "▁▂▃▄▅▆▇█"


def strip(values: Floats, low: float, high: float, pinned: float | None = None) -> str:
    """A dot for a seed and a digit for several. Where that would crowd, bars of their number."""
    counts = np.bincount(_places(values[~np.isnan(values)], low, high), minlength=WIDTH).tolist()
    if max(counts) <= _MOST_DOTS:
        marks = ["─" if count == 0 else "•" if count == 1 else str(count) for count in counts]
    else:
        tallest = max(counts)
        marks = [_HEIGHTS[(8 * count - 1) // tallest] if count else " " for count in counts]
    if pinned is not None:
        marks[_places(np.array([pinned]), low, high)[0]] = PINNED
    return "".join(marks)


def axis(low: str, high: str) -> str:
    return low + high.rjust(WIDTH - len(low))


def _places(
    values: Floats, low: float, high: float
) -> np.ndarray[tuple[int, ...], np.dtype[np.intp]]:
    width = high / 2 - low / 2
    shares = (values / 2 - low / 2) / width if width > 0 else np.full(len(values), 0.5)
    return np.clip(np.round(shares * (WIDTH - 1)), 0, WIDTH - 1).astype(np.intp)
