"""Embed with UMAP, cut with KMeans, and hold one cluster out."""

import functools
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import chain, groupby
from typing import Any, Literal

import numpy as np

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
from seedtui.data.notes import Note, remark
from seedtui.data.splits import OF_UMAP, UMAP_SPLIT, splits_checksum
from seedtui.data.trials import Arrays, TrialKey
from seedtui.errors import SeedtuiError
from seedtui.pipelines.base import Context, in_batches
from seedtui.pipelines.learning.columns import Floats, Positions, first_rows, joined
from seedtui.pipelines.learning.dataset import Dataset
from seedtui.pipelines.learning.features import Bits
from seedtui.pipelines.learning.quiet import on_one_core, quietly
from seedtui.pipelines.learning.request import RECIPE, Engine, Request
from seedtui.pipelines.learning.splitters.sides import Draw, Sides, by_place, facts_of, positives_of
from seedtui.pipelines.learning.splitters.space import METRICS, Points, Space, is_standardised
from seedtui.pipelines.learning.study import Batch, Place, Study
from seedtui.wording import counted

FEWEST_DISTINCT_ROWS = 10
MOST_ROWS = 200_000

Layout = Literal["classic", "new"]

SUBSET_SHARE = 0.8

LAYING_OUT = "Laying out with UMAP (slower after an install)"
_SPLITTING = "Splitting and scoring"
_SCORING = "Scoring"


@dataclass(frozen=True)
class Cutting:
    """Everything but the seed that makes a split."""

    clusters: int = 2
    test_fraction: float = 0.2
    neighbours: int = 15
    min_dist: float = 0.1
    metric: str = "euclidean"
    layout: Layout = "classic"
    as_given: bool = False
    engine: Engine = "libraries"
    recipe: int = RECIPE

    def __post_init__(self) -> None:
        rules = {
            "There must be at least 2 clusters": self.clusters >= 2,
            "There must be at least 2 neighbours": self.neighbours >= 2,
            "The test fraction must be above 0 and at most 0.5": 0 < self.test_fraction <= 0.5,
            "The minimum distance must lie between 0 and 1": 0 <= self.min_dist <= 1,
            f"The metric must be one of {', '.join(METRICS)}": self.metric in METRICS,
            "The layout must be classic or new": self.layout in ("classic", "new"),
        }
        for rule, holds in rules.items():
            if not holds:
                raise SeedtuiError(f"{rule}.")

    def check_size(self, rows: int, distinct: int) -> None:
        fewest = max(FEWEST_DISTINCT_ROWS, 2 * self.clusters)
        if distinct < fewest:
            raise SeedtuiError(
                f"A split into {self.clusters} clusters needs at least {fewest} distinct rows, "
                f"and there are {distinct} that can be used. Give a larger table."
            )
        if rows > MOST_ROWS:
            raise SeedtuiError(
                f"{rows:,} rows are past the limit of {MOST_ROWS:,} for UMAP. Give a sample."
            )

    def seeds_per_call(self, points: int) -> int:
        """How many seeds `embed` does in the time of one. More than one means the kernel."""
        from seedtui.pipelines.learning.umap_library import EXACT_BELOW
        from seedtui_kernels.layout import LANES

        is_exact = points < EXACT_BELOW or (self.recipe > 2 and not self.as_given)
        is_covered = self.layout == "classic" and self.neighbours < points and is_exact
        return LANES if self.engine == "kernels" and is_covered else 1

    def departures(self, points: int) -> list[str]:
        """What makes a seed's layout differ from the one that umap-learn gives by itself."""
        from seedtui.pipelines.learning.umap_library import EXACT_BELOW

        return (
            ["exact neighbours"]
            if points >= EXACT_BELOW and self.seeds_per_call(points) > 1
            else []
        )

    def embed(self, space: Space, seeds: Sequence[int]) -> Points:
        """For each seed, each point's place in the embedding."""
        from seedtui.pipelines.learning.layout import by_kernel, by_library
        from seedtui.pipelines.learning.umap_library import Problem

        is_classic = self.layout == "classic"
        problem = Problem(space.points, self.neighbours, self.min_dist, self.metric, is_classic)
        engine = by_kernel if self.seeds_per_call(len(space.points)) > 1 else by_library
        return engine(problem, seeds)

    def cut(self, space: Space, leaders: Positions, seeds: Sequence[int]) -> list[Arrays]:
        """For each seed, each row's place and side. It takes the side of its point in `leaders`."""
        splits: list[Arrays] = []
        for seed, embedding in zip(seeds, self.embed(space, seeds), strict=True):
            labels = cluster(embedding, self.clusters, seed)
            sides = choose_sides(labels, leaders, self.test_fraction)
            splits.append({EMBEDDING: embedding[space.point_of_row], SIDE: sides})
        return splits


def usual_metric(request: Request) -> str:
    return "jaccard" if request.feature_sets[0].strip().casefold() == "morgan" else "euclidean"


def cluster(embedding: Points, clusters: int, seed: int) -> Positions:
    """Each point's cluster, or `LEFT_OUT` where it has no place in the embedding."""
    placed = np.isfinite(embedding).all(axis=1)
    labels = np.full(len(embedding), LEFT_OUT, np.intp)
    if placed.sum() >= clusters:
        with quietly(), on_one_core():
            from sklearn.cluster import KMeans

            kmeans = KMeans(n_clusters=clusters, random_state=seed, n_init=10)
            labels[placed] = kmeans.fit_predict(embedding[placed])
    return labels


def choose_sides(labels: Positions, point_of_row: Positions, test_fraction: float) -> Sides:
    """Hold out the cluster whose share of the rows is nearest to `test_fraction`.

    Labels are arbitrary, so a tie goes to the smaller cluster, then to the one that starts later.
    """
    of_row = labels[point_of_row]
    placed = of_row != LEFT_OUT
    names, sizes = np.unique(of_row[placed], return_counts=True)
    candidates = [
        (abs(size - test_fraction * placed.sum()), size, -np.argmax(labels == name), name)
        for name, size in zip(names, sizes, strict=True)
        if 2 * size <= placed.sum()
    ]
    sides = np.where(placed, TRAIN, LEFT_OUT).astype(np.int8)
    if candidates:
        sides[of_row == min(candidates)[-1]] = TEST
    return sides


@dataclass(frozen=True)
class ClusterSplitter:
    """With `subsets`, each draw is a random part of the table. Without, there is one: all of it."""

    dataset: Dataset
    cutting: Cutting
    subsets: bool
    table_checksum: str

    def __post_init__(self) -> None:
        self.cutting.check_size(len(self.dataset.rows), self.dataset.distinct_rows())

    @property
    def settings(self) -> Mapping[str, Any]:
        from seedtui.pipelines.learning.umap_library import BACKEND

        return {
            **asdict(self.cutting),
            "draw_share": SUBSET_SHARE if self.subsets else 1.0,
            "compatibility_layout": self.cutting.layout == "classic",
            "nearest_neighbor_backend": BACKEND,
        }

    @property
    def design(self) -> Design:
        return Design(
            splitter=UMAP_SPLIT,
            resplit_by=("draw", "seed") if self.subsets else ("seed",),
            test_share=self.cutting.test_fraction,
        )

    @property
    def checksum(self) -> str:
        request = self.dataset.request
        reading = {"salts": bool(request.smiles) and request.recipe > 1}
        settings = {**asdict(request), **self.settings, **reading}
        departures = [*self.dataset.departures(), *self.cutting.departures(len(self.dataset.rows))]
        return splits_checksum(settings, OF_UMAP, [self.table_checksum, *departures])

    @property
    def sides(self) -> Mapping[str, tuple[int | None, bool]]:
        return dict.fromkeys((TEST_SIDE, RANDOM_TEST_SIDE), (None, False))

    @property
    def facts(self) -> Sequence[str]:
        return facts_of(self.dataset, has_random=True)

    @property
    def notes(self) -> Sequence[Note]:
        draws = remark("draws", f"Each draw is a random {SUBSET_SHARE:.0%} of the table.")
        sides = remark(
            "sides",
            "Test scores are on the cluster that was held out (shifted). Random-split scores are "
            "on a random split of the same sizes (held out).",
        )
        return [draws, sides] if self.subsets else [sides]

    def batches(
        self, missing: Sequence[TrialKey], study: Study, context: Context
    ) -> Iterator[Batch]:
        values, whole = space_for_umap(study, self.cutting, context)
        is_audited = self.dataset.request.recipe > 1
        fingerprints = self.dataset.fingerprints(context) if is_audited else None

        def draw_of(number: int) -> Draw:
            return self._draw(number, values, whole, fingerprints)

        made = self._cut_in_blocks(missing, draw_of, context)
        announced, cuts = None, 0
        for number, places in groupby(by_place(missing), key=lambda each: each[0][0]):
            draw = draw_of(number)
            draw.keep(number, context)
            shared = context.share(draw)
            for place, keys in places:
                split = made.pop(place, None) or context.stored(split_bundle(*place))
                cuts += split is None
                # A job past the first for each worker is asked for only when one has finished.
                making = LAYING_OUT if cuts <= context.workers else _SPLITTING
                if (stage := _SCORING if split else making) != announced:
                    context.stage(announced := stage)
                yield Batch(keys, shared, {place: dict(split)} if split else {})

    def _cut_in_blocks(
        self, missing: Sequence[TrialKey], draw_of: Callable[[int], Draw], context: Context
    ) -> dict[Place, Arrays]:
        """Where seeds share a layout's call, cut them all first, so that a job stays one seed."""
        if (size := self.cutting.seeds_per_call(len(self.dataset.rows))) == 1:
            return {}
        new = [at for at, _ in by_place(missing) if context.stored(split_bundle(*at)) is None]
        calls = []
        for number, places in groupby(new, key=lambda place: place[0]):
            cut = context.share(draw_of(number).cut)
            calls += [(cut, block) for block in in_batches([seed for _, seed in places], size)]
        blocks = context.map(LAYING_OUT, operator.call, calls)
        return dict(zip(new, chain.from_iterable(blocks), strict=True))

    def _draw(self, number: int, values: Floats, space: Space, fingerprints: Bits | None) -> Draw:
        dataset, cutting = self.dataset, self.cutting
        positions = np.arange(len(values))
        if self.subsets:
            points = np.random.default_rng(number).permutation(len(space.points))
            chosen = points[: round(SUBSET_SHARE * len(points))]
            positions = np.flatnonzero(np.isin(space.point_of_row, chosen))
            space = Space.of(values[positions], cutting.metric, as_given=cutting.as_given)
        units = leaders = space.point_of_row
        if dataset.inseparable is not None:
            units = joined(units, dataset.inseparable[positions])
            leaders = leaders[first_rows(units)]
        return Draw(
            positions,
            dataset.rows[positions],
            # In the order of their points, so that a model is as blind to row order as UMAP is.
            np.lexsort((dataset.truth[positions], space.point_of_row)),
            positives_of(dataset, positions),
            units,
            distance=functools.partial(space.mean_distance, metric=cutting.metric),
            fingerprints=None if fingerprints is None else fingerprints[positions],
            cut=functools.partial(cutting.cut, space, leaders),
        )


def space_for_umap(study: Study, cutting: Cutting, context: Context) -> tuple[Floats, Space]:
    """The first feature set, as it is and as UMAP sees it. The run gets a note on that."""
    name, features = next(iter(study.features.items()))
    values = features.matrix()
    space = Space.of(values, cutting.metric, as_given=cutting.as_given)
    rows = counted(len(values), "row") + (f" of {name}" if len(study.features) > 1 else "")
    if cutting.as_given:
        note = f"UMAP saw the {rows} as given: not standardised, deduplicated or sorted."
    else:
        scaled = "standardised" if is_standardised(values, cutting.metric) else "unscaled"
        note = f"UMAP saw the {rows} {scaled}, deduplicated and sorted; --as-given skips that."
        if copies := len(values) - len(space.points):
            note += f" Copies of another row's features ({copies:,}) stay on that row's side."
    context.note(remark("umap_input", note))
    return values, space
