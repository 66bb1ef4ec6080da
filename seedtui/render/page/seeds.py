"""The trials one by one: every seed, and those that failed."""

from collections.abc import Iterator

import numpy as np

from seedtui.analysis.records import Summary
from seedtui.render.blocks import Block, Column, Heading, Paragraph, Table
from seedtui.render.numbers import counted, named, number
from seedtui.render.page.view import View
from seedtui.scores import DRAW, FAILED, FINISHED, MODEL, REASON, SEED, STATUS

MOST_METRICS = 4
MOST_REASONS = 3


def every_seed(view: View) -> Iterator[Block]:
    """From the lowest to the highest on the last leading score, with the unfinished last."""
    report, table = view.report, view.report.scores.table
    if table.empty or not report.metrics:
        return
    metrics = list(dict.fromkeys([*view.leading_metrics, *report.metrics]))[:MOST_METRICS]
    key = view.leading_metrics[-1]
    table = table.sort_values([MODEL, DRAW, key], kind="stable", na_position="last")
    models, draws, seeds, statuses = (table[name].tolist() for name in (MODEL, DRAW, SEED, STATUS))
    scores = table[metrics].to_numpy(np.float64).tolist()
    decimals = [report.decimals[metric] for metric in metrics]

    rows: list[list[str] | str] = []
    cell, summary = None, None
    for model, draw, seed, status, own in zip(models, draws, seeds, statuses, scores, strict=True):
        if (model, draw) != cell:
            cell, summary = (model, draw), report.summaries.get(model, draw, key)
            where = [model] * bool(model) + [named("draw", draw)] * (not report.one_draw)
            rows += [", ".join(where)] if where else []
        cells = [
            number(*pair) if status == FINISHED else "" for pair in zip(own, decimals, strict=True)
        ]
        marks = [status] if status != FINISHED else []
        if seed in report.scores.roles.beside:
            marks.append("beside the sweep")
        else:
            marks += _ends(own[metrics.index(key)], summary)
        marks += ["pinned"] * (seed == report.pinned_seed)
        rows.append([seed, *cells, ", ".join(marks)])

    columns = [Column(report.words(m), spare=m not in view.leading_metrics) for m in metrics]
    yield Heading(f"Seeds, by {report.words(key)}")
    yield Table([Column("seed", is_text=True), *columns, Column("", is_text=True)], rows)


def failures(view: View) -> Iterator[Block]:
    report = view.report
    if report.counts.failed == 0:
        return
    failed = report.trials[report.trials[STATUS] == FAILED]
    reasons = failed[REASON].value_counts(sort=False)
    reasons = reasons[reasons > 0].sort_values(ascending=False, kind="stable")
    shown = view.some(reasons.index.tolist(), MOST_REASONS)
    yield Heading("Failed trials")
    for reason in shown:
        model, draw, seed = failed.loc[failed[REASON] == reason, [MODEL, DRAW, SEED]].iloc[0]
        where = [model] * bool(model) + [named("draw", draw)] * (not report.one_draw)
        first = ", ".join(where + [named("seed", seed)] * bool(seed))
        others = f" and {counted(reasons[reason] - 1, 'other')}" if reasons[reason] > 1 else ""
        yield Paragraph(f"{first or 'One trial'}{others}: {reason or 'no reason was recorded'}")
    yield from view.rest(len(reasons), len(shown), "reason")


def _ends(score: float, summary: Summary | None) -> list[str]:
    if summary is None or not summary.spread:
        return []
    return ["lowest"] if score == summary.min else ["highest"] if score == summary.max else []
