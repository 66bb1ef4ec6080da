"""The two passes that make an Analysis."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from seedtui.analysis.cautions import cautions, no_better_than_guessing
from seedtui.analysis.comparisons import compare_models, compare_steadiness
from seedtui.analysis.finding import Finding
from seedtui.analysis.item_summaries import item_cautions, summarise_items
from seedtui.analysis.layout import Layout
from seedtui.analysis.metric_pairs import MOST_MODELS, all_pairs, find_in_model
from seedtui.analysis.multiplicity import among_claims
from seedtui.analysis.options import Options
from seedtui.analysis.printed import with_printed
from seedtui.analysis.ranking import best_first, rank_models
from seedtui.analysis.records import Counts, Pinned, Rows
from seedtui.analysis.remarks import remarks
from seedtui.analysis.remedies import with_remedies
from seedtui.analysis.result import PARTS, Analysis, Part
from seedtui.analysis.splits import describe_splits
from seedtui.analysis.stopping import kept_to_plan, plan_notes
from seedtui.analysis.summaries import decimals_of, place_seed, summarise, summarise_over_draws
from seedtui.analysis.tasks.overall import over_tasks, suites
from seedtui.analysis.unequal_terms import unequal_terms
from seedtui.data.notes import remark
from seedtui.data.roles import Pair, Roles
from seedtui.data.scores import FAILED, FINISHED, MISSING, STATUS, Scores

FEW = 6
"""Up to this many metrics or pairs keep the order that they came in."""


@np.errstate(all="ignore")
def analyse(scores: Scores, options: Options | None = None) -> Analysis:
    """Everything but the bootstrap and a run's audits. Only items need a compiler."""
    options = options or Options()
    # The baseline may be a model only under one of the answers.
    options = (replace(options, baseline=None) if scores.doubts else options).for_scores(scores)
    scores = options.with_design(scores)
    trials = options.kept(scores, scores.swept)
    layout = Layout(trials, scores)
    if scores.doubts:
        return _described_only(scores, options, trials, layout)
    decimals = decimals_of(layout)
    rankings = tuple(rank_models(layout))
    models = best_first(layout, rankings)

    own = [f for model in models[:MOST_MODELS] for f in find_in_model(layout, model, decimals)]
    pairs = _leading_pairs(scores.roles, own)
    place = {
        (p.held_out, p.shifted): i
        for i, p in enumerate(dict.fromkeys([*pairs, *all_pairs(layout)]))
    }
    own.sort(key=lambda finding: place[finding.metrics[0], finding.metrics[1]])
    differences = compare_models(layout, models, rankings, decimals, options)
    differences = kept_to_plan(differences, trials, scores, decimals)
    metrics_over_tasks = list(suites(layout, scores))
    benchmark = tuple(over_tasks(it, options) for it in metrics_over_tasks if len(it.tasks) > 1)
    leads = [finding for metric in benchmark for finding in metric.findings]
    findings = (*leads, *differences, *own, *compare_steadiness(layout, decimals, options.baseline))

    seed = options.pinned or scores.roles.pinned
    pinned = Rows(Pinned) if seed is None else place_seed(layout, scores.table, seed)
    overall = summarise_over_draws(layout)
    metrics = _leading_metrics(layout, pairs)
    notes = [
        *scores.notes,
        *plan_notes(scores),
        *unequal_terms(layout, trials, differences, overall),
        *no_better_than_guessing(scores),
        *(note for suite in metrics_over_tasks[:1] for note in suite.notes()),
        *item_cautions(layout),
        *cautions(layout),
        *remarks(layout, trials, findings, options),
    ]
    if seed is not None and len(pinned) == 0:
        notes.append(remark("no_pinned", f"The pinned seed, {seed}, has no finished trial here."))
    analysis = Analysis(
        scores=scores,
        options=options,
        trials=trials,
        counts=_counts(trials, layout),
        models=models,
        draws=tuple(layout.draws),
        metrics=metrics,
        pairs=pairs,
        decimals=decimals,
        findings=findings,
        summaries=summarise(layout, options.interval),
        overall=overall,
        rankings=rankings,
        pinned_seed=seed,
        pinned=pinned,
        cautions=tuple(note for note in notes if note.severity == "caution"),
        notes=tuple(note for note in notes if note.severity == "remark"),
        over_tasks=benchmark,
        items={(it.model, it.metric): it for it in summarise_items(layout, overall)},
        counts_items=layout.items.were_counted,
    )
    return with_printed(analysis) if scores.printed else _weighed_together(analysis)


def _described_only(
    scores: Scores, options: Options, trials: pd.DataFrame, layout: Layout
) -> Analysis:
    """While a question is open, each group is summarised and nothing is ranked or judged."""
    return Analysis(
        scores=scores,
        options=options,
        trials=trials,
        counts=_counts(trials, layout),
        models=tuple(layout.models),
        draws=tuple(layout.draws),
        metrics=tuple(layout.metrics),
        pairs=(),
        decimals=decimals_of(layout),
        findings=(),
        summaries=summarise(layout, options.interval),
        overall=summarise_over_draws(layout),
        rankings=(),
        pinned_seed=None,
        pinned=Rows(Pinned),
        cautions=tuple(note for note in scores.notes if note.severity == "caution"),
        notes=tuple(note for note in scores.notes if note.severity == "remark"),
    )


def refine(analysis: Analysis, parts: Iterable[Part] = PARTS) -> Analysis:
    """Add bootstrap intervals, lasting leads, and what a run's stored arrays can tell."""
    wanted = frozenset(parts) - analysis.refined
    if "intervals" in wanted:
        from seedtui.analysis.bootstrap import with_bootstrap

        analysis = with_bootstrap(analysis)
    if "curves" in wanted and analysis.scores.curves and not analysis.scores.doubts:
        from seedtui.analysis.curves import with_lasting_leads

        analysis = with_lasting_leads(analysis)
    if "disagreement" in wanted and analysis.scores.has_items and not analysis.scores.doubts:
        from seedtui.analysis.disagreement import with_disagreement

        analysis = with_disagreement(analysis)
    if analysis.scores.has_items and not analysis.scores.doubts:
        analysis = with_remedies(analysis, wanted)
    if "splits" in wanted and analysis.scores.design.splitter:
        table = analysis.options.kept(analysis.scores, analysis.scores.table)
        analysis = replace(analysis, splits=describe_splits(replace(analysis.scores, table=table)))
    return replace(analysis, refined=analysis.refined | wanted)


def _weighed_together(analysis: Analysis) -> Analysis:
    """With each finding's level, and with changes of sign and then reversals first."""
    leading = {*analysis.leading_metrics, *analysis.leading_reliance}
    has_rivals = any(finding.comparison for finding in analysis.findings)
    is_benchmark = any(finding.across == "tasks" for finding in analysis.findings)

    by_setting = {finding for it in analysis.across_settings for finding in it.findings}

    def opens(finding: Finding) -> bool:
        if finding in by_setting:
            return set(finding.metrics) <= leading
        if is_benchmark:
            return finding.across == "tasks" and finding.metrics == analysis.metrics[:1]
        if has_rivals:
            return finding.comparison is not None and set(finding.metrics) <= leading
        # Of many pairs the widest leads, and a pair that was picked so cannot stand apart.
        return set(finding.metrics) <= leading and len(analysis.pairs) <= FEW

    def urgency(finding: Finding) -> tuple[bool, bool, bool]:
        verdict = finding.verdict
        return not finding.sign_changes, verdict != "reverses", verdict == "undefined"

    weighed = dict(zip(analysis.findings, among_claims(analysis.findings, opens), strict=True))
    return replace(
        analysis,
        findings=tuple(sorted(weighed.values(), key=urgency)),
        over_tasks=tuple(
            replace(it, findings=tuple(weighed[lead] for lead in it.findings))
            for it in analysis.over_tasks
        ),
    )


def _leading_pairs(roles: Roles, findings: Sequence[Finding]) -> tuple[Pair, ...]:
    if len(roles.pairs) <= FEW:
        return roles.pairs
    widest: dict[tuple[str, ...], float] = {}
    for finding in findings:
        if finding.kind == "spread_ratio" and finding.verdict != "undefined":
            without_number = math.inf if np.nansum(finding.signs) > 0 else 0.0
            ratio = without_number if finding.estimate is None else finding.estimate
            widest[finding.metrics] = max(ratio, widest.get(finding.metrics, 0))
    return tuple(sorted(roles.pairs, key=lambda p: -widest.get((p.held_out, p.shifted), -1)))


def _leading_metrics(layout: Layout, pairs: Sequence[Pair]) -> tuple[str, ...]:
    if len(layout.metrics) <= FEW or layout.design.splitter:
        return tuple(layout.metrics)
    # Shares are compared by their spread, and scores in other units by their relative spread.
    sample = layout.sample
    width = np.fmax.reduce(sample.spread / np.maximum(sample.magnitude, 1), axis=-1, initial=-1)
    by_width = [layout.metrics[column] for column in np.argsort(-width, kind="stable")]
    held_out = [pair.held_out for pair in pairs[:1]]
    return tuple(dict.fromkeys([layout.metrics[0], *held_out, *by_width]))


def _counts(trials: pd.DataFrame, layout: Layout) -> Counts:
    statuses, sizes = trials[STATUS].value_counts(), layout.cells.sizes.tolist()
    return Counts(
        finished=int(statuses[FINISHED]),
        failed=int(statuses[FAILED]),
        missing=int(statuses[MISSING]),
        models=len(layout.models),
        draws=len(layout.draws),
        fewest_seeds=min(sizes, default=0),
        most_seeds=max(sizes, default=0),
    )
