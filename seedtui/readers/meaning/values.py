"""The numbers of a column that has to hold numbers."""

import numpy as np
from numpy.typing import NDArray

from seedtui.errors import SeedtuiError
from seedtui.readers.cells import Doubt
from seedtui.readers.table import Table
from seedtui.readers.wording import option, quoted


def numbers_in(table: Table, column: str) -> NDArray[np.float64]:
    if table.is_numeric(column):
        return table.frame[column].to_numpy(dtype=np.float64)
    if column in table.doubts or any(map(has_digits, table.labels(column))):
        raise _not_numbers(table, column)
    return np.full(len(table.frame), np.nan)


def has_digits(text: str) -> bool:
    return any(character.isdigit() for character in text)


def _not_numbers(table: Table, column: str) -> SeedtuiError:
    if column not in table.doubts:
        label = next(filter(has_digits, table.labels(column)))
        row = table.frame.index[int((table.frame[column] == label).to_numpy().argmax())]
        table.doubts[column] = Doubt(row, f"{quoted(label)} is not a number")
    problem = table.doubts[column].problem
    if "could be" in problem:
        return table.doubt_about(column, "Name the decimal mark: add --decimal . or --decimal ,")
    if "±" in problem or "+/-" in problem:
        return table.doubt_about(column, "It is a summary already: open each seed's own scores.")
    return table.doubt_about(column, f"Mend the cell, or add {option('ignore', column)}.")
