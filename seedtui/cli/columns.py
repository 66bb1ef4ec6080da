"""`seedtui columns`."""

from typing import TYPE_CHECKING

import click

from seedtui.cli.help import OPENING_RESULTS, GroupedCommand
from seedtui.cli.inputs import read_with_progress, source_options

if TYPE_CHECKING:
    from seedtui.loading import Source


@click.command(cls=GroupedCommand, groups=OPENING_RESULTS)
@click.option(
    "--save", is_flag=True, help="Keep these options beside the results, for later commands."
)
@source_options
def columns(source: "Source", save: bool) -> None:
    """Show how each column is read, why, and the option that changes it.

    \b
    Examples:
      seedtui columns results.csv
      seedtui columns sweep/ --task-col folder --save
    """
    from seedtui.errors import SeedtuiError
    from seedtui.readers.explaining import explained
    from seedtui.readers.options import option
    from seedtui.render.characters import in_ascii, safe, terminal_is_utf8

    reading = read_with_progress(source)
    scores, lines = reading.scores, explained(reading)
    if not (lines or (save and scores.printed)):
        raise SeedtuiError(
            "Only a table of trials has columns to interpret: a run knows its own, and a printed "
            "table has summaries. Use seedtui report."
        )
    rows = [("column", "role", "why", "to change it")] if lines else []
    rows += [(safe(it.column), it.role, it.why, safe(option(*it.changes[0]))) for it in lines]
    asked = [line for doubt in scores.doubts for line in (*str(doubt).split("\n"), "")]
    ending = [f"Saved {source.save()}"] if save else []
    text = "\n".join(map(safe, [*asked, *_aligned(rows), "", *scores.notes, *ending]))
    click.echo(text if terminal_is_utf8() else in_ascii(text))


def _aligned(rows: list[tuple[str, str, str, str]]) -> list[str]:
    """No cell is cut or wrapped, so that an option can be pasted."""
    from rich.cells import cell_len, set_cell_size

    widths = [max(map(cell_len, cells)) for cells in zip(*rows, strict=True)]
    return ["  ".join(map(set_cell_size, row, widths)).rstrip() for row in rows]
