"""Which rows get a different answer from a different seed? From a run's stored predictions."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from seedtui.analysis.groups import Floats, Integers
from seedtui.analysis.records import ContestedRow, Disagreement
from seedtui.analysis.result import Analysis
from seedtui.analysis.student import ALPHA
from seedtui.data.arrays import SIDES, draw_bundle, labels_array, predictions_array, row_ids_array
from seedtui.data.items import Items
from seedtui.data.notes import remark
from seedtui.data.scores import DRAW, FINISHED, MODEL, SEED, STATUS
from seedtui.errors import SeedtuiError
from seedtui.measures import answers

MOST_DRAWS = 20
MOST_SEEDS = 1_000
MOST_CONTESTED = 50
JOINT_RESAMPLES = 1_999


def with_disagreement(analysis: Analysis) -> Analysis:
    found = tuple(
        side
        for model in analysis.scores.seeded_first(analysis.models)
        for draw in analysis.draws[:MOST_DRAWS]
        for side in disagreement_in(analysis, model, draw)
    )
    notes = analysis.notes
    if found and (len(analysis.draws) > MOST_DRAWS or analysis.counts.most_seeds > MOST_SEEDS):
        notes += (
            remark(
                "predictions_sampled",
                f"Predictions are compared in the first {MOST_DRAWS} draws at most, "
                f"for the first {MOST_SEEDS:,} seeds at most.",
            ),
        )
    return replace(analysis, disagreement=found, notes=notes)


def disagreement_in(analysis: Analysis, model: str, draw: str) -> tuple[Disagreement, ...]:
    """Held-out and then shifted, for any one draw. Empty where no predictions were stored."""
    arrays, trials = analysis.scores.arrays_on(analysis.scores.task_of[model]), analysis.trials
    bundle = arrays.bundle(draw_bundle(draw)) if arrays else None
    if arrays is None or bundle is None:
        return ()
    chosen = (trials[MODEL] == model) & (trials[DRAW] == draw) & (trials[STATUS] == FINISHED)
    seeds = trials.loc[chosen, SEED].iloc[:MOST_SEEDS].tolist()
    found = []
    for side in SIDES:
        if len(seeds) < 2 or labels_array(side) not in bundle:
            continue
        labels = bundle[labels_array(side)].astype(bool)
        packed = arrays.of_trials(predictions_array(side), [(model, draw, seed) for seed in seeds])
        if packed is None or labels.size == 0:
            continue
        if packed.dtype != np.uint8 or packed.shape != (len(seeds), -(-labels.size // 8)):
            raise SeedtuiError(
                f"The stored predictions of draw {draw} do not fit its labels, so the run's "
                "arrays are damaged. Run the sweep again into a new folder."
            )
        row_ids = bundle.get(row_ids_array(side), np.arange(1, len(labels) + 1))
        found.append(_describe((model, draw, side), seeds, packed, labels, row_ids))
    return tuple(found)


def unlike_pairs(items: Items) -> Floats:
    """For each item, the share of pairs of seeds whose answers differ, or the SD of a number."""
    if not items.classes:
        return pd.DataFrame(items.values).std().to_numpy(np.float64)
    given = np.where(items.known, answers(items.values, items.threshold), -1)
    votes = np.array([(given == label).sum(axis=0) for label in range(len(items.classes))])
    seeds = votes.sum(axis=0)
    pairs = np.where(seeds > 1, seeds * (seeds - 1), np.nan)
    return np.asarray(1 - (votes * (votes - 1)).sum(axis=0) / pairs)


def _describe(
    place: tuple[str, str, str],
    seeds: list[str],
    packed: NDArray[np.uint8],
    labels: NDArray[np.bool_],
    row_ids: NDArray[Any],
) -> Disagreement:
    from seedtui_kernels import packed_bits

    n, rows = len(seeds), len(labels)
    votes = packed_bits.votes(packed, rows)
    first, second = np.triu_indices(n, 1)
    apart = packed_bits.pair_differences(packed, rows)[first, second] / rows
    furthest = int(np.argmax(apart))
    right = np.where(labels, votes, n - votes)
    correct = ~(packed ^ np.packbits(labels))
    accuracies = packed_bits.resampled_shares(correct, rows, JOINT_RESAMPLES)
    low, high = np.quantile(accuracies, [ALPHA / 2, 1 - ALPHA / 2]).tolist()
    return Disagreement(
        *place,
        seeds=n,
        rows=rows,
        mean=float(apart.mean()),
        lowest=float(apart.min()),
        highest=float(apart[furthest]),
        highest_pair=(seeds[first[furthest]], seeds[second[furthest]]),
        contested=float(np.mean((votes > 0) & (votes < n))),
        most_contested=tuple(
            ContestedRow(str(row_ids[row]), bool(labels[row]), int(votes[row]))
            for row in _most_contested(votes, n)
        ),
        accuracy=float(right.mean() / n),
        majority_accuracy=float(np.mean(np.sign(2 * right - n) + 1) / 2),
        joint_interval=(low, high),
    )


def _most_contested(votes: Integers, seeds: int) -> Integers:
    minority = np.minimum(votes, seeds - votes)
    rows = np.argsort(-minority, kind="stable")[:MOST_CONTESTED]
    return rows[minority[rows] > 0]
