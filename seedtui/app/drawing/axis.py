"""From numbers to cells, and the ticks that say so."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from seedtui.analysis.digits import number
from seedtui.analysis.groups import ROUNDING, Floats, Integers
from seedtui.app.drawing.canvas import Canvas
from seedtui.app.drawing.lines import Line
from seedtui.app.drawing.styles import FAINT

Extent = tuple[float, float]

_LARGEST = 1e300  # Leaves room to subtract one end from the other.


def extent(*values: ArrayLike) -> Extent | None:
    """The lowest and the highest of all that is finite."""
    together = np.concatenate([np.asarray(some, np.float64).ravel() for some in values])
    finite = together[np.isfinite(together)].clip(-_LARGEST, _LARGEST)
    return (float(finite.min()), float(finite.max())) if len(finite) else None


@dataclass(frozen=True)
class Axis:
    """`low` falls in the first cell and `high` in the last."""

    low: float
    high: float
    cells: int
    logarithmic: bool = False

    @classmethod
    def over(cls, ends: Extent | None, cells: int, *, logarithmic: bool = False) -> Self:
        """Equal ends are moved apart, which leaves their value in the middle."""
        low, high = ends or (1.0, 1.0)
        size = max(abs(low), abs(high))
        if high - low <= max(ROUNDING * size, 1 / _LARGEST):
            room = size / 100 if size > 1 / _LARGEST else 1.0
            low, high = low - room, high + room
        return cls(low, high, max(cells, 1), logarithmic)

    def cells_of(self, values: Floats) -> Integers:
        """For values that are not NaN. Those beyond an end fall on it."""
        values, low, high = values.clip(self.low, self.high), self.low, self.high
        if self.logarithmic:
            values, low, high = np.log(values), math.log(low), math.log(high)
        return np.rint((values - low) / (high - low) * (self.cells - 1)).astype(np.int64)

    def cell(self, value: float) -> int:
        return int(self.cells_of(np.array([value], np.float64))[0])

    def ticks(self, spacing: int, *, signed: bool = False) -> dict[int, str]:
        """Round numbers by their cells, about `spacing` cells apart."""
        most = max(self.cells // spacing, 2)
        if self.logarithmic and self.high > 3 * self.low:
            return {self.cell(value): f"{value:g}" for value in self._round_factors(most)}
        rough = (self.high - self.low) / most
        power = math.floor(math.log10(rough))
        for step in (factor * 10.0**power for factor in (10, 5, 2, 1, 0.5, 0.2)):
            first, last = math.ceil(self.low / step - 1e-9), math.floor(self.high / step + 1e-9)
            if last > first and step < 2 * rough:
                break
        decimals = max(-math.floor(math.log10(step) + 1e-9), 0)
        return {
            self.cell(count * step): number(count * step, decimals if count else 0, signed=signed)
            for count in range(first, last + 1)
        }

    def ruler(self, *, signed: bool = False) -> Canvas:
        """Two rows: a line with ticks, and their labels."""
        canvas = Canvas(self.cells, 2)
        canvas.put(0, 0, "─" * self.cells, FAINT)
        for cell, start, label in self._labels(signed):
            canvas.put(cell, 0, "┬", FAINT)
            canvas.put(start, 1, label, FAINT)
        return canvas

    def heading(self, *, signed: bool = False) -> Line:
        """The labels alone, to stand above a column of plots."""
        return self.ruler(signed=signed).lines()[1]

    def _labels(self, signed: bool) -> list[tuple[int, int, str]]:
        """Each label's tick and first cell. One that would touch another is left out."""
        longest = max(map(len, self.ticks(8, signed=signed).values()), default=0)
        placed: list[tuple[int, int, str]] = []
        ticks = self.ticks(max(longest + 4, 9), signed=signed)
        for cell, label in sorted(ticks.items(), key=lambda tick: tick[1] not in ("0", "1")):
            start = max(min(cell - len(label) // 2, self.cells - len(label)), 0)
            end = start + len(label)
            apart = all(end < other or other + len(text) < start for _, other, text in placed)
            if apart and end <= self.cells:
                placed.append((cell, start, label))
        return placed

    def _round_factors(self, most: int) -> list[float]:
        first, last = math.floor(math.log10(self.low)), math.ceil(math.log10(self.high))
        stride = math.ceil((last - first) / (most + 1))
        factors = (1, 2, 5) if 3 * math.log10(self.high / self.low) <= most + 1 else (1,)
        powers = (power for power in range(first, last + 1) if power % stride == 0)
        values = (factor * 10.0**power for power in powers for factor in factors)
        return [value for value in values if self.low <= value <= self.high]
