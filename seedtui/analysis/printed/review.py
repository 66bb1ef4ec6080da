"""An Analysis on a printed table: its summaries, its leads, and what cannot be true."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from itertools import combinations
from typing import Any, get_args

import numpy as np

from seedtui.analysis.comparisons import MOST_FOR_ALL_PAIRS, holm
from seedtui.analysis.digits import decimals_for, number
from seedtui.analysis.finding import Finding
from seedtui.analysis.printed.pairs import (
    PrintedComparison,
    finding_of,
    mean_of,
    merit,
    minus,
    predicate,
    value_of,
    weighed,
)
from seedtui.analysis.printed.rounding import Fault, Support, fault_in, sd_of
from seedtui.analysis.records import Placing, Ranking, Rows, Summary
from seedtui.analysis.result import PARTS, Analysis
from seedtui.analysis.student import half_width
from seedtui.data.ids import NO_ID
from seedtui.data.notes import Note, caution, remark
from seedtui.data.printed import Printed, Rounded
from seedtui.wording import counted, listed

_FAULT_WORDS: dict[Fault, str] = {
    "mean_outside_range": "no seeds with that range have that mean",
    "spread_too_small": "seeds with that range scatter more",
    "spread_too_large": "seeds with that range cannot scatter so much",
    "se_called_sd": "it is too small for an SD, and fits a standard error",
}


@dataclass(frozen=True)
class PrintedLead:
    task: str
    metric: str
    model: str
    rival: str
    by: float
    """Negative where the model is behind, as it may be with a baseline or in bold."""
    support: Support | None


@dataclass(frozen=True)
class Impossible:
    model: str
    metric: str
    fault: Fault


@dataclass(frozen=True)
class Review:
    leads: tuple[PrintedLead, ...]
    """The best model's over the rival that it beats least surely, or each over the baseline."""
    bold: tuple[PrintedLead, ...]
    """Each bold entry's over the next that is not bold, or over a leader that is not."""
    impossible: tuple[Impossible, ...]


def with_printed(analysis: Analysis) -> Analysis:
    """Fill in the Analysis of Scores that have no trials."""
    scores, entries = analysis.scores, entries_of(analysis)
    contests: dict[tuple[str, str], list[Printed]] = {}
    figures: dict[str, list[Rounded]] = {metric: [] for metric in analysis.metrics}
    for entry in entries:
        figures[entry.metric] += filter(None, [entry.mean, entry.min, entry.max])
        if entry.mean:
            contests.setdefault((scores.task_of[entry.model], entry.metric), []).append(entry)
    decimals = {metric: _decimals_shown(*own) for metric, own in figures.items()}
    models = tuple(dict.fromkeys(entry.model for entry in entries))
    analysis = replace(analysis, decimals=decimals, models=models, draws=(NO_ID,))
    ranked = [
        sorted(rivals, key=lambda entry: -merit(analysis, entry))
        for rivals in contests.values()
        if len(rivals) > 1
    ]
    review = Review(
        leads=tuple(lead for rivals in ranked for lead in _leads(analysis, rivals)),
        bold=tuple(lead for rivals in ranked for lead in _bold(analysis, rivals)),
        impossible=tuple(
            Impossible(it.model, it.metric, fault) for it in entries if (fault := fault_in(it))
        ),
    )
    sizes = [entry.n for entry in entries if entry.n] or [0]
    return replace(
        analysis,
        printed=review,
        counts=replace(
            analysis.counts, models=len(models), fewest_seeds=min(sizes), most_seeds=max(sizes)
        ),
        headline=_headline(analysis, review),
        summaries=_summaries(entries),
        findings=tuple(finding for rivals in ranked for finding in _findings(analysis, rivals)),
        rankings=tuple(_ranking(analysis, rivals) for rivals in ranked),
        cautions=(*analysis.cautions, *filter(None, map(_impossible, entries))),
        notes=(*analysis.notes, *_unsaid(analysis, entries)),
        refined=frozenset(PARTS),
    )


def lead_in(analysis: Analysis, finding: Finding) -> PrintedLead:
    """Without a baseline, a finding's first model is the one ahead."""
    (model, rival), comparison = finding.models, finding.comparison
    support = comparison.support if isinstance(comparison, PrintedComparison) else None
    task, by = analysis.scores.task_of[model], abs(finding.estimate or 0)
    return PrintedLead(task, finding.metrics[0], model, rival, by, support)


def entries_of(analysis: Analysis) -> list[Printed]:
    """Those of the metrics that were chosen."""
    chosen = set(analysis.metrics)
    return [entry for entry in analysis.scores.printed if entry.metric in chosen]


def as_printed(entry: Printed) -> str:
    """As in "76.1 ± 0.2 (75.8 to 76.4)", with the table's own digits."""
    figures = entry.mean, entry.plus_minus, entry.min, entry.max
    mean, spread, low, high = (it and number(it.value, _decimals_shown(it)) for it in figures)
    ends = f"{low} to {high}" if low and high else ""
    return f"{mean}{f' ± {spread}' * bool(spread)}{f' ({ends})' * bool(ends)}" if mean else ends


def _decimals_shown(*figures: Rounded) -> int:
    """A program writes every digit that it has, which nobody wants to read."""
    usual = decimals_for(max(abs(figure.value) for figure in figures), 0)
    printed = max(0, *(figure.decimals for figure in figures))
    return printed if printed <= usual + 3 else usual


def _baseline(analysis: Analysis, rivals: Sequence[Printed]) -> list[Printed]:
    return [
        it for it in rivals if analysis.scores.model_of[it.model].name == analysis.options.baseline
    ]


def _lead(analysis: Analysis, entry: Printed, rival: Printed) -> PrintedLead:
    test = weighed(analysis, entry, rival)
    by = math.copysign(minus(entry, rival), merit(analysis, entry) - merit(analysis, rival))
    task = analysis.scores.task_of[entry.model]
    return PrintedLead(
        task, entry.metric, entry.model, rival.model, by, test.support if test else None
    )


def _leads(analysis: Analysis, rivals: Sequence[Printed]) -> list[PrintedLead]:
    """To be best is to beat every rival, and a claim that needs them all needs no correction."""
    if analysis.options.baseline is not None:
        baseline = _baseline(analysis, rivals)
        return [
            _lead(analysis, it, other) for other in baseline for it in rivals if it is not other
        ]
    nearest, *others = (_lead(analysis, rivals[0], rival) for rival in rivals[1:])
    *doubted, not_shown = get_args(Support)
    order = [*doubted, None, not_shown]
    leads = [nearest, *(lead for lead in others if lead.support)]
    return [max(leads, key=lambda lead: order.index(lead.support))]


def _bold(analysis: Analysis, rivals: Sequence[Printed]) -> Iterator[PrintedLead]:
    plain = [entry for entry in rivals if not entry.is_bold]
    for entry in filter(lambda entry: entry.is_bold, rivals):
        # Some papers set all that tie with the best in bold.
        below = (it for it in plain if merit(analysis, it) <= merit(analysis, entry))
        if rival := next(below if rivals[0].is_bold else iter(plain), None):
            yield _lead(analysis, entry, rival)


def _findings(analysis: Analysis, rivals: Sequence[Printed]) -> Iterator[Finding]:
    if analysis.options.baseline is not None:
        pairs = [
            (it, other) for other in _baseline(analysis, rivals) for it in rivals if it != other
        ]
        family = len(pairs)
    else:
        is_crowded = len(rivals) > MOST_FOR_ALL_PAIRS
        pairs = [(rivals[0], it) for it in rivals[1:]] if is_crowded else [*combinations(rivals, 2)]
        family = math.comb(len(rivals), 2)
    tested = [(*pair, test) for pair in pairs if (test := weighed(analysis, *pair))]
    worst = np.array([test.worst_p for *_, test in tested])
    adjusted = holm(worst, family - len(pairs) + len(tested)).tolist()
    for (first, second, test), holm_p in zip(tested, adjusted, strict=True):
        yield finding_of(analysis, first, second, test, holm_p)


def _summaries(entries: Sequence[Printed]) -> Rows[Summary]:
    sd = np.array([sd_of(entry) for entry in entries], float)
    n = np.array([entry.n for entry in entries], float)
    mean, low, high = np.array([[*map(value_of, (e.mean, e.min, e.max))] for e in entries]).T
    half = half_width(sd / np.sqrt(n), n - 1)
    columns: dict[str, Any] = {it.name: np.full(len(entries), None) for it in fields(Summary)}
    for name in "model", "metric", "n":
        columns[name] = np.array([getattr(entry, name) for entry in entries], object)
    columns |= {"draw": np.full(len(entries), NO_ID, object), "mean": mean, "sd": sd}
    columns |= {"min": low, "max": high, "spread": high - low}
    columns |= {"low": mean - half, "high": mean + half}
    columns["method"] = np.where(np.isnan(mean + half), np.array(None), "t")
    return Rows(Summary, columns)


def _ranking(analysis: Analysis, rivals: Sequence[Printed]) -> Ranking:
    means = list(map(mean_of, rivals))
    places = (Placing(it.model, means.index(mean_of(it)) + 1, mean_of(it), None) for it in rivals)
    return Ranking(analysis.scores.task_of[rivals[0].model], rivals[0].metric, tuple(places), None)


def _headline(analysis: Analysis, review: Review) -> str:
    tested = [lead.support for lead in review.leads if lead.support]
    if not tested:
        return "Printed summaries, with no lead that can be tested"
    if len(review.leads) == 1:
        (lead,) = review.leads
        ahead, behind = (lead.model, lead.rival) if lead.by >= 0 else (lead.rival, lead.model)
        return f"The lead of {ahead} over {behind} {predicate(lead.support)}"
    noun = "lead" if analysis.options.baseline is None else "difference"
    supported = tested.count("supported")
    return f"The printed figures support {supported} of {counted(len(tested), noun)}"


def _impossible(entry: Printed) -> Note | None:
    if (fault := fault_in(entry)) is None:
        return None
    subject = " of ".join(filter(None, [entry.metric, entry.model]))
    seeds = f" over {counted(entry.n, 'seed')}" if entry.n else ""
    return caution(
        fault,
        f"Impossible as printed: {subject} is {as_printed(entry)}{seeds}; {_FAULT_WORDS[fault]}.",
    )


def _unsaid(analysis: Analysis, entries: Sequence[Printed]) -> Iterator[Note]:
    spread = [it for it in entries if it.plus_minus or it.parts or (it.min and it.max)]
    if any(entry.n is None for entry in spread):
        yield remark("needs_n", "The number of seeds is not printed. Add --n N to test the leads.")
    if any(entry.plus_minus and entry.plus_minus_is == "unlabelled" for entry in entries):
        yield remark(
            "unlabelled_spread",
            "The table does not say what follows ±, so a lead is supported only if it would be "
            "with an SD and with a standard error. If you know, add --plus-minus sd or se.",
        )
    if averages := list(dict.fromkeys(entry.metric for entry in entries if entry.parts)):
        yield remark(
            "implied_spread",
            f"{listed(averages)} has no ±, so a lead there is supported only if it would be with "
            "the largest SD that the scores in the average allow.",
        )
    if bare := len(entries) - len(spread):
        text = f"No spread is printed for {bare:,} of {counted(len(entries), 'score')}"
        yield remark("no_spread", f"{text}, which cannot be tested.")
    guessed = [metric.name for metric in analysis.scores.roles.metrics if metric.direction_is_guess]
    if guessed and len(analysis.models) > 1:
        yield remark(
            "guessed_direction",
            f"Which end is better is a guess for {listed(guessed, 3)}. If it is wrong, add "
            "--lower-is-better or --higher-is-better METRIC.",
        )
