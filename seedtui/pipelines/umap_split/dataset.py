"""The table of a UMAP sweep: which rows can be used, and where their features come from."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from seedtui.errors import SeedtuiError
from seedtui.pipelines.base import Context
from seedtui.pipelines.learning.columns import (
    Rows,
    choose_id_column,
    find,
    find_all,
)
from seedtui.pipelines.learning.features import (
    Features,
    choose_columns,
    encode,
    refuse_too_many_cells,
    tame,
    warn_of_leaks,
)
from seedtui.pipelines.learning.request import Request, read_input
from seedtui.pipelines.learning.targets import Task, read_target
from seedtui.pipelines.umap_split import molecules
from seedtui.pipelines.umap_split.cutting import Cutting
from seedtui.pipelines.umap_split.molecules import Representation
from seedtui.readers.wording import counted, named

DIABETES_NOTE = (
    "No table was given, so this is scikit-learn's diabetes data: 442 patients, from Efron, "
    "Hastie, Johnstone and Tibshirani (2004)."
)


@dataclass(frozen=True)
class UmapRequest(Request):
    smiles: str | None = None
    representation: Representation | None = None


def read_or_default(path: str | None, request: UmapRequest) -> pd.DataFrame:
    if path is None:
        from sklearn.datasets import load_diabetes

        table: pd.DataFrame = load_diabetes(as_frame=True, scaled=False).frame
        return table
    names_all = request.target and (request.smiles or request.features)
    used = [request.target or "", *request.features] if names_all else []
    return read_input(path, used=used, unused=[*request.drop, *filter(None, [request.smiles])])


class Dataset:
    """The usable rows. Making one checks the request against the table, and is quick."""

    def __init__(self, table: pd.DataFrame, asked: UmapRequest, cutting: Cutting) -> None:
        cutting.check_size(len(table), distinct=len(table))
        request = _resolved(table, asked)
        assert request.target is not None
        target = read_target(table[request.target], request.task, request.positive)
        self.request = replace(request, task=target.task, positive=target.positive)
        rows = Rows.of(table, request.id)
        self.notes = [target.describe(), *target.notes_on_unknown(rows)]
        table, rows = table[target.known], rows[target.known]

        usable = np.ones(len(table), np.bool_)
        if request.smiles is None:
            self._features = self._from_columns(table, rows)
            leaks = warn_of_leaks(self._features, target.values[target.known], target.task)
            self.notes = [*leaks, *self.notes, *self._features.notes]
            self.width = len(self._features.names)
            distinct = len(pd.DataFrame(self._features.values).drop_duplicates())
        else:
            self.width = len(_offered(table, request))
            refuse_too_many_cells(len(table), self.width)
            read = molecules.read_molecules(table[request.smiles], rows, as_given=cutting.as_given)
            usable = read.readable
            if not usable.any():
                raise SeedtuiError(
                    f"--smiles: RDKit can read no molecule in {request.smiles!r}, which starts "
                    f"with {named(table[request.smiles].head(2))}. Name the column of SMILES."
                )
            self._smiles = read.smiles[usable]
            self.notes += read.notes
            distinct = len(set(self._smiles))
        self.rows = rows[usable]
        self.task: Task = target.task
        self.target = target.values[target.known][usable]
        cutting.check_size(len(self.rows), distinct)

    def features(self, context: Context) -> Features:
        representation = self.request.representation
        if representation is None:
            return self._features
        table = molecules.features_of(self._smiles, representation, context)
        table = table.loc[:, [self._wants(name) for name in table.columns]]
        names = tuple(table.columns)
        values, notes = tame(table.to_numpy(), names, self.rows)
        what = (
            f"Morgan fingerprints of radius {molecules.MORGAN_RADIUS}, in {len(names):,} bits"
            if representation == "morgan"
            else counted(len(names), "RDKit descriptor")
        )
        features = Features(values, names, names, (f"The features are {what}.", *notes))
        for note in (*warn_of_leaks(features, self.target, self.task), *features.notes):
            context.note(note)
        return features

    def _wants(self, name: str) -> bool:
        chosen = self.request.features
        return name not in self.request.drop and (not chosen or name in chosen)

    def _from_columns(self, table: pd.DataFrame, rows: Rows) -> Features:
        unwanted = [name for name in table.columns if not self._wants(name)]
        taken = [*unwanted, *filter(None, [self.request.target, self.request.id])]
        names, notes = choose_columns(table, taken, text_too=False, keep=self.request.features)
        hints = [
            f"To describe the molecules in {name!r} instead, pass --smiles {name!r}."
            for name in table.columns
            if "smiles" in name.casefold()
        ][:1]
        if not names:
            advice = hints[0] if hints else "Name some with --features, or pass --smiles."
            raise SeedtuiError(f"The table has no columns of numbers to use as features. {advice}")
        features = encode(table[names], rows)
        notes = [f"The features are {named(names, 15)}.", *notes, *hints, *features.notes]
        return replace(features, notes=tuple(notes))


def _resolved(table: pd.DataFrame, asked: UmapRequest) -> UmapRequest:
    """The request, with defaults filled in and every name spelt as the table spells it."""
    smiles = representation = None
    if asked.smiles is not None:
        molecules.require_rdkit()
        smiles = find(asked.smiles, table.columns, "--smiles")
        representation = asked.representation or "descriptors"
    elif asked.representation is not None:
        raise SeedtuiError("--representation describes molecules. Name their column with --smiles.")

    target = find(asked.target or _only_target(table, smiles), table.columns, "--target")
    request = replace(asked, target=target, smiles=smiles, representation=representation)
    offered = _offered(table, request)
    features = find_all(asked.features, offered, "--features", spared=[target])
    drop = find_all(asked.drop, dict.fromkeys([*offered, *table.columns]), "--drop")
    if target in features and smiles is None:
        raise SeedtuiError(f"--features: {target!r} is the target. Leave it out of the list.")
    if not set(features or offered) - set(drop):
        raise SeedtuiError("--drop leaves no features. Drop fewer.")
    id_column = choose_id_column(table, asked.id, [target, smiles or target, *features])
    return replace(request, features=features, drop=drop, id=id_column)


def _offered(table: pd.DataFrame, request: UmapRequest) -> tuple[str, ...]:
    if request.representation is None:
        return tuple(table.columns)
    return molecules.feature_names(request.representation)


def _only_target(table: pd.DataFrame, smiles: str | None) -> str:
    """A column called `target`, or the one column of numbers beside the molecules."""
    numeric, _ = choose_columns(table, [], text_too=False)
    if smiles is not None and len(numeric) == 1:
        return numeric[0]
    if "target" in table:
        return "target"
    choices = named(numeric or table.columns, 30)
    raise SeedtuiError(f"Name the column to predict with --target. Choose from {choices}.")
