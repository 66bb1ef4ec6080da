"""One record of an Analysis in words, for the page and the explorer. The text is not yet safe."""

from collections.abc import Iterator
from typing import NamedTuple, Self

from seedtui.analysis.digits import number, percent, span
from seedtui.analysis.finding import Finding
from seedtui.analysis.options import Method
from seedtui.analysis.records import Disagreement, Lasting, Overall, Pinned, Ranking, Summary
from seedtui.analysis.result import Analysis
from seedtui.analysis.splits import DistanceAgainstScore, DrawSplits
from seedtui.analysis.student import ALPHA
from seedtui.data.design import ASSUMED_TEST_SHARE
from seedtui.data.roles import Metric
from seedtui.present.vocabulary import tests_behind, why_unsettled
from seedtui.wording import counted, listed, named

METHOD_WORDS: dict[Method, str] = {
    "studentised": "studentised bootstrap",
    "percentile": "percentile bootstrap",
    "bca": "BCa bootstrap",
    "t": "Student's t",
}
# "Understates" would read as "makes smaller", which is wrong of a loss.
EFFECT_WORDS = {"flatters": "flatters", "understates": "undersells", "neither": ""}
FIRST_AMONG_WORDS = {
    "draws": "of the draws",
    "seeds": "of the shared seeds",
    "picks": "of picks of one trial each",
}


class Ends(NamedTuple):
    """What to call a metric's ends. Where the better one is only a guess, neither is praised."""

    best: str
    better: str
    worse: str

    @classmethod
    def of(cls, metric: Metric) -> Self:
        if metric.has_better_end:
            return cls("best", "better", "worse")
        if metric.direction == "lower":
            return cls("lowest", "lower", "higher")
        return cls("highest", "higher", "lower")


def verdict_word(finding: Finding) -> str:
    return finding.verdict.replace("_", " ")


def verdict_and_reason(finding: Finding) -> str:
    """For a row that also shows the interval, and has no room for the sentence."""
    return ": ".join(filter(None, [verdict_word(finding), why_unsettled(finding)[0]]))


def counts_phrase(analysis: Analysis, *, is_live: bool = False) -> str:
    """As in "100 trials: 5 draws × 20 seeds", or "2 of 3 finished, 1 failed: 3 seeds"."""
    counts = analysis.counts
    trials = counted(counts.trials, "trial")
    if counts.finished < counts.trials:
        unfinished = {"failed": counts.failed, "missing": 0 if is_live else counts.missing}
        states = [f"{count:,} {state}" for state, count in unfinished.items() if count]
        trials = ", ".join([f"{counts.finished:,} of {counts.trials:,} finished", *states])
    return f"{trials}: {shape_phrase(analysis)}" if counts.trials else "No trials"


def shape_phrase(analysis: Analysis) -> str:
    """As in "2 models × 26 tasks × 5 seeds"."""
    counts, scores = analysis.counts, analysis.scores
    models = len({scores.model_of[model].name for model in analysis.models})
    tasks = len({scores.task_of[model] for model in analysis.models})
    cells = len(analysis.summaries) // max(len(analysis.metrics), 1)
    axes = [
        (models, "model", False),
        (tasks, "task", counts.models < models * tasks),
        (
            counts.draws,
            "fold" if scores.design.pools_trials else "draw",
            0 < cells < counts.models * counts.draws,
        ),
    ]
    sizes = ["up to " * is_ragged + counted(n, noun) for n, noun, is_ragged in axes if n > 1]
    seeds = counted_span([counts.fewest_seeds, counts.most_seeds], scores.design.repeat)
    leading = [it.items for it in analysis.items.values() if it.metric in analysis.leading_metrics]
    items = [counted_span(leading, "item")] if leading and analysis.one_draw else []
    return " × ".join([*sizes, seeds, *items])


def range_sentence(overall: Overall, words: str, decimals: int, *, one_draw: bool) -> str:
    """As in "0.949 held out, 20 seeds inside 0.0190", naming the widest of several draws."""
    if overall.mean is None:
        return f"{words}: no score"
    spread = overall.widest_spread
    # The mean's last digit is dropped only where the spread leaves it no meaning.
    coarser = decimals > 2 and bool(spread and spread >= 10.0 ** (2 - decimals))
    text = f"{number(overall.mean, decimals - coarser)} {words}"
    seeds = counted(overall.widest_n, "seed")
    if spread is None:
        return f"{text}, {seeds}" + ("" if one_draw else " a draw")
    if spread == 0:
        return f"{text}, {seeds}, no variation" + ("" if one_draw else " within a draw")
    where = "" if one_draw else f"{named('draw', overall.widest_draw or '')}, the widest; "
    sd = number(overall.widest_sd, decimals)
    return f"{text}, {seeds} inside {number(spread, decimals)} ({where}SD {sd})"


def lasting_phrase(analysis: Analysis, lead: Lasting) -> str:
    (other,) = set(lead.models) - {lead.leader}
    is_over_tasks = len(analysis.scores.tasks) > 1 and other not in analysis.scores.task_of
    where, unit = " over all tasks" if is_over_tasks else "", analysis.scores.step_name or "step"
    when = f"from {unit} {lead.step:,.12g} to the last"
    when = f"only at the last {unit}" if lead.step == lead.last_step else when
    return (
        f"On {analysis.words(lead.metric)}, {lead.leader} leads {other}{where} {when} that all "
        f"share, {lead.last_step:,.12g}."
    )


def chance_sentence(analysis: Analysis) -> str:
    if (chance := analysis.chance) is None:
        return ""
    signs = f", and make {chance.sign_changes:.0f} change sign" if chance.sign_changes else ""
    return (
        f"If none of the {counted(chance.findings, 'finding')} with an interval were real, chance "
        f"alone would settle any in about 1 report of {1 / chance.settled:.0f}{signs}."
    )


def summary_sentence(analysis: Analysis, summary: Summary) -> str:
    """As in "Test r = 0.603 ± 0.061 (n=30, min=0.451, max=0.702)"."""
    decimals = analysis.decimals[summary.metric]
    if analysis.scores.design.splitter:
        decimals = _short(decimals, summary.sd)
    words = analysis.words(summary.metric)
    if summary.sd is None:
        return f"{words} = {number(summary.mean, decimals)} (n={summary.n})"
    mean, sd, low, high = (
        number(value, decimals) for value in (summary.mean, summary.sd, summary.min, summary.max)
    )
    return f"{words} = {mean} ± {sd} (n={summary.n}, min={low}, max={high})"


def interval_phrase(analysis: Analysis, summary: Summary) -> str:
    if analysis.one_draw and (over := analysis.items.get((summary.model, summary.metric))):
        ends = span(over.interval, analysis.decimals[summary.metric])
        return f"95% interval for the mean {ends} (counting the items)" if over.interval else ""
    if summary.method is None:
        return ""
    ends = span(summary.interval, analysis.decimals[summary.metric])
    return f"95% interval for the mean {ends} ({METHOD_WORDS[summary.method]})"


def pinned_sentence(analysis: Analysis, pinned: Pinned) -> str:
    decimals = analysis.decimals[pinned.metric]
    tied = f" (tied with {pinned.ties:,})" if pinned.ties else ""
    text = (
        f"On {analysis.words(pinned.metric)}, {named('seed', pinned.seed)} scores "
        f"{number(pinned.score, decimals)} and ranks {pinned.rank:,} of {pinned.of:,}{tied}"
    )
    if pinned.distance is None or pinned.of == 1:
        return f"{text}."
    if pinned.distance == 0:
        return f"{text}, at the mean."
    sds = f" ({number(abs(pinned.distance_in_sds), 1)} SD)" if pinned.distance_in_sds else ""
    side = "above" if pinned.distance > 0 else "below"
    text += f", {number(abs(pinned.distance), decimals)}{sds} {side} the mean"
    effect = (
        EFFECT_WORDS[pinned.effect] * analysis.scores.roles.metric(pinned.metric).has_better_end
    )
    return f"{text}: it {effect} the model." if effect else f"{text}."


def best_of_sentence(analysis: Analysis, overall: Overall) -> str:
    if overall.best_overstates is None:
        return ""
    amount = number(overall.best_overstates, analysis.decimals[overall.metric])
    columns = analysis.summaries.columns
    own = (columns["model"] == overall.model) & (columns["metric"] == overall.metric)
    seeds = counted_span(
        columns["n"][own & (columns["n"] > 1)].tolist(), analysis.scores.design.repeat
    )
    metric = analysis.scores.roles.metric(overall.metric)
    misstate = "understate" if metric.direction == "lower" else "overstate"
    return (
        f"Reporting the {Ends.of(metric).best} of {seeds} would {misstate} "
        f"{analysis.words(overall.metric)} by {amount}{'' if analysis.one_draw else ' on average'}."
    )


def variance_sentence(analysis: Analysis, overall: Overall) -> str:
    words = analysis.words(overall.metric)
    if overall.draw_share is None:
        return f"The variance of {words} can be split only with varying scores on several draws."
    return (
        f"Of the variance of {words}, {percent(overall.draw_share)} lies between draws "
        f"and {percent(overall.seed_share)} between seeds."
    )


def ranking_sentence(analysis: Analysis, ranking: Ranking) -> str:
    leaders = [place for place in ranking.places if place.rank == 1]
    task = f" for {ranking.task}" if ranking.task else ""
    shared = ranking.shared_draws
    over = f", over the {counted(shared, 'draw')} that all models have," if shared else ""
    best = Ends.of(analysis.scores.roles.metric(ranking.metric)).best
    text = f"The {best} mean on {analysis.words(ranking.metric)}{task}{over} is that of "
    text += listed([place.model for place in leaders])
    if ranking.first_among is None or len(leaders) > 1:
        return f"{text}."
    among = FIRST_AMONG_WORDS[ranking.first_among]
    return f"{text}, which comes first in {percent(leaders[0].first)} {among}."


def disagreement_sentence(found: Disagreement) -> str:
    return (
        f"Two seeds differ on {percent(found.mean, 1)} of {found.rows:,} items on average, and at "
        "most on "
        f"{percent(found.highest, 1)}. Some two of the {found.seeds:,} differ on "
        f"{percent(found.contested, 1)}. Their majority vote scores "
        f"{number(found.majority_accuracy, 4)}, against {number(found.accuracy, 4)} for one seed "
        f"({span(found.joint_interval, 4)}, counting both seeds and items)."
    )


def splits_sentence(splits: DrawSplits) -> str:
    train, test = (count_span(*ends) for ends in (splits.train_range, splits.test_range))
    text = f"The splits train on {train} rows and test on {test}."
    if (likeness := splits.likeness) and likeness.mean_adjusted_rand is not None:
        text += (
            f" Of {len(splits.splits):,}, {likeness.distinct:,} are distinct, and "
            f"{likeness.really_distinct:,} once near copies count as one. Their mean adjusted "
            f"Rand index is {number(likeness.mean_adjusted_rand, 2)} (1 is the same cut, 0 is "
            "unrelated cuts)."
        )
    if positives := splits.positive_ranges:
        train, test = (count_span(*ends) for ends in positives)
        text += f" There are {train} positives in training, and {test} in the test."
    if splits.mean_similarity is None:
        twin = splits.mean_random_distance
        text += f" A test row lies {number(splits.mean_distance, 2)} from its nearest training row"
    else:
        twin = splits.mean_random_similarity
        text += (
            f" A test molecule has a Tanimoto similarity of {number(splits.mean_similarity, 2)} "
            "to the nearest one in training"
        )
    return f"{text} on average" + f", and {number(twin, 2)} in a random split" * bool(twin) + "."


def easy_split_words(against: DistanceAgainstScore) -> str:
    return {
        True: "its good seeds were the easy splits",
        False: "it scores better on the distant splits",
        None: "these seeds cannot tell",
    }[against.nearer_is_better]


def methods_sentence(analysis: Analysis) -> str:
    """What was varied, how often, what ± and the intervals mean, and what they allow for."""
    allowed_for = list(_corrections(analysis))
    corrections = listed(allowed_for, len(allowed_for))
    by_ranks = [
        it
        for it in analysis.findings
        if it.evidence.test and it.evidence.test.name == "typical_seed"
    ]
    planned = " A difference from the baseline has the interval of the look that decided it."
    return (
        _what_was_done(analysis)
        + planned * bool(analysis.scores.design.plan)
        + (f" Verdicts are of a typical seed, by {tests_behind(by_ranks)}." if by_ranks else "")
        + (corrections and f" Intervals and verdicts allow for {corrections}.")
    )


def _corrections(analysis: Analysis) -> Iterator[str]:
    design, findings = analysis.scores.design, analysis.findings
    has_draws, has_seeds = not analysis.one_draw, design.seed_ids == "seeds"
    if has_draws and analysis.seeds_varied and (has_seeds or not design.pools_trials):
        yield "seeds that recur across draws (a jackknife over seeds)"
    if design.overlap("seed") or (has_draws and design.overlap("draw")):
        share = f"a test share of {design.test_share or ASSUMED_TEST_SHARE:.2g}"
        share += "" if design.test_share else ", which is assumed"
        yield f"the overlap of resplits (Nadeau and Bengio's correction, with {share})"
    if analysis.counts_items:
        clustered = ", in clusters" if any(it.clusters for it in analysis.items.values()) else ""
        yield f"the luck of test items that every trial shares (paired by item{clustered})"
    if any((it.holm_p or 0) > (it.evidence.deciding_p or 0) for it in findings):
        yield "the number of models (Holm's method; a leader that beats every rival needs none)"
    if any(finding.level < ALPHA for finding in findings):
        yield "the number of tasks, metrics and findings (Benjamini and Hochberg's method)"


def _what_was_done(analysis: Analysis) -> str:
    counts, design, repeat = analysis.counts, analysis.scores.design, analysis.scores.design.repeat
    sizes, draws = (
        rows.columns["n"][rows.columns["n"] > 0].tolist()
        for rows in (analysis.summaries, analysis.overall)
    )
    if not sizes:
        return "No trial has a score."
    is_pooled = design.pools_trials
    each_draw = f"each of {counted_span(draws, 'fold' if is_pooled else 'draw')}"
    if analysis.counts_items and analysis.one_draw and not analysis.seeds_varied:
        return "No seeds were varied: verdicts are of these checkpoints, by Student's t over items."
    if not analysis.seeds_varied:
        text = "No seeds were varied: each score rests on one trial"
        return text + ("." if analysis.one_draw else f" on {each_draw}; {_OVER_DRAWS}.")
    varied = "The random seed was varied"
    if design.splitter:
        varied = f"The seed of the {design.splitter} was varied"
    elif design.seed_ids == "folds":
        varied = "No seed was recorded, and cross-validation folds were treated as independent"
    elif design.seed_ids != "seeds":
        varied = "No seed was recorded, and repeats were treated as independent"
    data = "one data set" if analysis.one_draw else f"{each_draw} of the data"
    models = " for each model" if counts.models > 1 else ""
    text = f"{varied}, with n = {counted_span(sizes, repeat)}{models} on {data}"
    lost = {"failed trial": counts.failed, "missing trial": counts.missing}
    if parts := [counted(count, noun) for noun, count in lost.items() if count]:
        text += f" (after leaving out {listed(parts)})"
    if is_pooled and not analysis.one_draw:
        return (
            f"{text}; ± is the standard deviation over the folds of all {repeat}s (divisor n − 1), "
            "and intervals are 95% confidence intervals by Student's t."
        )
    if not analysis.one_draw:
        within = f" A line or row about one draw gives the SD and interval over its {repeat}s."
        return f"{text}; {_OVER_DRAWS}.{within}"
    used = set(analysis.summaries.columns["method"])
    methods = " or else ".join(words for name, words in METHOD_WORDS.items() if name in used)
    text += f"; ± is the standard deviation over {repeat}s (divisor n − 1)"
    if analysis.counts_items:
        text += "; intervals are at 95%, by Student's t, or for a mean of 0/1 scores by Wilson's"
    elif methods in ("", METHOD_WORDS["t"]):
        text += "; intervals are 95% confidence intervals by Student's t"
    else:
        text += f"; a mean's 95% confidence interval is by {methods}"
        if any(finding.interval for finding in analysis.findings):
            text += ", and that of a gap or a difference by Student's t"
    return f"{text}."


_OVER_DRAWS = (
    "± is the standard deviation of the draws' means (divisor n − 1), and intervals are 95% "
    "confidence intervals by Student's t on one value a draw"
)


def counted_span(counts: list[int], noun: str) -> str:
    fewest, most = min(counts, default=0), max(counts, default=0)
    return ("" if fewest == most else f"{fewest:,} to ") + counted(most, noun)


def count_span(low: int, high: int) -> str:
    return f"{low:,}" if low == high else f"{low:,} to {high:,}"


def _short(decimals: int, sd: float | None) -> int:
    """One decimal fewer, as long as the SD keeps two digits."""
    return decimals - 1 if decimals and (not sd or sd >= 10.0 ** (2 - decimals)) else decimals
