"""Which items get a different answer from a different seed?"""

from collections.abc import Iterator
from itertools import groupby

from seedtui.analysis.digits import percent
from seedtui.analysis.records import Disagreement
from seedtui.present.blocks import Block, Heading, Paragraph
from seedtui.present.tables import Column, Divider, Number, Row, Span, TableBlock
from seedtui.present.view import View
from seedtui.wording import counted, named

MOST_DRAWS = 5
MOST_CONTESTED = 5


def disagreement(view: View) -> Iterator[Block]:
    analysis = view.analysis
    cells = [list(own) for _, own in groupby(analysis.disagreement, lambda d: (d.model, d.draw))]
    yield Heading("Which items get a different answer?")
    if not cells:
        yield Paragraph("This needs two or more seeds' answers, or 0/1 scores, for each item.")
        return
    shown = view.some(cells, MOST_DRAWS)
    rows: list[Row] = []
    for sides in shown:
        rows += [Divider(place)] if (place := _place(view, sides[0])) else []
        rows += [
            [
                side.side.replace("_", " "),
                *(percent(share, 1) for share in (side.mean, side.highest, side.contested)),
                Number(side.accuracy, 4),
                Span(side.joint_interval, 4),
                Number(side.majority_accuracy, 4),
            ]
            for side in sides
        ]
    columns = [Column("", is_text=True)]
    columns += [Column(name, over="two seeds differ") for name in ("mean", "most", "any two")]
    columns += [Column(name, over="accuracy") for name in ("one seed", "95% interval", "majority")]
    yield TableBlock(columns, rows)
    yield Paragraph("The interval counts both seeds and items.", "quiet")
    yield from view.rest(len(cells), len(shown), "draw")

    contested: list[Row] = []
    for side in (side for sides in view.some(cells, 1)[: len(shown)] for side in sides):
        if side.most_contested:
            where = filter(None, [_place(view, side), side.side.replace("_", " ")])
            contested.append(Divider(", ".join(where)))
        contested += [
            [row.row, str(int(row.label)), f"{row.positive_votes} of {counted(side.seeds, 'seed')}"]
            for row in view.some(side.most_contested, MOST_CONTESTED)
        ]
    if contested:
        yield Heading("The most contested items")
        yield TableBlock(
            [Column("item", is_text=True), Column("truth"), Column("answer 1")], contested
        )


def _place(view: View, found: Disagreement) -> str:
    draw = named("draw", found.draw) if found.draw else ""
    return view.of_model(found.model, draw).removesuffix(": ")
