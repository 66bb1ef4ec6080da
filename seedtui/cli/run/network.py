"""The options of the tanh network, for the commands that train it. Each takes a list."""

from collections.abc import Callable
from typing import Any

import click

from seedtui.cli.run.common import F


class _Listed(click.ParamType):  # type: ignore[type-arg]
    """Takes `4,12,48`, and gives a tuple of distinct values of one `kind`."""

    def __init__(self, kind: Any) -> None:
        self.name, self.choices, self._kind = kind.name, getattr(kind, "choices", ()), kind

    def convert(self, value: Any, *where: Any, **named: Any) -> tuple[Any, ...]:
        parts = map(str.strip, str(value).split(","))
        return tuple(dict.fromkeys(self._kind.convert(it, *where, **named) for it in parts))


def list_option(name: str, kind: Any, metavar: str, default: object, help: str) -> Callable[[F], F]:
    shown: dict[str, Any] = {"metavar": f"{metavar}[,...]", "show_default": True, "help": help}
    return click.option(name, type=_Listed(kind), default=default, **shown)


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
