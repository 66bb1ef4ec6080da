"""`seedtui run thornbury`."""

from collections.abc import Callable
from typing import Any

import click

from seedtui.cli.help import SWEEPING, GroupedCommand
from seedtui.cli.run.common import F, Launch, ids_option, sweep_options
from seedtui.cli.run.network import network_options


def _size_option(name: str, default: int, which: str) -> Callable[[F], F]:
    help = f"Patients in the {which} set."
    kind = click.IntRange(1, 10**8)
    return click.option(name, type=kind, metavar="N", default=default, show_default=True, help=help)


def _shortcut_option(name: str, default: float, whose: str) -> Callable[[F], F]:
    help = f"The share of {whose} patients whose ward is set by their outcome."
    return click.option(name, metavar="SHARE", default=default, show_default=True, help=help)


@click.command(
    cls=GroupedCommand,
    groups={
        "The patients": "--training-size --held-out-size --shifted-size --shortcut "
        "--shifted-shortcut",
        **SWEEPING,
    },
)
@ids_option("seeds", 20, first=1, help="Seeds in each draw.")
@ids_option("draws", 5, first=1, help="Fresh sets of patients.")
@_size_option("--training-size", 4000, "training")
@_size_option("--held-out-size", 2000, "held-out")
@_size_option("--shifted-size", 2000, "shifted")
@_shortcut_option("--shortcut", 0.9, "training and held-out")
@_shortcut_option("--shifted-shortcut", 0.5, "shifted")
@network_options(hidden=12, epochs=30, learning_rate=0.08)
@click.option(
    "--predictions/--no-predictions",
    "keep_predictions",
    default=True,
    help="Whether to store each model's answer for each patient.",
)
@sweep_options
def thornbury(
    launch: Launch, seeds: tuple[int, ...], draws: tuple[int, ...], **recipe: Any
) -> None:
    """Train small networks that differ only in their seed, on fictional patients.

    They score alike on held-out patients, and differently once the wards are reorganised.

    \b
    Example:
      seedtui run thornbury --draws 5 --seeds 20
    """
    from seedtui.data.trials import Grid
    from seedtui.pipelines.thornbury import Thornbury

    launch.sweep(Thornbury(**recipe), Grid(draws, seeds))
