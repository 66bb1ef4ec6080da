"""What a table is made of. `cell_text` gives any cell as plain text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from seedtui.analysis.digits import number, span

Emphasis = Literal["none", "strong", "tied", "unplaced"]
MARKS: dict[Emphasis, str] = {"none": "", "strong": "*", "tied": "†", "unplaced": "‡"}
"""For a back end that has no bold."""


@dataclass(frozen=True)
class Number:
    value: float | None
    decimals: int
    signed: bool = False

    def __str__(self) -> str:
        return number(self.value, self.decimals, signed=self.signed)


@dataclass(frozen=True)
class Span:
    ends: tuple[float | None, float | None] | None
    decimals: int
    signed: bool = False

    def __str__(self) -> str:
        return span(self.ends, self.decimals, self.signed)


@dataclass(frozen=True)
class Score:
    """A mean ± its SD, and how it stands among the models."""

    mean: float | None
    sd: float | None
    decimals: int
    standing: str = ""
    """In a word or three."""
    emphasis: Emphasis = "none"

    def __str__(self) -> str:
        sd = "" if self.sd is None else f" ± {number(self.sd, self.decimals)}"
        return "–" if self.mean is None else number(self.mean, self.decimals) + sd


Cell = str | int | Number | Span | Score


def cell_text(cell: Cell) -> str:
    return f"{cell:,}" if isinstance(cell, int) else str(cell)


@dataclass(frozen=True)
class Column:
    name: str
    over: str = ""
    """A heading that neighbouring columns share."""
    is_text: bool = False
    spare: bool = False
    """Dropped where the table would not fit."""


@dataclass(frozen=True)
class Divider:
    """A heading for the rows below it, or with no text a rule."""

    text: str
    is_flagged: bool = False


Row = Sequence[Cell] | Divider


@dataclass(frozen=True)
class TableBlock:
    columns: Sequence[Column]
    rows: Sequence[Row]
    caption: str = ""
    keys: Sequence[str] = ()
    """The id that each row stands for, where one can be chosen."""
    legend: Mapping[Emphasis, str] = field(default_factory=dict)
    """What each emphasis means. With it, marks take the place of the standings' words."""
    name: str = ""
    """From which LaTeX makes a label."""

    @property
    def records(self) -> list[Sequence[Cell]]:
        return [row for row in self.rows if not isinstance(row, Divider)]

    def captioned(self, marks: Mapping[Emphasis, str]) -> str:
        """The caption and the legend, given what a back end calls its marks."""
        key = (f"{marks[emphasis]} {meaning}." for emphasis, meaning in self.legend.items())
        return " ".join([self.caption, *key]).strip()
