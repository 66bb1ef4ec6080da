"""The tabs of a run, each with the digit that opens it."""

from collections.abc import Sequence

from seedtui.app.drawing.lines import Line, ink, width_of
from seedtui.app.drawing.styles import ACCENT, CURSOR, STRONG
from seedtui.app.widgets.region import Buttons


class TabBar(Buttons):
    def __init__(self) -> None:
        super().__init__()
        self._titles: Sequence[str] = ()
        self._current = ""

    def show(self, titles: Sequence[str], current: str) -> None:
        self._titles, self._current = titles, current
        self.redraw()

    def draw(self, width: int, height: int) -> list[Line]:
        for end, letters in ((" ", None), ("", None), ("", 3), ("", 0)):
            tabs = [self._tab(*tab, end, letters) for tab in enumerate(self._titles, 1)]
            if sum(width_of(line) for line, _ in tabs) <= width:
                break
        return [self.row_of(tabs)]

    def _tab(self, digit: int, title: str, end: str, letters: int | None) -> tuple[Line, str]:
        if title == self._current:
            return [ink(f" {digit} {title} ", CURSOR + STRONG)], str(digit)
        return [ink(f" {digit} ", ACCENT), ink(title[:letters] + end)], str(digit)
