"""The options of the tanh network, for the commands that train it."""

import functools
from collections.abc import Callable
from typing import Any

import click

Command = Callable[..., None]


def network_options(
    *, hidden: int, epochs: int, learning_rate: float
) -> Callable[[Command], Command]:
    """Add them with these defaults, and hand them to the command as `network`."""

    def decorate(command: Command) -> Command:
        @click.option(
            "--hidden",
            type=click.IntRange(1),
            metavar="N",
            default=hidden,
            show_default=True,
            help="Hidden tanh units.",
        )
        @click.option(
            "--epochs",
            type=click.IntRange(0, 10**9),
            metavar="N",
            default=epochs,
            show_default=True,
            help="Passes over the training rows.",
        )
        @click.option(
            "--learning-rate",
            type=float,
            metavar="RATE",
            default=learning_rate,
            show_default=True,
            help="The step of plain SGD.",
        )
        @click.option(
            "--vary",
            type=click.Choice(["init", "order", "both"]),
            default="both",
            show_default=True,
            help="What the seed sets: initial weights, example order, or both.",
        )
        @functools.wraps(command)
        def with_network(
            *, hidden: int, epochs: int, learning_rate: float, vary: Any, **others: Any
        ) -> None:
            from seedtui.pipelines.network import NetworkSettings

            command(network=NetworkSettings(hidden, epochs, learning_rate, vary=vary), **others)

        return with_network

    return decorate
