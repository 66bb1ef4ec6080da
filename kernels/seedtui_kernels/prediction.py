"""The outputs of trained networks, and how often a change of input flips their answers."""

import numpy as np
from numpy.typing import NDArray

from seedtui_kernels.activation import tanh
from seedtui_kernels.compiling import kernel
from seedtui_kernels.lanes import (
    LANES,
    LISTED_ROWS,
    WIDTH,
    blocks,
    fetch_rows,
    pack_blocks,
    pack_rows,
)
from seedtui_kernels.networks import Networks
from seedtui_kernels.vectors import add_halves, aligned_zeros, fma, load, store, zeros


def predict(
    networks: Networks, inputs: NDArray[np.floating], sets: NDArray[np.integer]
) -> NDArray[np.float32]:
    """Network k's output on each row of `inputs[sets[k]]`, as (networks, rows)."""
    table, set_starts = pack_rows(networks, inputs, sets)
    outputs = np.empty((len(networks), inputs.shape[1]), np.float32)
    by_row = aligned_zeros(inputs.shape[1], LANES)
    row = aligned_zeros(table.shape[2], LANES)
    starts = np.zeros((LANES, LISTED_ROWS), np.uint32)
    for lanes in blocks(len(networks)):
        _predict(*pack_blocks(networks, lanes), table, set_starts[lanes], starts, row, by_row)
        outputs[lanes] = by_row.T
    return outputs


def flip_rates(outputs: NDArray[np.floating], others: NDArray[np.floating]) -> NDArray[np.float64]:
    """For each network, the share of rows on which two sets of logits give different answers."""
    if outputs.shape != others.shape or outputs.ndim != 2 or outputs.shape[1] == 0:
        raise ValueError("both sets of outputs must be (networks, rows), with at least one row")
    rates = np.empty(len(outputs))
    _flip_rates(np.ascontiguousarray(outputs), np.ascontiguousarray(others), rates)
    return rates


@kernel
def _predict(
    weights: NDArray[np.float32],
    output_bias: NDArray[np.float32],
    table: NDArray[np.float32],
    set_starts: NDArray[np.int64],
    starts: NDArray[np.uint32],
    row: NDArray[np.float32],
    out: NDArray[np.float32],
) -> None:
    groups, inputs = weights.shape[1], weights.shape[2] - 2
    for index in range(table.shape[1]):
        step = index % LISTED_ROWS
        if step == 0:
            for lane in range(LANES):
                for ahead in range(LISTED_ROWS):
                    starts[lane, ahead] = set_starts[lane] + (index + ahead) * table.shape[2]
        fetch_rows(table, starts, step, 1.0, row, 0, LANES)
        total = zeros(WIDTH)
        for group in range(groups):
            first_at = group * (inputs + 2) * WIDTH
            summed = load(weights, first_at + inputs * WIDTH, WIDTH)
            for column in range(inputs):
                weight = load(weights, first_at + column * WIDTH, WIDTH)
                summed = fma(weight, load(row, column * LANES, LANES), summed)
            total = fma(tanh(summed), load(weights, first_at + (inputs + 1) * WIDTH, WIDTH), total)
        store(out, index * LANES, add_halves(add_halves(total)) + load(output_bias, 0, LANES))


@kernel
def _flip_rates(
    outputs: NDArray[np.floating], others: NDArray[np.floating], out: NDArray[np.float64]
) -> None:
    networks, rows = outputs.shape
    for network in range(networks):
        flips = 0
        for row in range(rows):
            flips += (outputs[network, row] > 0) != (others[network, row] > 0)
        out[network] = flips / rows
