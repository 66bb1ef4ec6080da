"""The charts of an Analysis."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from seedtui.analysis.curves import bands, divergences
from seedtui.analysis.groups import Flags, Floats
from seedtui.analysis.reliance import RelianceMap
from seedtui.present.charts import (
    Dimension,
    Landmark,
    Points,
    Scatter,
    Shades,
    Strip,
    Strips,
    Trace,
    Traces,
)
from seedtui.present.names import short_names
from seedtui.present.view import View
from seedtui.wording import named


def dimension(view: View, metric: str) -> Dimension:
    return Dimension(view.analysis.words(metric), view.analysis.decimals[metric], metric=metric)


def strips_by_model(view: View, metric: str, models: Sequence[str]) -> Strips:
    rows = [_strip(view, view.label_of(model), model, metric) for model in models]
    return _strips(view, dimension(view, metric), rows)


def strips_of_task(view: View, metric: str, task: str, most: int) -> Strips:
    models = list(view.tasks[task].items())[:most]
    rows = [_strip(view, view.label(name), model, metric) for name, model in models]
    return replace(_strips(view, dimension(view, metric), rows), title=view.label(task))


def strips_by_draw(view: View, metric: str, model: str, draws: Sequence[str]) -> Strips:
    rows = [_strip(view, named(view.draw_noun, draw), model, metric, draw) for draw in draws]
    return _strips(view, dimension(view, metric), rows)


def strips_by_metric(view: View, model: str) -> Strips:
    """The leading pair on one axis if they are in one unit, so that their widths compare."""
    pair, metrics = view.pair, [view.luckiest_metric]
    if pair and "gap" in pair.kinds:
        metrics = [pair.held_out, pair.shifted]
    labels = short_names(map(view.analysis.words, metrics), view.name_width)
    rows = [_strip(view, labels[view.analysis.words(m)], model, m) for m in metrics]
    decimals = max(view.analysis.decimals[metric] for metric in metrics)
    return _strips(view, Dimension("", decimals, metric=metrics[0]), rows)


def scatter(view: View, across: str, up: str, models: Sequence[str]) -> Scatter:
    """A kind of point for each model, or for each draw of the only model if they are few."""
    analysis = view.analysis
    series: list[tuple[str, str, str | None]] = [(view.label_of(m), m, None) for m in models]
    if len(models) == 1 and 1 < len(analysis.draws) <= 6:
        series = [(named(view.draw_noun, draw), models[0], draw) for draw in analysis.draws]
    pins = (
        [analysis.pinned.get(m, analysis.draws[0], side) for side in (across, up)] for m in models
    )
    return Scatter(
        dimension(view, across),
        dimension(view, up),
        [
            Points(label, view.scores_of(model, across, draw), view.scores_of(model, up, draw))
            for label, model, draw in series
        ],
        [Landmark(named("seed", x.seed), x.score, y.score) for x, y in pins if x and y]
        * analysis.one_draw,
    )


def curves(view: View, task: str, metric: str, most: int | None = None) -> Traces:
    """Each model's mean with its band, and where a seed diverged."""
    analysis = view.analysis
    found = {band.model: band for band in bands(analysis, task, metric, points=200)[:most]}
    return Traces(
        Dimension(analysis.scores.step_name or "step", 0),
        dimension(view, metric),
        [
            Trace(
                view.label(analysis.scores.model_of[model].name),
                it.steps,
                it.mean,
                (it.low, it.high),
            )
            for model, it in found.items()
        ],
        [
            Landmark("a seed diverged", it.step, float(np.interp(it.step, band.steps, band.mean)))
            for it in divergences(analysis, task, metric)
            if (band := found.get(it.model))
        ],
        title=view.label(task),
    )


def split_map(points: Floats, is_test: Flags, title: str) -> Scatter:
    sides = [Points("train", *points[~is_test].T), Points("test", *points[is_test].T)]
    return Scatter(Dimension("map 1", 0), Dimension("map 2", 0), sides, title=title)


def reliance_shades(found: RelianceMap, title: str = "") -> Shades:
    inputs = list(short_names(found.inputs).values())
    return Shades(Dimension("reliance"), inputs, found.seeds, found.values.T, "", "seed", title)


def _strip(view: View, label: str, model: str, metric: str, draw: str | None = None) -> Strip:
    analysis = view.analysis
    draw = analysis.draws[0] if analysis.one_draw else draw
    values = view.scores_of(model, metric, draw)
    if draw is None:
        row, pinned = view.over_units(model, metric), None
    else:
        row = analysis.summaries.get(model, draw, metric)
        pinned = analysis.pinned.get(model, draw, metric)
    return Strip(
        label,
        values[~np.isnan(values)],
        row.mean if row else None,
        (view.over_items(model, metric) or row).interval if row else None,
        pinned.score if pinned else None,
    )


def _strips(view: View, x: Dimension, rows: Sequence[Strip]) -> Strips:
    seed = view.analysis.pinned_seed
    return Strips(x, [row for row in rows if len(row.values)], named("seed", seed) if seed else "")
