"""A line of styled text. All text enters through `ink`, which no markup or control code passes."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from os.path import commonprefix
from typing import Literal

from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.segment import Segment
from rich.style import Style
from rich.text import Text

from seedtui.app.drawing.styles import PLAIN
from seedtui.render.characters import in_ascii, safe

Line = list[Segment]

STAND_INS = str.maketrans(
    "●•◆…▼▲◂▸←→↑↓─═│┃┼╪┬┴┤└┘┌┐╭╮╰╯░▒▓█▁▂▃▄▅▆▇",
    "oo@~v^<><>^v-=|#+++++++++++++-+%#__..::#",
)
"""For the explorer's own signs in ASCII, each as wide as the original."""

_ascii_only = False
_SHORTEST_WITH_TWO_ENDS = 9
_WRAPPER = Console(width=80)


def use_ascii(ascii_only: bool) -> None:
    """For the whole process, which has one terminal."""
    global _ascii_only
    _ascii_only = ascii_only
    _shown.cache_clear()


def ink(text: str, style: Style = PLAIN) -> Segment:
    return Segment(_shown(text), style)


def cells_in(text: str) -> int:
    return cell_len(_shown(text))


def width_of(line: Line) -> int:
    return Segment.get_line_length(line)


def fit(
    line: Line,
    width: int,
    align: Literal["left", "right", "centre"] = "left",
    *,
    padding: Style = PLAIN,
) -> Line:
    """Pad to a width, or cut to it with an ellipsis."""
    spare = width - width_of(line)
    if spare < 0:
        kept = Segment.adjust_line_length(line, max(width - 1, 0))
        return [*kept, ink("…", (kept or line)[-1].style or PLAIN)] if width > 0 else []
    before = {"left": 0, "right": spare, "centre": spare // 2}[align]
    spaces = [[Segment(" " * n, padding)] if n else [] for n in (before, spare - before)]
    return [*spaces[0], *line, *spaces[1]]


def shortened(text: str, width: int) -> str:
    """Cut in the middle, since long names often differ only at their end."""
    text = _shown(text)
    if cell_len(text) <= width or width < _SHORTEST_WITH_TWO_ENDS:
        return text
    half = (width - 1) // 2
    start, end = _beginning(text, width - 1 - half), _beginning(text[::-1], half)[::-1]
    return f"{start}…{end}"


def shortened_apart(texts: Iterable[str], width: int) -> dict[str, str]:
    """Names that a cut in the middle would make alike keep the part where they differ."""
    short = {text: shortened(text, width) for text in texts}
    alike = defaultdict(list)
    for text, cut in short.items():
        alike[cut].append(text)
    for group in alike.values():
        shared = commonprefix([_shown(text) for text in group])  # noqa: RUF071 (not paths)
        start, word = _beginning(shared, width // 4), shared.rfind(" ") + 1
        skipped = max(word, len(shared) - width // 4)
        if len(group) > 1 and skipped > len(start):
            short |= {text: f"{start}…{_shown(text)[skipped:]}" for text in group}
    return short


def wrap(text: str, width: int, style: Style = PLAIN) -> list[Line]:
    return [[Segment(line, style)] for line in _wrapped(_shown(text), max(width, 2))]


def typable(text: str) -> str:
    """Without the control characters that a paste may hold."""
    return "".join(c for c in text if unicodedata.category(c) not in ("Cc", "Cs"))


def _beginning(text: str, width: int) -> str:
    """Whole words, unless that would lose much."""
    kept = set_cell_size(text, width)
    words = kept[: kept.rfind(" ") + 1]
    return words if len(kept) - len(words) <= width // 4 else kept


@lru_cache(maxsize=4096)
def _shown(text: str) -> str:
    return in_ascii(safe(text).translate(STAND_INS)) if _ascii_only else safe(text)


@lru_cache(maxsize=512)
def _wrapped(text: str, width: int) -> list[str]:
    return [line.plain.rstrip() for line in Text(text).wrap(_WRAPPER, width)]
