"""Scores on fewer rows, from a run's stored predictions."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from seedtui.analysis.groups import Floats, Integers

if TYPE_CHECKING:
    from seedtui.analysis.layout import Layout
    from seedtui.measures import Predictions

BLOCKS = 30
_MOST_DRAWS, _MOST_SEEDS = 10, 30
"""Enough trials to tell how much the rows matter. With fewer, that errs on the high side."""
_LIKE_SIZES = 1.1


class Rescorer:
    """Results are for one model's rows of the layout, or None if the run lacks the predictions."""

    def __init__(self, layout: "Layout") -> None:
        self._layout = layout
        self._without_blocks: dict[tuple[str, str], Floats | None] = {}

    def has_fixed_rows(self, metric: str) -> bool:
        """Whether every trial was scored on one and the same sample of rows."""
        design = self._layout.design
        rows = design.scored_rows.get(metric)
        is_one_cut = len(self._layout.draws) == 1 and design.resplit_by == ("draw",)
        return rows is not None and (rows.is_fixed or is_one_cut)

    def size(self, metric: str) -> int | None:
        rows = self._layout.design.scored_rows.get(metric)
        return rows.count if rows else None

    def without_blocks(self, model: str, metric: str) -> Floats | None:
        """For each of `BLOCKS` blocks of rows, the scores without it. NaN past the first trials."""
        if (model, metric) not in self._without_blocks:
            self._without_blocks[model, metric] = self._jackknife(model, metric)
        return self._without_blocks[model, metric]

    def on_like_sizes(self, model: str, metrics: tuple[str, str]) -> Floats | None:
        """Both metrics, with the larger set of rows cut down at random to the smaller's size."""
        layout = self._layout
        scores = layout.values[layout.columns(metrics), layout.rows(model)]
        for cell, (draw, trials) in enumerate(self._cells(model, metrics)):
            sides = [self._stored(model, metric, draw, trials) for metric in metrics]
            if sides[0] is None or sides[1] is None:
                return None
            fewest, rng = min(sides[0].count, sides[1].count), np.random.default_rng(cell)
            for side, stored in enumerate((sides[0], sides[1])):
                if are_unlike(stored.count, fewest):
                    scores[side, trials] = stored.score(rng.permutation(stored.count)[:fewest])
        return scores

    def _jackknife(self, model: str, metric: str) -> Floats | None:
        rows = self._layout.rows(model)
        scores = np.full((BLOCKS, rows.stop - rows.start), np.nan)
        for draw, trials in list(self._cells(model, (metric,)))[:_MOST_DRAWS]:
            stored = self._stored(model, metric, draw, trials[:_MOST_SEEDS])
            if stored is None:
                return None
            # A patient's rows go together, as they were drawn together.
            _, groups = np.unique(stored.groups, return_inverse=True)
            blocks = np.random.default_rng(0).permutation(groups.max() + 1)[groups] % BLOCKS
            for block in range(blocks.max() + 1):
                scores[block, trials[:_MOST_SEEDS]] = stored.score(np.flatnonzero(blocks != block))
        return scores

    def _cells(self, model: str, metrics: tuple[str, ...]) -> Iterator[tuple[str, Integers]]:
        """Each draw, with the places among the model's rows of the trials that have the scores."""
        layout = self._layout
        cells, first = layout.cells_of(model), layout.rows(model).start
        scored = ~np.isnan(layout.values[layout.columns(metrics), layout.rows(model)].sum(axis=0))
        for draw, start, size in zip(
            layout.cell_draws[cells],
            layout.cells.starts[cells] - first,
            layout.cells.sizes[cells],
            strict=True,
        ):
            if len(trials := start + np.flatnonzero(scored[start : start + size])):
                yield draw, trials

    def _stored(self, model: str, metric: str, draw: str, trials: Integers) -> "Predictions | None":
        from seedtui.measures import stored_predictions

        layout = self._layout
        arrays = layout.arrays_on(layout.task_of[model])
        if arrays is None or metric not in layout.design.scored_rows:
            return None
        ids = [(model, draw, seed) for seed in layout.seeds_at(layout.rows(model).start + trials)]
        return stored_predictions(arrays, layout.design.scored_rows[metric], draw, ids)


def are_unlike(first: int, second: int) -> bool:
    return max(first, second) > _LIKE_SIZES * min(first, second)
