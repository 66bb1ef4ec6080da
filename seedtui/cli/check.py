"""`seedtui check`"""

import codecs
from pathlib import Path
from typing import TYPE_CHECKING

import click

from seedtui.cli.inputs import load_with_progress, source_options
from seedtui.cli.messages import ascii_option
from seedtui.cli.report import wants_colour
from seedtui.errors import SeedtuiError

if TYPE_CHECKING:
    from seedtui.loading import Source

LARGEST_FILE = 1_000_000


@click.command()
@click.option("--claim", "texts", metavar="TEXT", multiple=True, help="A claim. Repeatable.")
@click.option(
    "--claims",
    "files",
    metavar="FILE",
    type=click.Path(path_type=Path),
    multiple=True,
    help="A file with one claim a line. Repeatable.",
)
@click.option(
    "--fail-on",
    type=click.Choice(["sign-change", "unsettled"]),
    multiple=True,
    help="Also fail a true claim whose finding is so. With no claims, test every finding.",
)
@ascii_option
@source_options
def check(
    source: "Source",
    texts: tuple[str, ...],
    files: tuple[Path, ...],
    fail_on: tuple[str, ...],
    ascii_only: bool,
) -> None:
    """Test printed claims against a run or anyone's results. Exits with 1 if one fails.

    A number passes within half a unit of its last digit. The quantities are mean, sd, min, max,
    median, spread, n, score, gap, ratio, correlation, spearman, selection and difference.

    \b
    Examples:
      seedtui check thornbury --claim "ratio(draw=4) = 11.3"
      seedtui check umap-chembl --claim "rf > ridge" --fail-on sign-change
      seedtui check results.csv --claims paper.claims
    """
    from seedtui.analysis import analyse
    from seedtui.claims.checking import check_claim, check_findings
    from seedtui.claims.parsing import parse_claim, parse_claims
    from seedtui.render.characters import terminal_is_utf8
    from seedtui.render.outcomes import as_lines

    claims = [parse_claim(text) for text in texts]
    for path in files:
        if not (own := list(parse_claims(_read(path), str(path)))):
            raise SeedtuiError(f"{path} holds no claims. Write one a line: mean(accuracy) = 0.949")
        claims += own
    if not claims and not fail_on:
        raise SeedtuiError(
            'There is nothing to check. Add --claim "mean(METRIC) = 0.949", --claims FILE '
            "or --fail-on sign-change."
        )
    report = analyse(load_with_progress(source))
    if report.counts.finished == 0:
        raise click.ClickException("No trial has finished, so no claim can pass.")
    outcomes = [check_claim(report, claim) for claim in claims] or list(check_findings(report))
    if not outcomes:
        raise SeedtuiError(
            "These results have no finding to test. Add --shifted or --model-col, or a --claim."
        )
    ascii_only |= not terminal_is_utf8()
    lines = as_lines(report, outcomes, fail_on, colour=wants_colour(), ascii_only=ascii_only)
    click.echo("\n".join(lines))
    if report.counts.finished < report.counts.trials:
        click.echo(f"Only {report.counts.finished:,} of {report.counts.trials:,} trials finished.")
    if any(outcome.fails(fail_on) for outcome in outcomes):
        raise click.exceptions.Exit(1)


def _read(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(LARGEST_FILE + 1)
        if len(content) > LARGEST_FILE:
            raise SeedtuiError(f"{path} is past the limit of 1 MB for claims. Check the path.")
        is_utf16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        return content.decode("utf-16" if is_utf16 else "utf-8-sig")
    except OSError as error:
        raise SeedtuiError(f"Cannot open {path}: {error.strerror}. Check the path.") from None
    except UnicodeDecodeError:
        raise SeedtuiError(f"{path} is not UTF-8 text. Save the claims as UTF-8.") from None
