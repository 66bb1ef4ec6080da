"""CSV, TSV and their kin, with the separator worked out from the text.

`csv.Sniffer` gets it wrong under a title, beside a comment or a footnote, and in aligned columns.

pandas parses a regular file. An irregular one is read row by row, which can name the line at
fault, and so is one too small to repay pandas' start: a tree may hold thousands of those.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from seedtui.data.notes import remark
from seedtui.errors import SeedtuiError
from seedtui.readers import names
from seedtui.readers.blobs import Blob
from seedtui.readers.formats import bulk
from seedtui.readers.formats.base import Format
from seedtui.readers.formats.layout import SAMPLE_ROWS, Row, table_of_rows
from seedtui.readers.raw import RawTable

SMALL_BYTES = 32_768

# Where two fit equally well the earlier wins: a comma may be a decimal mark, and a tab never is.
_SEPARATORS = "\t;|,"
_ALIGNED, _SPACE, _NONE = "  ", " ", "\0"
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*(?=\n)')
_HALF_A_NUMBER = re.compile(r"-?\d+(\.|\.\d+e-?)")
_DECIMAL = re.compile(r"\s*-?\d+\.\d+(e-?\d+)?")
_RULE = re.compile(r"[\s:+=|-]*")


def _read(blob: Blob) -> RawTable:
    data = blob.text
    if declared := _DECLARED.match(data):
        data = data[declared.end() :]
    head = _first_lines(data, SAMPLE_ROWS * 2)
    try:
        separator = declared[1] if declared else _separator(head)
        sample = list(_rows(head, separator))[:SAMPLE_ROWS]
        data = _without_cut_line(data, sample, separator, blob)
        if len(data) > SMALL_BYTES and separator in _SEPARATORS:
            grid = bulk.read_regular(data.encode(), sample, separator, blob)
            if grid is not None:
                return grid
        rows = list(_rows(data, separator))
    except csv.Error:
        raise SeedtuiError(
            f"{blob.name} has a cell of more than {csv.field_size_limit():,} characters. "
            "Look for a quote that is never closed."
        ) from None
    if data.count('"') % 2:
        for line, cells in rows:
            if any("\n" in cell for cell in cells):
                raise SeedtuiError(
                    f"{blob.name}, line {line} opens a quote that is never closed. Mend the line."
                )
    return table_of_rows(rows, blob)


def read_in_place(path: Path, start: Blob) -> RawTable | None:
    """A large, regular file, without holding its bytes. `start` has its first lines."""
    head = _first_lines(start.text, SAMPLE_ROWS * 2)
    if _DECLARED.match(start.text) or start.decoded[1] != "utf_8":
        return None
    try:
        separator = _separator(head)
        sample = list(_rows(head, separator))[:SAMPLE_ROWS]
    except csv.Error:
        return None
    return bulk.read_regular(path, sample, separator, start) if separator in _SEPARATORS else None


def _first_lines(data: str, count: int) -> str:
    end = 0
    for _ in range(count):
        end = data.find("\n", end) + 1 or len(data)
    return data[:end]


def _rows(text: str, separator: str) -> Iterator[Row]:
    """The rows that hold something. A rule, as under a Markdown header, does not."""
    if separator in (_ALIGNED, _SPACE):
        text = "\n".join(line.strip().removeprefix("# ") for line in text.split("\n"))
        text = re.sub(r"[ \t]{2,}|\t" if separator == _ALIGNED else r"[ \t]+", "\t", text)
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
    padded = [_ALIGNED] * ("\t\t" in head)
    for choices in ((*_SEPARATORS, *padded), (_SPACE, _ALIGNED)):
        agreement = {}
        for separator in choices:
            if separator in head or separator in padded:
                widths = Counter(len(row.cells) for row in _rows(head, separator))
                split = [count for width, count in widths.items() if width > 1]
                needed = widths.total() * (0.7 if _SPACE in choices else 0.3)
                if split and sum(split) > needed:
                    agreement[separator] = max(split)
        if agreement:
            return max(agreement, key=agreement.__getitem__)
    return _NONE


def _without_cut_line(data: str, sample: list[Row], separator: str, blob: Blob) -> str:
    """A last line with no line end is still being written if it lacks cells or digits."""
    start = data.rfind("\n") + 1
    last = data[start:]
    row = next(_rows(last, separator), None)
    if row is None or len(sample) < 3:
        return data
    usual = Counter(len(cells) for _, cells in sample[:-1]).most_common(1)[0][0]
    is_open = last.count('"') % 2 == 1 and data.count('"') % 2 == 1
    ends_a_quote = last.count('"') % 2 == 1 and not is_open
    is_whole = len(row.cells) >= usual and not _HALF_A_NUMBER.fullmatch(row.cells[-1])
    if is_whole and any(names.kind(cell) is names.Kind.STEP for cell in sample[0].cells):
        above = [line.rpartition(separator)[2] for line in data[:start].rsplit("\n", 6)[1:-1]]
        is_whole = not _lacks_digits(row.cells[-1], above)
    if ends_a_quote or (is_whole and not is_open):
        return data
    problem = f"last line ({data.count(chr(10)) + 1:,}) is cut short"
    if blob.verbatim:
        raise SeedtuiError(f"In {blob.name}, the {problem}. Copy the file again, or end the line.")
    blob.notes.append(remark("cut_short", f"The {problem}, and was left out."))
    return data[:start]


def _lacks_digits(cell: str, above: list[str]) -> bool:
    """Whether a log's last number is written unlike the decimals in the lines before it."""
    if len(above) < 2 or not all(map(_DECIMAL.fullmatch, above)):
        return False
    has_lost_exponent = "e" not in cell and all("e" in it for it in above)
    return "." not in cell or has_lost_exponent or len(cell) + 2 <= min(map(len, above))


FORMAT = Format((".csv", ".tsv", ".tab"), lambda blob: True, _read)
