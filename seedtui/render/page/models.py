"""Models against each other: the ranking, and the pairs."""

from collections.abc import Iterator, Sequence

from seedtui.analysis.finding import Finding
from seedtui.analysis.records import Ranking
from seedtui.render.blocks import Block, Column, Heading, Hint, Paragraph, Table
from seedtui.render.numbers import counted, effect, effect_span, number, p_value, percent
from seedtui.render.page.findings import entry
from seedtui.render.page.view import View
from seedtui.render.phrases import ranking_sentence, verdict_word

MOST_IN_WORDS = 3
MOST_ROWS = 10


def comparisons(view: View) -> Iterator[Block]:
    report = view.report
    found = [f for f in report.findings if f.comparison and f.verdict != "undefined"]
    if not found:
        return
    metric = report.rankings[0].metric if report.rankings else found[0].metrics[0]
    leading = [finding for finding in found if finding.metrics[0] == metric]
    rankings = [r for r in report.rankings if r.metric == metric and len(r.places) > 2]
    # With several draws, the findings on top already have the leading comparisons in words.
    if not report.one_draw and not rankings:
        return
    yield Heading("Models")
    for ranking in view.some(rankings, 2):
        yield from _ranking(view, ranking)
        yield Heading("")
    yield from view.rest(len(rankings), len(view.some(rankings, 2)), "ranking")

    in_words: Sequence[Finding] = []
    if report.one_draw:
        few = view.full or len(found) <= MOST_IN_WORDS
        in_words = found if few else leading if len(leading) <= MOST_IN_WORDS else []
    yield from (entry(finding, full=view.full) for finding in in_words)
    said = {finding.key for finding in in_words}
    others = [f for f in (found if in_words else leading) if f.key not in said]
    rows = view.some(others, MOST_ROWS)
    if rows:
        yield from [Heading("")] if in_words else []
        yield _table(view, rows)
    said |= {finding.key for finding in rows}
    if hidden := [finding for finding in found if finding.key not in said and not view.full]:
        changing = sum(finding.sign_changes for finding in hidden)
        which = f" (the sign changes in {changing:,})" if changing else ""
        yield Hint(f"Not shown, {counted(len(hidden), 'more comparison')}{which}", "--full")


def every_ranking(view: View) -> Iterator[Block]:
    yield Heading("Rankings")
    if not view.report.rankings:
        yield Paragraph("A ranking needs two models of one task.")
    for index, ranking in enumerate(view.report.rankings):
        yield from [Heading("")] if index else []
        yield from _ranking(view, ranking)


def _ranking(view: View, ranking: Ranking) -> Iterator[Block]:
    decimals = view.report.decimals[ranking.metric]
    places = view.some(ranking.places, 8)
    columns = [Column("rank"), Column("model", is_text=True), Column("mean"), Column("first")]
    kept = len(columns) - (ranking.first_among is None)
    rows = [[str(p.rank), p.model, number(p.mean, decimals), percent(p.first)] for p in places]
    yield Paragraph(ranking_sentence(view.report, ranking))
    yield Table(columns[:kept], [row[:kept] for row in rows])
    yield from view.rest(len(ranking.places), len(places), "model")


def _table(view: View, findings: Sequence[Finding]) -> Table:
    report = view.report
    one_metric = len({finding.metrics for finding in findings}) == 1
    rows: list[list[str] | str] = []
    flagged = None
    for finding in findings:
        if finding.comparison is None:
            continue
        if finding.sign_changes != flagged and findings[0].sign_changes:
            flagged = finding.sign_changes
            rows.append(
                f"sign changes between {finding.across}" if flagged else "no change of sign"
            )
        verdict = verdict_word(finding) + ("" if finding.comparison.paired else ", unpaired")
        if finding.comparison.matters in ("yes", "no"):
            verdict += ", matters" if finding.comparison.matters == "yes" else ", within margin"
        better = finding.comparison.better
        rows.append(
            [
                " − ".join(finding.models) if one_metric else finding.title,
                effect(finding, finding.estimate),
                effect_span(finding, finding.interval),
                "" if better is None else "A" if better == finding.models[0] else "B",
                "-".join(map(str, finding.tally or ())),
                p_value(finding.comparison.holm_p),
                verdict,
            ]
        )
    over = report.words(findings[0].metrics[0]) if one_metric else ""
    columns = [
        Column("A − B", is_text=True),
        Column("mean", over=over),
        Column("95% interval", over=over),
        Column("best"),
        Column("W-T-L", over="A's"),
        Column("Holm p"),
        Column("verdict", is_text=True),
    ]
    return Table(columns, rows)
