"""Which wins over all tasks, from when, and after which search?"""

from collections.abc import Iterator

from seedtui.analysis.curves import divergences
from seedtui.analysis.digits import number
from seedtui.present import tasks
from seedtui.present.blocks import BlankLine, Block, Heading, Paragraph
from seedtui.present.main_table import main_table
from seedtui.present.phrases import lasting_phrase
from seedtui.present.tables import Cell, Column, Number, TableBlock
from seedtui.present.view import View
from seedtui.wording import named

MOST = 20


def over_tasks(view: View) -> Iterator[Block]:
    for found in view.analysis.over_tasks:
        yield Heading(f"Over all tasks: {view.analysis.words(found.metric)}")
        tables = [
            tasks.overall_table(view, found) if len(found.models) > 1 else None,
            tasks.aggregates_table(view, found),
            tasks.improvement_table(view, found),
            main_table(view, [found.metric], as_marks=True),
        ]
        for place, table in enumerate(table for table in tables if table and table.rows):
            yield from (BlankLine(), table) if place else [table]


def curves(view: View) -> Iterator[Block]:
    analysis = view.analysis
    sentences = [lasting_phrase(analysis, lead) for lead in analysis.lasting]
    sentences += [
        f"{view.of_model(found.model, named('seed', found.seed))} diverged on "
        f"{analysis.words(metric)} at {analysis.scores.step_name or 'step'} "
        f"{number(found.step, 0)}."
        for metric in view.curved_metrics[:1]
        for task in view.tasks
        for found in divergences(analysis, task, metric)
    ]
    shown = view.some(sentences, MOST)
    yield from [Heading("Curves")] if shown else []
    yield from map(Paragraph, shown)
    yield from view.rest(len(sentences), len(shown), "line")


def settings(view: View) -> Iterator[Block]:
    choices = view.analysis.scores.choices
    if not choices:
        return
    first, shown = choices[0], view.some(choices, MOST)
    decimals = view.analysis.decimals.get(first.metric, 4)
    columns = [Column(name, is_text=True) for name in ("", "chosen (for how many seeds)")]
    columns += map(Column, ("tried", "score", "overstated by"))
    columns += [Column("at equal budget")] if any(it.budget for it in shown) else []
    rows: list[list[Cell]] = [
        [
            " on ".join(filter(None, [choice.family, choice.task])),
            "; ".join(f"{name} ({n:,})" for name, n in view.some([*choice.chosen.items()], 3)),
            choice.tried,
            Number(choice.score, decimals),
            Number(choice.overstated, decimals),
            Number(choice.at_budget, decimals) if choice.budget else "",
        ]
        for choice in shown
    ]
    rows = [row[: len(columns)] for row in rows]
    yield Heading(f"Settings, chosen on {first.chosen_on}")
    yield TableBlock(columns, rows, f"Choosing on {first.metric} itself would have overstated it.")
    yield from view.rest(len(choices), len(shown), "choice")
