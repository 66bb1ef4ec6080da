"""A titled surface that scrolls, and the simplest kind: a picture or some words."""

import sys
from collections.abc import Sequence
from typing import ClassVar

from textual import events
from textual.binding import BindingType

from seedtui.app import keys
from seedtui.app.drawing.lines import Drawing, Line, fit, ink, width_of
from seedtui.app.drawing.styles import ACCENT, FAINT, STRONG, TITLE
from seedtui.app.widgets.surface import Surface

_ROWS_A_NOTCH = 3


class Pane(Surface, can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = keys.bindings(*keys.MOVING)

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id)
        self.title = ""
        self.always_active = False
        """For a pane that takes its keys from another widget."""
        self.top = 0
        """The first row in view."""
        self._rows = self._room = 0
        self._bar_starts = 0
        self._dragging = False

    @property
    def is_active(self) -> bool:
        return self.always_active or (self.is_attached and self.screen.focused is self)

    @property
    def page(self) -> int:
        return max(self._room - 1, 1)

    def rule(self, width: int, aside: str = "") -> Line:
        """The first line: the title, and `aside` at the other end if there is room."""
        line, words = (ACCENT, TITLE) if self.is_active else (FAINT, STRONG)
        title = [ink("─", line), *([ink(f" {self.title} ", words)] if self.title else [])]
        end = [ink(f" {aside} ", line), ink("─", line)] if aside else []
        if width_of([*title, *end]) > width:
            title = fit(title, min(width_of(title), max(width - width_of(end), width // 4)))
        return [*title, ink("─" * (width - width_of([*title, *end])), line), *end]

    def in_view(self, rows: int, room: int, *, starting_at: int) -> range:
        """Which of `rows` to draw in `room` lines, the first of them at line `starting_at`."""
        self._rows, self._room, self._bar_starts = rows, max(room, 1), starting_at
        self.top = max(min(self.top, rows - self._room), 0)
        return range(self.top, min(self.top + self._room, rows))

    def with_scrollbar(self, lines: Sequence[Line], width: int) -> list[Line]:
        rows, room = self._rows, self._room
        if rows <= room:
            return list(lines)
        size = max(room * room // rows, 1)
        start = round((room - size) * self.top / (rows - room))
        return [
            [*fit(line, width - 1), ink("┃") if start <= y < start + size else ink("│", FAINT)]
            for y, line in enumerate(lines)
        ]

    def reveal(self, row: int, room: int) -> None:
        """A step scrolls by a row, and a jump lands in the middle."""
        room = max(room, 1)
        is_near = self.top - 1 <= row <= self.top + room
        self.top = max(min(self.top, row), row - room + 1) if is_near else row - room // 2

    def clicked(self, x: int, y: int, *, twice: bool) -> None:
        """A click anywhere but on the scrollbar."""

    def action_move(self, rows: int) -> None:
        self._scroll(self.top + rows)

    def action_page(self, direction: int) -> None:
        self.action_move(direction * self.page)

    def action_end(self, direction: int) -> None:
        self.action_move(direction * sys.maxsize)

    def on_focus(self) -> None:
        self.redraw()

    def on_blur(self) -> None:
        self.redraw()

    def on_mouse_scroll_down(self) -> None:
        self._scroll(self.top + _ROWS_A_NOTCH)

    def on_mouse_scroll_up(self) -> None:
        self._scroll(self.top - _ROWS_A_NOTCH)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if self._is_on_scrollbar(event):
            self._dragging = True
            self.capture_mouse()
            self.on_mouse_move(event)

    def on_mouse_move(self, event: events.MouseEvent) -> None:
        if self._dragging:
            share = (event.y - self._bar_starts) / max(self._room - 1, 1)
            self._scroll(round(share * (self._rows - self._room)))

    def on_mouse_up(self) -> None:
        self._dragging = False
        self.release_mouse()

    def on_click(self, event: events.Click) -> None:
        if not self._is_on_scrollbar(event):
            self.clicked(event.x, event.y, twice=event.chain == 2)

    def _is_on_scrollbar(self, event: events.MouseEvent) -> bool:
        at_edge = event.x == self.size.width - 1 and event.y >= self._bar_starts
        return at_edge and self._rows > self._room

    def _scroll(self, top: int) -> None:
        self.top = top
        self.redraw()


class Picture(Pane):
    """Whatever a function draws in the room that there is. If that is more, it scrolls."""

    def __init__(
        self, id: str | None = None, *, is_ruled: bool = True, is_a_stop: bool = False
    ) -> None:
        """`is_a_stop` lets the keys come to it even if it has nothing to scroll."""
        super().__init__(id)
        self._head, self._is_a_stop = int(is_ruled), is_a_stop
        self._drawing: Drawing = lambda width, height: []
        self._aside = ""

    def show(self, title: str, drawing: Drawing, aside: str = "") -> None:
        if title != self.title:
            self.top = 0
        self.title, self._drawing, self._aside = title, drawing, aside
        self.redraw()

    def allow_focus(self) -> bool:
        return self._is_a_stop or self.always_active or self._rows > self._room

    def height_at(self, width: int) -> int:
        return self._head + len(self._drawing(width - 1, 0))

    def draw(self, width: int, height: int) -> list[Line]:
        room = height - self._head
        lines = self._drawing(width - 1, room)
        if len(lines) > room:  # Leave room for the scrollbar.
            lines = self._drawing(width - 3, room)
        shown = [
            [ink(" "), *lines[y]] for y in self.in_view(len(lines), room, starting_at=self._head)
        ]
        return [*[self.rule(width, self._aside)] * self._head, *self.with_scrollbar(shown, width)]
