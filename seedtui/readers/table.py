"""A table with typed columns, that still knows where each of its rows came from."""

from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd
from numpy.typing import NDArray

from seedtui.errors import SeedtuiError
from seedtui.readers import names
from seedtui.readers.cells import Doubt
from seedtui.readers.grouping import Grouping, Groups
from seedtui.readers.names import Kind
from seedtui.readers.unclear import UnclearRoles
from seedtui.readers.wording import listed, named, option, quoted, spelled


@dataclass
class Table:
    """Each column of `frame` is numeric or categorical. Its index holds what `place` takes.

    The frame is replaced, never changed in place: what is known of its groups would go stale.
    """

    name: str
    frame: pd.DataFrame
    place: Callable[[int], str]
    kinds: dict[str, Kind] = field(default_factory=dict)
    doubts: dict[str, Doubt] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    origin: str | None = None
    """In a table made from a folder, the column that holds each row's trial folder."""
    in_percent: set[str] = field(default_factory=set)
    """The columns whose cells had % signs."""
    _known: Grouping | None = None

    @property
    def columns(self) -> list[str]:
        return self.frame.columns.tolist()

    def kind(self, column: str) -> Kind:
        return self.kinds.get(column) or names.kind(column)

    def of_kind(self, *kinds: Kind) -> list[str]:
        return [column for column in self.columns if self.kind(column) in kinds]

    def is_numeric(self, column: str) -> bool:
        return not isinstance(self.frame[column].dtype, pd.CategoricalDtype)

    def labels(self, column: str) -> list[str]:
        """Its distinct cells, as text."""
        cells = self.frame[column]
        if self.is_numeric(column):
            return [spelled(cell) for cell in cells.dropna().unique().tolist()]
        if self.count([column]) - cells.hasnans < len(cells.cat.categories):
            cells = cells.cat.remove_unused_categories()
        return list(cells.cat.categories)

    def varies(self, column: str) -> bool:
        cells = self.frame[column]
        values = cells.to_numpy() if self.is_numeric(column) else cells.cat.codes.to_numpy()
        differs = (values[:1000] != values[0]).any() or (values != values[0]).any()
        return bool(differs and (values[0] == values[0] or cells.notna().any()))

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

    def put(self, column: str, cells: Any) -> None:
        self.frame = self.frame.assign(**{column: cells})

    def groups(self, columns: Iterable[str]) -> NDArray[Any]:
        """A number for each row, the same where these columns are. Blank equals blank."""
        return self._grouping().of(columns).codes

    def numbered(self, columns: Iterable[str]) -> Groups:
        """The same groups, numbered from 0 without gaps."""
        return self._grouping().of(columns).packed()

    def count(self, columns: Iterable[str]) -> int:
        """How many different rows these columns hold."""
        return self._grouping().of(columns).count

    def determines(self, columns: Iterable[str], column: str) -> bool:
        return self._grouping().determines(list(columns), column)

    def _grouping(self) -> Grouping:
        if self._known is None or self._known.frame is not self.frame:
            self._known = Grouping(self.frame)
        return self._known


def free_name(name: str, taken: Container[str]) -> str:
    while name in taken:
        name += "_"
    return name
