"""Two-dimensional pictures: a scatter of scores, and the map of a split."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from rich.style import Style

from seedtui.analysis.groups import Flags, Floats, Integers
from seedtui.app.drawing.axis import Axis, extent
from seedtui.app.drawing.canvas import Canvas
from seedtui.app.drawing.lines import Line, fit, ink, wrap
from seedtui.app.drawing.styles import FAINT, HELD_OUT, MARK, SHIFTED

TRAIN, TEST, BOTH = "•", "×", "*"

_MOST_TO_COUNT = 9
_SHADES = "·•●"


class Point(NamedTuple):
    x: float
    y: float
    glyph: str
    label: str = ""


def scatter(
    xs: Floats,
    ys: Floats,
    size: tuple[int, int],
    labels: tuple[str, str],
    style: Style,
    marks: Sequence[Point] = (),
) -> list[Line]:
    """A digit counts the points in one cell. In a crowd, a larger dot means more of them."""
    both = ~(np.isnan(xs) | np.isnan(ys))
    if not both.any():
        return wrap(f"No seed has both {labels[0]} and {labels[1]}.", size[0], FAINT)
    marks = [mark for mark in marks if not np.isnan([mark.x, mark.y]).any()]
    frame = _Frame(
        np.append(xs[both], [mark.x for mark in marks]),
        np.append(ys[both], [mark.y for mark in marks]),
        size,
    )
    counts = frame.count(xs[both], ys[both])
    most, has_digit = counts.max(), counts > 1
    digits_touch = (has_digit[:, 1:] & has_digit[:, :-1]).any()  # They would read as one number.
    for y, x in np.argwhere(counts).tolist():
        if most > _MOST_TO_COUNT:
            glyph = _SHADES[min(int(np.log(counts[y, x]) / np.log(most) * 3), 2)]
        elif digits_touch:
            glyph = _SHADES[1 + has_digit[y, x]]
        else:
            glyph = "●" if counts[y, x] == 1 else str(counts[y, x])
        frame.canvas.put(x, y, glyph, style)
    for mark in reversed(marks):
        x, y = frame.cell(mark.x, mark.y)
        frame.canvas.put(x, y, mark.glyph, MARK)
        counts[y, x] += 1
        label = f" {mark.label} "
        for start in (x + 1, x - len(label)):
            fits = mark.label.isascii() and 0 <= start <= counts.shape[1] - len(label)
            if fits and not counts[y, start : start + len(label)].any():
                frame.canvas.put(start, y, label, MARK)
                break
    return frame.lines(labels)


def split_map(points: Floats, is_test: Flags, size: tuple[int, int]) -> list[Line]:
    xs, ys = points[:, 0], points[:, 1]
    frame = _Frame(xs, ys, size)
    train, test = (frame.count(xs[side], ys[side]) > 0 for side in (~is_test, is_test))
    for cells, glyph, style in (
        (train, TRAIN, HELD_OUT),
        (test, TEST, SHIFTED),
        (train & test, BOTH, MARK),
    ):
        for y, x in np.argwhere(cells).tolist():
            frame.canvas.put(x, y, glyph, style)
    return frame.lines(("UMAP 1", "UMAP 2"))


class _Frame:
    """A canvas with an axis to its left and another below."""

    def __init__(self, xs: Floats, ys: Floats, size: tuple[int, int]) -> None:
        self._width, height = size
        self._up = Axis.over(extent(ys), max(height - 4, 2))
        self._ticks = self._up.ticks(3)
        self._margin = max(map(len, self._ticks.values()), default=0)
        self._across = Axis.over(extent(xs), self._width - self._margin - 4)
        self.canvas = Canvas(self._across.cells, self._up.cells)

    def cell(self, x: float, y: float) -> tuple[int, int]:
        return self._across.cell(x), self._up.cells - 1 - self._up.cell(y)

    def count(self, xs: Floats, ys: Floats) -> Integers:
        """How many points lie in each cell, the top row first."""
        width, height = self.canvas.width, self.canvas.height
        cells = self._up.cells_of(ys) * width + self._across.cells_of(xs)
        return np.bincount(cells, minlength=width * height).reshape(height, width)[::-1]

    def lines(self, labels: tuple[str, str]) -> list[Line]:
        ticks = (self._ticks.get(cell) for cell in reversed(range(self._up.cells)))
        edges = [*("│ " if tick is None else f"{tick} ┤ " for tick in ticks), "└─", ""]
        body = zip(edges, [*self.canvas.lines(), *self._across.ruler().lines()], strict=True)
        return [
            [ink(labels[1])],
            *([ink(text.rjust(self._margin + 3), FAINT), *line] for text, line in body),
            fit([ink(labels[0])], self._width, "centre"),
        ]
