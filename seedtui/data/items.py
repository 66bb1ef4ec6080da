"""Items: what each seed gave on each test example. A stored run and an import give the same type.

`Scores.items(model, metric, draw)` is the way in.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any, NamedTuple, Protocol

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from seedtui.data.design import EVEN_ODDS

ID, ROW, TRUTH, CLUSTER, TEXT = "id", "row", "truth", "cluster", "text"
LONGEST_TEXT = 200


@dataclass(frozen=True, eq=False)
class Items:
    """Some seeds of one model, on one metric's test items."""

    table: pd.DataFrame
    """A row for each item. Its index matches items across models, and `ID` is what users call one.

    Where known, it also has `ROW` (the item's line in a run's table), `TRUTH`, `CLUSTER`, `TEXT`,
    and the input's other columns that describe an item. A class's truth is its place in `classes`.
    """
    seeds: tuple[str, ...]
    values: NDArray[np.float64]
    """As (seeds, items), with NaN where a seed lacks an item.

    With a `measure` they are predictions: a number, or the positive class's probability. With more
    classes they are each one's, on a last axis, or only the place of the class that was given.
    Without a measure they are the items' scores.
    """
    measure: str = ""
    """Its name in `seedtui.measures`, which scores the predictions against the truth."""
    classes: tuple[str, ...] = ()
    """Their names, if the predictions are of classes."""
    threshold: float = EVEN_ODDS
    side: str = ""
    """Names the set of items, where a model has several, such as `held_out` and `shifted`."""
    are_samples: bool = False
    """The seeds are known to be one model's independent answers, and so share no luck."""
    describe: Callable[[pd.DataFrame], pd.DataFrame] | None = None
    """Finds the input's own columns for a run's `table`."""

    def __len__(self) -> int:
        return len(self.table)

    @property
    def truth(self) -> NDArray[np.float64]:
        return self.table[TRUTH].to_numpy(np.float64)

    @property
    def known(self) -> NDArray[np.bool_]:
        """As (seeds, items): whether the seed has the item."""
        return ~np.isnan(self.values[:, :, 0] if self.values.ndim == 3 else self.values)

    @property
    def answers(self) -> NDArray[np.float64]:
        """As (seeds, items): the place of the class that the seed gives, or NaN."""
        if self.values.ndim == 2 and len(self.classes) > 2:
            return self.values
        given = (
            self.values.argmax(axis=2) if self.values.ndim == 3 else self.values > self.threshold
        )
        return np.where(self.known, given, np.nan)

    @property
    def are_answers(self) -> bool:
        """Whether the predictions are only the classes that were given."""
        is_whole = ((own == np.floor(own)) | np.isnan(own) for own in self.values)
        return bool(self.classes) and all(it.all() for it in is_whole)

    @property
    def has_risks(self) -> bool:
        """Whether each prediction is one number: a risk, or a quantity."""
        return bool(self.measure) and self.values.ndim == 2 and not self.are_answers

    @property
    def clusters(self) -> NDArray[np.intp]:
        """Each item's cluster, numbered from 0. With none given, each item is one."""
        if CLUSTER not in self.table:
            return np.arange(len(self))
        codes, found = pd.factorize(self.table[CLUSTER])
        return np.where(codes < 0, len(found) + np.cumsum(codes < 0) - 1, codes)

    def own_columns(self) -> pd.DataFrame:
        """What the input says of each item. It raises if a run's table cannot be found again."""
        if self.describe:
            return self.describe(self.table)
        return self.table.drop(columns=[ID, ROW, TRUTH], errors="ignore")

    def taking(self, places: NDArray[np.intp]) -> "Items":
        """Only the items at these places."""
        return replace(self, table=self.table.take(places), values=self.values[:, places])


class ItemSource(Protocol):
    def items(self, metric: str, trials: Sequence[Any], *, risks: bool) -> Items | None:
        """Of one model's `trials`, in that order. None where they are not kept."""


class ItemLink(NamedTuple):
    """Where one trial's items are. It stays with the trial when models are renamed or combined."""

    source: ItemSource
    trial: Any


@dataclass(frozen=True, eq=False)
class HeldItems:
    """One imported trial's items."""

    by_metric: Mapping[str, Items]

    def items(self, metric: str, trials: Sequence[None], *, risks: bool) -> Items | None:
        return self.by_metric.get(metric)


def linked(
    links: Sequence[ItemLink], seeds: Sequence[str], metric: str, *, risks: bool
) -> Items | None:
    """The items of these trials, which go by the names in `seeds`. None if any trial has none."""
    parts = []
    for source, own in groupby(links, key=lambda link: link.source):
        if (part := source.items(metric, [link.trial for link in own], risks=risks)) is None:
            return None
        parts.append(part)
    items = stacked(parts)
    return items and replace(items, seeds=tuple(seeds))


def stacked(parts: Sequence[Items]) -> Items | None:
    """All their seeds on all their items. None if they give one item different truths."""
    if len(parts) < 2:
        return parts[0] if parts else None
    first, seeds = parts[0], tuple(seed for part in parts for seed in part.seeds)
    first = replace(first, are_samples=all(part.are_samples for part in parts))
    if not all(are_one_test(first, part) for part in parts):
        return None
    if all(part.table.index.equals(first.table.index) for part in parts):
        return replace(first, seeds=seeds, values=np.concatenate([part.values for part in parts]))
    table = pd.concat({id(part.table): part.table for part in parts}.values())
    table = table[~table.index.duplicated()]
    values, start = np.full((len(seeds), len(table), *first.values.shape[2:]), np.nan), 0
    for part in parts:
        values[start : start + len(part.seeds), table.index.get_indexer(part.table.index)] = (
            part.values
        )
        start += len(part.seeds)
    return replace(first, table=table, seeds=seeds, values=values)


def shared_places(first: Items, second: Items) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Where the items that both have are, in each."""
    if first.table.index.equals(second.table.index):
        return np.arange(len(first)), np.arange(len(first))
    places = second.table.index.get_indexer(first.table.index)
    return np.flatnonzero(places >= 0), places[places >= 0]


def are_one_test(first: Items, second: Items) -> bool:
    """Whether an id means the same to both. Two draws may each number fresh items from 1."""
    if (first.measure, first.classes) != (second.measure, second.classes):
        return False
    if first.table is second.table or not first.measure:
        return True
    ours, theirs = shared_places(first, second)
    return np.array_equal(first.truth[ours], second.truth[theirs], equal_nan=True)


def item_error_fact(metric: str) -> str:
    """The fact that holds a score's standard error over its items, where only that was logged."""
    return f"{metric} SE over items"
