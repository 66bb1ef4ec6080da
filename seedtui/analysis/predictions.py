"""Each scored row's prediction by seed, from a run's stored arrays."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from seedtui.analysis.membership import ID, ROW, SIDE, among, draws_among
from seedtui.data import arrays as stored
from seedtui.data.scores import DRAW, FINISHED, MODEL, SEED, STATUS, TASK, ArraySource, Scores
from seedtui.errors import SeedtuiError
from seedtui.measures import Floats, answers, expanded, unpacked

MEAN, DISAGREEMENT = "mean", "disagreement"

_Part = tuple[pd.DataFrame, Floats]
"""Lines for some rows of some trials, and the prediction on each."""


def predictions_by_seed(
    scores: Scores, *, draws: Sequence[int] | None = None, seeds: Sequence[int] | None = None
) -> pd.DataFrame:
    """A line for each model, draw, side and row, with a column for each seed.

    Folds share a line, since each seed tests a row in just one of them. A prediction is a number,
    the positive class's probability, or with more classes the likeliest one. A seed that ran
    beside the sweep is in neither the mean nor the disagreement.
    """
    trials = scores.table
    chosen = trials[DRAW].isin(draws_among(scores, draws).values())
    chosen &= trials[SEED].isin(among(scores.seeds, seeds, "seed")) & (trials[STATUS] == FINISHED)
    read, tables = _of_splits if scores.design.splitter else _of_draws, []
    for task in scores.tasks:
        arrays = scores.arrays_on(task)
        own = trials[chosen & (trials[MODEL].map(scores.task_of) == task)]
        if arrays and (parts := list(read(arrays, own))):
            table = _by_seed(scores, arrays, parts, scores.design.threshold(task))
            names = table[MODEL].map(lambda model: scores.model_of[model].name)
            tables.append(pd.DataFrame({TASK: task, **table, MODEL: names}) if task else table)
    if not tables:
        raise SeedtuiError(
            "This run holds no predictions. `seedtui run table`, `cv`, `umap` and `thornbury` "
            "store them, unless told --no-predictions. For an older run, sweep into a new folder."
        )
    return pd.concat(tables, ignore_index=True)


def _by_seed(
    scores: Scores, arrays: ArraySource, parts: Sequence[_Part], threshold: float
) -> pd.DataFrame:
    lines = pd.concat([lines for lines, _ in parts], ignore_index=True)
    values = np.concatenate([values for _, values in parts])
    lines[DRAW] = pd.Categorical(lines[DRAW], scores.draws)
    keys = [MODEL, DRAW, SIDE, ROW]
    if scores.design.splitter and not lines.duplicated([MODEL, SEED, ROW]).any():
        keys.remove(DRAW)

    line = lines.groupby(keys, observed=True).ngroup().to_numpy()
    table = lines.iloc[np.unique(line, return_index=True)[1]][[*keys, ID, stored.TRUTH]]
    table = table.reset_index(drop=True)
    column, used = pd.factorize(lines[SEED], sort=True)
    wide = np.full((len(used), len(table), *values.shape[1:]), np.nan)
    wide[column, line] = values
    swept = wide[~used.astype(str).isin(scores.roles.beside)]
    with np.errstate(invalid="ignore"):
        mean = np.nansum(swept, axis=0) / (~np.isnan(swept)).sum(axis=0)

    classes = (arrays.bundle(stored.TABLE_BUNDLE) or {}).get(stored.CLASSES)
    shown: NDArray[Any] = np.concatenate([wide, mean[None]])
    if classes is not None and wide.ndim == 3:
        names = classes.astype(object)
        shown = np.where(_is_known(shown), names[answers(shown)], "")
        table[stored.TRUTH] = names[table[stored.TRUTH].to_numpy(np.intp)]
    names_of_columns = [*(f"seed_{seed}" for seed in used), MEAN]
    table = pd.concat([table, pd.DataFrame(shown.T, columns=names_of_columns)], axis=1)
    is_class = any(rows.measure == "accuracy" for rows in scores.design.scored_rows.values())
    table[DISAGREEMENT] = _unlike_pairs(swept, threshold) if is_class else pd.DataFrame(swept).std()
    return table


def _is_known(wide: Floats) -> NDArray[np.bool_]:
    return ~np.isnan(wide[:, :, 0] if wide.ndim == 3 else wide)


def _unlike_pairs(wide: Floats, threshold: float) -> Floats:
    given = np.where(_is_known(wide), answers(wide, threshold), -1)
    votes = np.array([(given == label).sum(axis=0) for label in range(given.max(initial=0) + 1)])
    seeds = votes.sum(axis=0)
    pairs = np.where(seeds > 1, seeds * (seeds - 1), np.nan)
    return np.asarray(1 - (votes * (votes - 1)).sum(axis=0) / pairs)


def _of_draws(arrays: ArraySource, trials: pd.DataFrame) -> Iterator[_Part]:
    for (model, draw), own in trials.groupby([MODEL, DRAW], observed=True):
        bundle = arrays.bundle(stored.draw_bundle(str(draw))) or {}
        ids = [(str(model), str(draw), seed) for seed in own[SEED]]
        for side in stored.SIDES:
            if (truth := bundle.get(stored.labels_array(side))) is None:
                continue
            values = arrays.of_trials(stored.values_array(side), ids)
            found = unpacked(arrays, side, ids, len(truth)) if values is None else expanded(values)
            numbers = bundle.get(stored.row_numbers_array(side), np.arange(1, len(truth) + 1))
            names = bundle.get(stored.row_ids_array(side), numbers.astype(str))
            for trial, predicted in zip(ids, () if found is None else found, strict=False):
                yield _part(trial, side, numbers, names, truth, predicted)


def _of_splits(arrays: ArraySource, trials: pd.DataFrame) -> Iterator[_Part]:
    table = arrays.bundle(stored.TABLE_BUNDLE) or {}
    for (draw, seed), own in trials.groupby([DRAW, SEED], observed=True):
        names = arrays.bundle(stored.draw_bundle(str(draw)))
        split = arrays.bundle(stored.split_bundle(str(draw), str(seed)))
        ids = [(model, str(draw), str(seed)) for model in own[MODEL]]
        values = arrays.of_trials(stored.values_array(stored.TEST_SIDE), ids)
        if names is None or split is None or values is None or stored.TRUTH not in table:
            continue
        order = names.get(stored.ORDER, np.arange(len(names[stored.ROWS])))
        tested = order[split[stored.SIDE][order] == stored.TEST]
        numbers, row_ids = names[stored.ROW_NUMBERS][tested], names[stored.ROWS][tested]
        truth = table[stored.TRUTH][np.searchsorted(table[stored.ROW_NUMBERS], numbers)]
        for trial, predicted in zip(ids, expanded(values), strict=True):
            yield _part(trial, stored.TEST_SIDE, numbers, row_ids, truth, predicted)


def _part(
    trial: tuple[str, str, str],
    side: str,
    numbers: NDArray[Any],
    ids: NDArray[Any],
    truth: NDArray[Any],
    predicted: Floats,
) -> _Part:
    if len(predicted) != len(truth):
        raise SeedtuiError(
            f"The stored predictions of draw {trial[1]} do not fit its rows, so the run's arrays "
            "are damaged. Run the sweep again into a new folder."
        )
    place = {MODEL: trial[0], DRAW: trial[1], SEED: int(trial[2]), SIDE: side}
    rows = {ROW: numbers, ID: ids.astype(object), stored.TRUTH: truth.astype(np.float64)}
    return pd.DataFrame({**place, **rows}), predicted
