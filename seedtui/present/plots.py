"""Which charts each kind of `seedtui plot` holds."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from seedtui.analysis.disagreement import items_of
from seedtui.analysis.reliance import reliance_map
from seedtui.analysis.remedies import forecast
from seedtui.analysis.splits import embedding_of
from seedtui.analysis.tasks.overall import OverTasks
from seedtui.errors import SeedtuiError
from seedtui.present import charting, remedies, tasks
from seedtui.present.charts import Chart, Scatter, Strips, Traces
from seedtui.present.forest import forest
from seedtui.present.sentences import title_of
from seedtui.present.view import View
from seedtui.present.vocabulary import words_of
from seedtui.wording import listed, named

C = TypeVar("C", Strips, Scatter, Traces)

_MOST_ROWS = 20
_MOST_SERIES = 7
_MOST_PANELS = 3
_NO_SCALE = "The tasks share no scale. Add --normalise FILE: a table of task, low and high."


def charts_of(view: View, kind: str | None = None, finding: str | None = None) -> Sequence[Chart]:
    """With no `kind`, the one that suits the results. `finding` is words from a finding's title."""
    if kind is not None and kind not in KINDS:
        raise SeedtuiError(f"There is no plot called {kind!r}. Choose from {', '.join(KINDS)}.")
    if finding is not None:
        if kind not in (None, "forest"):
            raise SeedtuiError("--finding chooses a forest plot. Leave out --kind.")
        return _forest(view, finding)
    return KINDS[kind or suitable_kind(view)](view)


def suitable_kind(view: View) -> str:
    if (found := view.over_tasks) and (found.aggregates or found.findings):
        return "aggregates" if found.aggregates or len(found.findings) > 1 else "forest"
    return "curves" if view.metrics[0] in view.curved_metrics else "ranges"


def _ranges(view: View) -> Sequence[Chart]:
    analysis, metrics = view.analysis, view.leading_metrics
    if len(view.tasks) > 1 and analysis.scores.design.cuts_one_table:
        ids = [own[name] for own in view.tasks.values() for name in view.model_names if name in own]
        chart = charting.strips_by_model(view, view.luckiest_metric, ids[: 2 * _MOST_ROWS])
        charts = [_of_some(chart, 2 * _MOST_ROWS, len(ids), "rows")]
    elif len(view.tasks) > 1:
        shown = list(view.tasks)[: max(_MOST_ROWS // (len(view.model_names) + 2), 1)]
        charts = [charting.strips_of_task(view, metrics[0], task, _MOST_ROWS) for task in shown]
        charts[0] = _of_some(charts[0], len(shown), len(view.tasks), "tasks")
        charts[0] = _of_some(charts[0], _MOST_ROWS, len(view.model_names))
    elif len(analysis.models) > 1:
        charts = [charting.strips_by_model(view, m, view.models[:_MOST_ROWS]) for m in metrics]
        charts[0] = _of_some(charts[0], _MOST_ROWS, len(analysis.models))
    elif analysis.seeds_varied and 1 < len(analysis.draws) <= _MOST_ROWS // len(metrics):
        charts = [
            charting.strips_by_draw(view, m, analysis.models[0], analysis.draws) for m in metrics
        ]
    elif view.pair:
        charts = [charting.strips_by_metric(view, analysis.models[0])]
    else:
        charts = [charting.strips_by_model(view, m, analysis.models) for m in view.metrics[:3]]
    if not any(chart.rows for chart in charts):
        raise SeedtuiError(f"No trial has a score on {metrics[0]}. Choose another with --metric.")
    return [chart for chart in charts if chart.rows]


def _forest(view: View, words: str = "") -> Sequence[Chart]:
    defined = [finding for finding in view.analysis.findings if finding.estimate is not None]
    defined.sort(key=lambda finding: (finding.across != "tasks", not view.leads_with(finding)))
    if not defined:
        raise SeedtuiError(
            "A forest plot needs a finding: two models, or a held-out and a shifted score."
        )
    for finding in defined:
        title = f"{title_of(finding)} {words_of(finding.as_read()).axis}".casefold()
        if all(word in title for word in words.casefold().split() if word != "-"):
            return [forest(view, finding.as_read())]
    titles = listed([repr(title_of(finding)) for finding in defined])
    raise SeedtuiError(f"No finding's title has the words {words!r}. The findings are {titles}.")


def _scatter(view: View) -> Sequence[Chart]:
    metrics = (view.pair.held_out, view.pair.shifted) if view.pair else view.metrics[:2]
    if len(metrics) < 2:
        raise SeedtuiError(f"A scatter needs two scores, and there is only {metrics[0]}.")
    models = view.models
    chart = charting.scatter(view, metrics[0], metrics[1], models[:_MOST_SERIES])
    return [_of_some(chart, _MOST_SERIES, len(models))]


def _curves(view: View) -> Sequence[Chart]:
    if not view.curved_metrics:
        raise SeedtuiError("These results hold no curves. If they have steps, add --step-col COL.")
    shown = list(view.tasks)[:_MOST_PANELS]
    charts = [charting.curves(view, task, view.curved_metrics[0], _MOST_SERIES) for task in shown]
    counts = {
        "models": (_MOST_SERIES, len(view.model_names)),
        "tasks": (len(shown), len(view.tasks)),
    }
    for noun, (most, total) in counts.items():
        charts[0] = _of_some(charts[0], most, total, noun)
    return charts


def _aggregates(view: View) -> Sequence[Chart]:
    found = _over_tasks(view)
    forests = tasks.aggregate_forests(view, found)
    if found.findings and (not forests or len(found.findings) <= _MOST_SERIES):
        forests.append(tasks.improvement_forest(view, found))
    if not forests:
        raise SeedtuiError(_NO_SCALE)
    return forests


def _profile(view: View) -> Sequence[Chart]:
    if not (found := _over_tasks(view)).profiles:
        raise SeedtuiError(_NO_SCALE)
    chart = tasks.profile_traces(view, found)
    shown = replace(chart, series=chart.series[:_MOST_SERIES])
    return [_of_some(shown, _MOST_SERIES, len(chart.series))]


def _over_tasks(view: View) -> OverTasks:
    if len(view.tasks) > 1 and view.analysis.scores.design.cuts_one_table:
        raise SeedtuiError("These tasks share their rows, and are not pooled. Leave out --kind.")
    if view.over_tasks is None:
        raise SeedtuiError(
            "That plot needs two tasks that all models have. Name their column with --task-col."
        )
    return view.over_tasks


def _split(view: View) -> Sequence[Chart]:
    analysis = view.analysis
    draw, seed = analysis.draws[0], analysis.pinned_seed or analysis.scores.seeds[0]
    maps = (embedding_of(analysis.scores, draw, seed, task) for task in view.tasks)
    found = next(filter(None, maps), None)
    if found is None:
        raise SeedtuiError(
            f"There is no map of a split for {named('seed', seed)}. A run of UMAP splits has one "
            "for each of its seeds; choose one with --pinned SEED."
        )
    title = named("seed", seed) + f", {named('draw', draw)}" * (not analysis.one_draw)
    return [charting.split_map(found.points.astype(np.float64), found.is_test, title)]


def _reliance(view: View) -> Sequence[Chart]:
    model = view.analysis.scores.seeded_first(view.analysis.models)[0]
    found = reliance_map(view.analysis.scores, model)
    if found is None:
        raise SeedtuiError("A map of reliance needs a run with two inputs or more in --flip.")
    return [charting.reliance_shades(found, view.label_of(model))]


def _instability(view: View) -> Sequence[Chart]:
    analysis, metric = view.analysis, view.luckiest_metric
    model, draw = analysis.scores.seeded_first(analysis.models)[0], analysis.draws[0]
    items = items_of(analysis, model, metric, draw, risks=True)
    if not (items and items.has_risks and len(items.seeds) > 1):
        raise SeedtuiError(
            "That plot needs two seeds' risks, or predicted numbers, for each item. Open a file "
            "of predictions, or a new run of two classes or a number."
        )
    parts = [view.label_of(model), items.side.replace("_", " ")]
    parts += [] if analysis.one_draw else [named(view.draw_noun, draw)]
    return [remedies.instability_chart(items, ", ".join(filter(None, parts)))]


def _ensembles(view: View) -> Sequence[Chart]:
    analysis = view.analysis
    model = [*analysis.underspecified, *analysis.scores.seeded_first(analysis.models)][0]
    if len(found := forecast(analysis, model, view.luckiest_metric)) < 2:
        raise SeedtuiError(remedies.NO_ENSEMBLES)
    first, *others = remedies.ensemble_charts(view, found)
    return [replace(first, title=view.label_of(model)), *others]


def _of_some(chart: C, shown: int, total: int, noun: str = "models") -> C:
    cut = f"the first {shown} of {total:,} {noun}" * (total > shown)
    return replace(chart, title="; ".join(filter(None, [chart.title, cut])))


KINDS: dict[str, Callable[[View], Sequence[Chart]]] = {
    "ranges": _ranges,
    "forest": _forest,
    "scatter": _scatter,
    "curves": _curves,
    "aggregates": _aggregates,
    "profile": _profile,
    "split": _split,
    "reliance": _reliance,
    "instability": _instability,
    "ensembles": _ensembles,
}
