"""Parses the body of a large delimited file with pandas.

pandas pads short rows and shifts long ones without a word, so its result is kept only if every
line had the header's number of cells.
"""

import io
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from seedtui.ids import natural_key
from seedtui.readers import limits
from seedtui.readers.blobs import Blob
from seedtui.readers.formats.layout import Row
from seedtui.readers.grid import Grid
from seedtui.readers.numbers import BLANK_AMONG_NUMBERS, numeral

# Before 3.1, pandas gets a float's 17th digit right only with a parser three times slower.
_EXACT_UP_TO = 8 * limits.MIB
_IS_NEW = natural_key(pd.__version__) >= natural_key("3.1.0")
_CACHED_BYTES = 2**18


def read_body(
    data: bytes, start: int, names: list[str], sample: Sequence[Row], separator: str, blob: Blob
) -> Grid | None:
    """None unless each line from `start` is one full row. `sample` has the first of them."""
    if not sample or any(len(row.cells) != len(names) for row in sample):
        return None
    lines, separators = _count(data, start, separator)
    limits.check_shape(blob.name, lines, len(names))
    types, marks = _types(sample, names, blob.verbatim)
    settings: dict[str, Any] = {
        "sep": separator,
        "names": names,
        "decimal": blob.options.decimal or ("," if marks == {","} else "."),
        "skipinitialspace": data.find(b" ", start) >= 0,
        "keep_default_na": False,
        "na_values": ["", "nan", "NaN"],
    }
    if not _IS_NEW and len(data) <= _EXACT_UP_TO:
        settings["float_precision"] = "round_trip"

    def parse() -> Any:
        # Given a path, pandas from 3.1 parses on several threads.
        if blob.plain_path and sample[0].line <= 2 and data is blob.utf8:
            # On those threads, categories take longer than text.
            as_text = dict.fromkeys(types, str) if _IS_NEW else types
            skipped = sample[0].line - 1
            return pd.read_csv(
                blob.plain_path, compression=None, skiprows=skipped, dtype=as_text, **settings
            )
        stream = io.BytesIO(data)
        stream.seek(start)
        return pd.read_csv(stream, dtype=types, **settings)

    try:
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            frame = parse()
        # A word far down leaves its column part numbers and part text.
        if mixed := [
            name for name in names if name not in types and frame[name].dtype.kind not in "iuf"
        ]:
            types |= dict.fromkeys(mixed, object)
            frame = parse()
    except (ValueError, TypeError, OverflowError, OSError):
        return None
    extra = separators - lines * (len(names) - 1)
    if len(frame) != lines or (extra and extra != _in_cells(frame, separator)):
        return None
    columns = {name: frame[name] for name in names}
    return Grid(columns, range(sample[0].line, sample[0].line + lines), decimal_marks=marks)


def _count(data: bytes, start: int, separator: str) -> tuple[int, int]:
    """The lines and the separators from `start`. This is four times faster than `bytes.count`."""
    tail = data[-1024:]
    body = np.frombuffer(data, np.uint8)[start : len(data) - len(tail) + len(tail.rstrip(b"\n"))]
    lines, separators = 1, 0
    for at in range(0, len(body), _CACHED_BYTES):
        piece = body[at : at + _CACHED_BYTES]
        lines += int(np.count_nonzero(piece == ord("\n")))
        separators += int(np.count_nonzero(piece == ord(separator)))
    return lines, separators


def _types(
    sample: Sequence[Row], names: list[str], verbatim: bool
) -> tuple[dict[str, Any], frozenset[str]]:
    """The columns that pandas must leave as text, and the decimal marks in the first rows."""
    marks: set[str | None] = set()
    types: dict[str, Any] = {}
    for name, cells in zip(names, zip(*(row.cells for row in sample), strict=True), strict=True):
        filled = {cell for cell in map(str.strip, cells) if cell.lower() not in BLANK_AMONG_NUMBERS}
        numerals = [numeral(cell) for cell in filled]
        marks.update(number.proven_mark for number in numerals if number)
        if verbatim or None in numerals:
            types[name] = "category" if 0 < len(filled) * 2 < len(cells) else object
    return types, frozenset(filter(None, marks))


def _in_cells(frame: pd.DataFrame, separator: str) -> int:
    """How many separators are inside quoted cells."""
    texts = (cells for _, cells in frame.items() if cells.dtype.kind not in "iuf")
    return sum(
        str(cell).count(separator) * count
        for cells in texts
        for cell, count in cells.value_counts(sort=False).items()
    )
