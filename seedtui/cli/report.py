"""`seedtui report`"""

import os
import sys
from typing import TYPE_CHECKING, Any

import click

from seedtui.cli.analysis import analysis_options, notation_options
from seedtui.cli.help import OPENING_RESULTS, GroupedCommand
from seedtui.cli.inputs import load_with_progress, source_options
from seedtui.cli.messages import ascii_option, doubts_printed, say

if TYPE_CHECKING:
    from seedtui.analysis import Options
    from seedtui.data.scores import Scores
    from seedtui.loading import Source
    from seedtui.reporting import Format


@click.command(cls=GroupedCommand, groups=OPENING_RESULTS)
@click.option(
    "--format",
    type=click.Choice(["text", "markdown", "latex", "csv", "json"], case_sensitive=False),
    default="text",
    help="csv gives the trials, and json the whole report.",
)
@click.option("--list", "list_seeds", is_flag=True, help="Add every seed, sorted.")
@click.option(
    "--show",
    metavar="SECTION",
    multiple=True,
    help="Add a section: tasks, curves, settings, findings, ranges, items, subgroups, ratios, "
    "pinned, models, splits, summaries, effects, ranking, best, influence, noise, needed, "
    "disagreement, ensembles, notes, or all. Repeatable.",
)
@click.option("--full", is_flag=True, help="Every finding, range, comparison and note, uncut.")
@click.option("--table", is_flag=True, help="Only the table for a paper or a pull request.")
@notation_options
@ascii_option
@analysis_options
@source_options
def report(
    source: "Source", options: "Options", list_seeds: bool, show: tuple[str, ...], **layout: Any
) -> None:
    """Print one page about a run, a sample run or anyone's results.

    \b
    Examples:
      seedtui report thornbury --list
      seedtui report thornbury --pinned 7 --show noise
      seedtui report results.csv --shifted 'ood_*' --full
      seedtui report results.csv --table --format latex --percent --digits 1
    """
    from seedtui.data.scores import FAILED, FINISHED, STATUS

    sections = [name.strip() for names in show for name in names.split(",")]
    with doubts_printed(layout["format"]):
        scores = load_with_progress(source, options.baseline)
    if scores.doubts and (layout["table"] or layout["format"] == "csv"):
        say("\n".join(map(str, scores.doubts)))
    print_report(scores, options, show=sections + ["seeds"] * list_seeds, **layout)
    statuses = set(scores.table[STATUS].unique())
    if FAILED in statuses and FINISHED not in statuses:
        raise click.exceptions.Exit(1)


def print_report(
    scores: "Scores",
    options: "Options | None" = None,
    *,
    format: "Format" = "text",
    show: list[str] | None = None,
    full: bool = False,
    table: bool = False,
    ascii_only: bool = False,
    **notation: Any,
) -> None:
    from seedtui.analysis import analyse
    from seedtui.render.characters import in_ascii, terminal_is_utf8
    from seedtui.reporting import Report

    ascii_only |= format == "text" and not terminal_is_utf8()
    text = Report(analyse(scores, options)).render(
        format,
        show=show or (),
        full=full,
        table=table,
        colour=wants_colour(),
        ascii_only=ascii_only,
        **notation,
    )
    # An export is a file, so it is UTF-8 whatever the locale.
    click.echo((in_ascii(text) if ascii_only else text).encode(), nl=False)


def wants_colour() -> bool:
    plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    return sys.stdout.isatty() and not plain
