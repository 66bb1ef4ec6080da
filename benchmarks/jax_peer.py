"""The tanh network in JAX: `jit` + `vmap` + `lax.scan`, with all the help that we can give it.

XLA runs so small a loop on one core, so batches go on threads. The models' axis is last, which
is the faster layout. A seed's shuffles are made once, in compiled code, and the data and initial
weights come from seedtui's kernels.
"""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import jax
import jax.numpy as jnp
import numba
import numpy as np

from seedtui_kernels.streams import shuffle


@numba.njit(nogil=True)
def shuffles(streams, position, rows, epochs):
    orders = np.empty((epochs * rows, len(streams)), np.int32)
    swaps = np.empty(rows, np.uint32)
    for index, stream in enumerate(streams):
        order = np.arange(rows).astype(np.uint32)
        for epoch in range(epochs):
            shuffle(order, stream, position + epoch * (rows - 1), swaps)
            orders[epoch * rows : (epoch + 1) * rows, index] = order
    return orders


def _step(rate, l2, network, row):
    weights, biases, output_weights, output_bias = network
    x, y = row[:-1], row[-1]
    if len(x) <= 8:  # Written out, it fuses with the tanh.
        hidden = jnp.tanh(sum(weights[k] * x[k] for k in range(len(x))) + biases)
    else:
        hidden = jnp.tanh((weights * x[:, None]).sum(0) + biases)
    error = 0.5 * jnp.tanh(0.5 * ((hidden * output_weights).sum() + output_bias)) + 0.5 - y
    back = error * output_weights * (1 - hidden**2)
    return (
        weights - rate * (x[:, None] * back + l2 * weights),
        biases - rate * back,
        output_weights - rate * (error * hidden + l2 * output_weights),
        output_bias - rate * error,
    )


@partial(jax.jit, static_argnames=("rate", "l2", "axis"))
def _train(networks, rows, set_starts, orders, order_of_model, rate, l2, axis):
    step = jax.vmap(partial(_step, rate, l2), in_axes=axis, out_axes=axis)

    def advance(networks, order):
        return step(networks, jnp.moveaxis(rows[set_starts + order[order_of_model]], 0, axis)), None

    networks = [jnp.moveaxis(part, 0, axis) for part in networks]
    trained = jax.lax.scan(advance, tuple(networks), orders)[0]
    return tuple(jnp.moveaxis(part, axis, 0) for part in trained)


@jax.jit
@jax.vmap
def answers(network, inputs):
    weights, biases, output_weights, output_bias = network
    return jnp.tanh(inputs @ weights + biases) @ output_weights + output_bias > 0


def sweep(initial, inputs, targets, seeds, schedule, score, *, batch, axis, threads):
    """Train every seed on every set, and give `score(networks, sets)` for each batch."""
    sets, count, width = inputs.shape
    rows = jnp.asarray(np.dstack([inputs, targets]).reshape(-1, width + 1), jnp.float32)
    orders = jnp.asarray(shuffles(1000 + seeds, 2 * initial.weight_count, count, schedule.epochs))
    units = initial.units
    start = (
        units[:, :, :-2].transpose(0, 2, 1),
        units[:, :, -2],
        units[:, :, -1],
        initial.output_bias,
    )

    def run(first):
        its_sets, its_seeds = np.divmod(np.arange(first, first + batch), len(seeds))
        networks = tuple(part[its_seeds] for part in start)
        descent = {"rate": schedule.learning_rate, "l2": schedule.l2, "axis": axis}
        return score(
            _train(networks, rows, its_sets * count, orders, its_seeds, **descent), its_sets
        )

    with ThreadPoolExecutor(threads) as pool:
        return np.concatenate(list(pool.map(run, range(0, sets * len(seeds), batch))))
