"""A table with typed columns, that still knows where each of its rows came from."""

from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from seedtui.errors import SeedtuiError
from seedtui.readers import names
from seedtui.readers.cells import Doubt
from seedtui.readers.names import Kind
from seedtui.readers.unclear import UnclearRoles
from seedtui.readers.wording import listed, named, option, quoted, spelled


@dataclass
class Table:
    """Each column of `frame` is numeric or categorical. Its index holds what `place` takes."""

    name: str
    frame: pd.DataFrame
    place: Callable[[int], str]
    kinds: dict[str, Kind] = field(default_factory=dict)
    doubts: dict[str, Doubt] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    origin: str | None = None
    """In a table made from a folder, the column that holds each row's trial folder."""

    @property
    def columns(self) -> list[str]:
        return list(self.frame.columns)

    def kind(self, column: str) -> Kind:
        return self.kinds.get(column) or names.kind(column)

    def of_kind(self, *kinds: Kind) -> list[str]:
        return [column for column in self.columns if self.kind(column) in kinds]

    def is_numeric(self, column: str) -> bool:
        return not isinstance(self.frame[column].dtype, pd.CategoricalDtype)

    def labels(self, column: str) -> list[str]:
        """Its distinct cells, as text."""
        return [spelled(cell) for cell in self.frame[column].dropna().unique().tolist()]

    def varies(self, column: str) -> bool:
        cells = self.frame[column]
        values = cells.to_numpy() if self.is_numeric(column) else cells.cat.codes.to_numpy()
        return bool((values != values[0]).any() and cells.notna().any())

    def column(self, wanted: str, option_name: str) -> str:
        """The one column that an option names."""
        found = names.matching(wanted, self.frame.columns)
        if len(found) != 1:
            raise UnclearRoles(
                f"{option(option_name, wanted)} names {'several columns' if found else 'no column'}"
                f" of {self.name}. Choose from {named(found or self.frame.columns, 30)}.",
                self.frame,
                {option_name: found or list(self.frame.columns)},
            )
        return found[0]

    def add(self, name: str, cells: Any) -> str:
        """Add a column under that name, or one like it if it is taken."""
        name = free_name(name, self.columns)
        self.frame = pd.concat([self.frame, pd.DataFrame({name: cells}, self.frame.index)], axis=1)
        return name

    def only(self, rows: NDArray[Any]) -> "Table":
        return replace(self, frame=self.frame.iloc[rows])

    def places(self, rows: NDArray[Any]) -> str:
        """Where the rows that a mask or positions pick were written."""
        return listed(dict.fromkeys(map(self.place, self.frame.index[rows])), 3)

    def doubt_about(self, column: str, fix: str) -> SeedtuiError:
        row, problem = self.doubts[column]
        return SeedtuiError(
            f"{self.name}, {self.place(row)}, column {quoted(column)}: {problem}. {fix}"
        )

    def groups(self, columns: Iterable[str]) -> NDArray[np.int64]:
        """A number for each row, the same where these columns are. Blank equals blank."""
        combined, size = np.zeros(len(self.frame), np.int64), 1
        for column in columns:
            codes, count = _codes(self.frame[column])
            if size * count >= 2**62:
                combined, found = pd.factorize(combined)
                size = len(found)
            combined, size = combined * count + codes, size * count
        return combined

    def count(self, columns: Iterable[str]) -> int:
        """How many different rows these columns hold."""
        ordered = np.sort(self.groups(columns))
        return int((ordered[1:] != ordered[:-1]).sum()) + 1

    def determines(self, columns: Iterable[str], column: str) -> bool:
        columns = list(columns)
        return self.count(columns) == self.count([*columns, column])


def free_name(name: str, taken: Container[str]) -> str:
    while name in taken:
        name += "_"
    return name


def categories(labels: Iterable[str | None], codes: NDArray[Any]) -> "pd.Categorical[str]":
    """`labels[codes]` as a column of text. A code of -1 and an empty label are blank."""
    merged, found = pd.factorize(np.array([*(label or None for label in labels), None], object))
    return pd.Categorical.from_codes(merged[codes], pd.Index(found, dtype=object))


def _codes(cells: "pd.Series[Any]") -> tuple[NDArray[Any], int]:
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return cells.cat.codes.to_numpy().astype(np.int64) + 1, len(cells.cat.categories) + 1
    values = cells.to_numpy()
    if values.dtype.kind == "i" and len(values):
        low, high = int(values.min()), int(values.max())
        if high - low < 2**31:
            return values.astype(np.int64) - low, high - low + 1
    codes, found = pd.factorize(values)
    return codes + 1, len(found) + 1
