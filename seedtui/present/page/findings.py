"""The findings, with those whose sign changes on top."""

import math
from collections.abc import Iterator

from seedtui.analysis.digits import p_value
from seedtui.analysis.finding import Finding
from seedtui.present.blocks import Block, Entry, Heading, Paragraph
from seedtui.present.numbers import effect, effect_ends, sign_row
from seedtui.present.phrases import verdict_word
from seedtui.present.sentences import remarks_on, sentence_of, title_of
from seedtui.present.tables import Column, Divider, Row, TableBlock
from seedtui.present.view import View
from seedtui.wording import listed, named

MOST = 20


def entry(view: View, finding: Finding, *, remarks: bool = True) -> Entry:
    finding = finding.as_read()
    verdict = verdict_word(finding)
    if remarks and finding.holm_p is not None:
        verdict += f" (adjusted p {p_value(finding.holm_p)})"
    return Entry(
        view.shortened(title_of(finding)),
        finding.sign_changes,
        sign_row(finding.signs) if len(finding.signs) > 1 else "",
        verdict,
        view.shortened(sentence_of(finding)),
        list(map(view.shortened, remarks_on(finding))) if remarks else (),
    )


def odd_draws(finding: Finding) -> list[str]:
    """The few draws against the rest, if they have names, as hospitals do."""
    effects = finding.effects
    fewer, more = sorted(
        (effects.draws[effects.sign == side].tolist() for side in (1, -1)), key=len
    )
    if not 0 < len(fewer) < len(more) or all(draw.isdigit() for draw in fewer):
        return []
    return [f"It goes the other way in {listed(fewer, 3)}."]


def findings(view: View) -> Iterator[Block]:
    analysis = view.analysis
    found = [f for f in analysis.findings if analysis.seeds_varied or f.verdict != "undefined"]
    shown = view.some(
        sorted(found, key=lambda f: (not f.sign_changes, not view.leads_with(f))), MOST
    )
    yield from [Heading("Findings")] if shown else []
    yield from (entry(view, finding) for finding in shown)
    yield from view.rest(len(found), len(shown), "finding")


def by_draw(view: View) -> Iterator[Block]:
    defined = [finding for finding in view.analysis.findings if finding.verdict != "undefined"]
    shown = view.some(defined, 10)
    rows: list[Row] = []
    for finding in (finding.as_read() for finding in shown):
        effects = finding.effects
        rows.append(Divider(title_of(finding)))
        rows += [
            [
                effects.draws[i],
                int(effects.n[i]),
                effect(finding, effects.estimate[i]),
                "none"
                if math.isnan(effects.low[i])
                else effect_ends(finding, (effects.low[i], effects.high[i])),
                "clear" if effects.clear[i] else "",
                ""
                if effects.hangs_on[i] is None
                else f"{effect(finding, effects.without[i])} without "
                + named("seed", effects.hangs_on[i]),
            ]
            for i in view.some(range(len(effects.draws)), 25)
        ]
    yield Heading("Each finding in each draw")
    if not rows:
        yield Paragraph("No finding is defined.")
        return
    columns = [Column("", is_text=True), Column("n"), Column("effect"), Column(view.interval_words)]
    yield TableBlock(
        [*columns, Column("side", is_text=True), Column("hangs on", is_text=True)], rows
    )
    draws = view.analysis.draws
    yield from view.rest(len(draws), len(view.some(draws, 25)), "draw")
    yield from view.rest(len(defined), len(shown), "finding")
