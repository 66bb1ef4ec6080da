"""`curves.f64`: the steps and values of every trial's curves, as bare little-endian doubles."""

import hashlib
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from seedtui.data.curves import Curves, Floats, Positions
from seedtui.data.trials import Trial
from seedtui.store.folders import CURVES

_DOUBLE = np.dtype("<f8")


class CurvePlaces(NamedTuple):
    step_name: str
    spans: dict[str, tuple[int, int, int]]
    """By metric: where its steps start, where its values start, and how many there are."""


class CurveWriter:
    """Appends trials' curves to the file. Curves with the same steps share them."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / CURVES
        self._steps_at: dict[bytes, int] = {}

    def append(self, trial: Trial) -> CurvePlaces:
        with self._path.open("ab") as file:
            file.write(bytes(-file.tell() % _DOUBLE.itemsize))  # A crash may have cut a number off.

            def written(numbers: ArrayLike) -> int:
                start = file.tell() // _DOUBLE.itemsize
                file.write(np.asarray(numbers, _DOUBLE).tobytes())
                return start

            spans = {}
            for name, (steps, values) in trial.curves.items():
                digest = hashlib.sha256(np.asarray(steps, _DOUBLE).tobytes()).digest()
                if digest not in self._steps_at:
                    self._steps_at[digest] = written(steps)
                spans[name] = self._steps_at[digest], written(values), len(values)
        return CurvePlaces(trial.step_name, spans)


def read_curves(
    folder: Path, places: Mapping[int, CurvePlaces], trials: int
) -> tuple[str, dict[str, Curves]]:
    """`places` is by row. Raises OSError or ValueError if the file does not hold what they say."""
    ((step_name, _),) = Counter(it.step_name for it in places.values()).most_common(1)
    spans: dict[str, dict[int, tuple[int, int, int]]] = {}
    for row, place in sorted(places.items()):
        for name, span in place.spans.items() if place.step_name == step_name else ():
            spans.setdefault(name, {})[row] = span

    path = folder / CURVES
    numbers = np.memmap(path, _DOUBLE, "r", shape=path.stat().st_size // _DOUBLE.itemsize)
    every = [span for of_metric in spans.values() for span in of_metric.values()]
    if sum(size for _, _, size in every) > len(numbers) or not all(
        min(span) >= 0 and max(span[:2]) + span[2] <= len(numbers) for span in every
    ):
        raise ValueError

    curves: dict[str, Curves] = {}
    shared_steps: dict[bytes, Floats] = {}
    for name, of_metric in spans.items():
        steps_at, values_at, sizes = np.array(list(of_metric.values())).T

        def gathered(starts: Positions, sizes: Positions = sizes) -> Floats:
            pieces = [numbers[at : at + size] for at, size in zip(starts, sizes, strict=True)]
            return np.asarray(np.concatenate(pieces), np.float64)

        if (alike := steps_at.tobytes() + sizes.tobytes()) not in shared_steps:
            shared_steps[alike] = gathered(steps_at)
        lengths = np.zeros(trials, np.intp)
        lengths[list(of_metric)] = sizes
        stops = np.cumsum(lengths)
        curves[name] = Curves(shared_steps[alike], gathered(values_at), stops - lengths, stops)
    return step_name, curves
