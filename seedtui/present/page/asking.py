"""The page while a question is open: it asks, and shows only what holds under every answer."""

from collections.abc import Iterator

from seedtui.analysis.result import Analysis
from seedtui.data.doubts import Doubt
from seedtui.data.ids import natural_key
from seedtui.data.scores import FINISHED, STATUS
from seedtui.present.blocks import BlankLine, Block, Paragraph, Title
from seedtui.present.names import short_names, short_paths
from seedtui.present.tables import Column, Score, TableBlock
from seedtui.wording import counted

_MOST_GROUPS = 24
_NAME_WIDTH = 44


def asking_page(analysis: Analysis, *, full: bool) -> Iterator[Block]:
    scores = analysis.scores
    yield Title(short_paths(scores.title or "Scores", 50), "no verdict until this is answered")
    for doubt in scores.doubts:
        yield from (BlankLine(), question(doubt))
    if (scores.table[STATUS] == FINISHED).any() and scores.roles.metrics:
        yield from (BlankLine(), groups_table(analysis, None if full else _MOST_GROUPS))
    yield BlankLine()
    yield Paragraph(
        "Add an answer's options. seedtui columns PATH OPTIONS --save keeps them.", "quiet"
    )


def question(doubt: Doubt) -> Paragraph:
    return Paragraph(doubt.question, "strong", doubt.choices)


def groups_table(analysis: Analysis, most: int | None = None) -> TableBlock:
    """Each group's mean ± SD on the leading score. In order of name, which ranks nothing."""
    metric = analysis.metrics[0]
    figures = (analysis.summaries if analysis.one_draw else analysis.overall).frame
    figures = figures[(figures["metric"] == metric) & (figures["n"] > 0)]
    groups = sorted(figures.to_dict("records"), key=lambda group: natural_key(group["model"]))
    labels = short_names([group["model"] for group in groups[:most]], _NAME_WIDTH)
    decimals = analysis.decimals[metric]
    rows = [
        [
            labels[it["model"]],
            it["n"],
            Score(it["mean"], it["sd"] if it["n"] > 1 else None, decimals),
        ]
        for it in groups[:most]
    ]
    columns = [
        Column("", is_text=True),
        Column("n"),
        Column(f"{analysis.words(metric)}, mean ± SD"),
    ]
    hidden = len(groups) - len(rows)
    return TableBlock(columns, rows, f"And {counted(hidden, 'more group')}." if hidden else "")
