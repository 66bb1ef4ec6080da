"""The first line: what is open, how large it is, and how much of it is flagged."""

from seedtui.app.drawing.lines import Line, fit, ink, shortened, width_of
from seedtui.app.drawing.styles import FAINT, FLAG, STRONG
from seedtui.app.widgets.region import Region


class Header(Region):
    def __init__(self) -> None:
        super().__init__()
        self._words = "", "", ""

    def show(self, title: str, detail: str = "", flag: str = "") -> None:
        self._words = title, detail, flag
        self.redraw()

    def draw(self, width: int, height: int) -> list[Line]:
        title, detail, flag = self._words
        right = [ink(f" {flag} ", FLAG)] if flag else []
        room = width - width_of(right)
        rest = [ink(f"  {detail} ", FAINT)]
        name = shortened(title, max(room - width_of(rest) - 1, room // 3))
        return [[*fit([ink(f" {name}", STRONG), *rest], room), *right]]
