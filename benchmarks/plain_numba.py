"""The Thornbury recipe as one would first write it in numba: one model at a time, in float64."""

import math

import numba
import numpy as np

from seedtui_kernels.streams import normal, shuffle


@numba.njit(nogil=True, fastmath=True)
def train_one(stream, rows, outcomes, hidden, epochs, rate, l2):
    count, inputs = rows.shape
    output_bias = 0.2 * normal(stream, 0)
    units = np.empty((hidden, inputs + 2))
    position = 2
    for unit in range(hidden):
        for k in range(inputs + 2):
            units[unit, k] = (0.3 if k == inputs else 1.1) * normal(stream, position)
            position += 2

    order, swaps = np.arange(count).astype(np.uint32), np.empty(count, np.uint32)
    activations = np.empty(hidden)
    for epoch in range(epochs):
        shuffle(order, stream, position + epoch * (count - 1), swaps)
        for row in order:
            logit = output_bias
            for unit in range(hidden):
                summed = units[unit, inputs]
                for k in range(inputs):
                    summed += units[unit, k] * rows[row, k]
                activations[unit] = math.tanh(summed)
                logit += activations[unit] * units[unit, -1]
            error = 1 / (1 + math.exp(-logit)) - outcomes[row]
            for unit in range(hidden):
                back = error * units[unit, -1] * (1 - activations[unit] ** 2)
                units[unit, -1] -= rate * (error * activations[unit] + l2 * units[unit, -1])
                units[unit, inputs] -= rate * back
                for k in range(inputs):
                    units[unit, k] -= rate * (back * rows[row, k] + l2 * units[unit, k])
            output_bias -= rate * error
    return units, output_bias


def answers(network, rows):
    units, output_bias = network
    return np.tanh(rows @ units[:, :-2].T + units[:, -2]) @ units[:, -1] + output_bias > 0
