"""Summaries as a paper prints them: a few rounded figures, with no seeds behind them."""

from dataclasses import dataclass
from typing import Literal

PlusMinus = Literal["sd", "se", "ci", "unlabelled"]
"""What the figure beside a mean is. `ci` is half the width of a 95% interval."""


@dataclass(frozen=True)
class Rounded:
    """A printed number, which stands for any that rounds to it."""

    value: float
    decimals: int

    @property
    def half(self) -> float:
        """Half the last printed digit."""
        return 0.5 * 10.0**-self.decimals

    @property
    def least(self) -> float:
        return self.value - self.half

    @property
    def most(self) -> float:
        return self.value + self.half


@dataclass(frozen=True)
class Printed:
    """One metric of one model. What the table does not print is None."""

    model: str
    """Its id, as in `Scores.model_of`."""
    metric: str
    mean: Rounded | None = None
    plus_minus: Rounded | None = None
    plus_minus_is: PlusMinus = "unlabelled"
    min: Rounded | None = None
    max: Rounded | None = None
    n: int | None = None
    is_bold: bool = False
    parts: tuple["Printed", ...] = ()
    """For an average that is printed with no spread, the scores of which it is the mean."""
