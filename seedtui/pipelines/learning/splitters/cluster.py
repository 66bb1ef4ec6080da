"""Embed with UMAP, cut with KMeans, and hold one cluster out."""

import functools
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import chain, groupby
from typing import Any

import numpy as np

from seedtui.data.arrays import RANDOM_TEST_SIDE, TEST_SIDE, split_bundle
from seedtui.data.design import Design
from seedtui.data.notes import Note, remark
from seedtui.data.splits import OF_UMAP, UMAP_SPLIT, splits_checksum
from seedtui.data.trials import Arrays, TrialKey
from seedtui.pipelines.base import Context, in_batches
from seedtui.pipelines.learning.columns import Floats, first_rows, joined
from seedtui.pipelines.learning.dataset import Dataset
from seedtui.pipelines.learning.features import Bits
from seedtui.pipelines.learning.splitters.cutting import Cutting
from seedtui.pipelines.learning.splitters.sides import Draw, by_place, facts_of, positives_of
from seedtui.pipelines.learning.splitters.space import Space, is_standardised
from seedtui.pipelines.learning.study import Batch, Place, Study
from seedtui.wording import counted

SUBSET_SHARE = 0.8

LAYING_OUT = "Laying out with UMAP (minutes after an install)"
_SPLITTING = "Splitting and scoring"
_SCORING = "Scoring"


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
        return splits_checksum(settings, OF_UMAP, [self.table_checksum, *self.dataset.departures()])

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
