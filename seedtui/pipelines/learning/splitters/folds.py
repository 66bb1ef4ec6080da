"""Cross-validation: a draw is a fold, and a seed is a repeat."""

import functools
import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from seedtui.data.arrays import (
    EMBEDDING,
    LEFT_OUT,
    RANDOM_TEST_SIDE,
    SIDE,
    TEST,
    TEST_SIDE,
    TRAIN,
    split_bundle,
)
from seedtui.data.design import Design
from seedtui.data.ids import natural_key
from seedtui.data.notes import Note, caution, remark
from seedtui.data.trials import Arrays, TrialKey
from seedtui.errors import SeedtuiError
from seedtui.pipelines.base import Context, in_batches
from seedtui.pipelines.learning import molecules
from seedtui.pipelines.learning.columns import (
    Floats,
    Mask,
    Positions,
    as_text,
    first_rows,
    in_one_spelling,
    joined,
)
from seedtui.pipelines.learning.dataset import Dataset
from seedtui.pipelines.learning.features import Features, Scaling
from seedtui.pipelines.learning.quiet import quietly
from seedtui.pipelines.learning.request import MOST_LABELS
from seedtui.pipelines.learning.splitters.cluster import (
    LAYING_OUT,
    Cutting,
    cluster,
    space_for_umap,
    usual_metric,
)
from seedtui.pipelines.learning.splitters.sides import (
    FEWEST_ON_A_SIDE,
    Draw,
    Sides,
    audited,
    by_place,
    facts_of,
    positives_of,
)
from seedtui.pipelines.learning.splitters.space import Points, Space
from seedtui.pipelines.learning.study import Batch, Place, Study
from seedtui.wording import all_quoted, counted, listed

SplitKind = Literal["random", "scaffold", "butina", "group", "time", "umap", "column"]

DEFAULT_FOLDS, DEFAULT_CUTOFF = 5, 0.4

_FEW_A_FOLD = 2
_WORDS = {"butina": "Butina", "umap": "UMAP"}
_UNITS = {"scaffold": "scaffold", "butina": "cluster", "group": "group"}
_NEVER_TESTED = {"", "-1", "train", "training", "valid", "validation", "val"}


@dataclass(frozen=True)
class Folding:
    """What the user asks of the folds."""

    split: SplitKind = "random"
    folds: int | None = None
    by: str | None = None
    cutoff: float | None = None
    among_others: bool | None = None
    """The run has other splits as tasks, so this one needs no random split beside it."""
    dealt_once: bool | None = None
    """Every seed has the folds of seed 0, to be judged as another split's fixed folds are."""


def words_for(kind: str) -> str:
    return f"{_WORDS.get(kind, kind)} split"


class FoldSplitter:
    """`by` holds the `--by` column for the dataset's rows, and `times` its values in order."""

    def __init__(
        self, dataset: Dataset, asked: Folding, by: "pd.Series[Any] | None", times: Floats | None
    ) -> None:
        self._dataset, self._kind, self._dealt_once = dataset, asked.split, asked.dealt_once
        self._has_random = asked.split != "random" and not asked.among_others
        self._count, rows = asked.folds or DEFAULT_FOLDS, len(dataset.rows)
        self.notes: list[Note] = []
        self._fixed: list[Sides] = []
        """Each fold's sides, where no seed changes them."""
        self._units = self._random_units = np.arange(rows) if by is not None else dataset.units()

        if by is not None:
            folds = self._by_value(by) if times is None else self._forward(by, times)
            self._fixed = self._with_groups_whole(folds)
        elif rows < FEWEST_ON_A_SIDE * self._count:
            raise SeedtuiError(
                f"{self._count} folds need at least {FEWEST_ON_A_SIDE * self._count} rows, and "
                f"there are {rows} that can be used. Give a larger table, or lower --folds."
            )
        elif self._kind == "umap":
            self.cutting.check_size(rows, dataset.distinct_rows())
        else:
            self._choose_units(asked.cutoff or DEFAULT_CUTOFF)
        self._count = len(self._fixed) or self._count
        self.draws = tuple(range(1, self._count + 1))
        self.settings: Mapping[str, Any] = asdict(replace(asked, folds=self._count))
        if self._has_random:
            text = f"Each fold of the {words_for(self._kind)} has a random split of like sizes."
            self.notes.append(remark("sides", text))
        if asked.dealt_once:
            text = "One of the splits has fixed folds, so all do: seeds change only the models."
            self.notes.append(remark("dealt_once", text))

    @property
    def design(self) -> Design:
        words = words_for(self._kind)
        if self._dealt_once and not self._fixed:
            return Design(splitter=words, resplit_by=("draw",), test_share=1 / self._count)
        if not self._fixed:
            return Design(
                splitter=words,
                resplit_by=("draw", "seed"),
                draws_are_folds=True,
                test_share=1 / self._count,
            )
        share = np.mean([(it == TEST).sum() / (it != LEFT_OUT).sum() for it in self._fixed])
        return Design(splitter=words, resplit_by=("draw",), test_share=float(share))

    @property
    def checksum(self) -> str:
        dataset = self._dataset
        digest = hashlib.sha256(
            repr([self._kind, self._count, *filter(None, [self._dealt_once])]).encode()
        )
        for array in (dataset.truth, self._units, self._random_units, *self._fixed):
            digest.update(np.asarray(array, "<f8").tobytes())
        if self._kind == "umap":
            digest.update(dataset.describe_features().encode())
            digest.update("".join(self.cutting.departures(len(dataset.rows))).encode())
        return digest.hexdigest()[:16]

    @property
    def sides(self) -> Mapping[str, tuple[int | None, bool]]:
        sides = [TEST_SIDE, RANDOM_TEST_SIDE] if self._has_random else [TEST_SIDE]
        return dict.fromkeys(sides, (None, False))

    @property
    def facts(self) -> Sequence[str]:
        return facts_of(self._dataset, has_random=self._has_random)

    def batches(
        self, missing: Sequence[TrialKey], study: Study, context: Context
    ) -> Iterator[Batch]:
        dataset, positions = self._dataset, np.arange(len(self._dataset.rows))
        fingerprints = dataset.fingerprints(context)
        draw = Draw(
            positions,
            dataset.rows,
            positions,
            positives_of(dataset, positions),
            self._random_units if self._has_random else None,
            distance=_distance_in(study) if fingerprints is None else None,
            fingerprints=fingerprints,
        )
        for number in self.draws:
            draw.keep(number, context)
        # A repeat at a time, so that a run stopped early has tested every row.
        places = sorted(by_place(missing), key=lambda each: each[0][::-1])
        new = {place for place, _ in places if context.stored(split_bundle(*place)) is None}
        dealt_as = {(draw, seed): (draw, 0 if self._dealt_once else seed) for draw, seed in new}
        arrays_of = self._arrays(set(dealt_as.values()), study, context)
        shared = context.share(draw)
        for place, keys in places:
            arrays = (
                arrays_of(dealt_as[place]) if place in new else context.stored(split_bundle(*place))
            )
            yield Batch(keys, shared, {place: dict(arrays or {})})

    def _arrays(self, new: set[Place], study: Study, context: Context) -> Callable[[Place], Arrays]:
        if self._fixed:
            return lambda place: {SIDE: self._fixed[place[0] - 1]}
        if self._kind != "umap" or not new:
            folds_of = functools.lru_cache(maxsize=1)(self._dealt)
            return lambda place: {SIDE: _sides_of(folds_of(place[1]), place[0])}

        _, space = space_for_umap(study, self.cutting, context)
        leaders = space.point_of_row[first_rows(joined(space.point_of_row, self._units))]
        seeds = sorted({seed for _, seed in new})
        shared, size = context.share(space), self.cutting.seeds_per_call(len(space.points))
        calls = [(shared, self.cutting, block) for block in in_batches(seeds, size)]
        found = [each for call in context.map(LAYING_OUT, _clustered, calls) for each in call]
        maps = dict(zip(seeds, found, strict=True))

        def arrays(place: Place) -> Arrays:
            embedding, labels = maps[place[1]]
            sides = _sides_of(labels[leaders], place[0])
            return {EMBEDDING: embedding[space.point_of_row], SIDE: sides}

        return arrays

    @property
    def cutting(self) -> Cutting:
        request = self._dataset.request
        metric = usual_metric(request)
        return Cutting(self._count, metric=metric, engine=request.engine, recipe=request.recipe)

    def _dealt(self, seed: int) -> Positions:
        """Each row's fold, from 0. Whole units are dealt, evenly by the rarest class in each."""
        from sklearn.model_selection import KFold, StratifiedKFold

        strata = self._dataset.strata(self._units)
        dealer = StratifiedKFold if np.bincount(strata).max() >= self._count else KFold
        dealer = dealer if self._dataset.classes else KFold
        folds = np.empty(len(strata), np.intp)
        with quietly():  # A class too rare for every fold is reported with its scores.
            splits = dealer(self._count, shuffle=True, random_state=seed).split(strata, strata)
            for fold, (_, test) in enumerate(splits):
                folds[test] = fold
        return folds[self._units]

    def _choose_units(self, cutoff: float) -> None:
        dataset, kind = self._dataset, self._kind
        if kind == "group":
            self._random_units = dataset.units(with_groups=False)
        elif dataset.smiles is not None and kind == "scaffold":
            cores = molecules.scaffolds(dataset.smiles)
            self._units = dataset.units(
                molecules.identities(cores) if dataset.request.recipe > 2 else cores
            )
        elif dataset.smiles is not None and kind == "butina":
            self._units = dataset.units(molecules.butina_clusters(dataset.smiles, cutoff))
        sizes = np.bincount(self._units)
        units = counted(len(sizes), _UNITS.get(kind, "separate row"))
        if len(sizes) < self._count:
            fixes = [f"pass --folds {len(sizes)}"] if len(sizes) > 1 else []
            fixes += ["lower --cutoff" if kind == "butina" else "choose another --split"]
            raise SeedtuiError(
                f"The rows make only {units}, too few for {self._count} folds. "
                f"{', or '.join(fixes).capitalize()}."
            )
        self._check_classes(_UNITS.get(kind, "separate row"))
        if len(sizes) == self._count:
            self._fixed = [_sides_of(self._units, draw + 1) for draw in range(self._count)]
            self.notes.append(remark("folds", f"Each of the {units} is a fold, in every repeat."))
        elif len(sizes) < _FEW_A_FOLD * self._count:
            text = f"Only {units} fill {self._count} folds, so the repeats test the same ones again"
            self.notes.append(caution("few_groups", f"{text}, and intervals are too narrow."))
        elif kind != "random":
            text = f"Each seed deals {units} into {self._count} folds. The largest has"
            self.notes.append(remark("folds", f"{text} {counted(int(sizes.max()), 'row')}."))

    def _check_classes(self, unit: str) -> None:
        """A fold that lacks a class has no AUC."""
        dataset = self._dataset
        holders = [len(set(self._units[dataset.truth == it])) for it in range(dataset.classes)]
        if not holders or not 0 < (fewest := min(it for it in holders if it)) < self._count:
            return
        name = dataset.target.names[holders.index(fewest)]
        fix = f"Pass --folds {fewest}" if fewest > 1 else "Add such rows, or choose another split"
        text = (
            f"{dataset.target.name!r} is {name} in only {counted(fewest, unit)}, so some of the "
            f"{self._count} folds test none of that class. {fix}."
        )
        self.notes.append(caution("class_in_few_folds", text))

    def _forward(self, column: "pd.Series[Any]", times: Floats) -> list[Sides]:
        """Rows of one time are never parted, so training always ends before its test begins."""
        from sklearn.model_selection import TimeSeriesSplit

        distinct, first, place = np.unique(times, return_index=True, return_inverse=True)
        if len(distinct) <= self._count:
            raise SeedtuiError(
                f"{self._count} folds forward in time need {self._count + 1} different values of "
                f"{column.name!r}, and it has {len(distinct)}. Lower --folds."
            )
        periods = [test for _, test in TimeSeriesSplit(self._count).split(distinct)]
        starts = as_text(column)[first[[period[0] for period in periods]]]
        text = f"The folds start at {listed(starts, 10)}, and each trains on all earlier rows."
        self.notes.append(remark("folds", text))
        return [
            np.select([place < it[0], place <= it[-1]], [TRAIN, TEST], LEFT_OUT).astype(np.int8)
            for it in periods
        ]

    def _by_value(self, column: "pd.Series[Any]") -> list[Sides]:
        text = in_one_spelling(as_text(column))
        present = sorted(set(text), key=natural_key)
        values = [value for value in present if value.casefold() not in _NEVER_TESTED]
        if len(present) < 2 or not 0 < len(values) <= MOST_LABELS:
            raise SeedtuiError(
                f"--by: {column.name!r} holds {all_quoted(present)}. It must name 2 to "
                f"{MOST_LABELS} folds, or hold train and test."
            )
        note = (
            f"The folds test the rows whose {column.name!r} is {all_quoted(values, 10)}, in turn."
        )
        self.notes.append(remark("folds", f"{note} All other rows train."))
        return [np.where(text == value, TEST, TRAIN).astype(np.int8) for value in values]

    def _with_groups_whole(self, folds: list[Sides]) -> list[Sides]:
        groups = self._dataset.inseparable
        if groups is None:
            return folds
        self._random_units = groups
        shared = [(it == TRAIN) & np.isin(groups, groups[it == TEST]) for it in folds]
        if most := max(int(rows.sum()) for rows in shared):
            text = f"Up to {counted(most, 'row')} a fold do not train"
            self.notes.append(remark("groups_parted", f"{text}: a copy or their id is tested."))
        return [np.where(rows, LEFT_OUT, it) for rows, it in zip(shared, folds, strict=True)]


def _sides_of(folds: Positions, draw: int) -> Sides:
    return np.select([folds == draw - 1, folds >= 0], [TEST, TRAIN], LEFT_OUT).astype(np.int8)


def _clustered(
    space: Space, cutting: Cutting, seeds: Sequence[int]
) -> list[tuple[Points, Positions]]:
    both = zip(seeds, cutting.embed(space, seeds), strict=True)
    return [(points, cluster(points, cutting.clusters, seed)) for seed, points in both]


def _distance_in(study: Study) -> Callable[[Mask, Mask], float]:
    features = next(iter(study.features.values()))
    return functools.partial(_mean_distance, Scaling.fit(features, clip=False).apply(features))


def _mean_distance(features: Features, test: Mask, train: Mask) -> float:
    if not features.shape[1]:  # The table holds only free text.
        return 0.0
    return float(np.nanmean(audited(features.matrix(np.float32), "euclidean", test, train)))
