"""Models against each other: the ranking, and the pairs."""

from collections.abc import Iterator, Sequence

from seedtui.analysis.digits import p_value, percent
from seedtui.analysis.finding import Finding
from seedtui.analysis.records import Ranking
from seedtui.present.blocks import BlankLine, Block, Heading, Paragraph
from seedtui.present.numbers import effect, effect_ends
from seedtui.present.phrases import ranking_sentence, verdict_and_reason
from seedtui.present.tables import Cell, Column, Divider, Number, Row, TableBlock
from seedtui.present.view import View

MOST_ROWS = 20


def comparisons(view: View) -> Iterator[Block]:
    analysis = view.analysis
    found = [
        f.as_read()
        for f in analysis.findings
        if f.comparison and f.verdict != "undefined" and f.across != "tasks"
    ]
    if not found:
        return
    yield Heading("Models")
    rankings = [r for r in analysis.rankings if r.metric == analysis.rankings[0].metric]
    rankings = [ranking for ranking in rankings if len(ranking.places) > 2]
    for ranking in view.some(rankings, 2):
        yield from _ranking(view, ranking)
        yield BlankLine()
    yield from view.rest(len(rankings), len(view.some(rankings, 2)), "ranking")
    shown = view.some(found, MOST_ROWS)
    yield _table(view, shown)
    yield from view.rest(len(found), len(shown), "comparison")


def every_ranking(view: View) -> Iterator[Block]:
    yield Heading("Rankings")
    if not view.analysis.rankings:
        yield Paragraph("A ranking needs two models of one task.")
    for index, ranking in enumerate(view.analysis.rankings):
        yield from [BlankLine()] if index else []
        yield from _ranking(view, ranking)


def _ranking(view: View, ranking: Ranking) -> Iterator[Block]:
    decimals = view.analysis.decimals[ranking.metric]
    places = view.some(ranking.places, 8)
    columns = [Column("rank"), Column("model", is_text=True), Column("mean"), Column("first")]
    kept = len(columns) - (ranking.first_among is None)
    rows: list[list[Cell]] = [
        [p.rank, p.model, Number(p.mean, decimals), percent(p.first)] for p in places
    ]
    yield Paragraph(ranking_sentence(view.analysis, ranking))
    yield TableBlock(columns[:kept], [row[:kept] for row in rows])
    yield from view.rest(len(ranking.places), len(places), "model")


def _table(view: View, findings: Sequence[Finding]) -> TableBlock:
    """In groups under what is subtracted from, so that a row holds only one name."""
    groups: dict[Divider, list[Row]] = {}
    for finding in findings:
        metric = view.analysis.words(finding.metrics[0])
        first, second = map(view.shortened, finding.models)
        text, label = f"{first} − B, on {metric}", second
        if view.analysis.options.baseline:
            text, label = f"B − {second}, on {metric}", first
        text += f": sign changes between {finding.across}" * finding.sign_changes
        groups.setdefault(Divider(text, finding.sign_changes), []).append(_row(label, finding))
    columns = [
        Column("B", is_text=True),
        *map(Column, ("mean", view.interval_words, "W-T-L", "adj. p")),
    ]
    return TableBlock(
        [*columns, Column("verdict", is_text=True)],
        [row for divider, rows in groups.items() for row in (divider, *rows)],
        "W-T-L counts the wins, ties and losses of the model before the −. "
        "The p is adjusted for the other models.",
    )


def _row(label: str, finding: Finding) -> Row:
    comparison = finding.comparison
    assert comparison
    is_paired = comparison.paired or finding.evidence.items
    verdict = verdict_and_reason(finding) + ("" if is_paired else ", unpaired")
    if finding.matters in ("yes", "no"):
        verdict += ", matters" if finding.matters == "yes" else ", within margin"
    return [
        label,
        effect(finding, finding.estimate),
        effect_ends(finding, finding.interval),
        "-".join(map(str, finding.tally or ())),
        p_value(finding.holm_p),
        verdict,
    ]
