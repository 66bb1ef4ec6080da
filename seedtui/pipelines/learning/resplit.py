"""`run umap` and `run cv`: the sweeps in which a seed sets the split as well as the model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from seedtui.data.arrays import RANDOM_TEST_SIDE, TEST_SIDE
from seedtui.data.notes import Note, remark
from seedtui.data.roles import Pair, PairKind, Roles
from seedtui.data.scores import Scores
from seedtui.data.trials import WORKING_FOLDER, Grid
from seedtui.errors import SeedtuiError
from seedtui.pipelines.learning.columns import RowLabels, find
from seedtui.pipelines.learning.dataset import Dataset
from seedtui.pipelines.learning.dates import as_times
from seedtui.pipelines.learning.pipeline import Supervised
from seedtui.pipelines.learning.program import OutsideProgram
from seedtui.pipelines.learning.request import (
    Request,
    describe_input,
    from_settings,
    read_input,
    with_molecules_of,
)
from seedtui.pipelines.learning.splitters.base import Splitter
from seedtui.pipelines.learning.splitters.borrowed import SETTING, BorrowedSplitter
from seedtui.pipelines.learning.splitters.cluster import ClusterSplitter
from seedtui.pipelines.learning.splitters.cutting import Cutting
from seedtui.pipelines.learning.splitters.folds import DEFAULT_CUTOFF, Folding, FoldSplitter
from seedtui.pipelines.learning.trials import Scorecard
from seedtui.pipelines.learning.uses import Uses
from seedtui.readers.options import option
from seedtui.wording import counted

_DIABETES = remark(
    "default_table",
    "No table was given, so this is scikit-learn's diabetes data: 442 patients, from Efron, "
    "Hastie, Johnstone and Tibshirani (2004).",
)
_WORDS = {TEST_SIDE: "Test", RANDOM_TEST_SIDE: "Random-split"}


@dataclass(frozen=True)
class Loan:
    """A run whose splits are to be used, for the trials of this grid."""

    run: Scores
    grid: Grid


Borrowed = Loan | Mapping[str, Any]
"""As the user asks for them, or as a run's settings describe them."""


class UmapPipeline(Supervised):
    name: ClassVar[str] = "umap"

    def __init__(
        self,
        path: str | None,
        request: Request,
        cutting: Cutting,
        *,
        subsets: bool = False,
        borrowed: Borrowed | None = None,
    ) -> None:
        request = with_molecules_of(path or "", request)
        table = _diabetes() if path is None else read_input(path, request)
        cutting.check_size(len(table), distinct=len(table))
        uses = Uses(table, request, numbers_only=True)
        dataset = Dataset(table, uses, as_given=cutting.as_given)
        found = describe_input(table, path)
        splitter = (
            _borrowing(dataset, borrowed)
            if borrowed
            else ClusterSplitter(dataset, cutting, subsets, found.checksum)
        )
        card = _scorecard(dataset, splitter, ("r", "spearman", "r2", "rmse", "mae"))
        roles = _roles(card, ("r", "rmse", "roc_auc", "pr_auc"), ("gap", "spread_ratio"))
        notes = [_DIABETES] if path is None else []
        tables = {"table": found}
        used = None if borrowed else cutting
        super().__init__(dataset, tables, splitter, card, roles, notes, cutting=used)
        self._as_given = cutting.as_given

    @classmethod
    def restore(cls, settings: Mapping[str, Any], sources: Mapping[str, str]) -> Self:
        return cls(
            sources.get("table"),
            from_settings(Request, settings),
            from_settings(Cutting, settings),
            subsets=settings.get("draw_share", 1) < 1,
            borrowed=settings.get(SETTING),
        )

    def settings(self) -> Mapping[str, Any]:
        return {**super().settings(), "as_given": self._as_given}


class CvPipeline(Supervised):
    name: ClassVar[str] = "cv"

    def __init__(
        self,
        path: str,
        request: Request,
        folding: Folding,
        *,
        program: OutsideProgram | None = None,
        borrowed: Borrowed | None = None,
    ) -> None:
        request = with_molecules_of(path, request)
        table = read_input(path, request, [folding.by or ""])
        folding = _resolved(folding, request, table, is_borrowed=bool(borrowed))
        reserved = {} if folding.by is None else {folding.by: "the column of --by"}
        uses = Uses(table, request, reserved=reserved)

        times, notes = None, []
        if folding.split == "time" and not borrowed:
            rows = RowLabels.of(table, uses.request.id)
            times = as_times(table[folding.by], rows)
            notes = _notes_on_undated(rows[~np.isfinite(times)], folding)
        dataset = Dataset(table, uses, usable=None if times is None else np.isfinite(times))
        self.draws: tuple[int, ...] = ()
        if borrowed:
            splitter = _borrowing(dataset, borrowed)
        else:
            by = None if folding.by is None else table[folding.by].iloc[dataset.kept]
            folds = FoldSplitter(
                dataset, folding, by, None if times is None else times[dataset.kept]
            )
            splitter, self.draws = folds, folds.draws
        self._by = folding.by

        card = _scorecard(dataset, splitter, ("r2", "rmse", "mae", "r", "spearman"))
        roles = _roles(card, ("r2", "rmse", "roc_auc", "pr_auc"), ("gap",))
        tables = {"table": describe_input(table, path)}
        cutting = folds.cutting if folding.split == "umap" and not borrowed else None
        super().__init__(
            dataset, tables, splitter, card, roles, notes, program=program, cutting=cutting
        )

    @classmethod
    def restore(cls, settings: Mapping[str, Any], sources: Mapping[str, str]) -> Self:
        program = None
        if arguments := settings.get("arguments"):
            working = Path(sources[WORKING_FOLDER]).resolve()
            program = OutsideProgram(tuple(map(str, arguments)), working, settings["timeout"])
        return cls(
            sources["table"],
            from_settings(Request, settings),
            from_settings(Folding, settings),
            program=program,
            borrowed=settings.get(SETTING),
        )

    def settings(self) -> Mapping[str, Any]:
        return {**super().settings(), "by": self._by}


def _borrowing(dataset: Dataset, borrowed: Borrowed) -> Splitter:
    if isinstance(borrowed, Loan):
        grid = borrowed.grid
        return BorrowedSplitter.of(dataset, borrowed.run, grid.draws, grid.all_seeds)
    return BorrowedSplitter(dataset, borrowed)


def _resolved(asked: Folding, request: Request, table: pd.DataFrame, is_borrowed: bool) -> Folding:
    by = None if asked.by is None else find(asked.by, table.columns, "--by")
    if is_borrowed:
        return replace(asked, by=by)
    kind = "group" if asked.split == "random" and request.group else asked.split
    if kind in ("scaffold", "butina") and request.smiles is None:
        likely = next((name for name in table.columns if "smiles" in name.casefold()), "COL")
        raise SeedtuiError(f"--split {kind} needs molecules. Pass {option('smiles', likely)}.")
    rules = {
        "--split group needs --group COL, the column of each row's patient, site or batch": (
            kind != "group" or request.group
        ),
        "--split time needs --by COL, the column of dates or numbers that orders the rows": (
            kind != "time" or by
        ),
        "--split column needs --by COL, the column that names each row's fold": (
            kind != "column" or by
        ),
        "--by goes with --split time or --split column. To keep rows together, use --group": (
            by is None or kind in ("time", "column")
        ),
        "--cutoff goes with --split butina": asked.cutoff is None or kind == "butina",
        "--cutoff must lie between 0 and 1": asked.cutoff is None or 0 < asked.cutoff < 1,
    }
    for rule, holds in rules.items():
        if not holds:
            raise SeedtuiError(f"{rule}.")
    cutoff = (asked.cutoff or DEFAULT_CUTOFF) if kind == "butina" else None
    return replace(asked, split=kind, by=by, cutoff=cutoff)


def _notes_on_undated(undated: RowLabels, folding: Folding) -> list[Note]:
    text = f"Left out {counted(len(undated), 'row')} whose {folding.by!r} is blank: {undated}."
    return [remark("no_time", text)] if undated else []


def _scorecard(dataset: Dataset, splitter: Splitter, of_numbers: Sequence[str]) -> Scorecard:
    is_current = dataset.request.recipe > 1
    of_classes = ["roc_auc", "pr_auc", "accuracy", *(["brier"] if is_current else [])]
    return Scorecard(
        {side: _WORDS[side] for side in splitter.sides},
        of_classes if dataset.classes else of_numbers,
        against_guessing=("accuracy" if dataset.classes else "r2") if is_current else None,
        keeps_values=is_current,
    )


def _roles(card: Scorecard, compared: Sequence[str], kinds: tuple[PairKind, ...]) -> Roles:
    # Each seed has test rows of its own, so the random split's score can neither predict the
    # other nor select a seed: there is no correlation or selection to look for.
    pairs = (
        Pair(card.name(RANDOM_TEST_SIDE, measure), card.name(TEST_SIDE, measure), kinds)
        for measure in card.measures
    )
    return Roles(
        metrics=tuple(card.metrics),
        pairs=tuple(pairs) if RANDOM_TEST_SIDE in card.sides else (),
        compare_on=tuple(card.name(TEST_SIDE, it) for it in card.measures if it in compared),
    )


def _diabetes() -> pd.DataFrame:
    from sklearn.datasets import load_diabetes

    table: pd.DataFrame = load_diabetes(as_frame=True, scaled=False).frame
    return table
