"""Test items as a list: those on which seeds disagree, or on which two models differ."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np
import pandas as pd

from seedtui.analysis.disagreement import (
    DIFFERENCE,
    DISAGREEMENT,
    RIVAL,
    SCORE,
    between_models,
    between_seeds,
    disagreement_of,
    items_of,
)
from seedtui.data.items import ID, TEXT, TRUTH, Items
from seedtui.errors import SeedtuiError
from seedtui.present.browsing.listings import Field, Listing, Numbers, Texts, measured
from seedtui.present.browsing.scene import Scene
from seedtui.present.phrases import disagreement_sentence
from seedtui.wording import counted, spelled

_MOST_COLUMNS = 30


@dataclass(frozen=True, eq=False)
class ItemList:
    metric: str
    title: str
    sentences: Sequence[str]
    listing: Listing
    items: Items
    """In the listing's order."""

    def about(self, row: int) -> list[str]:
        """One item's whole text, its own columns, and each seed's risk."""
        item = self.items.taking(np.array([row]))
        said = _texts(item.table.get(TEXT, pd.Series()))
        try:
            columns = item.own_columns().drop(columns=TEXT, errors="ignore")
            cells = (f"{name} {spelled(*own.tolist()) or 'blank'}" for name, own in columns.items())
            said.append(", ".join(islice(cells, _MOST_COLUMNS)))
        except SeedtuiError as error:
            said.append(str(error))
        if self.has_risks:
            risks = pd.Series(item.values[:, 0], list(item.seeds)).dropna().sort_values()
            each = ", ".join(f"{risk:.3g} ({seed})" for seed, risk in risks.items())
            said.append(f"{'Risk' if item.classes else 'Prediction'} (seed): {each}")
        return list(filter(None, said))

    @cached_property
    def has_risks(self) -> bool:
        return self.items.has_risks


def item_list(scene: Scene, rival: str) -> ItemList:
    """On the chosen metric, or else the first that has items. `rival` is a model's name, or ""."""
    analysis = scene.analysis
    found = (
        (it, items_of(analysis, scene.model, it, scene.draw, risks=True))
        for it in (scene.metric, *scene.metrics)
    )
    metric, items = next((it for it in found if it[1] is not None), ("", None))
    if items is None:
        raise SeedtuiError("No items were kept for these trials.")
    if not rival:
        return _of_seeds(scene, metric, items)
    theirs = items_of(analysis, scene.models[rival], metric, scene.draw)
    if theirs is None or (both := between_models(items, theirs)) is None:
        raise SeedtuiError(f"{rival} was not tested on these items.")
    shared, (shown, scores) = both
    names = [scene.snapshot.label(model) for model in (scene.model, scene.models[rival])]
    fields = [
        Numbers(names[0], scores[SCORE].to_numpy(), 2, name=SCORE),
        Numbers(names[1], scores[RIVAL].to_numpy(), 2, name=RIVAL),
        Numbers(DIFFERENCE, scores[DIFFERENCE].to_numpy(), 2, signed=True),
    ]
    above = int((scores[DIFFERENCE] > 0).sum())
    sentence = (
        f"Of {counted(shared, 'item')} that both have, {names[0]} has the higher "
        f"{_score_words(items)} on {above:,}, and {names[1]} on {len(scores) - above:,}."
    )
    listing = _listing(shown, fields, "The two models score every item alike.")
    return ItemList(
        metric, f"Items on which it differs from {names[1]}", [sentence], listing, shown
    )


def _of_seeds(scene: Scene, metric: str, items: Items) -> ItemList:
    shown, scores = between_seeds(items)
    fields = [
        Numbers(_score_words(items), scores[SCORE].to_numpy(), 2),
        Numbers("disagree" if items.classes else "SD", scores[DISAGREEMENT].to_numpy(), 2),
    ]
    sentence = f"The seeds differ on {len(shown):,} of {counted(len(items), 'item')}."
    if summary := disagreement_of(items, scene.model, scene.draw, metric):
        sentence = disagreement_sentence(summary)
    listing = _listing(shown, fields, "The seeds agree on every item.")
    return ItemList(metric, "Items on which the seeds disagree", [sentence], listing, shown)


def _score_words(items: Items) -> str:
    return "share right" if items.classes else "error" if items.measure else "score"


def _listing(items: Items, scores: Sequence[Field], when_empty: str) -> Listing:
    table = items.table
    fields: list[Field] = [Texts("item", _texts(table[ID]), are_names=True, least=8)]
    if items.classes:
        fields.append(Texts(TRUTH, np.array(items.classes, object)[items.truth.astype(int)]))
    elif items.measure:
        fields.append(measured(TRUTH, items.truth))
    fields += scores
    if TEXT in table:
        fields.append(Texts(TEXT, _texts(table[TEXT]), least=12))
    return Listing(_texts(table.index.to_series()), fields, when_empty=when_empty)


def _texts(cells: "pd.Series[str]") -> list[str]:
    return [" ".join(str(cell).split()) for cell in cells.tolist()]
