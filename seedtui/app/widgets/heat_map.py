"""A heat map with a cursor."""

import math
from collections.abc import Callable

from rich.style import Style

from seedtui.analysis.digits import number
from seedtui.analysis.verdicts import Interval
from seedtui.app.drawing.lines import Line, cells_in, fit, ink, shortened
from seedtui.app.drawing.styles import ACCENT, CURSOR, FAINT, FLAG, STRONG
from seedtui.app.widgets.pane import Pane
from seedtui.data.scores import FAILED
from seedtui.present.browsing.heat import Heat
from seedtui.present.browsing.listings import LEFT_OUT
from seedtui.present.browsing.values import extent
from seedtui.wording import named

_SHADES = "·░▒▓█"
_BLANKS = {FAILED: ("×", FLAG), LEFT_OUT: ("-", FAINT)}
_HEAD, _FOOT = 2, 3
_NARROWEST, _WIDEST, _TALLEST = 3, 12, 6
_WIDEST_NAME = 24


class HeatMap(Pane):
    def __init__(self, on_move: Callable[[int, int], None], on_open: Callable[[], None]) -> None:
        super().__init__("heat-map")
        self._moved, self._opened = on_move, on_open
        self.by_row = False
        self.heat: Heat | None = None
        self._ends: Interval | None = None
        self._row = self._column = self._left = 0
        self._must_reveal = True
        self._margin, self._cell_size = 0, (_NARROWEST, 1)

    def show(self, heat: Heat, row: int, column: int) -> None:
        if heat is not self.heat:
            self.heat, self._ends = heat, heat.shade.ends or extent(heat.values)
        self._must_reveal |= (row, column) != (self._row, self._column)
        self.title, self._row, self._column = heat.title, row, column
        self.redraw()

    def action_move(self, rows: int) -> None:
        self._go(self._row + rows, self._column)

    def action_across(self, step: int) -> None:
        self._go(self._row, self._column + step)

    def action_open(self) -> None:
        self._opened()

    def clicked(self, x: int, y: int, *, twice: bool) -> None:
        wide, tall = self._cell_size
        if x >= self._margin and 0 <= (y - _HEAD) // tall < self._room:
            self._go(self.top + (y - _HEAD) // tall, self._left + (x - self._margin) // wide)
            if twice:
                self.action_open()

    def draw(self, width: int, height: int) -> list[Line]:
        if (heat := self.heat) is None:
            return []
        down, across = heat.values.shape
        names = [heat.rows_label, *heat.rows[:: max(down // 50, 1)], heat.rows[-1]]
        self._margin = min(max(map(cells_in, names)), _WIDEST_NAME) + 3
        room = width - self._margin - 2, max(height - _HEAD - _FOOT, 1)
        wide = min(max(room[0] // across, _NARROWEST), _WIDEST)
        tall = min(max(room[1] // down, 1), _TALLEST, wide)
        self._cell_size, fitting = (wide, tall), max(room[0] // wide, 1)
        if self._must_reveal:
            self.reveal(self._row, room[1] // tall)
            self._must_reveal = False
        self._left = max(
            min(self._left, self._column, across - fitting), self._column - fitting + 1, 0
        )
        columns = range(self._left, min(self._left + fitting, across))
        rows = self.in_view(down, room[1] // tall, starting_at=_HEAD)
        body = [line for row in rows for line in self._row_lines(heat, row, columns)]
        return [
            self.rule(width, f"{across - fitting:,} more ←→" if across > fitting else ""),
            self._column_names(heat, columns),
            *self.with_scrollbar(body, width),
            [],
            self._selected_words(heat),
            self._legend(heat),
        ]

    def _go(self, row: int, column: int) -> None:
        if self.heat:
            down, across = self.heat.values.shape
            self._moved(min(max(row, 0), down - 1), min(max(column, 0), across - 1))

    def _column_names(self, heat: Heat, columns: range) -> Line:
        """As many as fit, each starting above its own column."""
        longest, wide = max(cells_in(heat.columns[at]) for at in columns), self._cell_size[0]
        stride = -(-(min(longest, _WIDEST_NAME) + 1) // wide)
        line = fit([ink(f"  {heat.rows_label}", FAINT)], self._margin + 1)
        for at in columns[::stride]:
            name = ink(heat.columns[at], STRONG if at == self._column else FAINT)
            line += [*fit([name], stride * wide - 1), ink(" ")]
        return line

    def _row_lines(self, heat: Heat, row: int, columns: range) -> list[Line]:
        wide, tall = self._cell_size
        ends = extent(heat.values[row]) if self.by_row else self._ends
        is_selected = row == self._row
        edges = {self._column: "[", self._column + 1: "]"} if is_selected else {}
        cells: Line = []
        for at in range(columns.start, columns.stop + 1):
            cells.append(ink(edges[at], CURSOR) if at in edges else ink(" "))
            if at in columns:
                glyph, style = _shade(heat, row, at, ends)
                cells.append(ink(glyph * (wide - 1), style))
        name = [
            ink("▸ " if is_selected else "  ", ACCENT),
            ink(shortened(heat.rows[row], self._margin - 3), STRONG if is_selected else FAINT),
        ]
        lines = [[*fit([] if line else name, self._margin), *cells] for line in range(tall)]
        return lines if tall == 1 else [*lines[:-1], []]

    def _selected_words(self, heat: Heat) -> Line:
        row, column = self._row, self._column
        value = number(heat.values[row, column], heat.shade.decimals)
        if math.isnan(heat.values[row, column]):
            value = heat.why_blank(row, column) or "no score"
        place = (
            named(heat.rows_label, heat.rows[row]),
            named(heat.columns_label, heat.columns[column]),
        )
        return [ink(f"  {', '.join(place)}: "), ink(value, STRONG)]

    def _legend(self, heat: Heat) -> Line:
        low, high = (number(end, heat.shade.decimals) for end in self._ends or (None, None))
        if self.by_row:
            low, high = f"the {heat.rows_label}'s lowest", "its highest"
        blanks = "".join(f"   {glyph} {why}" for why, (glyph, _) in _BLANKS.items())
        return [
            ink(f"  {low} ", FAINT),
            ink("".join(shade * 2 for shade in _SHADES), ACCENT),
            ink(f" {high}{blanks}", FAINT),
        ]


def _shade(heat: Heat, row: int, column: int, ends: Interval | None) -> tuple[str, Style]:
    if ends is None or math.isnan(value := float(heat.values[row, column])):
        return _BLANKS.get(heat.why_blank(row, column), (" ", FAINT))
    low, high = ends
    share = (min(max(value, low), high) - low) / (high - low) if high > low else 0.5
    return _SHADES[min(int(share * len(_SHADES)), len(_SHADES) - 1)], ACCENT
