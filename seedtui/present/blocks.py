"""What a page is made of. Its text is raw: each format makes it safe in its own way."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from seedtui.present.charts import Strips
from seedtui.present.tables import TableBlock

Tone = Literal["plain", "strong", "quiet", "caution"]


@dataclass(frozen=True)
class Title:
    text: str
    subtitle: str = ""
    most_lines: int | None = None


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class BlankLine:
    """An empty line, in a format that does not put one between all blocks."""


@dataclass(frozen=True)
class Paragraph:
    text: str
    tone: Tone = "plain"
    details: Sequence[str] = ()
    most_lines: int | None = None


@dataclass(frozen=True)
class Hint:
    """What to type to see more. A document for other readers keeps only `text`."""

    text: str
    option: str

    @property
    def for_a_terminal(self) -> str:
        return f"{self.text}. More: {self.option}." if self.text else f"More: {self.option}."


@dataclass(frozen=True)
class Entry:
    """A finding."""

    title: str
    sign_changes: bool
    signs: str
    verdict: str
    sentence: str = ""
    remarks: Sequence[str] = ()


Block = Title | Heading | BlankLine | Paragraph | Hint | Entry | TableBlock | Strips


class Size(NamedTuple):
    lines: int
    is_squeezed: bool
    """Some table is too wide, and is folded."""


Measure = Callable[[Sequence[Block]], Size]
"""How large a back end finds some blocks."""
PAGE_LINES = 50
