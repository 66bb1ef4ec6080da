"""What every widget here is: lines that a method draws, sent only where they changed."""

from collections.abc import Sequence

from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from seedtui.app.drawing.lines import Line, fit


class Surface(Widget):
    ALLOW_SELECT = False

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self._strips: list[Strip] = []
        self._lines: list[Line] = []
        """What the strips were made of."""
        self._drawn_at: Size | None = None
        self._measured: tuple[int, int] | None = None

    def draw(self, width: int, height: int) -> Sequence[Line]:
        raise NotImplementedError

    def height_at(self, width: int) -> int:
        """The height that it would like, where the stylesheet lets it choose."""
        return len(self.draw(width, 0))

    def redraw(self) -> None:
        """Call this when what `draw` would give has changed."""
        if self._measured and self.height_at(self._measured[0]) != self._measured[1]:
            self.refresh(layout=True)
        if self._drawn_at != self.size or not self.size:
            self._drawn_at = None
            self.refresh()
            return
        before, self._lines, width = self._lines, self._lines_now(), self.size.width
        for y, (old, new) in enumerate(zip(before, self._lines, strict=True)):
            if old != new:
                self._strips[y] = Strip(fit(new, width), width)
                self.refresh(Region(0, y, width, 1))

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        self._measured = width, self.height_at(width)
        return self._measured[1]

    def render_line(self, y: int) -> Strip:
        if self._drawn_at != self.size:
            self._lines, self._drawn_at, width = self._lines_now(), self.size, self.size.width
            self._strips = [Strip(fit(line, width), width) for line in self._lines]
        return self._strips[y] if y < len(self._strips) else Strip.blank(self.size.width)

    def _lines_now(self) -> list[Line]:
        width, height = self.size
        return [*self.draw(width, height), *[[]] * height][:height]
