"""`seedtui run cv`."""

from pathlib import Path
from typing import Any

import click

from seedtui.cli.help import SWEEPING, GroupedCommand
from seedtui.cli.run.common import Launch, ids_option
from seedtui.cli.run.learning import Several, learning_options, warn_and_sweep


@click.command(cls=GroupedCommand, groups=SWEEPING)
@click.argument("table")
@click.argument("arguments", metavar="[-- PROGRAM ...]", nargs=-1)
@click.option(
    "--split",
    multiple=True,
    type=Several(["random", "scaffold", "butina", "group", "time", "umap", "column"]),
    help="What a fold keeps apart. Several are tasks. [default: random; group with --group]",
)
@click.option("--by", metavar="COL", help="The dates of a time split, or the folds of a column's.")
@click.option("--folds", type=click.IntRange(2, 200), metavar="K", help="[default: 5]")
@ids_option("seeds", None, first=0, help="One repeat for each seed; 5 if unset.")
@click.option(
    "--cutoff", type=float, metavar="D", help="Butina's Tanimoto distance. [default: 0.4]"
)
@click.option(
    "--timeout",
    type=click.FloatRange(0, 10**9, min_open=True),
    metavar="SECONDS",
    help="For each run of PROGRAM.",
)
@learning_options("rf, and ridge or logistic")
def cv(
    launch: Launch, table: str, arguments: tuple[str, ...], timeout: float | None, **options: Any
) -> None:
    """Cross-validate on TABLE: 5 folds, repeated with 5 seeds.

    One split that is not random is scored beside a random split of the same sizes. PROGRAM is
    scored as a model: it gets the files {train} and {test}, and writes {predictions}.

    \b
    Examples:
      seedtui run cv molecules.csv --smiles smiles --target pIC50 --split random,scaffold
      seedtui run cv visits.csv --target outcome --group patient_id
      seedtui run cv molecules.sdf -- python fit.py {train} {test} {predictions}
    """
    from seedtui.pipelines.learning.program import OutsideProgram

    program = OutsideProgram(arguments, Path.cwd(), timeout) if arguments else None
    if program and launch.scheduler is None:
        program.check_startable()
    warn_and_sweep("cv", launch, table, options | {"program": program})
