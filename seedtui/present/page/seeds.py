"""The trials one by one: every seed, and those that failed."""

from collections.abc import Iterator

from seedtui.data.scores import DRAW, FAILED, LOG, MODEL, REASON, SEED, STATUS
from seedtui.present.blocks import Block, Heading, Paragraph
from seedtui.present.browsing.listings import Sort
from seedtui.present.browsing.snapshot import Snapshot
from seedtui.present.browsing.trials import NOTE, seeds_listing
from seedtui.present.tables import Column, Divider, Row, TableBlock
from seedtui.present.view import View
from seedtui.wording import counted, named

MOST_METRICS = 4
MOST_REASONS = 3
_LONGEST_QUOTE = 200


def every_seed(view: View) -> Iterator[Block]:
    """From the lowest to the highest on a leading score, with the unfinished last."""
    analysis, key = view.analysis, view.luckiest_metric if view.metrics else ""
    if analysis.scores.table.empty or not key:
        return
    snapshot, metrics, rows = Snapshot(analysis), view.metrics[:MOST_METRICS], list[Row]()
    for model, draw in analysis.scores.table[[MODEL, DRAW]].drop_duplicates().to_numpy():
        listing = seeds_listing(snapshot, model, draw, metrics, view.leading_metrics)
        fields = [listing.field(name) for name in (SEED, *metrics, NOTE)]
        rows += [Divider(where)] if (where := _where(view, model, draw)) else []
        for row in listing.in_order(Sort(key, descending=False)).tolist():
            rows.append([field.cell(row) for field in fields if field])
    columns = [Column(analysis.words(m), spare=m not in view.leading_metrics) for m in metrics]
    yield Heading(f"Seeds, by {analysis.words(key)}")
    yield TableBlock([Column("seed", is_text=True), *columns, Column("", is_text=True)], rows)


def failures(view: View) -> Iterator[Block]:
    reasons = _reasons(view)
    shown = view.some(reasons, MOST_REASONS)
    yield from [Heading("Failed trials")] if shown else []
    yield from (Paragraph(_failure(view, reason)) for reason in shown)
    yield from view.rest(len(reasons), len(shown), "reason")


def commonest_failure(view: View) -> list[Paragraph]:
    return [Paragraph(f"Failed: {_failure(view, reason)}") for reason in _reasons(view)[:1]]


def _reasons(view: View) -> list[str]:
    if view.analysis.counts.failed == 0:
        return []
    trials = view.analysis.trials
    counts = trials[REASON][trials[STATUS] == FAILED].value_counts(sort=False)
    return counts[counts > 0].sort_values(ascending=False, kind="stable").index.tolist()


def _failure(view: View, reason: str) -> str:
    trials = view.analysis.trials
    failed = trials[(trials[STATUS] == FAILED) & (trials[REASON] == reason)]
    trial = failed.iloc[0]
    first = _where(view, trial[MODEL], trial[DRAW], trial[SEED]) or "one trial"
    others = f" and {counted(len(failed) - 1, 'other')}" if len(failed) > 1 else ""
    text = f"{first}{others}: {reason or 'no reason was recorded'}"
    if (last := _last_line(trial.get(LOG))) and last not in reason:
        whose = "The first one's" if others else "Its"
        text = f"{text.removesuffix('.')}. {whose} output ends: {last}"
    return text


def _last_line(log: object) -> str:
    lines = log.strip().splitlines() if isinstance(log, str) else []
    last = lines[-1].strip() if lines else ""
    return last if len(last) <= _LONGEST_QUOTE else f"{last[:_LONGEST_QUOTE]}…"


def _where(view: View, model: str, draw: str, seed: str = "") -> str:
    parts = [
        view.shortened(model),
        "" if view.analysis.one_draw else named(view.draw_noun, draw),
        seed and named("seed", seed),
    ]
    return ", ".join(filter(None, parts))
