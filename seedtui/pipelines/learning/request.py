"""What the user asks of a table's columns, and reading the table with that in mind."""

import contextlib
import functools
import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Literal, TypeVar

import numpy as np
import pandas as pd

from seedtui.data.notes import remark
from seedtui.data.trials import Input
from seedtui.errors import SeedtuiError
from seedtui.pipelines.learning.columns import (
    as_numbers,
    as_text,
    folded,
    holds_numbers,
    in_one_spelling,
    split_lists,
)
from seedtui.pipelines.learning.targets import Censored, TargetKind, holds_bounds
from seedtui.readers import read_table
from seedtui.readers.molecules import SMILES, is_molecule_file, read_molecule_file
from seedtui.readers.names import matching
from seedtui.wording import all_quoted

T = TypeVar("T")

COLUMNS = "columns"
"""The feature set that is the table's own columns."""

RECIPE = 3
"""A run keeps the recipe that it began with, so that it grows as one.

Recipe 2 keeps together only a named group and a molecule's canonical SMILES. It tells spellings of
a category apart, matches `--positive` as text, ignores a column of relations, gives every
`random_state` one seed, swaps each two-valued input, decides at one half and shifts every site.

Recipe 1 also has no Brier score, no scores of guessing and no reliance in probability, and stores
predictions only of a table's classifiers. Of a salt it keeps the largest fragment, and it reads
a SMILES up to its first space.
"""

MOST_LABELS = 200
"""Of the sites, folds or categories that one column may name."""

Engine = Literal["kernels", "libraries"]
"""Kernels give umap-learn's own layouts, and scikit-learn's forest with other random numbers."""

TableSource = str | pd.DataFrame
"""A file's path, or the table itself."""


@dataclass(frozen=True)
class Request:
    """Names are as typed, until a pipeline resolves them for its settings.

    An unset flag is None, which is how a run that was stored without it reads.
    """

    target: str | None = None
    task: TargetKind | None = None
    positive: tuple[str, ...] = ()
    features: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()
    id: str | None = None
    group: str | None = None
    smiles: str | None = None
    representation: str | None = None
    """The feature sets, with commas between them."""
    censored: Censored | None = None
    clip: bool | None = None
    """As for `Scaling.fit`."""
    raw: bool | None = None
    """The user's own estimators get the table's columns as they are."""
    independent: bool | None = None
    """Copies of a row, and rows whose id repeats, may be parted."""
    recipe: int = RECIPE
    engine: Engine = "libraries"

    @property
    def feature_sets(self) -> list[str]:
        return (self.representation or COLUMNS).split(",")


def from_settings(kind: type[T], settings: Mapping[str, Any]) -> T:
    """The dataclass whose fields are among a run's settings."""
    names = [field.name for field in fields(kind)]  # type: ignore[arg-type]
    values = {name: settings[name] for name in names if name in settings}
    return kind(**{k: tuple(v) if isinstance(v, list) else v for k, v in values.items()})


def usual_engine(as_given: bool) -> Engine:
    """`--as-given` is for matching the user's own script, forests included."""
    return "libraries" if as_given else "kernels"


def with_molecules_of(source: TableSource | None, request: Request) -> Request:
    """A file of molecules needs no --smiles."""
    is_implied = request.smiles is None and isinstance(source, str) and is_molecule_file(source)
    return replace(request, smiles=SMILES) if is_implied else request


def read_input(source: TableSource, request: Request, labels: Sequence[str] = ()) -> pd.DataFrame:
    """`labels` name columns that the splitter reads for itself."""
    table = _from_file(source, request, labels) if isinstance(source, str) else _from_frame(source)
    return respelled(table, request)


def stored_table(sources: Mapping[str, str]) -> str:
    """The path of the table of a run that is resumed."""
    if "table" not in sources:
        raise SeedtuiError(
            "This run was made from a DataFrame. To continue it, call seedtui.sweep_table again "
            "with the same out."
        )
    return sources["table"]


def respelled(table: pd.DataFrame, request: Request) -> pd.DataFrame:
    """With one spelling of each category, and a note on the others in `attrs["notes"]`."""
    table, examples = table.copy(deep=False), dict[Any, tuple[str, str]]()
    for name, column in table.items() if request.recipe > 2 else ():
        is_smiles = "smiles" in folded(str(name)) or folded(str(name)) == folded(
            request.smiles or ""
        )
        if is_smiles or holds_numbers(column):
            continue
        written = np.array([it for it in column.unique() if isinstance(it, str)], object)
        if len(written) > min(5 * MOST_LABELS, max(len(column) / 2, 5)):
            continue
        kept = in_one_spelling(written, folded)
        others = {old: new for old, new in zip(written, kept, strict=True) if old != new}
        # Where case is all that differs, as in the genotypes AA, Aa and aa, case is the meaning.
        if others and len(set(kept)) > 1:
            merged = column.astype(object).replace(others)
            table[name] = merged.astype("category" if column.dtype == "category" else column.dtype)
            examples.update((name, it) for it in others.items() if it[0].strip() != it[1].strip())
    notes = [
        remark("spellings", f"In {name!r}, spellings such as {all_quoted(both)} count as one.")
        for name, both in examples.items()
    ]
    table.attrs["notes"] = (*table.attrs.get("notes", ()), *notes)
    return table


def _from_frame(frame: pd.DataFrame) -> pd.DataFrame:
    """An index that has a name becomes a column, since it may say whose each row is."""
    if not isinstance(frame, pd.DataFrame) or frame.empty:
        raise SeedtuiError("The table must be a pandas DataFrame, with rows and columns.")
    levels = [name for name in frame.index.names if name is not None and name not in frame]
    table = frame.reset_index(levels).reset_index(drop=True).infer_objects()
    table.columns, table.attrs = pd.Index(list(map(str, table.columns))), {}
    if twice := list(table.columns[table.columns.duplicated()]):
        raise SeedtuiError(f"Two columns are called {twice[0]!r}. Rename one.")
    for name, column in table.items():
        if column.dtype == object and not column.map(pd.api.types.is_hashable).all():
            raise SeedtuiError(f"The cells of {name!r} hold lists. Give each value a column.")
    return table


def _from_file(path: str, request: Request, labels: Sequence[str]) -> pd.DataFrame:
    """A stray word among numbers is an error only in a column whose numbers are needed."""
    if is_molecule_file(path):
        return read_molecule_file(path)
    read = functools.partial(read_table, path, strip=False)  # Padded SMILES are to be counted.
    with contextlib.suppress(SeedtuiError):
        return read()
    table = read(as_text=["*"])
    names = list(table.columns)

    def matched(*requests: str | None) -> set[str]:
        texts = split_lists(filter(None, requests), names)
        return {name for text in texts for name in matching(text, names)}

    inputs = matched(*request.features or "*")
    if request.smiles and COLUMNS not in (request.representation or ""):
        inputs = set()
    targets = matched(request.target or "*")
    needed = (inputs | targets) - matched(*labels, *request.drop, request.group, request.smiles)
    needed -= {name for name in targets if holds_bounds(table[name])}
    return read(as_text=[name for name in names if name not in needed])


def describe_input(table: pd.DataFrame, source: TableSource | None) -> Input:
    digest = hashlib.sha256()
    for name in table.columns:
        digest.update(f"{name}\0".encode(errors="replace"))
        numbers = as_numbers(table[name])
        blank = np.isnan(numbers)
        digest.update(np.where(blank, np.nan, numbers).astype("<f8").tobytes())
        digest.update("\0".join(as_text(table[name][blank])).encode(errors="replace"))
    return Input(digest.hexdigest(), source if isinstance(source, str) else None)
