"""The number in an Analysis that a claim is about."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from seedtui.analysis import Analysis, Finding, analyse, printed
from seedtui.analysis.on_demand import steadiness
from seedtui.analysis.tasks.overall import OverTasks
from seedtui.analysis.verdicts import Interval
from seedtui.claims.naming import allow, metric_called, must_choose, one_of
from seedtui.claims.parsing import Claim
from seedtui.data.ids import NO_ID
from seedtui.data.roles import Pair, PairKind, Roles
from seedtui.data.scores import DRAW, MODEL, SEED
from seedtui.errors import SeedtuiError

OF_ONE_METRIC = ("mean", "sd", "min", "max", "median", "spread", "n", "score")
OF_TWO_METRICS: dict[str, PairKind] = {
    "gap": "gap",
    "ratio": "spread_ratio",
    "correlation": "correlation",
    "spearman": "correlation",
    "selection": "selection",
}
OVER_TASKS = ("iqm", "optimality_gap")
OF_TWO_MODELS = ("difference", "probability")
QUANTITIES = (*OF_ONE_METRIC, *OF_TWO_METRICS, *OF_TWO_MODELS, "steadiness", *OVER_TASKS)
_PRINTED = ("mean", "sd", "min", "max", "spread", "n", "difference")
_OVER_DRAWS = {"mean": "mean", "min": "min", "max": "max", "spread": "widest_spread"}
_NO_SCALE = "the tasks share no scale. Add --normalise FILE, or name a model with its task."
_NAMED_PERCENT = re.compile(r"%|(?<![a-z])(pct|percent|percentage)(?![a-z])", re.IGNORECASE)
_LARGEST_SHARE = 1 + 1e-6
_PLAINLY_PERCENT = 10


@dataclass(frozen=True)
class Actual:
    value: float | None
    decimals: int
    in_unit_of: str | None
    """The metric whose unit the value has, if it has one."""
    finding: Finding | None = None
    sd: float | None = None
    """What the report prints after a mean's `±`."""
    n: int | None = None
    """What that SD is taken over."""
    interval: Interval | None = None
    is_reversed: bool = False
    """The claim names the finding's two models in the other order."""


def actual_value(analysis: Analysis, claim: Claim) -> Actual:
    quantity = one_of(claim.quantity, QUANTITIES, "quantity")
    if analysis.printed and quantity not in _PRINTED:
        raise SeedtuiError(f"{quantity} needs each seed's own scores, and these are summaries.")
    if quantity in OF_TWO_MODELS:
        first, *others = found = differences(analysis, claim)
        if others:
            raise must_choose([it.finding.metrics[0] for it in found if it.finding], "metric")
        return first if quantity == "difference" else _probability(first)
    if quantity == "steadiness":
        return _steadiness(analysis, claim)
    spans_tasks = _spans_tasks(analysis, [claim.keywords.get("model")])
    if quantity in OVER_TASKS or (quantity in ("mean", "median") and spans_tasks):
        return _aggregate(analysis, claim)
    if quantity in OF_TWO_METRICS:
        return _of_two_metrics(analysis, claim)
    return _of_one_metric(analysis, claim)


def holds_percentages(analysis: Analysis, metric: str) -> bool:
    """An error of 1.2 may be 1.2% or 120%, so scores near it are refused and not guessed at."""
    if analysis.scores.roles.metric(metric).from_percent:
        return False
    if _NAMED_PERCENT.search(metric):
        return True
    summaries = analysis.summaries.columns
    own = summaries["metric"] == metric
    printed_scores = [summaries[name][own] for name in ("mean", "min", "max")]
    sizes = np.abs(printed_scores if analysis.printed else analysis.trials[metric].to_numpy())
    sizes = sizes[sizes > 0]
    if (sizes <= _LARGEST_SHARE).all():
        return False
    if sizes.min() > _LARGEST_SHARE and sizes.max() > _PLAINLY_PERCENT:
        return True
    raise SeedtuiError(
        f"{metric} runs from {sizes.min():g} to {sizes.max():g} in size, which may be shares or "
        "percentages. Leave out the % and write the number in the unit of the scores."
    )


def _of_one_metric(analysis: Analysis, claim: Claim) -> Actual:
    quantity = claim.quantity
    allow(claim, (0, 1), ("metric", "model", "draw", *(["seed"] * (quantity == "score"))))
    metric = metric_called(
        analysis, claim.names[0] if claim.names else claim.keywords.get("metric")
    )
    model = one_of(claim.keywords.get("model"), analysis.models, "model")
    decimals, unit = (0, None) if quantity == "n" else (analysis.decimals[metric], metric)
    if "draw" not in claim.keywords and not analysis.one_draw and quantity in _OVER_DRAWS:
        row = analysis.overall.get(model, metric)
        value = getattr(row, _OVER_DRAWS[quantity], None)
        return Actual(value, decimals, unit, sd=row.sd if row else None, n=row.n if row else None)
    draw = one_of(claim.keywords.get("draw"), analysis.draws, "draw")
    if quantity != "score":
        summary = analysis.summaries.get(model, draw, metric)
        value = getattr(summary, quantity, None)
        sd, n = (summary.sd, summary.n) if summary else (None, None)
        return Actual(value, decimals, unit, sd=sd, n=n)
    seed, table = (
        one_of(claim.keywords.get("seed"), analysis.scores.seeds, "seed"),
        analysis.scores.table,
    )
    own = table.loc[(table[MODEL] == model) & (table[DRAW] == draw) & (table[SEED] == seed), metric]
    return Actual(_defined(own.max()), decimals, unit)


def _of_two_metrics(analysis: Analysis, claim: Claim) -> Actual:
    allow(claim, (0, 1, 2), ("model", "draw"))
    kind, roles = OF_TWO_METRICS[claim.quantity], analysis.scores.roles
    metrics = [metric_called(analysis, name) for name in claim.names]
    if len(metrics) < 2:
        pairs = [pair for pair in roles.pairs if metrics in ([], [pair.shifted])]
        if not pairs:
            raise SeedtuiError(
                "it needs a held-out and a shifted score. Name both, as in "
                f"{claim.quantity}(val_acc, test_acc), or add --held-out and --shifted."
            )
        metrics = [pairs[0].held_out, pairs[0].shifted]
    model = one_of(claim.keywords.get("model"), analysis.models, "model")
    finding = _finding(analysis, kind, tuple(metrics), (model,))
    if claim.quantity == "spearman":
        draws = finding.effects.draws.tolist()
        index = draws.index(one_of(claim.keywords.get("draw"), draws, "draw"))
        value, interval = _defined(finding.effects.details["spearman"][index]), None
    else:
        value, interval = _estimate(finding, claim)
    unit = metrics[1] if kind in ("gap", "selection") else None
    return Actual(value, finding.decimals, unit, finding, interval=interval)


def differences(analysis: Analysis, claim: Claim) -> list[Actual]:
    """On the metric that the claim or the roles name, or else on each that both models have."""
    allow(claim, (2,), ("metric",) if claim.quantity == "probability" else ("metric", "draw"))
    if len(analysis.models) < 2:
        raise SeedtuiError(
            "it compares two models, and these results have one. For a score, write "
            "mean(METRIC) > 0.9, and for two scores, gap(FIRST, SECOND) > 0."
        )
    spans_tasks = _spans_tasks(analysis, claim.names)
    known = analysis.scores.model_names if spans_tasks else analysis.models
    models = tuple(one_of(name, known, "model") for name in claim.names)
    task_of = analysis.scores.task_of
    if models[0] == models[1] or task_of.get(models[0]) != task_of.get(models[1]):
        raise SeedtuiError("it must name two different models of one task.")
    if "metric" in claim.keywords:
        metrics = [metric_called(analysis, claim.keywords["metric"])]
    else:
        metrics = _deciding_metrics(analysis.scores.roles) or [metric_called(analysis, None)]
    difference = _difference_over_tasks if spans_tasks else _difference
    found = [difference(analysis, claim, models, metric) for metric in metrics]
    return [actual for actual in found if actual.value is not None] or found[:1]


def _steadiness(analysis: Analysis, claim: Claim) -> Actual:
    allow(claim, (2,), ("metric", "draw"))
    models = tuple(one_of(name, analysis.models, "model") for name in claim.names)
    if len(set(models)) < 2 or len({analysis.scores.task_of[it] for it in models}) > 1:
        raise SeedtuiError("it must name two different models of one task.")
    usual = next(iter(_deciding_metrics(analysis.scores.roles)), None)
    metric = metric_called(analysis, claim.keywords.get("metric", usual))
    finding = steadiness(analysis, models, metric)
    value, interval = _estimate(finding, claim)
    return Actual(value, finding.decimals, None, finding, interval=interval)


def _deciding_metrics(roles: Roles) -> list[str]:
    named = [*(pair.shifted for pair in roles.pairs), *roles.compare_on]
    return named[:1] or [metric.name for metric in roles.metrics if metric.direction != "neither"]


def _difference(analysis: Analysis, claim: Claim, models: tuple[str, ...], metric: str) -> Actual:
    if analysis.printed:
        return _printed_difference(analysis, models, metric)
    finding = _finding(analysis, "difference", (metric,), models)
    return _in_order(models, finding, *_estimate(finding, claim), unit=metric)


def _in_order(
    models: tuple[str, ...],
    finding: Finding,
    value: float | None,
    interval: Interval | None,
    unit: str | None,
) -> Actual:
    is_reversed = models != finding.models
    if value is not None and is_reversed:
        value, interval = -value, interval and (-interval[1], -interval[0])
    return Actual(value, finding.decimals, unit, finding, None, None, interval, is_reversed)


def _probability(difference: Actual) -> Actual:
    """That a trial of the first model beats one of the second."""
    comparison = difference.finding.comparison if difference.finding else None
    if comparison is None or comparison.probability is None:
        return Actual(None, 0, None)
    chance, ends = comparison.probability, comparison.probability_interval
    if difference.is_reversed:
        chance, ends = 1 - chance, ends and (1 - ends[1], 1 - ends[0])
    return Actual(chance, 3, None, difference.finding, interval=ends)


def _spans_tasks(analysis: Analysis, names: Sequence[str | None]) -> bool:
    """A model that is named without its task stands for itself on all of them."""
    known = {name.casefold() for name in analysis.scores.model_names}
    is_bare = all(name is None or name.casefold() in known for name in names)
    return is_bare and len(analysis.scores.tasks) > 1 and not analysis.printed


def _over_tasks(analysis: Analysis, metric: str, models: Sequence[str]) -> OverTasks:
    found = next((it for it in analysis.over_tasks if it.metric == metric), None)
    if found is None and analysis.over_tasks:
        raise SeedtuiError(f"only the leading scores are taken over tasks. Add --metric {metric}.")
    if found is None:
        raise SeedtuiError("it needs several tasks that the models share. Check --task-col.")
    if lacking := [name for name in models if name not in found.models]:
        raise SeedtuiError(f"{lacking[0]} ran on too few of the tasks to be taken over them.")
    return found


def _aggregate(analysis: Analysis, claim: Claim) -> Actual:
    allow(claim, (0, 1), ("metric", "model"))
    if claim.printed_sd is not None:
        raise SeedtuiError('a mean over tasks has no SD. Name a task, as in model="gnn on esol".')
    metric = metric_called(
        analysis, claim.names[0] if claim.names else claim.keywords.get("metric")
    )
    name = one_of(claim.keywords.get("model"), analysis.scores.model_names, "model")
    over = _over_tasks(analysis, metric, [name])
    if not over.aggregates:
        raise SeedtuiError(_NO_SCALE)
    for found in over.aggregates:
        if (found.model_name, found.statistic) == (name, claim.quantity):
            unit = None if over.is_normalised else metric
            return Actual(found.estimate, over.decimals, unit, interval=found.interval)
    raise SeedtuiError(f"{metric} has no optimality gap, since lower is better. Add --normalise.")


def _difference_over_tasks(
    analysis: Analysis, claim: Claim, models: tuple[str, ...], metric: str
) -> Actual:
    allow(claim, (2,), ("metric",))
    over = _over_tasks(analysis, metric, models)
    if claim.quantity == "difference" and not over.aggregates:
        raise SeedtuiError(_NO_SCALE)
    if not any(set(it.models) == set(models) for it in over.findings):
        # With all the models kept, the tasks that they share stay the same.
        again = analyse(analysis.scores, replace(analysis.options, baseline=models[1]))
        over = _over_tasks(again, metric, models)
    finding = next(it for it in over.findings if set(it.models) == set(models))
    unit = metric if over.aggregates and not over.is_normalised else None
    return _in_order(models, finding, finding.estimate, finding.interval, unit)


def _printed_difference(analysis: Analysis, models: tuple[str, ...], metric: str) -> Actual:
    entries = {it.model: it for it in analysis.scores.printed if it.metric == metric and it.mean}
    if not set(models) <= entries.keys():
        return Actual(None, 0, metric)
    pair = [entries[model] for model in models]
    finding, test = printed.difference(analysis, *pair), printed.weighed(analysis, *pair)
    interval = test.widest_interval if test else None
    return Actual(finding.estimate, finding.decimals, metric, finding, interval=interval)


def _finding(
    analysis: Analysis, kind: str, metrics: tuple[str, ...], models: tuple[str, ...]
) -> Finding:
    """The report's own finding, or one made in the same way."""
    orders = [()] if models == (NO_ID,) else [models, models[::-1]]

    def among(findings: Sequence[Finding]) -> Iterator[Finding]:
        own = (it for it in findings if (it.kind, it.metrics) == (kind, metrics))
        return (it for it in own if it.models in orders)

    if found := next(among(analysis.findings), None):
        return found
    scores = analysis.scores
    pairs = (Pair(metrics[0], metrics[1]),) if len(metrics) == 2 else ()
    roles = replace(scores.roles, pairs=pairs, reliance=(), compare_on=metrics[:1])
    alone = replace(scores.keeping(scores.table[MODEL].isin(models).to_numpy()), roles=roles)
    options = replace(analysis.options, baseline=scores.model_of[models[-1]].name or None)
    return next(among(analyse(alone, options).findings))


def _estimate(finding: Finding, claim: Claim) -> tuple[float | None, Interval | None]:
    effects, draws = finding.effects, finding.effects.draws.tolist()
    if "draw" not in claim.keywords and (len(draws) > 1 or finding.interval):
        return finding.estimate, finding.interval
    index = draws.index(one_of(claim.keywords.get("draw"), draws, "draw"))
    low, high = effects.low[index], effects.high[index]
    interval = None if np.isnan(low) else (float(low), float(high))
    return _defined(effects.estimate[index]), interval


def _defined(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None
