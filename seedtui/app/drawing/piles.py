"""Charts with one axis: strip plots."""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np
from rich.style import Style

from seedtui.analysis.digits import number
from seedtui.analysis.groups import Integers
from seedtui.app.drawing.axis import Axis
from seedtui.app.drawing.lines import (
    Canvas,
    Line,
    cells_in,
    fit,
    ink,
    kept_apart,
    shared_out,
    width_of,
)
from seedtui.app.drawing.styles import ACCENT, FAINT, PLAIN, STRONG
from seedtui.present.browsing.pictures import MetricStrips
from seedtui.present.browsing.values import extent
from seedtui.present.charts import Strip, Strips

SELECTED, PINNED = "◆", "P"

_BARS = "▁▂▃▄▅▆▇█"
_MOST_IN_ONE_CELL = 9
_TALLEST_PILE, _TALLEST_BAR = 5, 3


def strips(chart: Strips, selected: tuple[str, float], width: int, height: int) -> list[Line]:
    """A pile for each row, over one ruler. `selected` is a row's label and a value in it."""
    labels, room = [row.label for row in chart.rows], max(height - 2, 1)
    last = labels.index(selected[0]) + 1 if selected[0] in labels else 0
    rows = chart.rows[max(last - room, 0) :][:room]
    names = kept_apart(tuple(labels), width // 2)
    margin = max(map(cells_in, names.values()), default=0) + 2
    pins = [row.pinned for row in chart.rows if row.pinned is not None]
    axis = Axis.over(extent(pins, *(row.values for row in chart.rows)), width - margin - 1)
    counts = [_counts(row, axis) for row in rows]
    drawn = piles(counts, [ACCENT] * len(rows), room, base="─")
    lines: list[Line] = []
    for row, canvas in zip(rows, drawn, strict=True):
        is_selected = row.label == selected[0]
        _mark(canvas, axis, {PINNED: row.pinned, SELECTED: selected[1] if is_selected else None})
        *above, base = canvas.lines()
        lines += [[ink(" " * margin), *line] for line in above]
        name = ink(names[row.label], STRONG if is_selected else PLAIN)
        lines.append([*fit([name], margin), *base])
    return [*lines, *([ink(" " * margin), *line] for line in axis.ruler().lines())]


def bracketed(
    charts: Sequence[MetricStrips], styles: Sequence[Style], width: int, height: int
) -> list[Line]:
    """For each chart a title, and a pile over a bracket that names the lowest and the highest."""
    # A long bracket holds its labels and a short one has them outside, if either always fits.
    labels = 2 * (max((chart.digits for chart in charts), default=0) + 1)
    cells = width if width >= 2 * labels + 3 else max(width - labels, 2)
    margin = (width - cells) // 2
    axes = [Axis.over(chart.x.ends, cells) for chart in charts]
    counts = [_counts(chart.rows[0], axis) for chart, axis in zip(charts, axes, strict=True)]
    lines: list[Line] = []
    drawn = piles(counts, styles, height - 2 * len(charts))
    has_gaps = sum(canvas.height + 3 for canvas in drawn) <= height
    for chart, axis, style, canvas in zip(charts, axes, styles, drawn, strict=True):
        _mark(canvas, axis, {PINNED: chart.rows[0].pinned, SELECTED: chart.selected})
        lines += [_title(chart, style, width), *([ink(" " * margin), *it] for it in canvas.lines())]
        lines += [*_bracket(chart, axis, style, margin, width), *[[]] * has_gaps]
    return lines


def piles(
    counts: Sequence[Integers], styles: Sequence[Style], room: int, base: str = " "
) -> list[Canvas]:
    """A dot for each value, and a digit where one cell holds several.

    Each takes the rows that it needs of the `room` for all. If any is crowded, all are bars.
    """
    needs = [min(int(own.max()), _TALLEST_PILE) for own in counts]
    heights, canvases = [max(height, 1) for height in shared_out(needs, room)], []
    # Two digits side by side would read as one number.
    is_crowded = any(
        own.max() >= height + _MOST_IN_ONE_CELL or (np.minimum(own[1:], own[:-1]) > height).any()
        for own, height in zip(counts, heights, strict=True)
    )
    if is_crowded:
        heights = [min(max(room // len(counts), 1), _TALLEST_BAR)] * len(counts)
    for own, style, height in zip(counts, styles, heights, strict=True):
        canvases.append(canvas := Canvas(len(own), height))
        canvas.put(0, height - 1, base * len(own), FAINT)
        for x in np.flatnonzero(own).tolist():
            column = _bar(own[x] / own.max(), height) if is_crowded else _dots(own[x], height)
            for level, glyph in enumerate(column):
                canvas.put(x, height - 1 - level, glyph, style)
    return canvases


@lru_cache(maxsize=64)
def _counts(row: Strip, axis: Axis) -> Integers:
    return np.bincount(axis.cells_of(row.values), minlength=axis.cells)


def _dots(count: int, height: int) -> str:
    return "●" * count if count <= height else "●" * (height - 1) + str(count - height + 1)


def _bar(share: float, height: int) -> str:
    whole, part = divmod(math.ceil(share * height * len(_BARS)), len(_BARS))
    return _BARS[-1] * whole + _BARS[part - 1] * bool(part)


def _mark(canvas: Canvas, axis: Axis, marks: Mapping[str, float | None]) -> None:
    for glyph, value in marks.items():
        if value is not None and not math.isnan(value):
            canvas.put(axis.cell(value), canvas.height - 1, glyph, STRONG)


def _bracket(chart: MetricStrips, axis: Axis, style: Style, margin: int, width: int) -> list[Line]:
    bracket = Canvas(width)
    if ends := extent(chart.rows[0].values):
        low, high = (number(end, chart.x.decimals) for end in ends)
        first, last = (margin + axis.cell(end) for end in ends)
        bracket.put(first, 0, "┴" if first == last else f"└{'─' * (last - first - 1)}┘", style)
        if first > len(low) and last + len(high) + 1 < width:
            bracket.put(first - len(low) - 1, 0, low if low != high else "")
            bracket.put(last + 2, 0, high)
        else:
            bracket.put(first + 1, 0, low)
            bracket.put(last - len(high), 0, high)
    return bracket.lines()


def _title(chart: MetricStrips, style: Style, width: int) -> Line:
    """The name, and as many of the figures as fit, from their end."""
    name, figures = [ink(chart.x.label, STRONG + style)], Line()
    note = [ink(" same scale", style)] if chart.shares_scale else []
    for label, text in reversed(chart.figures.items()):
        part = [ink(f" {label} ", FAINT), ink(text + " " * bool(figures))]
        if not figures or width_of([*name, *part, *figures]) + len(" same scale") < width:
            figures = [*part, *figures]
    name += note if width_of([*name, *note, *figures]) <= width else []
    return [*fit(name, width - width_of(figures)), *figures]
