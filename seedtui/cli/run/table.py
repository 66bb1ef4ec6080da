"""`seedtui run table`."""

from typing import Any

import click

from seedtui.cli.help import SWEEPING, GroupedCommand
from seedtui.cli.run.common import Launch, ids_option
from seedtui.cli.run.learning import learning_options, warn_and_sweep
from seedtui.cli.run.network import network_options


@click.command(cls=GroupedCommand, groups=SWEEPING)
@click.argument("path", metavar="TABLE")
@click.option(
    "--shift",
    multiple=True,
    metavar="ROWS",
    help="The shifted set: site=B,C or 'age>=65'. Just a column leaves each value out in turn.",
)
@click.option("--shifted-data", metavar="FILE", help="A second table as the shifted set.")
@click.option(
    "--flip", multiple=True, metavar="COL", help="Measure reliance on this input, or '*'."
)
@ids_option("seeds", None, first=0, help="Seeds in each draw; 20 if unset.")
@ids_option(
    "draws", None, first=1, help="Fresh splits into training and held-out rows; 5 if unset."
)
@click.option(
    "--held-out-fraction",
    default=0.2,
    metavar="SHARE",
    show_default=True,
    help="The share that is held out, of the rows that are not shifted.",
)
@network_options(learning_rate=0.003)
@click.option(
    "--predictions/--no-predictions",
    default=True,
    help="Whether to store each row's prediction.",
)
@learning_options("net")
def table(launch: Launch, path: str, **options: Any) -> None:
    """Train on TABLE over seeds and draws, and score on held-out and on shifted rows.

    \b
    Example:
      seedtui run table patients.csv --target outcome --shift hospital=B --flip ward
    """
    warn_and_sweep("table", launch, path, options)
