"""Slow, obvious float64 versions of the training kernels, straight from the recipe."""

import math

import numpy as np

MASK = 2**32 - 1


class Stream:
    def __init__(self, seed):
        self.state = int(seed) & MASK

    def uniform(self):
        self.state = a = (self.state + 0x6D2B79F5) & MASK
        b = (a ^ (a >> 15)) * (a | 1) & MASK
        c = b ^ ((b + (b ^ (b >> 7)) * (b | 61)) & MASK)
        return (c ^ (c >> 14)) / 2**32

    def normal(self):
        u, v = self.uniform(), self.uniform()
        return math.sqrt(-2 * math.log(max(u, 1e-12))) * math.cos(2 * math.pi * v)

    def shuffle(self, order):
        for i in range(len(order) - 1, 0, -1):
            j = int(self.uniform() * (i + 1))
            order[i], order[j] = order[j], order[i]


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


def patients(seed, count, shortcut):
    stream, rows = Stream(seed), []
    for _ in range(count):
        vitals, lab = stream.normal(), stream.normal()
        outcome = stream.uniform() < sigmoid(-0.35 + 1.25 * vitals + 1.05 * lab)
        ward = outcome if stream.uniform() < shortcut else stream.uniform() < 0.5
        rows.append((vitals, lab, ward, outcome))
    rows = np.array(rows)
    return rows[:, :3], rows[:, 3] == 1


def initial(stream, inputs, hidden, scales):
    """A network is (units, output bias), where a unit is input weights, bias, output weight."""
    output_bias = scales.output_bias * stream.normal()
    sizes = [scales.input_weight] * inputs + [scales.hidden_bias, scales.output_weight]
    return np.array(
        [[size * stream.normal() for size in sizes] for _ in range(hidden)]
    ), output_bias


def outputs(units, output_bias, rows):
    return np.tanh(rows @ units[:, :-2].T + units[:, -2]) @ units[:, -1] + output_bias


def objective(units, output_bias, row, target, schedule):
    z = outputs(units, output_bias, row)
    loss = np.logaddexp(0, z) - target * z if schedule.loss == "log" else (z - target) ** 2 / 2
    return loss + schedule.l2 / 2 * (np.delete(units, -2, axis=1) ** 2).sum()


def step(units, output_bias, row, target, schedule):
    weights, biases, output_weights = units[:, :-2], units[:, -2], units[:, -1]
    hidden = np.tanh(weights @ row + biases)
    z = hidden @ output_weights + output_bias
    error = (sigmoid(z) if schedule.loss == "log" else z) - target
    back = error * output_weights * (1 - hidden**2)
    gradient = np.column_stack(
        [
            np.outer(back, row) + schedule.l2 * weights,
            back,
            error * hidden + schedule.l2 * output_weights,
        ]
    )
    return units - schedule.learning_rate * gradient, output_bias - schedule.learning_rate * error


def trained(seed, rows, targets, hidden, scales, schedule):
    stream = Stream(seed)
    network = initial(stream, rows.shape[1], hidden, scales)
    order = list(range(len(rows)))
    for _ in range(schedule.epochs):
        stream.shuffle(order)
        for index in order:
            network = step(*network, rows[index], float(targets[index]), schedule)
    return network


def flip_rates(logits, others):
    return ((logits > 0) != (others > 0)).mean(axis=1)
