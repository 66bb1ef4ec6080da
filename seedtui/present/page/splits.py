"""The splits that the seeds made."""

from collections.abc import Iterator

from seedtui.analysis.splits import DrawSplits
from seedtui.present.blocks import Block, Heading, Paragraph
from seedtui.present.phrases import easy_split_words, splits_sentence
from seedtui.present.tables import Column, Number, Row, Span, TableBlock
from seedtui.present.view import View
from seedtui.wording import named


def splits(view: View) -> Iterator[Block]:
    found = view.analysis.splits
    if found is None:
        return
    if not view.analysis.one_draw:
        for task in dict.fromkeys(draw.task for draw in found.draws):
            yield from (
                Heading(f"Splits{_on(task)}"),
                Paragraph(splits_sentence(found.overall(task))),
            )
    draws = view.some(found.draws, 1) if view.unit != "fold" else ()
    for draw in draws:
        yield Heading(f"Splits{_where(view, draw)}")
        yield Paragraph(splits_sentence(draw))
        over = f"distance with {found.metric.words}"
        columns = [Column("model", is_text=True), Column("r", over), Column("95% interval", over)]
        rows: list[Row] = [
            [
                against.model,
                Number(against.r, 2, signed=True),
                Span(against.interval, 2, signed=True),
                easy_split_words(against),
            ]
            for against in draw.against_score
        ]
        yield TableBlock(
            [*columns, Column("was a good seed just an easy one?", is_text=True)], rows
        )
    yield from view.rest(len(found.draws), len(draws) or len(found.draws), "draw")
    yield from _every_split(view)


def _every_split(view: View) -> Iterator[Block]:
    analysis = view.analysis
    if analysis.splits is None:
        return
    metric = analysis.splits.metric
    for draw in analysis.splits.draws:
        scores = [dict(zip(a.seeds, a.scores, strict=True)) for a in draw.against_score]
        columns = [Column("seed", is_text=True), *map(Column, ("train", "test", "distance"))]
        columns += [
            Column(against.model, over=metric.words, spare=index > 0)
            for index, against in enumerate(draw.against_score)
        ]
        rows: list[Row] = [
            [
                split.seed,
                split.train_rows,
                split.test_rows,
                Number(split.distance, 3),
                *(Number(own.get(split.seed), analysis.decimals[metric.name]) for own in scores),
            ]
            for split in sorted(draw.splits, key=lambda split: split.distance)
        ]
        yield Heading(f"Each split{_where(view, draw)}, nearest first")
        yield TableBlock(columns, rows)


def _where(view: View, draw: DrawSplits) -> str:
    which = "" if view.analysis.one_draw else f" of {named(view.draw_noun, draw.draw)}"
    return which + _on(draw.task)


def _on(task: str) -> str:
    return f" on {task}" if task else ""
