"""Thornbury's fictional patients: two real signals, and a ward that gives the outcome away."""

import math

import numpy as np
from numpy.typing import NDArray

from seedtui_kernels.compiling import kernel
from seedtui_kernels.streams import normal, uniform

VITALS, LAB, WARD = range(3)


def make_patients(
    streams: NDArray[np.int64], count: int, shortcut: float
) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
    """A set of patients from each stream: inputs (sets, count, 3) and outcomes (sets, count)."""
    inputs = np.empty((len(streams), count, 3), np.float32)
    outcomes = np.empty((len(streams), count), np.bool_)
    _make_patients(np.ascontiguousarray(streams, np.int64), float(shortcut), inputs, outcomes)
    return inputs, outcomes


@kernel
def _make_patients(
    streams: NDArray[np.int64],
    shortcut: float,
    inputs: NDArray[np.float32],
    outcomes: NDArray[np.bool_],
) -> None:
    for index in range(len(streams)):
        stream, position = streams[index], 0
        for patient in range(outcomes.shape[1]):
            vitals, lab = normal(stream, position), normal(stream, position + 2)
            risk = 1.0 / (1.0 + math.exp(0.35 - 1.25 * vitals - 1.05 * lab))
            outcome = uniform(stream, position + 4) < risk
            follows_outcome = uniform(stream, position + 5) < shortcut
            ward = outcome if follows_outcome else uniform(stream, position + 6) < 0.5
            position += 6 if follows_outcome else 7

            inputs[index, patient, VITALS] = vitals
            inputs[index, patient, LAB] = lab
            inputs[index, patient, WARD] = ward
            outcomes[index, patient] = outcome
