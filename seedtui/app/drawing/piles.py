"""One-dimensional pictures: strip plots and histograms."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from rich.style import Style

from seedtui.analysis.digits import number
from seedtui.analysis.groups import Floats, Integers
from seedtui.app.drawing.axis import Axis, extent
from seedtui.app.drawing.canvas import Canvas
from seedtui.app.drawing.lines import Line, fit, ink
from seedtui.app.drawing.styles import FAINT, MARK, of_sign

SELECTED, PINNED = "◆", "P"

_BARS = " ▁▂▃▄▅▆▇█"
_MOST_IN_ONE_CELL = 9


class Mark(NamedTuple):
    value: float
    glyph: str


def pile(
    values: Floats, axis: Axis, height: int, style: Style, marks: Sequence[Mark] = ()
) -> Canvas:
    """A dot for each value, and a digit where one cell holds several. A crowd becomes bars."""
    canvas = Canvas(axis.cells, height)
    counts = np.bincount(axis.cells_of(values[~np.isnan(values)]), minlength=axis.cells)
    has_digit = counts > height  # Two side by side would read as one number.
    if counts.max() >= height + _MOST_IN_ONE_CELL or (has_digit[1:] & has_digit[:-1]).any():
        _bars(canvas, counts, int(counts.max()), [style] * axis.cells)
    else:
        for x in np.flatnonzero(counts).tolist():
            for level in range(min(counts[x], height)):
                here = counts[x] - level if level == height - 1 else 1
                canvas.put(x, height - 1 - level, "●" if here == 1 else str(here), style)
    for mark in reversed(marks):
        if not math.isnan(mark.value):
            canvas.put(axis.cell(mark.value), height - 1, mark.glyph, MARK)
    return canvas


def strip(
    values: Floats,
    axis: Axis,
    size: tuple[int, int],
    decimals: int,
    style: Style,
    marks: Sequence[Mark] = (),
) -> list[Line]:
    """A pile over a bracket, which runs from the lowest value to the highest and names both."""
    width, height = size
    margin = (width - axis.cells) // 2
    dots = [
        [ink(" " * margin), *line] for line in pile(values, axis, height - 1, style, marks).lines()
    ]
    bracket = Canvas(width)
    if ends := extent(values):
        low, high = (number(end, decimals) for end in ends)
        first, last = (margin + axis.cell(end) for end in ends)
        shape = "┴" if first == last else f"└{'─' * (last - first - 1)}┘"
        bracket.put(first, 0, shape, style)
        if first > len(low) and last + len(high) + 1 < width:
            bracket.put(first - len(low) - 1, 0, low if low != high else "")
            bracket.put(last + 2, 0, high)
        else:
            bracket.put(first + 1, 0, low)
            bracket.put(last - len(high), 0, high)
    return [*dots, *bracket.lines()]


def histogram(
    values: Floats,
    size: tuple[int, int],
    labels: tuple[str, str],
    style: Style | None,
    marks: Sequence[Mark] = (),
) -> list[Line]:
    """`labels` name the values and what is counted.

    Without a style the values are differences: a bar has one sign, and ties have their own.
    """
    width, height = size
    values = values[~np.isnan(values)]
    marks = [mark for mark in marks if not math.isnan(mark.value)]
    margin = len(f"{len(values):,}") + 2
    room = max(width - margin, 3)
    each = max(round(room / max(2 * math.sqrt(len(values)), 8)), 1)
    ends = extent(values, [mark.value for mark in marks])
    if style is not None:
        axis = Axis.over(ends, room // each * each)
        bar_at = np.arange(axis.cells) // each
        bar_of = bar_at[axis.cells_of(values)]
        ends_a_bar = np.arange(axis.cells) % each == each - 1
    else:
        reach = max(map(abs, ends or (0.0,)))
        axis = Axis.over((-reach, reach), (room - 1) // 2 // each * each * 2 + 1)
        from_zero = np.arange(axis.cells) - axis.cells // 2
        bar_at = np.sign(from_zero) * -(-np.abs(from_zero) // each)
        bar_of = np.sign(values).astype(int) * np.abs(bar_at[axis.cells_of(values)]).clip(1)
        ends_a_bar = np.abs(from_zero) % each == 1
    counts = np.bincount(bar_of - bar_at[0], minlength=np.ptp(bar_at) + 1)[bar_at - bar_at[0]]
    if each > 2:
        counts[ends_a_bar] = 0

    most = max(int(counts.max()), 1)
    canvas = Canvas(axis.cells, max(height - 4, 1))
    _bars(
        canvas, counts, most, [of_sign(bar) if style is None else style for bar in bar_at.tolist()]
    )
    ruler = axis.ruler(signed=style is None)
    for mark in reversed(marks):
        ruler.put(axis.cell(mark.value), 0, mark.glyph, MARK)
    edges = [f"{most:,} ┤", *["│"] * (canvas.height - 1), "0 └", ""]
    body = zip(edges, [*canvas.lines(), *ruler.lines()], strict=True)
    return [
        [ink(labels[1])],
        *([ink(text.rjust(margin), FAINT), *line] for text, line in body),
        fit([ink(labels[0])], width, "centre"),
    ]


def _bars(canvas: Canvas, counts: Integers, most: int, styles: Sequence[Style]) -> None:
    steps = len(_BARS) - 1
    heights = np.ceil(counts / most * canvas.height * steps).astype(int)
    for x in np.flatnonzero(counts).tolist():
        for level in range(-(-heights[x] // steps)):
            glyph = _BARS[min(heights[x] - level * steps, steps)]
            canvas.put(x, canvas.height - 1 - level, glyph, styles[x])
