"""Does it hang on one seed? Where does the noise come from? How many more are needed?"""

from collections.abc import Iterator, Sequence

from seedtui.analysis.digits import percent
from seedtui.analysis.finding import Finding
from seedtui.present.blocks import Block, Heading, Paragraph
from seedtui.present.sentences import (
    draw_hangs_on_sentence,
    hangs_on_sentence,
    needed_sentence,
    title_of,
    where_ranks_disagree,
)
from seedtui.present.tables import Column, TableBlock
from seedtui.present.view import View

MOST = 20


def influence(view: View) -> Iterator[Block]:
    answers = [
        Paragraph(title_of(finding), details=sentences)
        for finding in view.analysis.findings
        if (sentences := _influences(finding))
    ]
    yield Heading("Does it hang on one seed?")
    yield from _answers(view, answers, "No one seed halves an effect or changes its sign.")


def needed(view: View) -> Iterator[Block]:
    answers = [
        Paragraph(title_of(finding), details=[needed_sentence(finding)])
        for finding in view.analysis.findings
        if finding.needed
    ]
    yield Heading("How many more are needed?")
    yield from _answers(view, answers, "No finding with an interval is unsettled.")


def noise(view: View) -> Iterator[Block]:
    rows = [
        [
            view.of_model(row.model, view.analysis.words(row.metric)),
            percent(row.draw_share),
            percent(row.seed_share),
        ]
        for row in view.overall()
        if row.draw_share is not None
    ]
    yield Heading("Where does the variance lie?")
    if not rows:
        yield Paragraph("To tell takes several draws, with several seeds whose scores vary.")
        return
    shown = view.some(rows, MOST)
    columns = [Column("score", is_text=True), Column("between draws"), Column("between seeds")]
    yield TableBlock(columns, shown)
    yield from view.rest(len(rows), len(shown), "score")


def _influences(finding: Finding) -> list[str]:
    said = hangs_on_sentence, draw_hangs_on_sentence, where_ranks_disagree
    return [sentence for say in said if (sentence := say(finding))]


def _answers(view: View, answers: Sequence[Paragraph], if_none: str) -> Iterator[Block]:
    shown = view.some(answers, MOST)
    yield from shown or [Paragraph(if_none)]
    yield from view.rest(len(answers), len(shown), "finding")
