"""Scores: the one tidy table that every run and every imported file becomes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from seedtui.ids import NO_ID, natural_key
from seedtui.roles import Roles

MODEL, DRAW, SEED, STATUS, REASON = "model", "draw", "seed", "status", "reason"
ID_COLUMNS = (MODEL, DRAW, SEED)
RESERVED_COLUMNS = (*ID_COLUMNS, STATUS, REASON)

FINISHED, FAILED, MISSING = "finished", "failed", "missing"
STATUSES = (FINISHED, FAILED, MISSING)

LOG = "log"
"""The fact that holds the end of a failed trial's error output."""

TrialId = tuple[str, str, str]
"""A trial's model, draw and seed, as the table spells them."""


class ArraySource(Protocol):
    """A run's named arrays, read only when asked for. Both answer None for what is not stored."""

    def bundle(self, name: str) -> Mapping[str, NDArray[Any]] | None:
        """Arrays that several trials share, such as a draw's labels."""

    def of_trials(self, name: str, trials: Sequence[TrialId]) -> NDArray[Any] | None:
        """The array `name` of each trial, stacked in the order given."""


@dataclass(frozen=True, eq=False)
class Scores:
    """One row a trial, and the role of each column. Make one with `Scores.build`.

    `table` is sorted by `model`, `draw` and `seed`: strings, as categories in natural order.
    Then come `status`, `reason`, a float column for each metric and a column for each fact.
    A score is NaN unless it is finite and its trial finished.
    """

    table: pd.DataFrame
    roles: Roles
    title: str = ""
    notes: tuple[str, ...] = ()
    """What was assumed, skipped or left out, in words."""
    arrays: ArraySource | None = None

    @classmethod
    def build(
        cls,
        rows: pd.DataFrame,
        roles: Roles,
        *,
        title: str = "",
        notes: Sequence[str] = (),
        arrays: ArraySource | None = None,
    ) -> "Scores":
        """Tidy `rows`, whose (model, draw, seed) must be unique. Absent columns get defaults."""
        table = pd.DataFrame(
            {name: _id_column(rows.get(name), len(rows)) for name in ID_COLUMNS},
            index=pd.RangeIndex(len(rows)),
        )
        table[STATUS] = _category(rows.get(STATUS), len(rows), FINISHED).set_categories(STATUSES)
        table[REASON] = _category(rows.get(REASON), len(rows), "")
        finished = (table[STATUS] == FINISHED).to_numpy()
        columns: dict[str, Any] = {}
        for metric in roles.metrics:
            values = rows[metric.name].to_numpy(dtype=np.float64, na_value=np.nan)
            columns[metric.name] = np.where(finished & np.isfinite(values), values, np.nan)
        columns |= {fact: rows[fact].array.copy() for fact in roles.facts}
        table = pd.concat([table, pd.DataFrame(columns, table.index, copy=False)], axis=1)
        return cls(_sorted_by_id(table), roles, title, tuple(notes), arrays)

    @property
    def models(self) -> list[str]:
        return self._ids(MODEL)

    @property
    def draws(self) -> list[str]:
        return self._ids(DRAW)

    @property
    def seeds(self) -> list[str]:
        return self._ids(SEED)

    @property
    def swept(self) -> pd.DataFrame:
        """The rows that statistics may use: all but the seeds that ran beside the sweep."""
        if not self.roles.beside:
            return self.table
        return self.table[~self.table[SEED].isin(self.roles.beside)]

    def _ids(self, column: str) -> list[str]:
        return list(self.table[column].cat.remove_unused_categories().cat.categories)


def _category(values: "pd.Series[Any] | None", length: int, default: str) -> "pd.Categorical[str]":
    if values is None:
        return pd.Categorical.from_codes(np.zeros(length, np.int8), pd.Index([default]))
    if isinstance(values.dtype, pd.CategoricalDtype) and not values.hasnans:
        return pd.Categorical(values)
    return pd.Categorical(values.astype(object).where(values.notna(), default))


def _id_column(values: "pd.Series[Any] | None", length: int) -> "pd.Categorical[str]":
    if values is None:
        return _category(None, length, NO_ID).as_ordered()
    codes, found = _factorized(values)
    spellings = [NO_ID if pd.isna(value) else str(value) for value in found]
    is_sorted = found.dtype.kind == "i" and found.is_monotonic_increasing
    names = pd.Index(spellings if is_sorted else sorted(set(spellings), key=natural_key), dtype=str)
    places = names.get_indexer(pd.Index(spellings)).astype(np.min_scalar_type(-len(names) - 1))
    return pd.Categorical.from_codes(places.take(codes), names, ordered=True, validate=False)


def _factorized(values: "pd.Series[Any]") -> tuple[NDArray[Any], "pd.Index[Any]"]:
    """Categories and small numbers are their own codes, which spares hashing a million rows."""
    if isinstance(values.dtype, pd.CategoricalDtype) and not values.hasnans:
        codes, labels = values.cat.codes.to_numpy(), values.cat.categories
    elif values.dtype == np.int64 and len(values) and 0 <= values.min() <= values.max() < 2**20:
        codes, labels = values.to_numpy(), pd.RangeIndex(values.max() + 1)
    else:
        return pd.factorize(values, sort=values.dtype == np.int64, use_na_sentinel=False)
    used = np.zeros(len(labels), bool)
    used[codes] = True
    return (codes if used.all() else (np.cumsum(used) - 1)[codes]), labels[used]


def _sorted_by_id(table: pd.DataFrame) -> pd.DataFrame:
    position = np.zeros(len(table), np.int64)
    for name in ID_COLUMNS:
        position *= len(table[name].cat.categories)
        position += table[name].cat.codes.to_numpy()
    if (position[1:] > position[:-1]).all():
        return table
    order = np.argsort(position)
    if (np.diff(position[order]) == 0).any():
        raise ValueError("two rows have the same model, draw and seed")
    return table.take(order).reset_index(drop=True)
