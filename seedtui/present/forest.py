"""A finding's forest plot: its effect in each draw, task or seed, and then their average."""

from dataclasses import replace

import numpy as np

from seedtui.analysis.finding import Finding
from seedtui.analysis.on_demand import seed_differences
from seedtui.data.scores import DRAW, SEED, TASK
from seedtui.present.charts import Dimension, Forest, Whisker
from seedtui.present.phrases import verdict_and_reason
from seedtui.present.view import View
from seedtui.present.vocabulary import words_of
from seedtui.wording import named

_MOST_IN_THEIR_ORDER = 12


def forest(view: View, finding: Finding) -> Forest:
    rows, title = _effects(view, finding), [f"Verdict: {verdict_and_reason(finding)}"]
    if finding.sign_changes:
        title.append("the sign changes")
    if finding.kind == "correlation":
        title.append("r is averaged by Fisher's z")
    if len(rows) > _MOST_IN_THEIR_ORDER:
        rows.sort(key=lambda row: np.nan_to_num(row.estimate or 0.0))
    return Forest(
        effect_axis(view, finding),
        [*rows, *average_rows(finding)],
        finding.no_effect,
        "; ".join(title),
        view.interval_words if finding.comparison else "95% interval",
    )


def unit_of(finding: Finding) -> str:
    """What the rows are."""
    is_by_seed = finding.across == "seeds" and len(finding.signs) > 0
    return SEED if is_by_seed else TASK if finding.across == "tasks" else DRAW


def effect_axis(view: View, finding: Finding) -> Dimension:
    is_normalised = unit_of(finding) == TASK and any(
        it.is_normalised and finding.metrics == (it.metric,) for it in view.analysis.over_tasks
    )
    label = view.shortened(words_of(finding).axis) + ", normalised" * is_normalised
    label += ", over all tasks" if unit_of(finding) == TASK else ""
    label += " (net share of wins)" * (finding.statistic == "net_wins")
    axis = Dimension(label, finding.decimals, bool(finding.no_effect))
    if finding.no_effect or finding.kind == "correlation" or finding.statistic == "net_wins":
        return axis
    return replace(axis, metric=finding.metrics[-1], is_normalised=is_normalised)


def average_rows(finding: Finding) -> list[Whisker]:
    rows = {"IQM" if finding.statistic == "iqm" else "average": finding.interval}
    rows |= {"tasks like these": like} if (like := finding.interval_over_tasks) else {}
    return [Whisker(label, finding.estimate, ends, is_average=True) for label, ends in rows.items()]


def _effects(view: View, finding: Finding) -> list[Whisker]:
    unit, effects = unit_of(finding), finding.effects
    if unit == SEED:
        pairs = seed_differences(view.analysis, finding)
        return [
            Whisker(named(SEED, seed), difference)
            for seed, difference in zip(pairs.seed, pairs.difference, strict=True)
        ]
    return [
        Whisker(
            view.label(row) if unit == TASK else named(view.draw_noun, row),
            estimate,
            None if np.isnan(low) else (low, high),
        )
        for row, estimate, low, high in zip(
            effects.draws, effects.estimate, effects.low, effects.high, strict=True
        )
        if unit == TASK or not view.analysis.one_draw
    ]
