"""What must be known of everything below it: a what-if, a sweep under way, a failed reload."""

from seedtui.app.drawing.lines import Line, cells_in, fit, ink, wrap
from seedtui.app.drawing.styles import ACCENT, CURSOR, FAINT, FLAG, STRONG
from seedtui.app.widgets.region import Region

_LONGEST_BAR = 30
_MOST_LINES = 3


class Banner(Region):
    def __init__(self) -> None:
        super().__init__()
        self._what_if = self._trouble = self._progress = ""
        self._share: float | None = None

    def show_what_if(self, words: str) -> None:
        self._what_if = words
        self.redraw()

    def show_trouble(self, words: str) -> None:
        self._trouble = words
        self.redraw()

    def show_progress(self, words: str, share: float | None = None) -> None:
        self._progress, self._share = words, share
        self.redraw()

    def draw(self, width: int, height: int) -> list[Line]:
        lines = self._progress_lines(width) if self._progress else []
        for words, style in (self._trouble, FLAG), (self._what_if, CURSOR + STRONG + ACCENT):
            for line in wrap(words, width - 2, style)[: _MOST_LINES if words else 0]:
                lines.append(fit([ink(" ", style), *line], width, padding=style))
        return lines

    def _progress_lines(self, width: int) -> list[Line]:
        if self._share is None:  # How a sweep ended, with the reason for its failures last.
            return [[ink(" "), *line] for line in wrap(self._progress, width - 2)[:_MOST_LINES]]
        cells = min(width // 5, _LONGEST_BAR)
        if cells + cells_in(self._progress) + 2 > width:
            return [[ink(f" {self._progress}")]]
        done = int(self._share * cells)
        bar = [ink("█" * done, ACCENT), ink("·" * (cells - done), FAINT)]
        return [[ink(" "), *bar, ink(f" {self._progress}")]]
