"""The user's table, made ready: which rows can be used, their target, groups and features."""

from dataclasses import replace

import numpy as np
import pandas as pd

from seedtui.data import arrays as stored
from seedtui.data.notes import Note, remark
from seedtui.data.trials import Arrays
from seedtui.errors import SeedtuiError
from seedtui.pipelines.base import Context
from seedtui.pipelines.learning import molecules
from seedtui.pipelines.learning.columns import (
    Mask,
    Positions,
    RowLabels,
    Texts,
    as_text,
    in_one_spelling,
    joined,
)
from seedtui.pipelines.learning.features import (
    Bits,
    Features,
    encode,
    refuse_too_many_cells,
    tame,
)
from seedtui.pipelines.learning.leaks import leaks
from seedtui.pipelines.learning.molecules import MORGAN
from seedtui.pipelines.learning.request import COLUMNS
from seedtui.pipelines.learning.targets import holds_bounds, read_target, uncensored
from seedtui.pipelines.learning.uses import Uses
from seedtui.wording import all_quoted, counted


class Dataset:
    """The rows that are `usable` and have a target and, if one is needed, a molecule.

    Text columns know only the categories of the `familiar` rows.
    """

    def __init__(
        self,
        table: pd.DataFrame,
        uses: Uses,
        *,
        rows: RowLabels | None = None,
        usable: Mask | None = None,
        familiar: Mask | None = None,
        as_given: bool = False,
    ) -> None:
        request, self.inputs = uses.request, uses.inputs
        rows = rows or RowLabels.of(table, request.id or request.group)
        self.notes: list[Note] = []
        column = table[request.target]
        are_labels = request.positive or request.task == "classification"
        if holds_bounds(column) and (request.censored or not are_labels):
            column, note = uncensored(column, rows, request.censored)
            self.notes.append(note)
        self.target = read_target(column, request.task, request.positive)
        self.request = replace(request, task=self.target.kind, positive=self.target.positive)
        self.notes += [*self.target.notes(rows), *uses.notes]
        self.notes += table.attrs.get("notes", ())

        kept = np.flatnonzero(self.target.known if usable is None else self.target.known & usable)
        self.smiles: Texts | None = None
        if request.smiles is not None:
            refuse_too_many_cells(len(kept), max(map(len, self.inputs.values())))
            smiles = self._read_molecules(table[request.smiles].iloc[kept], rows[kept], as_given)
            kept, self.smiles = kept[smiles != ""], smiles[smiles != ""]
        self.kept = kept
        """The rows' places in the table."""
        self.rows, self.truth = rows[kept], self.target.values[kept]
        self.classes = len(self.target.classes)
        """0 for a number."""
        self.groups = None if request.group is None else self._groups(table[request.group])

        self.table = table[self.inputs.get(COLUMNS, [])].iloc[kept]
        self.encoded: Features | None = None
        """The features that the table's own columns make, if those are among the sets."""
        if COLUMNS in self.inputs:
            known = None if familiar is None else familiar[kept]
            self.encoded, notes = encode(self.table, self.rows, known)
            self.notes = [*leaks(self.encoded, self.truth, self.classes), *self.notes, *notes]

    @property
    def width(self) -> int:
        """The most inputs of any feature set."""
        encoded = self.encoded.shape[1] if self.encoded else 0
        return max(encoded, *map(len, self.inputs.values()))

    def units(self, *others: Positions | Texts, with_groups: bool = True) -> Positions:
        """Number the sets of rows that stay together: a group, a molecule, and any `others`."""
        ties = [self.groups if with_groups else None, self.smiles, *others]
        return joined(*[it for it in ties if it is not None] or [np.arange(len(self.rows))])

    def strata(self, units: Positions, rows: Positions | slice = slice(None)) -> Positions:
        """For each unit of these `rows`, the rarest class in it, or 0 if the target is a number."""
        if not self.classes:
            return np.zeros(units.max() + 1, np.intp)
        labels = self.truth[rows].astype(np.intp)
        rarest_first = np.argsort(np.bincount(labels)[labels], kind="stable")
        return labels[rarest_first[np.unique(units[rarest_first], return_index=True)[1]]]

    def distinct_rows(self) -> int:
        if self.smiles is not None:
            return len(set(self.smiles))
        return len(self.table.drop_duplicates())

    def describe_features(self) -> str:
        """Text that differs if the first feature set does."""
        name, inputs = next(iter(self.inputs.items()))
        return f"{name} {inputs} {self.as_inputs().to_csv(index=False)}"

    def as_inputs(self) -> pd.DataFrame:
        """The SMILES and the input columns, for a program that makes its own features."""
        smiles = {} if self.smiles is None else {self.request.smiles: self.smiles}
        return pd.DataFrame({**smiles, **self.table.reset_index(drop=True)})

    def features(self, context: Context) -> dict[str, Features]:
        return {name: self._features(name, context) for name in self.inputs}

    def fingerprints(self, context: Context) -> Bits | None:
        if self.smiles is None:
            return None
        return molecules.features_of(self.smiles, MORGAN, context)[0]

    def as_bundle(self) -> Arrays:
        bundle = {stored.ROW_NUMBERS: self.rows.numbers, stored.TRUTH: self.truth}
        if self.classes:
            bundle[stored.CLASSES] = np.array(self.target.names)
        if self.smiles is not None:
            bundle[stored.SMILES] = self.smiles.astype(bytes)
        return bundle

    def _features(self, name: str, context: Context) -> Features:
        if name == COLUMNS and self.encoded is not None:
            return self.encoded
        assert self.smiles is not None
        values, names = molecules.features_of(self.smiles, name, context)
        # Chosen among the stored names: the installed RDKit may know more descriptors, or fewer.
        chosen = (set(names) & set(self.request.features) or set(names)) - set(self.request.drop)
        wanted = [each in chosen for each in names]
        values, names = values.compress(wanted, axis=1), list(np.compress(wanted, names).tolist())
        notes: list[Note] = []
        if name == MORGAN:
            what = (
                f"Morgan fingerprints of radius {molecules.MORGAN_RADIUS}, in {len(names):,} bits"
            )
        else:
            what = counted(len(names), "RDKit descriptor")
            values, notes = tame(values, names, self.rows)
        features = Features.of(values, names)
        notes.insert(0, remark("inputs", f"The features are {what}."))
        for note in (*leaks(features, self.truth, self.classes), *notes):
            context.note(note)
        return features

    def _read_molecules(self, column: "pd.Series[str]", rows: RowLabels, as_given: bool) -> Texts:
        recipe = self.request.recipe
        smiles, notes = molecules.read_molecules(column, rows, as_given=as_given, recipe=recipe)
        if not (smiles != "").any():
            raise SeedtuiError(
                f"--smiles: RDKit can read no molecule in {column.name!r}, which starts with "
                f"{all_quoted(column.head(2))}. Name the column of SMILES."
            )
        self.notes += notes
        return smiles

    def _groups(self, column: "pd.Series[str]") -> Positions:
        text = in_one_spelling(as_text(column))[self.kept]
        codes = pd.factorize(text)[0]
        note = f"Rows that share a {column.name!r} stay on one side, and it is not an input."
        if blank := self.rows[text == ""]:
            note += f" Where it is blank, each row stands alone: {blank}."
        self.notes.append(remark("groups", note))
        return joined(np.where(text == "", -1 - np.arange(len(text)), codes))
