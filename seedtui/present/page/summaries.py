"""Summaries draw by draw."""

from collections.abc import Iterator, Sequence

from seedtui.present.blocks import Block, Heading, Paragraph
from seedtui.present.phrases import METHOD_WORDS
from seedtui.present.tables import Cell, Column, Divider, Number, Row, Span, TableBlock
from seedtui.present.view import View


def by_draw(view: View) -> Iterator[Block]:
    analysis = view.analysis
    yield Heading("Summaries")
    yield from table_of_draws(view, analysis.models, analysis.metrics, None)
    used = set(analysis.summaries.columns["method"])
    if methods := [words for name, words in METHOD_WORDS.items() if name in used]:
        yield Paragraph(f"Intervals are for the mean, by {' or else '.join(methods)}.", "quiet")


def table_of_draws(
    view: View, models: Sequence[str], metrics: Sequence[str], most_draws: int | None
) -> Iterator[Block]:
    """With `most_draws` this is for the default page, which does not wait for a bootstrap."""
    analysis = view.analysis
    draws = analysis.draws
    if most_draws and len(draws) > most_draws:
        draws = tuple(view.some(draws, 10))
    yield summaries_table(view, models, metrics, draws, has_intervals=not most_draws)
    yield from view.rest(len(analysis.draws), len(draws), "draw")


def summaries_table(
    view: View,
    models: Sequence[str],
    metrics: Sequence[str],
    draws: Sequence[str],
    *,
    has_intervals: bool = True,
) -> TableBlock:
    """A row for each draw, under each model and metric."""
    analysis = view.analysis
    names = ["n", "mean", "SD", "min", "median", "max", "spread", "95% interval"]
    kept = len(names) - (not has_intervals) if analysis.seeds_varied else 2
    rows: list[Row] = []
    for model in models:
        for metric in metrics:
            rows.append(Divider(view.of_model(model, analysis.words(metric))))
            decimals = analysis.decimals[metric]
            for row in filter(None, (analysis.summaries.get(model, d, metric) for d in draws)):
                values = row.mean, row.sd, row.min, row.median, row.max, row.spread
                n = f"{row.n:,}" + (f" of {row.n + row.missing:,}" if row.missing else "")
                cells: list[Cell] = [
                    n,
                    *(Number(v, decimals) for v in values),
                    Span(row.interval, decimals),
                ]
                rows.append([row.draw, *cells[:kept]])
    columns = [Column(name, spare=name == "median") for name in names[:kept]]
    return TableBlock([Column("" if analysis.one_draw else "draw", is_text=True), *columns], rows)
