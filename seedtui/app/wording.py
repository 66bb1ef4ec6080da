"""The few sentences that only the explorer needs. The rest are the Report's and the page's."""

from seedtui.analysis import Finding, Report
from seedtui.analysis.digits import counted, p_value
from seedtui.analysis.ranges import range_sentence
from seedtui.render import phrases


def flags_phrase(report: Report) -> str:
    flags = report.flags
    return f"{counted(flags, 'finding')} change{'s' * (flags == 1)} sign" if flags else ""


def remarks_on(finding: Finding) -> list[str]:
    comparison, tally, facts = finding.comparison, finding.tally, []
    if comparison and tally:
        wins, ties, losses = (f"{count:,}" for count in tally)
        facts.append(f"{finding.models[0]} wins {wins}, ties {ties} and loses {losses}.")
    if comparison and comparison.holm_p is not None:
        facts.append(f"Holm-adjusted p {p_value(comparison.holm_p)}.")
    return [*filter(None, [" ".join(facts)]), *finding.remarks]


def metric_sentences(report: Report, model: str, draw: str, metric: str) -> list[str]:
    """One metric in one draw, and then over all draws."""
    summary, overall = report.summaries.get(model, draw, metric), report.overall.get(model, metric)
    if summary is None or overall is None:
        return []
    sentences = [phrases.summary_sentence(report, summary)]
    if interval := phrases.interval_phrase(report, summary):
        sentences.append(f"{interval}.")
    if pinned := report.pinned.get(model, draw, metric):
        sentences.append(phrases.pinned_sentence(report, pinned))
    if not report.one_draw:
        ranges = range_sentence(
            overall, report.words(metric), report.decimals[metric], one_draw=False
        )
        sentences += [f"Over all draws: {ranges}.", phrases.variance_sentence(report, overall)]
    return [*sentences, *filter(None, [phrases.best_of_sentence(report, overall)])]


def parting_lines(report: Report) -> list[str]:
    """What stays in the scrollback."""
    flagged = [finding.title for finding in report.findings if finding.sign_changes]
    lines = [report.headline]
    if flagged:
        more = f"; and {len(flagged) - 3:,} more" if len(flagged) > 3 else ""
        lines.append(f"{flags_phrase(report)}. {'; '.join(flagged[:3])}{more}")
    return lines
