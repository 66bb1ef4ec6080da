"""One row of a forest plot: an effect and its interval, against the line of no effect."""

import math

from rich.style import Style

from seedtui.app.drawing.axis import Axis
from seedtui.app.drawing.canvas import Canvas
from seedtui.app.drawing.lines import Line
from seedtui.app.drawing.styles import FAINT


def whisker(
    axis: Axis,
    estimate: float,
    interval: tuple[float, float],
    style: Style,
    no_effect: float | None,
    *,
    is_average: bool = False,
) -> Line:
    """NaN is not drawn. What lies beyond the axis is an arrow at its end."""
    canvas = Canvas(axis.cells)
    low, high = interval
    first = last = -1
    if not (math.isnan(low) or math.isnan(high)):
        first, last = axis.cell(low), axis.cell(high)
        canvas.put(first, 0, ("═" if is_average else "─") * (last - first + 1), style)
    if no_effect is not None:
        zero = axis.cell(no_effect)
        if first <= zero <= last and low <= no_effect <= high:
            canvas.put(zero, 0, "╪" if is_average else "┼", style)
        else:
            canvas.put(zero, 0, "│", FAINT)
    if not math.isnan(estimate):
        beyond = "◂" if estimate < axis.low else "▸" if estimate > axis.high else ""
        canvas.put(axis.cell(estimate), 0, beyond or ("◆" if is_average else "●"), style)
    return canvas.lines()[0]
