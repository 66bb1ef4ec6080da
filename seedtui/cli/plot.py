"""`seedtui plot`"""

from typing import TYPE_CHECKING, Any

import click

from seedtui.cli.analysis import analysis_options, notation_options
from seedtui.cli.help import OPENING_RESULTS, GroupedCommand
from seedtui.cli.inputs import load_with_progress, source_options

if TYPE_CHECKING:
    from seedtui.analysis import Options
    from seedtui.loading import Source


@click.command(cls=GroupedCommand, groups=OPENING_RESULTS)
@click.option("-o", "--out", required=True, metavar="FILE", help="It ends in .svg, .pdf or .png.")
@click.option(
    "--kind",
    metavar="KIND",
    help="ranges, forest, scatter, curves, aggregates, profile, split, reliance, instability or "
    "ensembles. By default, "
    "the one that suits the results.",
)
@click.option(
    "--finding", metavar="WORDS", help="The forest plot of the finding with these in its title."
)
@notation_options
@analysis_options
@source_options
def plot(source: "Source", options: "Options", out: str, kind: str | None, **rest: Any) -> None:
    """Write a figure for one column of a paper. It needs the extra `plot`.

    \b
    Examples:
      seedtui plot results.csv -o seeds.pdf
      seedtui plot thornbury --finding correlation -o forest.svg
      seedtui plot umap-chembl --kind split --pinned 7 -o split.png
    """
    from seedtui.analysis import analyse
    from seedtui.prepare.steps import with_logged_metrics
    from seedtui.render.figures import format_of, write_figure
    from seedtui.reporting import Report

    format_of(out)
    scores = load_with_progress(source, options.baseline)
    report = Report(analyse(with_logged_metrics(scores) if kind == "curves" else scores, options))
    write_figure(report.plot(kind, **rest), out)
