"""Adds subgroups and ensembles to an Analysis, from the items of its trials."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import pandas as pd

from seedtui.analysis.disagreement import MOST_DRAWS, items_of
from seedtui.analysis.ensembles import FEWEST_SEEDS, ensembles_of
from seedtui.analysis.predictions import folds_joined
from seedtui.analysis.records import Ensemble, Subgroup
from seedtui.analysis.result import Analysis, Part
from seedtui.analysis.subgroups import banded, subgroups_of
from seedtui.data.items import Items

MOST_MODELS = 10
_PARTS = {"ensembles", "leading_subgroups", "subgroups"}
_FEW_ITEMS = 5_000
"""With more in all draws together, only the leading scores get ensembles."""


def with_remedies(analysis: Analysis, parts: Collection[Part]) -> Analysis:
    """`averaging` and `leading_subgroups` are the quick parts of the others, for the first page."""
    seeded = analysis.scores.seeded_first(analysis.models) if set(parts) & _PARTS else []
    if "ensembles" in parts:
        models = list(dict.fromkeys([*analysis.underspecified[:1], *seeded]))[:MOST_MODELS]
        found = (
            it
            for m in models
            for name in analysis.metrics
            for it in forecast(analysis, m, name, most_items=_FEW_ITEMS)
        )
        analysis = replace(analysis, ensembles=tuple(found))
    elif "averaging" in parts and not analysis.ensembles:
        ends = (
            it
            for model in analysis.underspecified[:1]
            for metric in analysis.leading_metrics
            for it in forecast(analysis, model, metric, only_ends=True)
        )
        analysis = replace(analysis, ensembles=tuple(ends))
    is_wanted = "subgroups" in parts or ("leading_subgroups" in parts and not analysis.subgroups)
    if is_wanted and analysis.scores.subgroups:
        metrics = analysis.metrics if "subgroups" in parts else analysis.leading_metrics
        groups = (it for m in seeded[:MOST_MODELS] for it in subgroups_in(analysis, m, metrics))
        analysis = replace(analysis, subgroups=tuple(groups))
    return analysis


def forecast(
    analysis: Analysis, model: str, metric: str, *, only_ends: bool = False, most_items: int = 0
) -> list[Ensemble]:
    """Seeds can be averaged only where they are trained and tested on the same rows."""
    design = analysis.scores.design
    if design.splitter or "seed" in design.resplit_by or analysis.counts.most_seeds < FEWEST_SEEDS:
        return []
    draws = _by_draw(analysis, model, metric, risks=True)
    if most_items and metric not in analysis.leading_metrics and sum(map(len, draws)) > most_items:
        return []
    return list(ensembles_of(model, metric, draws, only_ends=only_ends))


def subgroups_in(analysis: Analysis, model: str, metrics: Sequence[str]) -> Iterator[Subgroup]:
    """A column is cut once for all of the model's items, so that its bands are the same in each."""
    draws = {it: own for it in metrics if (own := _by_draw(analysis, model, it, risks=False))}
    if not draws:
        return
    if analysis.scores.design.splitter:
        draws = {it: [whole] if (whole := folds_joined(own)) else own for it, own in draws.items()}
    table = pd.concat(
        {
            (metric, it.side, place): it.own_columns().reindex(columns=analysis.scores.subgroups)
            for metric, own in draws.items()
            for place, it in enumerate(own)
        }
    )
    are_distinct = ~table.droplevel(0).index.duplicated()
    groups = {column: banded(table[column], are_distinct) for column in table.columns}
    for metric, own in draws.items():
        is_own = table.index.get_level_values(0) == metric
        yield from subgroups_of(model, metric, own, {k: it[is_own] for k, it in groups.items()})


def _by_draw(analysis: Analysis, model: str, metric: str, *, risks: bool) -> list[Items]:
    found = (
        items_of(analysis, model, metric, it, risks=risks) for it in analysis.draws[:MOST_DRAWS]
    )
    return [items for items in found if items]
