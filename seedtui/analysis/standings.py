"""Who leads on one task and one metric, and who cannot be told from the leader."""

import math
from dataclasses import dataclass
from typing import Literal

from seedtui.analysis.finding import Finding, Mark, findings_against, marks_of
from seedtui.analysis.result import Analysis
from seedtui.data.scores import MODEL

Unit = Literal["seeds", "draws", "trials"]


@dataclass(frozen=True)
class Standing:
    model: str
    n: int
    mean: float
    sd: float | None
    mark: Mark | None
    """None for a lone model, and for one that was not compared."""
    finding: Finding | None
    """Against the best or the baseline."""


@dataclass(frozen=True)
class Standings:
    over: Unit
    """What `n` counts and the SD is taken over. Trials are the folds of all repeats."""
    reference: str | None
    """The baseline, or else the model with the best mean."""
    models: tuple[Standing, ...]
    """Those with a score, the best first."""


def standings(analysis: Analysis, task: str, metric: str) -> Standings:
    scores, figures = analysis.scores, _figures(analysis, task, metric)
    ranking = next((r for r in analysis.rankings if (r.task, r.metric) == (task, metric)), None)
    order = [place.model for place in ranking.places] if ranking else list(figures)
    if analysis.options.baseline is None:
        own_mark: Mark = "best"
        reference = ranking.leader if ranking else None
    else:
        own_mark = "baseline"
        named = (m for m in order if scores.model_of[m].name == analysis.options.baseline)
        reference = next(named, None)
    contest = analysis.contests.get((task, metric), [])
    against = findings_against(reference, contest)
    marks = marks_of(order, against) | {reference: own_mark} if reference else {}
    found = [
        Standing(
            model, n, mean, None if math.isnan(sd) else sd, marks.get(model), against.get(model)
        )
        for model in order
        for n, mean, sd in [figures[model]]
    ]
    return Standings(_unit(analysis), reference, tuple(found))


def _unit(analysis: Analysis) -> Unit:
    if analysis.one_draw:
        return "seeds"
    return "trials" if analysis.scores.design.pools_trials else "draws"


def _figures(analysis: Analysis, task: str, metric: str) -> dict[str, tuple[int, float, float]]:
    """The n, mean and SD of each model that has a score."""
    columns = (analysis.summaries if analysis.one_draw else analysis.overall).columns
    kept = (columns["metric"] == metric) & (columns["n"] > 0)
    models, n, means, sds = (columns[name][kept].tolist() for name in ("model", "n", "mean", "sd"))
    if _unit(analysis) == "trials":
        pooled = (
            analysis.trials.groupby(MODEL, observed=True)[metric].agg(["count", "std"]).loc[models]
        )
        n, sds = pooled["count"].tolist(), pooled["std"].tolist()
    return {
        model: figures
        for model, figures in zip(models, zip(n, means, sds, strict=True), strict=True)
        if analysis.scores.task_of[model] == task
    }
