"""The weights of many networks of one shape: inputs, one layer of tanh units, one output."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from seedtui_kernels.compiling import kernel
from seedtui_kernels.streams import normal

DIVERGED_WEIGHT = 1e6
"""On inputs and targets of order 1, no training that works comes near this size."""


@dataclass(frozen=True)
class Scales:
    """The standard deviation of each kind of initial weight."""

    input_weight: float
    hidden_bias: float
    output_weight: float
    output_bias: float


@dataclass(frozen=True, eq=False)
class Networks:
    units: NDArray[np.float32]
    """(networks, hidden, inputs + 2): each unit's input weights, its bias, its output weight."""
    output_bias: NDArray[np.float32]

    def __len__(self) -> int:
        return len(self.units)

    @property
    def inputs(self) -> int:
        return int(self.units.shape[2]) - 2

    @property
    def weight_count(self) -> int:
        return int(self.units.shape[1] * self.units.shape[2]) + 1

    @property
    def diverged(self) -> NDArray[np.bool_]:
        largest = np.maximum(np.abs(self.units).max(axis=(1, 2)), np.abs(self.output_bias))
        return np.asarray(~(largest < DIVERGED_WEIGHT))


def initial_networks(
    streams: NDArray[np.int64], inputs: int, hidden: int, scales: Scales
) -> Networks:
    """One network from the start of each stream: the output bias, then unit after unit."""
    if inputs < 1 or hidden < 1:
        raise ValueError("a network needs at least one input and one hidden unit")
    normals = np.empty((len(streams), 1 + hidden * (inputs + 2)))
    _fill_normals(np.ascontiguousarray(streams, np.int64), normals)
    unit_scales = [scales.input_weight] * inputs + [scales.hidden_bias, scales.output_weight]
    units = normals[:, 1:].reshape(len(streams), hidden, inputs + 2) * unit_scales
    return Networks(
        units.astype(np.float32), (normals[:, 0] * scales.output_bias).astype(np.float32)
    )


@kernel
def _fill_normals(streams: NDArray[np.int64], out: NDArray[np.float64]) -> None:
    for index in range(out.shape[0]):
        for k in range(out.shape[1]):
            out[index, k] = normal(streams[index], 2 * k)
