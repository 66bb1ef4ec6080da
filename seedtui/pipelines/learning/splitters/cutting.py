"""From a seed to a split: embed, cluster, and choose the side to hold out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from seedtui.data.arrays import EMBEDDING, LEFT_OUT, SIDE, TEST, TRAIN
from seedtui.data.trials import Arrays
from seedtui.errors import SeedtuiError
from seedtui.pipelines.learning.columns import Positions
from seedtui.pipelines.learning.quiet import on_one_core, quietly
from seedtui.pipelines.learning.request import Engine, Request
from seedtui.pipelines.learning.splitters.sides import Sides
from seedtui.pipelines.learning.splitters.space import METRICS, Points, Space

FEWEST_DISTINCT_ROWS = 10
MOST_ROWS = 200_000

Layout = Literal["classic", "new"]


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
        """How many seeds `embed` does in the time of one."""
        from seedtui.pipelines.learning import layout

        return layout.seeds_per_call(
            points, neighbours=self.neighbours, classic=self.layout == "classic", engine=self.engine
        )

    def embed(self, space: Space, seeds: Sequence[int]) -> Points:
        """For each seed, each point's place in the embedding."""
        from seedtui.pipelines.learning import layout

        return layout.embed(
            space.points,
            seeds,
            neighbours=self.neighbours,
            min_dist=self.min_dist,
            metric=self.metric,
            classic=self.layout == "classic",
            engine=self.engine,
        )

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
