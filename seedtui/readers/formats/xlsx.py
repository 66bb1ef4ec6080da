"""Excel workbooks, through openpyxl. Formulas give the values that were saved with them."""

import io
import re
import warnings
from typing import Any

from seedtui.data.doubts import Doubt, Unanswered
from seedtui.data.notes import remark
from seedtui.errors import SeedtuiError
from seedtui.readers import limits, names
from seedtui.readers.blobs import Blob
from seedtui.readers.formats.base import Format
from seedtui.readers.formats.layout import Row, table_of_rows
from seedtui.readers.numbers import UNCOMPUTED, numeral
from seedtui.readers.options import answer
from seedtui.readers.raw import RawTable
from seedtui.readers.tokens import ID_KINDS, tokens
from seedtui.wording import all_quoted, quoted

_HEADER_ROWS = 5
_MERGED_DOWN = re.compile(rb'mergeCell ref="([A-Z]{1,3})(\d{1,7}):\1(\d{1,7})"')
_FORMULA = re.compile(
    rb'<c r="([A-Z]{1,3})(\d{1,7})"[^<>]*><f[^<>]*>(?:[^<>]*</f>)?(?:<v>([^<>]*))?'
)


def _read(blob: Blob) -> RawTable:
    try:
        sheets = _sheets(blob)
    except SeedtuiError:
        raise
    except Exception as error:  # openpyxl lets the errors of zip, XML and its own checks through.
        raise SeedtuiError(
            f"{blob.name} is a zip archive or a damaged workbook. Unpack it, or save it again."
        ) from error
    if not sheets:
        raise SeedtuiError(f"{blob.name} is empty. Check that it was saved in full.")
    title = _chosen(sheets, blob)
    rows = sheets[title]
    if len(sheets) > 1 and blob.options.sheet is None:
        fix = "" if blob.verbatim else " Choose another with --sheet."
        others = all_quoted(other for other in sheets if other != title)
        text = f"Read the sheet {quoted(title)}, and not {others}.{fix}"
        blob.notes.append(remark("other_tables", text))
    width = max(len(row.cells) for row in rows)
    limits.check_shape(blob.name, len(rows), width)
    rows = [Row(line, cells + [""] * (width - len(cells))) for line, cells in rows]
    return table_of_rows(rows, blob)


def _sheets(blob: Blob) -> dict[str, list[Row]]:
    import zipfile

    import openpyxl

    archive = zipfile.ZipFile(io.BytesIO(blob.data))
    size = sum(member.file_size for member in archive.infolist())
    limits.check_bytes(f"{blob.name}, unpacked,", size, limits.MAX_DOCUMENT_BYTES)
    sheets = {}
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        book = openpyxl.load_workbook(io.BytesIO(blob.data), read_only=True, data_only=True)
        for sheet in book.worksheets:
            # The size that a sheet declares is often wrong.
            sheet.reset_dimensions()
            rows = {
                line: [_text(cell) for cell in cells]
                for line, cells in enumerate(sheet.iter_rows(values_only=True), 1)
                if any(cell is not None for cell in cells)
            }
            if rows and (sheet.sheet_state == "visible" or blob.options.sheet):
                # Read row by row, openpyxl tells of neither merged cells nor formulas.
                xml = archive.read(vars(sheet)["_worksheet_path"])
                _fill_merged_cells(rows, xml)
                if b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml"):
                    _mark_uncomputed(rows, xml)
                sheets[sheet.title] = list(map(Row, rows, rows.values()))
    return sheets


def _fill_merged_cells(rows: dict[int, list[str]], xml: bytes) -> None:
    """A cell that is merged downwards stands in each of its rows, unless it is in the header."""
    for letters, first, last in _MERGED_DOWN.findall(xml):
        column, top = _column(letters), rows.get(int(first), [])
        if column < len(top) and any(map(numeral, top)):
            for line in range(int(first), min(int(last), int(first) + len(rows)) + 1):
                if column < len(rows.get(line, ())):
                    rows[line][column] = top[column]


def _mark_uncomputed(rows: dict[int, list[str]], xml: bytes) -> None:
    """A library that writes formulas cannot compute them, and saves each as 0 or as nothing."""
    formulas = _FORMULA.findall(xml)
    if all(value in (b"0", b"") for *_, value in formulas):
        for letters, line, _ in formulas:
            cells, column = rows.get(int(line), []), _column(letters)
            cells[column : column + 1] = [UNCOMPUTED] * (column < len(cells))


def _column(letters: bytes) -> int:
    from openpyxl.utils import column_index_from_string

    return column_index_from_string(letters.decode()) - 1


def _text(cell: Any) -> str:
    if isinstance(cell, float) and (number := numeral(repr(cell))) and not number.proven_mark:
        # One more zero shows that the point of 1.234 is a decimal one.
        return f"{cell!r}0" if "e" not in repr(cell) else repr(cell)
    return "" if cell is None else str(cell)


def _chosen(sheets: dict[str, list[Row]], blob: Blob) -> str:
    """The sheet asked for, or else the only one that could hold the trials."""
    if blob.options.sheet is not None:
        for title in names.matching(blob.options.sheet, sheets):
            return title
        raise SeedtuiError(
            f"{blob.name} has no sheet {quoted(blob.options.sheet)}. It has "
            f"{all_quoted(sheets, 30)}."
        )
    numbers = {
        title: sum(numeral(cell) is not None for row in rows[:100] for cell in row.cells)
        for title, rows in sheets.items()
    }
    large = [title for title in sheets if numbers[title] * 4 >= max(numbers.values())]
    of_trials = [title for title in sheets if numbers[title] and _names_runs(sheets[title])]
    if blob.verbatim or len(choices := of_trials or large) == 1:
        return large[0] if blob.verbatim else choices[0]
    answers = tuple(answer(title, sheet=title) for title in choices)
    raise Unanswered(Doubt(f"Which sheet of {blob.name} holds the results?", answers))


def _names_runs(rows: list[Row]) -> bool:
    """Whether its first rows name a seed, a run or a fold, as a summary's would not."""
    cells = [cell for row in rows[:_HEADER_ROWS] for cell in row.cells]
    return any(names.kind(cell) in ID_KINDS or tokens(cell).ids for cell in cells if cell)


FORMAT = Format((".xlsx", ".xlsm"), lambda blob: blob.data.startswith(b"PK\x03\x04"), _read)
