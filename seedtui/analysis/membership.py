"""Which rows lie on which side of a run's stored splits."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from seedtui.data import arrays as stored
from seedtui.data.ids import format_ids
from seedtui.data.scores import DRAW, SEED, TASK, ArraySource, Scores
from seedtui.data.trials import Arrays
from seedtui.errors import SeedtuiError

ROW, ID, SIDE = "row", "id", "side"

_WORDS = {stored.TRAIN: "train", stored.TEST: "test", stored.LEFT_OUT: "left_out"}
_WORDS_OF_SHIFT = {stored.TEST: "held_out", stored.SHIFTED_ROW: "shifted"}


def membership(
    scores: Scores,
    *,
    draws: Sequence[int] | None = None,
    seeds: Sequence[int] | None = None,
    random: bool = False,
    embedding: bool = False,
) -> pd.DataFrame:
    """A line for each draw, seed and row: `draw`, `seed`, `row`, `id`, `side`, maybe `x`, `y`.

    There is no `seed` where the draw alone sets the rows, and a `task` where there are several.
    """
    chosen_seeds, parts = among(scores.seeds, seeds, "seed"), []
    if (random or embedding) and not scores.design.splitter:
        raise SeedtuiError("--random and --embedding are for `seedtui run cv` and `run umap`.")
    for task, (number, draw) in product(scores.tasks, draws_among(scores, draws).items()):
        if (arrays := scores.arrays_on(task)) is None:
            continue
        found = (
            _by_seed(arrays, draw, chosen_seeds, random, embedding)
            if scores.design.splitter
            else _by_draw(arrays, number, draw)
        )
        parts += [pd.DataFrame({TASK: task, **it} if task else it) for it in found]
    if not parts:
        raise SeedtuiError(
            "This run stores no splits, or none of these yet. `seedtui run cv`, `umap` and `table` "
            "store them as they go. For an older run, sweep into a new folder."
        )
    if embedding and not any("x" in part for part in parts):
        raise SeedtuiError("These splits were made without UMAP. Leave --embedding out.")
    return pd.concat(parts, ignore_index=True)


def widened(long: pd.DataFrame) -> pd.DataFrame:
    """A column for each seed, or for each draw where no seed sets the rows."""
    across = SEED if SEED in long else DRAW
    keys = [name for name in (TASK, DRAW, ROW, ID) if name in long and name != across]
    # Two files both number their rows from 1.
    long = long.assign(file=long.groupby([*keys, across]).cumcount())
    wide = long.pivot(index=["file", *keys], columns=across, values=SIDE).droplevel("file")
    return wide.add_prefix(f"{across}_").rename_axis(columns=None).reset_index()


def held_out_rows(scores: Scores, draw: str, seed: str, task: str = "") -> pd.DataFrame | None:
    """One split's test rows, in their stored order. None if the run holds no such split.

    The columns are `row` and `id`, then those of `truth`, `similarity` (Tanimoto, to the nearest
    training molecule) and `smiles` that the run holds.
    """
    if (arrays := scores.arrays_on(task)) is None:
        return None
    names = arrays.bundle(stored.draw_bundle(draw))
    split = arrays.bundle(stored.split_bundle(draw, seed))
    if names is None or split is None:
        return None
    is_test = split[stored.SIDE] == stored.TEST
    numbers = names[stored.ROW_NUMBERS][is_test]
    rows = pd.DataFrame({ROW: numbers, ID: names[stored.ROWS][is_test].astype(object)})
    table = arrays.bundle(stored.TABLE_BUNDLE) or {}
    places = np.searchsorted(table.get(stored.ROW_NUMBERS, []), numbers)
    if stored.TRUTH in table:
        truth = table[stored.TRUTH][places]
        classes = table.get(stored.CLASSES)
        rows[stored.TRUTH] = truth if classes is None else classes[truth.astype(np.intp)]
    if stored.TEST_SIMILARITIES in split:
        rows[stored.SIMILARITY] = split[stored.TEST_SIMILARITIES].astype(np.float64)
    if stored.SMILES in table:
        rows[stored.SMILES] = table[stored.SMILES][places].astype(str)
    return rows


def among(held: list[str], asked: Sequence[int] | None, what: str) -> list[str]:
    """The seeds or draws that were asked for, which the run must hold, or else all."""
    if asked is None:
        return held
    has = sorted(map(int, held))
    if absent := sorted(set(asked) - set(has)):
        raise SeedtuiError(
            f"The run has no {what} {format_ids(absent).rstrip(',')}. It has "
            f"{format_ids(has).rstrip(',')}. One number is a count; to name a single {what}, end "
            f"it with a comma ({held[-1]},)."
        )
    return list(map(str, asked))


def draws_among(scores: Scores, asked: Sequence[int] | None) -> dict[str, str]:
    """By number, the ids of the draws that were asked for. A site's id is its name."""
    number_of = {name: str(at) for at, name in enumerate(scores.design.draw_names, start=1)}
    ids = {number_of.get(draw, draw): draw for draw in scores.draws}
    return {number: ids[number] for number in among(list(ids), asked, "draw")}


def _by_draw(arrays: ArraySource, number: str, draw: str) -> Iterator[dict[str, Any]]:
    names, split = arrays.bundle(stored.SIDED_ROWS), arrays.bundle(stored.sides_bundle(number))
    if names and split:
        words = pd.Series(split[stored.SIDE]).map(_WORDS | _WORDS_OF_SHIFT)
        yield {DRAW: int(number) if draw == number else draw, **_rows(names), SIDE: words}


def _by_seed(
    arrays: ArraySource, draw: str, seeds: list[str], random: bool, embedding: bool
) -> Iterator[dict[str, Any]]:
    if (names := arrays.bundle(stored.draw_bundle(draw))) is None:
        return
    for seed in seeds:
        if (split := arrays.bundle(stored.split_bundle(draw, seed))) is None:
            continue
        sides = split.get(stored.RANDOM_SIDE if random else stored.SIDE, split[stored.SIDE])
        has_map = embedding and stored.EMBEDDING in split
        places = dict(zip("xy", split[stored.EMBEDDING].T, strict=True)) if has_map else {}
        words = pd.Series(sides).map(_WORDS)
        yield {DRAW: int(draw), SEED: int(seed), **_rows(names), SIDE: words, **places}


def _rows(bundle: Arrays) -> dict[str, Any]:
    return {ROW: bundle[stored.ROW_NUMBERS], ID: bundle[stored.ROWS].astype(object)}
