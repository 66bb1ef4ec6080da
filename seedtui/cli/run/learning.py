"""What the commands that learn from a table have in common."""

from collections.abc import Callable
from typing import Any

import click

from seedtui.cli.run.common import Launch, sweep_options

Command = Callable[..., None]


class Several(click.Choice):  # type: ignore[type-arg]
    """Any of the choices, with commas between them."""

    def convert(self, value: Any, *where: Any, **named: Any) -> str:
        one = super().convert
        return ",".join(one(part.strip(), *where, **named) for part in value.split(","))


_OPTIONS: tuple[Callable[[Command], Command], ...] = (
    click.option(
        "--target",
        multiple=True,
        metavar="COL[,COL]",
        help="The column to predict. Several are tasks.",
    ),
    click.option(
        "--positive",
        multiple=True,
        metavar="VALUE[,VALUE]",
        help="The target's values that count as positive, or a comparison: '>100'.",
    ),
    click.option(
        "--task",
        type=click.Choice(["classification", "regression"]),
        help="The kind of target. [default: classification for text or two values]",
    ),
    click.option(
        "--censored",
        type=click.Choice(["drop", "bound"]),
        help="For targets such as <4.0: leave the row out, or take the bound.",
    ),
    click.option("--smiles", metavar="COL", help="Compute the features from these molecules."),
    click.option(
        "--representation",
        type=Several(["descriptors", "morgan", "columns"]),
        help="List several to compare them on the same splits. [default: descriptors]",
    ),
    click.option(
        "--features",
        multiple=True,
        metavar="COL[,COL]",
        help="Use only these inputs. * matches anything.",
    ),
    click.option("--drop", multiple=True, metavar="COL[,COL]", help="Leave these inputs out."),
    click.option(
        "--id",
        metavar="COL",
        help="The column that names the rows. [default: one that looks like an id]",
    ),
    click.option(
        "--group",
        metavar="COL",
        help="Keep rows that share this, such as a patient's, on one side.",
    ),
    click.option(
        "--independent",
        is_flag=True,
        default=None,
        help="Let copies of a row, and rows whose id repeats, lie on both sides.",
    ),
    click.option(
        "--clip/--no-clip",
        default=None,
        help="Clip all inputs to the training range, or none. [default: those that hardly vary]",
    ),
    click.option(
        "--raw",
        is_flag=True,
        default=None,
        help="Give your own models the columns as they are, in a DataFrame.",
    ),
    click.option("--splits-from", metavar="RUN", help="Use that run's splits, to compare with it."),
    click.option(
        "--engine",
        type=click.Choice(["kernels", "libraries"]),
        help="What computes forests and UMAP's layouts. [default: kernels]",
    ),
    sweep_options,
)


def learning_options(usual_models: str) -> Callable[[Command], Command]:
    models = click.option(
        "--models",
        multiple=True,
        metavar="LIST",
        help="Any of rf, ridge, logistic, gb, knn, net, or your own as module:callable. "
        f"[default: {usual_models}]",
    )

    def decorate(command: Command) -> Command:
        for option in reversed([_OPTIONS[0], models, *_OPTIONS[1:]]):
            command = option(command)
        return command

    return decorate


def warn_and_sweep(
    command: str, launch: Launch, table: str | None, options: dict[str, Any]
) -> None:
    from seedtui.table_sweeps import planned

    pipeline, grid = planned(command, table, launch.out, options)
    for note in pipeline.notes(grid):
        if note.severity == "caution":
            click.echo(f"Warning: {note}", err=True)
    launch.sweep(pipeline, grid)
