"""SMILES into features, with RDKit."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from seedtui.errors import missing_extra
from seedtui.pipelines.base import Context, in_batches
from seedtui.pipelines.learning.columns import Floats, Mask, Rows, Texts
from seedtui.pipelines.learning.estimators import quietly

Representation = Literal["descriptors", "morgan"]

MORGAN_RADIUS, MORGAN_BITS = 2, 2048

FEATURES_BUNDLE = "descriptors"
_PER_CALL = {"descriptors": 25, "morgan": 500}


@dataclass(frozen=True, eq=False)
class Molecules:
    smiles: Texts
    """What the features are computed from. Empty where the row holds no molecule."""
    notes: tuple[str, ...]

    @property
    def readable(self) -> Mask:
        return np.asarray(self.smiles != "")


def require_rdkit() -> None:
    if find_spec("rdkit") is None:
        raise missing_extra("--smiles", "rdkit", "chem")


def read_molecules(column: "pd.Series[Any]", rows: Rows, *, as_given: bool) -> Molecules:
    """Unless `as_given`, each molecule loses its salts and gets its one canonical spelling.

    Descriptors differ in their last digits between spellings, which would hide copies.
    """
    from rdkit import Chem, rdBase

    written = ["" if pd.isna(cell) else str(cell) for cell in column]
    smiles = np.array([text.strip() for text in written], dtype=object)
    is_padded = smiles != np.array(written, dtype=object)
    is_salt = np.zeros(len(smiles), np.bool_)
    with rdBase.BlockLogs():
        for row, text in enumerate(smiles):
            molecule = Chem.MolFromSmiles(text) if text and text.isascii() else None
            if molecule is None:
                smiles[row] = ""
                continue
            parts = Chem.GetMolFrags(molecule, asMols=True, sanitizeFrags=False)
            is_salt[row] = len(parts) > 1
            if not as_given:
                sized = ((part.GetNumHeavyAtoms(), Chem.MolToSmiles(part)) for part in parts)
                smiles[row] = max(sized)[1]
                if Chem.MolFromSmiles(smiles[row]) is None:  # RDKit cannot read all it writes.
                    smiles[row], is_salt[row] = text, False

    salts = "Kept every fragment of" if as_given else "Kept only the largest fragment of"
    findings = {
        "Left out {:,} blank or unreadable SMILES": smiles == "",
        "Trimmed the spaces around {:,} SMILES": is_padded & (smiles != ""),
        salts + " {:,} SMILES with salts or other extra fragments": is_salt,
    }
    notes = (
        f"{words.format(which.sum())}: {rows[which]}."
        for words, which in findings.items()
        if which.any()
    )
    return Molecules(smiles, tuple(notes))


def feature_names(representation: Representation) -> tuple[str, ...]:
    if representation == "morgan":
        return tuple(f"bit {bit}" for bit in range(MORGAN_BITS))
    from rdkit.Chem import Descriptors

    return tuple(name for name, _ in Descriptors.descList)


def features_of(smiles: Texts, representation: Representation, context: Context) -> pd.DataFrame:
    """A row for each SMILES. They are computed once, on the workers, and kept in the run."""
    stored = context.stored(FEATURES_BUNDLE)
    if stored is None or len(stored["values"]) != len(smiles):
        distinct, which = np.unique(smiles.astype(str), return_inverse=True)
        batches = in_batches(distinct.tolist(), _PER_CALL[representation])
        what = "fingerprints" if representation == "morgan" else "descriptors"
        stage = f"Computing {what}, in batches of {_PER_CALL[representation]}"
        parts = context.map(stage, compute, [(batch, representation) for batch in batches])
        # Kept by row, because another RDKit may spell, and so sort, the molecules differently.
        names = np.array(feature_names(representation))
        stored = {"values": np.vstack(parts)[which], "names": names}
        context.keep(FEATURES_BUNDLE, stored)
    return pd.DataFrame(stored["values"], columns=stored["names"].tolist())


def compute(smiles: Sequence[str], representation: Representation) -> Floats | NDArray[np.uint8]:
    from rdkit import Chem, rdBase
    from rdkit.Chem import Descriptors, rdFingerprintGenerator

    with rdBase.BlockLogs(), quietly():
        molecules = [Chem.MolFromSmiles(text) for text in smiles]
        if representation == "morgan":
            morgan = rdFingerprintGenerator.GetMorganGenerator(MORGAN_RADIUS, fpSize=MORGAN_BITS)
            return np.array([morgan.GetFingerprintAsNumPy(each) for each in molecules], np.uint8)
        described = (Descriptors.CalcMolDescriptors(each, missingVal=np.nan) for each in molecules)
        return np.array([list(values.values()) for values in described], np.float64)
