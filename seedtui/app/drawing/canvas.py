"""A grid of characters, each one cell wide."""

from itertools import groupby
from operator import itemgetter

from rich.style import Style

from seedtui.app.drawing.lines import Line, ink
from seedtui.app.drawing.styles import PLAIN


class Canvas:
    def __init__(self, width: int, height: int = 1) -> None:
        self.width, self.height = width, height
        self._rows = [[(" ", PLAIN)] * width for _ in range(height)]

    def put(self, x: int, y: int, text: str, style: Style = PLAIN) -> None:
        """What falls outside is dropped."""
        if 0 <= y < self.height:
            for column, character in enumerate(text, x):
                if 0 <= column < self.width:
                    self._rows[y][column] = character, style

    def lines(self) -> list[Line]:
        return [
            [
                ink("".join(character for character, _ in run), style)
                for style, run in groupby(row, itemgetter(1))
            ]
            for row in self._rows
        ]
