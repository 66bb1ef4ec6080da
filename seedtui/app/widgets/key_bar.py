"""The last line: the keys that matter here, or what the last key did."""

from collections.abc import Sequence

from rich.style import Style

from seedtui.app.drawing.lines import Line, ink, width_of, wrap
from seedtui.app.drawing.styles import PLAIN, TITLE
from seedtui.app.keys import Hint
from seedtui.app.widgets.region import Buttons


class KeyBar(Buttons):
    def __init__(self) -> None:
        super().__init__()
        self._hints: Sequence[Hint] = ()
        self._always: Sequence[Hint] = ()
        self._message = "", PLAIN

    def show(self, hints: Sequence[Hint], always: Sequence[Hint] = ()) -> None:
        """`hints` are cut from their end to fit, and `always` stand at the right."""
        self._hints, self._always = hints, always
        self.redraw()

    def say(self, message: str, style: Style = PLAIN) -> None:
        """Show a message in place of the keys, until the empty message is said."""
        if (message, style) != self._message:
            self._message = message, style
            self.redraw()

    def draw(self, width: int, height: int) -> list[Line]:
        message, style = self._message
        if message:
            self.row_of([])
            return [[ink(" "), *line] for line in wrap(message, width - 2, style)]
        right = [_button(hint) for hint in self._always]
        room = width - sum(width_of(line) for line, _ in right)
        left = []
        for line, key in map(_button, self._hints):
            if width_of(line) > room:
                break
            left.append((line, key))
            room -= width_of(line)
        return [self.row_of([*left, ([ink(" " * room)], ""), *right])]


def _button(hint: Hint) -> tuple[Line, str]:
    return [ink(f" {hint.shown} ", TITLE), ink(f"{hint.words} ")], hint.key
