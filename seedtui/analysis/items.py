"""The luck of the test items, from a run's stored predictions or from the sizes of its sets.

A result for one model is None where the run lacks the predictions.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from seedtui.analysis.groups import Floats, Integers
from seedtui.analysis.layout import Layout
from seedtui.analysis.student import StandardError

if TYPE_CHECKING:
    from seedtui.measures import Predictions

BLOCKS = 30
_MOST_DRAWS, _MOST_SEEDS = 10, 30
"""Enough trials to tell how much the rows matter. With fewer, that errs on the high side."""
_LIKE_SIZES = 1.1
_UNSHARED = 0.5
"""Of two models' binomial variances on the same items, about this share does not cancel."""


class ItemLuck(NamedTuple):
    """What one set of test items adds to the variance of a mean, or of a difference."""

    variance: float
    degrees: float
    residual: float = 0.0
    """The part of it that the scatter between seeds holds too."""


def item_luck(models: Sequence[Floats], clusters: Integers) -> ItemLuck:
    """Of one model's mean, or of the first model's minus the second's, on the same items.

    Each model's scores are (seeds, items), with NaN where a seed did not score an item.
    `clusters` numbers each item's cluster from 0.
    """
    count, shares = len(clusters), np.bincount(clusters) / len(clusters)
    seeds = [np.count_nonzero(~np.isnan(scores), axis=0) for scores in models]
    means = [np.nansum(scores, axis=0) / n for scores, n in zip(models, seeds, strict=True)]
    effects = means[0] - sum(means[1:])
    totals = np.bincount(clusters, effects - effects.mean()) / count
    residual = 0.0
    for scores, mean, n in zip(models, means, seeds, strict=True):
        errors = np.nan_to_num(scores - mean) / (count * np.sqrt(np.maximum(n * (n - 1), 1)))
        residual += sum(float((np.bincount(clusters, seed) ** 2).sum()) for seed in errors)
    return ItemLuck(float((totals**2 / (1 - shares)).sum()), 1 / (shares**2).sum() - 1, residual)


def with_items(seeds: StandardError, sets: Sequence[ItemLuck]) -> StandardError:
    """One estimate's error over `seeds`, with the luck of each set of items that it rests on."""
    variance, degrees, residual = np.transpose(sets)
    of_seeds = max(seeds.error**2 - residual.sum(), 0) / (1 - 1 / (degrees.min() + 1))
    total = np.maximum(variance.sum() + of_seeds, seeds.error**2)
    shares = (variance**2 / degrees).sum() + (of_seeds > 0) * seeds.error**4 / seeds.degrees
    fewest, most = sorted([float(seeds.degrees), degrees.sum()])
    return StandardError(np.sqrt(total), np.clip(total**2 / shares, fewest, most))


def luck_by_draw(
    layout: Layout, sides: Sequence[tuple[str, str]], draws: Sequence[str]
) -> Iterator[list[ItemLuck | None]]:
    """For a difference between two (model, metric) sides, each set of items in each draw.

    Two models share one set, and two metrics have a set each. None is a set that is unknown.
    """
    sets: dict[str, dict[str, dict[str, Integers]]] = {metric: {} for _, metric in sides}
    for model, metric in sides:
        sets[metric][model] = dict(_cells(layout, model, (metric,)))
    for draw in draws:
        yield [
            _luck_of_set(layout, metric, draw, {model: own[draw] for model, own in models.items()})
            for metric, models in sets.items()
        ]


def has_fixed_rows(layout: Layout, metric: str) -> bool:
    """Whether every trial was scored on one and the same sample of rows."""
    rows = layout.design.scored_rows.get(metric)
    is_one_cut = len(layout.draws) == 1 and layout.design.resplit_by == ("draw",)
    return rows is not None and (rows.is_fixed or is_one_cut)


def lacks_predictions(layout: Layout, model: str, metric: str) -> bool:
    """Whether the luck of fixed rows should be counted, and cannot be."""
    return has_fixed_rows(layout, metric) and without_blocks(layout, model, metric) is None


def without_blocks(layout: Layout, model: str, metric: str) -> Floats | None:
    """As (blocks of rows, the model's trials): each score without each block. Only the first
    trials have one."""
    if (model, metric) not in layout.jackknives:
        layout.jackknives[model, metric] = _jackknife(layout, model, metric)
    return layout.jackknives[model, metric]


def on_like_sizes(layout: Layout, model: str, metrics: tuple[str, str]) -> Floats | None:
    """Both metrics, with the larger set of rows cut down at random to the smaller's size."""
    scores = layout.values[layout.columns(metrics), layout.rows(model)]
    for cell, (draw, trials) in enumerate(_cells(layout, model, metrics)):
        sides = [_stored(layout, model, metric, draw, trials) for metric in metrics]
        if sides[0] is None or sides[1] is None:
            return None
        fewest, rng = min(sides[0].count, sides[1].count), np.random.default_rng(cell)
        for side, stored in enumerate((sides[0], sides[1])):
            if are_unlike(stored.count, fewest):
                scores[side, trials] = stored.score(rng.permutation(stored.count)[:fewest])
    return scores


def are_unlike(first: int, second: int) -> bool:
    return max(first, second) > _LIKE_SIZES * min(first, second)


def _luck_of_set(
    layout: Layout, metric: str, draw: str, trials: Mapping[str, Integers]
) -> ItemLuck | None:
    stored = [_stored(layout, model, metric, draw, own) for model, own in trials.items()]
    if all(stored):
        blocks = [_block_scores(it) for it in stored if it]
        return item_luck(blocks, np.arange(blocks[0].shape[1]))
    rows = layout.design.scored_rows.get(metric)
    if not (rows and rows.count and rows.measure == "accuracy"):
        return None
    scores = layout.values[layout.columns([metric])[0]]
    p = np.array([scores[layout.rows(model)][own].mean() for model, own in trials.items()])
    binomial = float((p * (1 - p)).sum()) / rows.count
    return ItemLuck(_UNSHARED * binomial if len(p) > 1 else binomial, rows.count - 1)


def _jackknife(layout: Layout, model: str, metric: str) -> Floats | None:
    rows = layout.rows(model)
    scores = np.full((BLOCKS, rows.stop - rows.start), np.nan)
    for draw, trials in list(_cells(layout, model, (metric,)))[:_MOST_DRAWS]:
        if (stored := _stored(layout, model, metric, draw, trials[:_MOST_SEEDS])) is None:
            return None
        without = _without_each_block(stored)
        scores[: len(without), trials[:_MOST_SEEDS]] = without
    return scores


def _without_each_block(stored: "Predictions") -> Floats:
    # A patient's rows go together, as they were drawn together.
    _, groups = np.unique(stored.groups, return_inverse=True)
    blocks = np.random.default_rng(0).permutation(groups.max() + 1)[groups] % BLOCKS
    return np.array([stored.score(np.flatnonzero(blocks != it)) for it in range(blocks.max() + 1)])


def _block_scores(stored: "Predictions") -> Floats:
    """As (seeds, blocks): Tukey's pseudo-values, which make any measure a mean over blocks."""
    without, whole = _without_each_block(stored), stored.score(np.arange(stored.count))
    scores: Floats = (len(without) * whole - (len(without) - 1) * without).T
    return scores


def _cells(layout: Layout, model: str, metrics: tuple[str, ...]) -> Iterator[tuple[str, Integers]]:
    """Each draw, with the places among the model's rows of the trials that have the scores."""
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


def _stored(
    layout: Layout, model: str, metric: str, draw: str, trials: Integers
) -> "Predictions | None":
    from seedtui.measures import stored_predictions

    arrays = layout.arrays_on(layout.task_of[model])
    if arrays is None or metric not in layout.design.scored_rows:
        return None
    ids = [(model, draw, seed) for seed in layout.seeds_at(layout.rows(model).start + trials)]
    return stored_predictions(arrays, layout.design.scored_rows[metric], draw, ids)
