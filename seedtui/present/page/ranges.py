"""Each score's mean, and how far apart its seeds lie."""

from collections.abc import Iterator, Sequence

from seedtui.analysis.digits import number
from seedtui.analysis.records import Summary
from seedtui.present.blocks import BlankLine, Block, Heading, Paragraph
from seedtui.present.page.first import first_strips
from seedtui.present.phrases import METHOD_WORDS, interval_phrase, range_sentence, summary_sentence
from seedtui.present.tables import Column, Divider, Number, Row, Span, TableBlock
from seedtui.present.view import View
from seedtui.wording import named

MOST_ROWS = 12


def ranges(view: View) -> Iterator[Block]:
    analysis = view.analysis
    if analysis.counts.finished <= len(analysis.models):
        return
    yield Heading("Ranges")
    models = view.some(analysis.models, 3)
    for metric in view.leading_metrics:
        for model in models:
            yield from _in_words(view, model, metric)
    if chart := first_strips(view, len(view.some(analysis.models, MOST_ROWS))):
        yield from (BlankLine(), chart)
    yield BlankLine()
    yield from _in_a_table(view)


def _in_words(view: View, model: str, metric: str) -> Iterator[Block]:
    analysis, row = view.analysis, view.over_units(model, metric)
    if isinstance(row, Summary) and analysis.scores.design.splitter:
        yield Paragraph(
            view.of_model(model, summary_sentence(analysis, row)), details=_ends(view, row)
        )
    elif overall := analysis.overall.get(model, metric):
        words, decimals = analysis.words(metric), analysis.decimals[metric]
        sentence = range_sentence(overall, words, decimals, one_draw=analysis.one_draw)
        details = _ends(view, row) if isinstance(row, Summary) else ()
        yield Paragraph(view.of_model(model, sentence), details=details)


def _ends(view: View, summary: Summary) -> list[str]:
    decimals = view.analysis.decimals[summary.metric]
    if not summary.spread:
        return []
    low, high = (
        f"{number(score, decimals)} ({named('seed', seed)})" if seed else number(score, decimals)
        for score, seed in ((summary.min, summary.min_seed), (summary.max, summary.max_seed))
    )
    missing = f"; {summary.missing:,} without a score" if summary.missing else ""
    return [f"from {low} to {high}{missing}", interval_phrase(view.analysis, summary)]


def _in_a_table(view: View) -> Iterator[Block]:
    analysis = view.analysis
    models = view.some(analysis.models, MOST_ROWS)
    metrics = view.some(analysis.metrics, max(MOST_ROWS // len(models), 1))
    if len(models) > 1:
        metrics = list(dict.fromkeys([*view.leading_metrics, *metrics]))
    yield ranges_table(view, models, metrics)
    yield from view.rest(len(analysis.models), len(models), "model")
    yield from view.rest(len(analysis.metrics), len(metrics), "metric")


def ranges_table(view: View, models: Sequence[str], metrics: Sequence[str]) -> TableBlock:
    """Each score's mean, interval and spread. The keys are the metrics of the rows."""
    analysis, rows, keys, methods = view.analysis, list[Row](), [], set()
    for metric in metrics:
        rows += [Divider(analysis.words(metric))] if len(models) > 1 else []
        for model in models:
            name = model if len(models) > 1 else analysis.words(metric)
            summary = analysis.summaries.get(model, next(iter(analysis.draws), ""), metric)
            overall = analysis.overall.get(model, metric)
            if analysis.one_draw and summary:
                over = view.over_items(model, metric)
                n, ends = summary.n, (over or summary).interval
                values = summary.mean, summary.sd, summary.spread, summary.min, summary.max
                methods.add(None if over else summary.method)
            elif overall:
                n, ends = overall.widest_n, overall.interval
                spread = overall.widest_spread
                values = overall.mean, overall.widest_sd, spread, overall.min, overall.max
                methods.add("t")
            else:
                continue
            decimals = analysis.decimals[metric]
            mean, *others = (Number(value, decimals) for value in values)
            rows.append([name, mean, Span(ends, decimals), n, *others])
            keys.append(metric)
    seeds = "" if analysis.one_draw else "widest draw"
    method = " or else ".join(words for name, words in METHOD_WORDS.items() if name in methods)
    return TableBlock(
        [
            Column("model" if len(models) > 1 else "metric", is_text=True),
            Column("mean"),
            Column("95% interval", spare=True),
            *(Column(name, over=seeds) for name in ("n", "SD", "spread")),
            Column("min"),
            Column("max"),
        ],
        rows,
        "Intervals count the test items, where they are known."
        if analysis.counts_items and analysis.one_draw
        else method and f"Intervals are for the mean over {view.unit}s, by {method}.",
        keys,
    )
