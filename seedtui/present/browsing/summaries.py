"""Lists of summaries: the models on one metric, and the metrics of one model and draw."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from seedtui.analysis import Analysis
from seedtui.analysis.digits import percent, span
from seedtui.analysis.groups import Floats
from seedtui.analysis.records import Ranking, Summary
from seedtui.data.scores import MODEL
from seedtui.present import phrases
from seedtui.present.browsing.listings import Field, Listing, Numbers, Texts, Whiskers, ids, spans
from seedtui.present.browsing.snapshot import Snapshot
from seedtui.present.browsing.values import aligned, floats
from seedtui.present.charting import dimension
from seedtui.present.main_table import marked
from seedtui.present.phrases import range_sentence

_PENDING = "…"


@lru_cache(maxsize=1)
def models_listing(snapshot: Snapshot, task: str, metric: str) -> Listing:
    """Its keys are the models' names."""
    view, decimals = snapshot.view, snapshot.analysis.decimals[metric]
    ranking = ranking_of(snapshot.analysis, task, metric)
    placed = {place.model: place for place in ranking.places} if ranking else {}
    name_of = {model: name for name, model in snapshot.models_on[task].items()}
    models = list(dict.fromkeys([*placed, *name_of]))
    found = {standing.model: standing for standing in view.standings(task, metric).models}
    rows = [view.over_units(model, metric) if model in found else None for model in models]
    standings, places = [found.get(m) for m in models], [placed.get(m) for m in models]
    mean, low, high = _each(standings, "mean"), _each(rows, "low"), _each(rows, "high")
    first, names = _each(places, "first"), [name_of[model] for model in models]
    score = marked(view, metric, [standing.mark for standing in found.values()])
    words = [score(it.mean, it.sd, decimals, it.mark).standing if it else "" for it in standings]
    fields: list[Field] = [
        ids(MODEL, [snapshot.label(model) or "all" for model in models], least=24),
        Numbers("rank", _each(places, "rank"), spare=True),
        Numbers("n", _each(standings, "n")),
        Numbers("mean", mean, decimals),
        Numbers("SD", _each(standings, "sd"), decimals),
        Texts("standing", words),
        Texts(
            "first", ["" if np.isnan(s) else percent(s) for s in first], numbers=first, spare=True
        ),
        Whiskers("plot", dimension(view, metric), mean, (low, high), least=12),
        spans("95% interval", low, high, decimals, spare=True),
    ]
    return Listing(names, [field for field in fields if not np.isnan(field.order).all()])


def ranking_of(analysis: Analysis, task: str, metric: str) -> Ranking | None:
    return next((r for r in analysis.rankings if (r.task, r.metric) == (task, metric)), None)


@lru_cache(maxsize=1)
def ranges_listing(snapshot: Snapshot, model: str, draw: str) -> Listing:
    analysis, metrics = snapshot.analysis, snapshot.whole.analysis.metrics
    summaries = [analysis.summaries.get(model, draw, metric) for metric in metrics]
    decimals = [analysis.decimals[metric] for metric in metrics]
    intervals = list(map(_interval, summaries, decimals))
    fields: list[Field] = [
        Texts("metric", list(map(analysis.words, metrics)), are_names=True, least=12),
        Numbers("n", _each(summaries, "n")),
        Numbers("mean", _each(summaries, "mean"), decimals),
        Texts("95% interval", intervals, _each(summaries, "low"), spare=True),
        Numbers("SD", _each(summaries, "sd"), decimals),
        Numbers("spread", _each(summaries, "spread"), decimals),
    ]
    ratios = {
        pair.shifted: aligned(found.effects.estimate, found.effects.draws, np.array([draw]))[0]
        for pair in analysis.pairs
        if (found := snapshot.finding("spread_ratio", (pair.held_out, pair.shifted), model))
    }
    if ratios:
        fields.append(Numbers("ratio", floats([ratios.get(metric) for metric in metrics]), 2))
    for end in "min", "max", "median":
        fields.append(Numbers(end, _each(summaries, end), decimals, spare=True))
    return Listing(metrics, fields)


def metric_sentences(analysis: Analysis, model: str, draw: str, metric: str) -> list[str]:
    """One metric in one draw, and then over all draws."""
    summary, overall = (
        analysis.summaries.get(model, draw, metric),
        analysis.overall.get(model, metric),
    )
    if summary is None or overall is None:
        return []
    sentences = [phrases.summary_sentence(analysis, summary)]
    if interval := phrases.interval_phrase(analysis, summary):
        sentences.append(f"{interval}.")
    if pinned := analysis.pinned.get(model, draw, metric):
        sentences.append(phrases.pinned_sentence(analysis, pinned))
    if not analysis.one_draw:
        words, decimals = analysis.words(metric), analysis.decimals[metric]
        ranges = range_sentence(overall, words, decimals, one_draw=False)
        sentences += [f"Over all draws: {ranges}.", phrases.variance_sentence(analysis, overall)]
    return [*sentences, *filter(None, [phrases.best_of_sentence(analysis, overall)])]


def _each(records: Sequence[object], field: str) -> Floats:
    return floats([getattr(record, field, None) for record in records])


def _interval(summary: Summary | None, decimals: int) -> str:
    if summary is None or not summary.sd:
        return ""
    return _PENDING if summary.interval is None else span(summary.interval, decimals)
