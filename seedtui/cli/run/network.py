"""The options of the tanh network, for the commands that train it. Each takes a list."""

from collections.abc import Callable
from typing import Any

import click

from seedtui.cli.run.common import F


def list_option(name: str, kind: Any, metavar: str, default: object, help: str) -> Callable[[F], F]:
    """An option that takes `4,12,48`, and gives the command a tuple of values of this `kind`."""

    def parse(context: click.Context, option: click.Parameter, text: str) -> tuple[Any, ...]:
        values = (kind.convert(part.strip(), option, context) for part in text.split(","))
        return tuple(dict.fromkeys(values))

    shown: dict[str, Any] = {"metavar": f"{metavar}[,...]", "show_default": True, "help": help}
    return click.option(name, default=str(default), callback=parse, **shown)


def network_options(*, learning_rate: float) -> Callable[[F], F]:
    varies = "What the seed sets: init (the initial weights), order (of the examples), or both."
    options: list[Callable[[F], F]] = [
        list_option("--hidden", click.IntRange(1), "N", 12, "Hidden tanh units."),
        list_option("--epochs", click.IntRange(0, 10**9), "N", 30, "Passes over the rows."),
        list_option("--learning-rate", click.FLOAT, "RATE", learning_rate, "The step of SGD."),
        list_option("--vary", click.Choice(["init", "order", "both"]), "WHAT", "both", varies),
    ]

    def decorate(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate
