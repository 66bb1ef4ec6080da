"""Taking what is in view away: as text for the clipboard, or as a file."""

import csv
import io
import math
import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from rich.cells import cell_len

from seedtui.analysis.digits import MINUS
from seedtui.analysis.groups import Integers
from seedtui.app.tables.columns import Numbers, Words
from seedtui.app.tables.table import Table
from seedtui.errors import SeedtuiError
from seedtui.render.characters import csv_cell, safe
from seedtui.store import is_run

_SEPARATORS = {".csv": ",", ".tsv": "\t"}


@dataclass(frozen=True, eq=False)
class Excerpt:
    sentences: list[str]
    table: Table
    rows: Integers
    """As filtered and sorted."""
    what_if: str
    """What was left out. It goes along in every form, so that no figure passes for the run's."""

    def as_sentences(self) -> str:
        caveat = [f"(What if: {self.what_if}.)"] if self.what_if and self.sentences else []
        return "\n".join(map(safe, [*self.sentences, *caveat]))

    def as_delimited(self, separator: str, *, exact: bool) -> str:
        """For a spreadsheet. `exact` gives every digit, in place of those on screen."""
        text = io.StringIO()
        writer = csv.writer(text, delimiter=separator, lineterminator="\n")
        for number, row in enumerate(self._cells(exact=exact)):
            caveat = [self.what_if if number else "what if"] if self.what_if else []
            writer.writerow(map(csv_cell, [*row, *caveat]))
        return text.getvalue()

    def as_page(self) -> str:
        rows = [[safe(cell) for cell in row] for row in self._cells(exact=False)]
        widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
        lines = []
        for row in rows if widths else ():
            cells = []
            for cell, width, column in zip(row, widths, self._columns, strict=True):
                padding = " " * (width - cell_len(cell))
                cells.append(padding + cell if isinstance(column, Numbers) else cell + padding)
            lines.append("  ".join(cells).rstrip())
        words = self.as_sentences() or (self.what_if and f"What if: {self.what_if}.")
        return "\n\n".join(filter(None, [words, "\n".join(lines)])) + "\n"

    def save(self, name: str) -> Path:
        """Never over another file, and never into a run."""
        path = Path(os.path.expanduser(name))  # noqa: PTH111 (it does not raise for an unknown user)
        separator = _SEPARATORS.get(path.suffix.lower())
        if separator and not self._columns:
            raise SeedtuiError("There is no table here. Save the words to a .txt file.")
        if run := next(filter(is_run, Path(os.path.realpath(path)).parents), None):
            raise SeedtuiError(f"{run.name} is a run, which holds only its trials. Save elsewhere.")
        text = self.as_delimited(separator, exact=True) if separator else self.as_page()
        try:
            with path.open("x", encoding="utf-8", newline="") as file:
                file.write(text)
        except FileExistsError:
            raise SeedtuiError(f"{path} exists already. Choose another name.") from None
        except OSError as error:
            raise SeedtuiError(f"Cannot write {path}: {error.strerror}.") from None
        return path

    @property
    def _columns(self) -> list[Numbers | Words]:
        return [column for column in self.table.columns if isinstance(column, Numbers | Words)]

    def _cells(self, *, exact: bool) -> Iterator[list[str]]:
        columns, foot = self._columns, self.table.foot or Table()
        yield [column.label for column in columns]
        for row in self.rows.tolist():
            yield [_text(column, row, exact) for column in columns]
        for row in range(len(foot.keys)):
            yield [_text(foot.column(column.name), row, exact) for column in columns]


def unused_name(stem: str, suffix: str) -> str:
    stem = "".join(c if c.isalnum() or c in "-_" else "-" for c in stem).strip("-")[-60:]
    names = (f"{stem}{f'-{number}' * (number > 1)}{suffix}" for number in range(1, 1_000))
    return next((name for name in names if not os.path.lexists(name)), f"{stem}{suffix}")


def copy_through_tmux(text: str) -> None:
    """By default tmux ignores a program's own request to set the clipboard."""
    if os.environ.get("TMUX") and (tmux := shutil.which("tmux")):
        with suppress(OSError, subprocess.SubprocessError):
            command = [tmux, "load-buffer", "-w", "-"]
            subprocess.run(
                command, input=text.encode(), capture_output=True, timeout=5, check=False
            )


def _text(column: object, row: int, exact: bool) -> str:
    if isinstance(column, Words):
        return str(column.texts[row])
    if not isinstance(column, Numbers) or math.isnan(value := float(column.values[row])):
        return ""
    return repr(value).removesuffix(".0") if exact else column.text(row).replace(MINUS, "-")
