"""`run umap` and `run cv`: the sweeps in which a seed sets the split as well as the model."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from seedtui.data.arrays import RANDOM_TEST_SIDE, TEST_SIDE
from seedtui.data.design import EVEN_ODDS
from seedtui.data.notes import Note, remark
from seedtui.data.roles import Pair, PairKind, Roles
from seedtui.data.trials import WORKING_FOLDER, Input
from seedtui.errors import SeedtuiError
from seedtui.pipelines.learning.columns import RowLabels, find
from seedtui.pipelines.learning.dataset import Dataset
from seedtui.pipelines.learning.dates import as_times
from seedtui.pipelines.learning.pipeline import Supervised
from seedtui.pipelines.learning.program import OutsideProgram
from seedtui.pipelines.learning.request import (
    Request,
    TableSource,
    describe_input,
    from_settings,
    read_input,
    stored_table,
    with_molecules_of,
)
from seedtui.pipelines.learning.splitters.borrowed import SETTING, Borrowed, BorrowedSplitter
from seedtui.pipelines.learning.splitters.cluster import ClusterSplitter, Cutting
from seedtui.pipelines.learning.splitters.folds import DEFAULT_CUTOFF, Folding, FoldSplitter
from seedtui.pipelines.learning.study import Splitter
from seedtui.pipelines.learning.trials import Scorecard
from seedtui.pipelines.learning.uses import Uses
from seedtui.readers.options import option
from seedtui.wording import counted

_DIABETES = remark(
    "default_table",
    "No table was given, so this is scikit-learn's diabetes data: 442 patients, from Efron, "
    "Hastie, Johnstone and Tibshirani (2004).",
)


class _Resplit(Supervised):
    """Scored on its split's test rows, and perhaps on those of a random split beside it."""

    of_numbers: ClassVar[tuple[str, ...]]
    """The measures of a numeric target. Models are compared on the first, and on RMSE."""
    kinds: ClassVar[tuple[PairKind, ...]]

    def __init__(
        self, dataset: Dataset, table: Input, splitter: Splitter, notes: list[Note], **parts: Any
    ) -> None:
        recipe = dataset.request.recipe
        threshold, rare = dataset.rare_class() if recipe > 2 else (EVEN_ODDS, [])
        of_classes = ["roc_auc", "pr_auc", "accuracy", *(["brier"] if recipe > 1 else [])]
        telling = "roc_auc" if rare else "accuracy" if dataset.classes else "r2"
        kind = splitter.design.splitter.split()[0]
        words = {TEST_SIDE: f"{kind[0].upper()}{kind[1:]}-split", RANDOM_TEST_SIDE: "Random-split"}
        card = Scorecard(
            {side: words[side] for side in splitter.sides},
            of_classes if dataset.classes else self.of_numbers,
            against_guessing=telling if recipe > 1 else None,
            keeps_values=recipe > 1,
        )
        notes = [*rare, *notes]
        super().__init__(
            dataset, {"table": table}, splitter, card, notes, threshold=threshold, **parts
        )

    def score_roles(self) -> Roles:
        # Each seed has test rows of its own, so the random split's score can neither predict the
        # other nor select a seed: there is no correlation or selection to look for.
        card, compared = self.card, (self.of_numbers[0], "rmse", "roc_auc", "pr_auc")
        pairs = (
            Pair(card.name(RANDOM_TEST_SIDE, measure), card.name(TEST_SIDE, measure), self.kinds)
            for measure in card.measures
        )
        return Roles(
            metrics=tuple(card.metrics),
            pairs=tuple(pairs) if RANDOM_TEST_SIDE in card.sides else (),
            compare_on=tuple(card.name(TEST_SIDE, it) for it in card.measures if it in compared),
        )


class UmapPipeline(_Resplit):
    name: ClassVar[str] = "umap"
    of_numbers = ("r", "spearman", "r2", "rmse", "mae")
    kinds = ("gap", "spread_ratio")

    def __init__(
        self,
        source: str | None,
        request: Request,
        cutting: Cutting,
        *,
        subsets: bool = False,
        borrowed: Borrowed | None = None,
    ) -> None:
        request = with_molecules_of(source, request)
        table = _diabetes() if source is None else read_input(source, request)
        cutting.check_size(len(table), distinct=len(table))
        uses = Uses(table, request, numbers_only=True)
        dataset = Dataset(table, uses, as_given=cutting.as_given)
        found = describe_input(table, source)
        splitter: Splitter = (
            BorrowedSplitter.of(dataset, borrowed)
            if borrowed
            else ClusterSplitter(dataset, cutting, subsets, found.checksum)
        )
        notes = [_DIABETES] if source is None else []
        super().__init__(dataset, found, splitter, notes, cutting=None if borrowed else cutting)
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


class CvPipeline(_Resplit):
    name: ClassVar[str] = "cv"
    of_numbers = ("r2", "rmse", "mae", "r", "spearman")
    kinds = ("gap",)

    def __init__(
        self,
        source: TableSource,
        request: Request,
        folding: Folding,
        *,
        program: OutsideProgram | None = None,
        borrowed: Borrowed | None = None,
    ) -> None:
        request = with_molecules_of(source, request)
        table = read_input(source, request, [folding.by or ""])
        folding = _resolved(folding, request, table, is_borrowed=bool(borrowed))
        reserved = {} if folding.by is None else {folding.by: "the column of --by"}
        uses = Uses(table, request, reserved=reserved)

        times, notes = None, []
        if folding.split == "time" and not borrowed:
            rows = RowLabels.of(table, uses.request.id)
            times = as_times(table[folding.by], rows)
            if undated := rows[~np.isfinite(times)]:
                text = f"Left out {counted(len(undated), 'row')} whose {folding.by!r} is blank"
                notes.append(remark("no_time", f"{text}: {undated}."))
        dataset = Dataset(table, uses, usable=None if times is None else np.isfinite(times))
        self.draws: tuple[int, ...] = ()
        if borrowed:
            splitter: Splitter = BorrowedSplitter.of(dataset, borrowed)
        else:
            by = None if folding.by is None else table[folding.by].iloc[dataset.kept]
            folds = FoldSplitter(
                dataset, folding, by, None if times is None else times[dataset.kept]
            )
            splitter, self.draws = folds, folds.draws
        self._by = folding.by

        cutting = folds.cutting if folding.split == "umap" and not borrowed else None
        found = describe_input(table, source)
        super().__init__(dataset, found, splitter, notes, program=program, cutting=cutting)

    @classmethod
    def restore(cls, settings: Mapping[str, Any], sources: Mapping[str, str]) -> Self:
        program = None
        if arguments := settings.get("arguments"):
            working = Path(sources[WORKING_FOLDER]).resolve()
            program = OutsideProgram(tuple(map(str, arguments)), working, settings["timeout"])
        return cls(
            stored_table(sources),
            from_settings(Request, settings),
            from_settings(Folding, settings),
            program=program,
            borrowed=settings.get(SETTING),
        )

    def settings(self) -> Mapping[str, Any]:
        return {**super().settings(), "by": self._by}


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


def _diabetes() -> pd.DataFrame:
    from sklearn.datasets import load_diabetes

    table: pd.DataFrame = load_diabetes(as_frame=True, scaled=False).frame
    return table
