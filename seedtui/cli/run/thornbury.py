"""`seedtui run thornbury`."""

from collections.abc import Callable
from typing import Any

import click

from seedtui.cli.help import SWEEPING, GroupedCommand
from seedtui.cli.run.common import F, Launch, ids_option, sweep_options
from seedtui.cli.run.network import list_option, network_options


def _size_option(name: str, default: int, which: str) -> Callable[[F], F]:
    return list_option(
        name, click.IntRange(1, 10**8), "N", default, f"Patients in the {which} set."
    )


def _shortcut_option(name: str, default: float, whose: str) -> Callable[[F], F]:
    help = f"The share of {whose} patients whose ward is set by their outcome."
    return list_option(name, click.FLOAT, "SHARE", default, help)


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
@network_options(learning_rate=0.08)
@click.option(
    "--predictions/--no-predictions",
    default=True,
    help="Whether to store each model's risk for each patient.",
)
@sweep_options
def thornbury(
    launch: Launch, seeds: tuple[int, ...], draws: tuple[int, ...], predictions: bool, **lists: Any
) -> None:
    """Train small networks that differ only in their seed, on fictional patients.

    They score alike on held-out patients, and differently once the wards are reorganised.
    A list for the network makes models to compare, and one for the patients makes tasks.

    \b
    Examples:
      seedtui run thornbury --draws 5 --seeds 20
      seedtui run thornbury --hidden 4,12,48 --learning-rate 0.08,0.003
    """
    from seedtui.pipelines.thornbury import Thornbury

    launch.sweep(*Thornbury(keep_predictions=predictions).crossing(lists, draws, seeds))
