"""CSV, TSV and their kin, with the separator worked out from the text.

pandas parses the body of the table. It pads short rows and moves long ones without a word, so
its result is kept only if every row had the header's length. Any other file, and one too small
to be worth starting pandas for, is read row by row, which can name the line at fault.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import pandas as pd

from seedtui.errors import SeedtuiError
from seedtui.readers import limits
from seedtui.readers.blobs import Blob
from seedtui.readers.formats.base import Format
from seedtui.readers.formats.layout import SAMPLE_ROWS, Row, find_header, grid_of_rows
from seedtui.readers.grid import Grid
from seedtui.readers.numbers import BLANK_AMONG_NUMBERS, numeral

SMALL_BYTES = 32_768
EXACT_BYTES = 8 * limits.MIB
"""Up to here pandas uses its slower parser, which also gets a float's 17th digit right."""

# Where two fit equally well the earlier wins: a comma may be a decimal mark, and a tab never is.
_SEPARATORS = "\t;|,"
_ALIGNED, _SPACE, _NONE = "  ", " ", "\0"
_DECLARED = re.compile(rb'"?sep=(.)"?[,;\t]*(?=\n)')
_RULE = re.compile(r"[\s:+=|-]*")


def _read(blob: Blob) -> Grid:
    data = blob.utf8
    if declared := _DECLARED.match(data):
        data = data[declared.end() :]
    head = _first_lines(data, SAMPLE_ROWS * 2)
    try:
        separator = declared[1].decode() if declared else _separator(head)
        sample = list(_rows(head, separator))[:SAMPLE_ROWS]
        data = _without_cut_line(data, sample, separator, blob)
        if len(data) > SMALL_BYTES and separator in _SEPARATORS:
            grid = _through_pandas(data, sample, separator, blob)
            if grid is not None:
                return grid
        rows = list(_rows(data.decode(), separator))
    except csv.Error:
        raise SeedtuiError(
            f"{blob.name} has a cell of more than {csv.field_size_limit():,} characters. "
            "Look for a quote that is never closed."
        ) from None
    if data.count(b'"') % 2:
        for line, cells in rows:
            if any("\n" in cell for cell in cells):
                raise SeedtuiError(
                    f"{blob.name}, line {line} opens a quote that is never closed. Mend the line."
                )
    return grid_of_rows(rows, blob)


def _first_lines(data: bytes, count: int) -> str:
    end = 0
    for _ in range(count):
        end = data.find(b"\n", end) + 1 or len(data)
    return data[:end].decode()


def _rows(text: str, separator: str) -> Iterator[Row]:
    """The rows that hold something. A rule, as under a Markdown header, does not."""
    if separator in (_ALIGNED, _SPACE):
        text = "\n".join(line.strip().removeprefix("# ") for line in text.split("\n"))
        text = re.sub(r"[ \t]{2,}" if separator == _ALIGNED else r"[ \t]+", "\t", text)
        separator = "\t"
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    line = 1
    for cells in reader:
        joined = "".join(cells)
        if joined.strip() and not ("--" in joined and _RULE.fullmatch(joined)):
            yield Row(line, cells)
        line = reader.line_num + 1


def _separator(head: str) -> str:
    """The one that gives the most rows the same number of cells."""
    for choices in (_SEPARATORS, (_SPACE, _ALIGNED)):
        agreement = {}
        for separator in choices:
            if separator in head:
                widths = Counter(len(row.cells) for row in _rows(head, separator))
                split = [count for width, count in widths.items() if width > 1]
                needed = widths.total() * (0.3 if choices is _SEPARATORS else 0.7)
                if split and sum(split) > needed:
                    agreement[separator] = max(split)
        if agreement:
            return max(agreement, key=agreement.__getitem__)
    return _NONE


def _without_cut_line(data: bytes, sample: list[Row], separator: str, blob: Blob) -> bytes:
    """A last line with no line end and too few cells is still being written."""
    start = data.rfind(b"\n") + 1
    last = data[start:].decode()
    row = next(_rows(last, separator), None)
    if row is None or len(sample) < 3:
        return data
    usual = Counter(len(cells) for _, cells in sample[:-1]).most_common(1)[0][0]
    is_open = last.count('"') % 2 == 1 and data.count(b'"') % 2 == 1
    ends_a_quote = last.count('"') % 2 == 1 and not is_open
    if ends_a_quote or (len(row.cells) >= usual and not is_open):
        return data
    problem = f"last line ({data.count(10) + 1:,}) is cut short"
    if blob.verbatim:
        raise SeedtuiError(f"In {blob.name}, the {problem}. Copy the file again, or end the line.")
    blob.notes.append(f"The {problem}, and was left out.")
    return data[:start]


def _through_pandas(data: bytes, sample: list[Row], separator: str, blob: Blob) -> Grid | None:
    header = find_header(sample, blob.name)
    body = sample[header.rows_above_data :]
    width = len(header.names)
    if not body or any(len(row.cells) != width for row in body):
        return None
    start = len(_first_lines(data, body[0].line - 1).encode())
    lines = data.count(b"\n", start, _end_of_text(data)) + 1
    limits.check_shape(blob.name, lines, width)
    stream = io.BytesIO(data)
    stream.seek(start)
    try:
        frame = pd.read_csv(
            stream,
            sep=separator,
            names=header.names,
            nrows=lines,
            skipinitialspace=True,
            skip_blank_lines=False,
            keep_default_na=False,
            na_values=["", "nan", "NaN"],
            low_memory=False,
            float_precision="round_trip" if len(data) <= EXACT_BYTES else None,
            **_types(body, header.names, blob),
        )
    except (pd.errors.ParserError, OverflowError):
        return None
    separators = data.count(separator.encode(), start) - lines * (width - 1)
    if len(frame) != lines or (separators and separators != _in_cells(frame, separator)):
        return None
    blob.notes += header.notes
    first = body[0].line
    return Grid({name: frame[name] for name in header.names}, range(first, first + lines))


def _end_of_text(data: bytes) -> int:
    tail = data[-1024:]
    return len(data) - len(tail) + len(tail.rstrip(b"\n"))


def _types(body: list[Row], columns: list[str], blob: Blob) -> dict[str, Any]:
    """pandas may make numbers of a column only if its first cells leave no doubt how."""
    marks: dict[str, set[str | None]] = {}
    types: dict[str, Any] = {}
    for name, cells in zip(columns, zip(*(row.cells for row in body), strict=True), strict=True):
        filled = {cell for cell in map(str.strip, cells) if cell.lower() not in BLANK_AMONG_NUMBERS}
        numerals = [numeral(cell) for cell in filled]
        marks[name] = {number.proven_mark for number in numerals if number}
        if blob.verbatim or None in numerals:
            types[name] = "category" if len(filled) * 2 < len(cells) else object
    proven = {mark for some in marks.values() for mark in some if mark}
    decimal = blob.options.decimal or ("," if proven == {","} else ".")
    return {"dtype": types, "decimal": decimal}


def _in_cells(frame: pd.DataFrame, separator: str) -> int:
    """How many separators are inside quoted cells."""
    texts = (cells for _, cells in frame.items() if not pd.api.types.is_numeric_dtype(cells))
    return sum(
        str(cell).count(separator) * count
        for cells in texts
        for cell, count in cells.value_counts(sort=False).items()
    )


FORMAT = Format((".csv", ".tsv", ".tab"), lambda blob: True, _read)
