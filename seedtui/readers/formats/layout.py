"""Finds the table among the rows of a sheet or a text file: past titles, under its header."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any, NamedTuple

from seedtui.data.notes import Note, remark
from seedtui.errors import SeedtuiError
from seedtui.readers import limits, names
from seedtui.readers.blobs import Blob
from seedtui.readers.cells import numbers_of
from seedtui.readers.names import Kind
from seedtui.readers.numbers import NO_SCORE, clean, numeral
from seedtui.readers.raw import POSITION, UNNAMED, RawTable, distinct_names
from seedtui.wording import counted, listed, quoted

SAMPLE_ROWS = 100
_FEWEST_STEPS = 5
_SECTION = "section"


class Row(NamedTuple):
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Header:
    names: list[str]
    rows_above_data: int
    notes: tuple[Note, ...] = ()


def table_of_rows(rows: Sequence[Row], blob: Blob) -> RawTable:
    """`rows` holds no blank ones."""
    header = find_header(rows[:SAMPLE_ROWS], blob.name)
    if header.rows_above_data > 1 and not blob.verbatim:
        rows, header = _with_sections(rows, header)
    if not blob.verbatim:
        rows, header = _under_one_header(rows, header)
    blob.notes += header.notes
    named_width = max(at + 1 for at, name in enumerate(header.names) if UNNAMED not in name)
    body: list[Row] = []
    remarks: list[Row] = []
    for row in rows[header.rows_above_data :]:
        if _is_remark(row, named_width, blob.verbatim):
            remarks.append(row)
        elif remarks and not remarks[-1].cells[0].startswith("#"):
            raise heading_among_rows(blob.name, f"line {remarks[-1].line}", remarks[-1].cells[0])
        elif len(row.cells) == len(header.names) or _fits(row, header, named_width):
            body.append(row)
        else:
            raise SeedtuiError(
                f"{blob.name}, line {row.line} has {counted(len(row.cells), 'cell')} under "
                f"{counted(named_width, 'column name')}, so its cells cannot be placed. Mend the "
                "line. A cell that holds the separator, such as 0,843, needs quotes."
            )
    if remarks:
        lines = listed(row.line for row in remarks)
        text = f"Skipped {counted(len(remarks), 'remark')}, at line {lines}."
        blob.notes.append(remark("layout", text))
    limits.check_shape(blob.name, len(body), len(header.names))
    cells = list(zip_longest(*(row.cells for row in body), fillvalue=""))
    cells += [("",) * len(body)] * (len(header.names) - len(cells))
    columns: dict[str, Any] = dict(zip(header.names, cells, strict=False))
    kinds = {_SECTION: Kind.NAME} if _SECTION in columns else {}
    if not header.rows_above_data and len(columns) == 1 < len(body) and not blob.verbatim:
        columns[POSITION], kinds[POSITION] = range(1, len(body) + 1), Kind.PLACE
    return RawTable(columns, [row.line for row in body], kinds)


def _with_sections(rows: Sequence[Row], header: Header) -> tuple[Sequence[Row], Header]:
    """Tables with the same header, each under a title, as one table with a column of titles."""
    above = header.rows_above_data - 1
    heads = {at for at, row in enumerate(rows) if row.cells == rows[above].cells}
    titles = {at - 1: [cell for cell in rows[at - 1].cells if cell.strip()] for at in heads if at}
    if len(heads) < 2 or len(titles) < len(heads) or any(len(it) != 1 for it in titles.values()):
        return rows, header
    body, title = [], ""
    for at, (line, cells) in enumerate(rows):
        if at in titles:
            title = titles[at][0].rpartition(": ")[2].strip(" #=*-[]:")
        elif at > above and at not in heads:
            body.append(Row(line, [title, *cells]))
    return body, Header(distinct_names([_SECTION, *header.names]), 0)


def _under_one_header(rows: Sequence[Row], header: Header) -> tuple[Sequence[Row], Header]:
    """A log that was resumed may write its header again, with more columns."""
    columns, body = header.names, rows[header.rows_above_data :]
    wider = {
        line: distinct_names(map(clean, cells))
        for line, cells in body
        if len(cells) > len(columns) and set(columns) <= set(map(clean, cells))
    }
    if not wider:
        return rows, header
    everything = list(dict.fromkeys(name for some in (columns, *wider.values()) for name in some))
    aligned = []
    for line, cells in body:
        if line in wider:
            columns = wider[line]
        elif len(cells) == len(columns):
            named = dict(zip(columns, cells, strict=True))
            aligned.append(Row(line, [named.get(name, "") for name in everything]))
        else:
            aligned.append(Row(line, cells))
    return aligned, Header(everything, 0, header.notes)


def heading_among_rows(name: str, place: str, text: str) -> SeedtuiError:
    """Skipping it would pool the rows that it sets apart."""
    return SeedtuiError(
        f"{name}, {place}: {quoted(text)} stands alone among the rows. If it names the rows "
        "below, give it a column of its own. If not, remove it."
    )


def _is_remark(row: Row, width: int, verbatim: bool) -> bool:
    first = row.cells[0]
    if len(row.cells) == 1 < width:
        return numeral(first.strip()) is None
    return first.startswith("# ") and not verbatim


def _fits(row: Row, header: Header, named_width: int) -> bool:
    """Whether a row of another length still leaves no doubt where its cells belong."""
    if len(row.cells) >= named_width:
        return not "".join(row.cells[len(header.names) :]).strip()
    return sum(numeral(cell.strip()) is not None for cell in row.cells[1:]) == 0


def find_header(rows: Sequence[Row], name: str) -> Header:
    if not rows:
        raise SeedtuiError(f"{name} is empty. Check that it was written in full.")
    limits.check_shape(name, 1, max(len(row.cells) for row in rows))
    sample = _Sample([[clean(cell) for cell in row.cells] for row in rows])
    if sample.rows[0] == ["", "0"]:  # How pandas heads a Series that has no name.
        return Header(distinct_names(["", "score"]), 1)
    at = sample.header_position()
    if at is None:
        if all(len(cells) == 1 for cells in sample.rows):
            return Header([names.score_in(name)], 0)
        if all(
            len(cells) == 2 and names.kind(cells[0]) is not Kind.UNKNOWN
            for cells in sample.rows[:1]
        ):
            return Header(["metric", "value"], 0)
        if steps := sample.names_of_steps():
            return Header([*steps, names.score_in(name)], 0)
        raise SeedtuiError(
            f"{name} has no row of column names above line {rows[sample.first_data].line}. "
            "Add one, such as seed,accuracy."
        )
    header, titles, below, notes = sample.rows[at], at, at + 1, []
    header = [header[0].removeprefix("# "), *header[1:]]
    if below < len(rows) and sample.is_subheading(below):
        if sample.is_ambiguous(header):
            header = _joined(header, sample.rows[below])
        else:
            notes.append(f"Skipped line {rows[below].line}, taken for a row of units.")
        below += 1
    elif at and _names_groups(sample.rows[at - 1], header, sample):
        header, titles = _joined(sample.rows[at - 1], header), at - 1
    if titles:
        first = quoted(next(filter(None, sample.rows[0]), ""))
        notes.append(f"Skipped {counted(titles, 'line')} above the header, from {first}.")
    repeated = [cell for cell, count in Counter(header).items() if cell and count > 1]
    notes += [f"Several columns are called {quoted(cell)}." for cell in repeated]
    return Header(distinct_names(header), below, tuple(remark("layout", text) for text in notes))


def _names_groups(above: list[str], header: list[str], sample: "_Sample") -> bool:
    return any(above[1:]) and len(above) <= len(header) and sample.is_ambiguous(header)


def _joined(groups: list[str], header: list[str]) -> list[str]:
    """A group's name stands over its first column only."""
    joined, group = [], ""
    for above, name in zip_longest(groups, header, fillvalue=""):
        group = above or group
        joined.append(f"{group} {name}".strip() if name else above)
    return joined


class _Sample:
    """The first rows, and which of their cells are numbers."""

    def __init__(self, rows: list[list[str]]) -> None:
        self.rows = rows
        self.numbers = [{at for at, cell in enumerate(row) if numeral(cell)} for row in rows]
        self.words = [
            {at for at, cell in enumerate(row) if cell.casefold() not in NO_SCORE} - numbers
            for row, numbers in zip(rows, self.numbers, strict=True)
        ]
        # Titles are at the top, so the lower rows show what the columns hold.
        lower = range(len(rows) // 2, len(rows))
        self.used = {at for row in lower for at, cell in enumerate(rows[row]) if cell}
        self.numeric = {
            at
            for at in self.used
            if sum(at in self.numbers[row] for row in lower)
            >= max(1, sum(at in self.words[row] for row in lower))
        }
        self.first_data = next(
            (row for row in range(len(rows)) if self._is_data(row)), len(rows) - 1
        )

    def _is_data(self, row: int) -> bool:
        numbers, words = self.numbers[row] & self.numeric, self.words[row] & self.numeric
        return len(numbers) > len(words) and len(numbers) * 2 > len(self.numeric)

    def _is_full(self, row: int) -> bool:
        """pandas leaves the name of its index blank, so a blank first cell is no gap."""
        cells = self.rows[row]
        return sum(map(bool, cells)) * 2 > len(self.used if cells[0] else self.used - {0})

    def header_position(self) -> int | None:
        full = [row for row in range(len(self.rows)) if self._is_full(row)]
        if not self.numeric:
            return full[0] if full else 0
        above = [row for row in full if row < self.first_data and self._could_be_names(row)]
        if above:
            return max(above, key=self._likeness_to_header)
        return self.first_data if self._has_numbers_for_names(self.first_data) else None

    def _could_be_names(self, row: int) -> bool:
        return bool(self.words[row] & self.numeric) or not self.numbers[row]

    def _likeness_to_header(self, row: int) -> tuple[int, int, int]:
        cells = self.rows[row]
        named = {cells[at] for at in self.words[row]}
        return (
            len(self.words[row] & self.numeric) * 2 > len(self.numeric),
            sum(names.kind(name) is not Kind.UNKNOWN for name in named) + len(named),
            -row,
        )

    def _has_numbers_for_names(self, row: int) -> bool:
        """As in `model,0,1,2`, where each seed is a column."""
        numbers = [self.rows[row][at] for at in self.numbers[row]]
        later = (
            cells[at]
            for cells in self.rows[row + 1 :]
            for at in self.numbers[row]
            if at < len(cells)
        )
        has_a_name = any(
            names.kind(self.rows[row][at]) is not Kind.UNKNOWN for at in self.words[row]
        )
        counts = [str(number) for number in range(len(numbers))]
        if len(numbers) > 2 and self.rows[row][1:] == counts and 0 not in self.numbers[row]:
            return True
        return (
            all(map(str.isdigit, numbers))
            and len(set(numbers)) == len(numbers) > 1
            and (has_a_name or not any(map(str.isdigit, later)))
        )

    def names_of_steps(self) -> list[str]:
        """For a bare log: one or two counts that rise, and then a value."""
        widths = {len(cells) for cells in self.rows}
        if len(self.rows) < _FEWEST_STEPS or widths not in ({2}, {3}):
            return []
        *counts, values = (numbers_of(cells) for cells in zip(*self.rows, strict=True))
        if values is None or any(
            it is None or (it % 1).any() or (it[1:] <= it[:-1]).any() for it in counts
        ):
            return []
        # Numbers in a row may also count runs, which `iteration` leaves open.
        is_in_a_row = counts[0] is not None and counts[0][1] - counts[0][0] == 1
        return ["epoch", "step"] if len(counts) == 2 else ["iteration" if is_in_a_row else "step"]

    def is_subheading(self, row: int) -> bool:
        """Whether it has words, and no number, where the rows below have numbers."""
        return (
            row < self.first_data
            and not self.numbers[row]
            and len(self.rows[row]) > 1
            and bool(self.words[row] & self.numeric)
            and (
                len(self.words[row] & self.numeric) * 2 >= len(self.numeric)
                or not self.words[row] - self.numeric
            )
        )

    def is_ambiguous(self, header: list[str]) -> bool:
        """Whether it takes a second row to tell the columns apart."""
        cells = [header[at] if at < len(header) else "" for at in self.used]
        return len(set(cells)) < len(cells) or any(not cell for cell in header[1:-1])
