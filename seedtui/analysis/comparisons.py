"""Is one model really better than another?"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, combinations

import numpy as np

from seedtui.analysis.finding import Comparison, Finding, Subject
from seedtui.analysis.groups import Floats, Groups, Sample
from seedtui.analysis.judging import Judge
from seedtui.analysis.kinds import KINDS
from seedtui.analysis.layout import Layout, better_end
from seedtui.analysis.matched import Matched, match_models, trial_keys
from seedtui.analysis.multiplicity import MOST_FOR_ALL_PAIRS, MOST_RIVALS, among_models
from seedtui.analysis.options import Options
from seedtui.analysis.records import Ranking
from seedtui.analysis.verdicts import Evidence, Test
from seedtui.data.ids import natural_key
from seedtui.wording import named

MOST_FOR_BASELINE = 100
_METRICS_WITH_A_BEST = 3
_SCORES_AT_ONCE = 100_000

Pairs = dict[tuple[str, str], list[str]]
"""Pairs of models, and the metrics to compare each on."""


def compare_models(
    layout: Layout,
    ranked: Sequence[str],
    rankings: Sequence[Ranking],
    decimals: Mapping[str, int],
    options: Options,
) -> list[Finding]:
    """Differences within each task, the leading metric and the leading models first."""
    metrics, has_baseline = layout.compared_on, options.baseline is not None
    place = {model: index for index, model in enumerate(ranked)}
    ranking_of = {(it.task, it.metric): it for it in rankings}
    margins = dict.fromkeys(in_leading_unit(layout), options.margin)
    pairs_of: dict[str, Pairs] = {}
    for task, entrants in layout.tasks.items() if metrics else ():
        models = sorted(entrants, key=place.__getitem__)
        if has_baseline:
            baseline = [m for m in models if layout.model_of[m].name == options.baseline]
            rivals = [(m, other) for other in baseline for m in models if m != other]
            pairs_of[task] = dict.fromkeys(rivals[:MOST_FOR_BASELINE], metrics)
        else:
            own = [ranking_of[task, name] for name in metrics if (task, name) in ranking_of]
            pairs_of[task] = _pairs(layout, models, own[:_METRICS_WITH_A_BEST])

    found = {}
    for judge in _judges(layout, pairs_of.values(), has_baseline):
        for column, subject in enumerate(judge.subjects):
            name = subject.metrics[0].name
            found[subject.models, name] = judge.finding(column, decimals, margins.get(name))
    findings: dict[str, list[Finding]] = {name: [] for name in metrics}
    for task, pairs in pairs_of.items():
        for name in dict.fromkeys(chain.from_iterable(pairs.values())):
            contest = [found[pair, name] for pair in pairs if (pair, name) in found]
            ranking = ranking_of.get((task, name))
            count, leader = (len(ranking.places), ranking.leader) if ranking else (0, None)
            findings[name] += among_models(contest, count, leader, has_baseline=has_baseline)
    return [finding for own_findings in findings.values() for finding in own_findings]


def _judges(layout: Layout, of_tasks: Iterable[Pairs], has_baseline: bool) -> Iterator["PairJudge"]:
    """Pairs with the same draws and seeds share a judge, whose cost is mostly in starting."""
    alike = defaultdict(list)
    for pair, metrics in chain.from_iterable(pairs.items() for pairs in of_tasks):
        first, second = trial_keys(layout, pair)
        at_once = 1 + _SCORES_AT_ONCE // (len(metrics) * (len(first) + len(second)))
        alike[tuple(metrics), at_once, first.tobytes(), second.tobytes()].append(pair)
    for (names, at_once, *_), pairs in alike.items():
        for start in range(0, len(pairs), at_once):
            yield PairJudge(layout, pairs[start : start + at_once], names, has_baseline)


def compare_steadiness(
    layout: Layout, decimals: Mapping[str, int], baseline: str | None
) -> Iterator[Finding]:
    """Each model's SD over seeds against the baseline's, or else that of the first by name.

    Models that no seed changes are left out, and so are designs whose seed sets the split.
    """
    metrics, design = layout.compared_on, layout.design
    is_of_training = "seed" not in design.resplit_by and design.seed_ids != "folds"
    if not (metrics and is_of_training and (len(layout.draws) > 1 or layout.roles.pairs)):
        return
    varies = (layout.sample.spread[layout.columns(metrics)] > 0).any(axis=0)
    seeded = set(layout.cell_models[varies])
    for entrants in layout.tasks.values():
        models = [model for model in entrants if model in seeded]
        models.sort(key=lambda model: layout.model_of[model].name != baseline)
        for model in models[1 : MOST_FOR_ALL_PAIRS + 1]:
            yield from steadiness_of(layout, (model, models[0]), metrics, decimals)


def steadiness_of(
    layout: Layout, models: Sequence[str], metrics: Sequence[str], decimals: Mapping[str, int]
) -> list[Finding]:
    subjects = [replace(it, better=1) for it in _subjects(layout, models, metrics, True)]
    judge = Judge(KINDS["steadiness"], match_models(layout, [models], metrics), subjects, layout)
    return [judge.finding(column, decimals) for column in range(len(metrics))]


def _subjects(
    layout: Layout, models: Sequence[str], metrics: Sequence[str], keeps_order: bool
) -> list[Subject]:
    task, names = layout.task_of[models[0]], tuple(layout.model_of[m].name for m in models)
    return [
        Subject((it,), tuple(models), layout.design, task, names, keeps_order, better_end(it))
        for it in map(layout.metric, metrics)
    ]


def in_leading_unit(layout: Layout) -> list[str]:
    """The leading metric, and those that a gap shows to be in its unit. A margin is for these."""
    alike = set(layout.compared_on[:1])
    pairs = [{pair.held_out, pair.shifted} for pair in layout.roles.pairs if "gap" in pair.kinds]
    # Once to reach a shifted score's held-out one, and again for that one's other partners.
    for _ in range(2):
        alike = alike.union(*(pair for pair in pairs if pair & alike))
    return [name for name in layout.compared_on if name in alike]


def _pairs(layout: Layout, models: Sequence[str], rankings: Sequence[Ranking]) -> Pairs:
    """The pairs to compare, each in order of name."""

    def by_name(first: str, second: str) -> tuple[str, str]:
        is_in_order = layout.model_index[first] < layout.model_index[second]
        return (first, second) if is_in_order else (second, first)

    if len(models) <= MOST_FOR_ALL_PAIRS:
        return {by_name(*pair): layout.compared_on for pair in combinations(models, 2)}
    pairs: Pairs = {}
    for ranking in rankings:
        best = ranking.leader or ranking.places[0].model
        rivals = [place.model for place in ranking.places if place.model != best]
        # The first metric's pairs meet on every metric.
        metrics = layout.compared_on if ranking is rankings[0] else [ranking.metric]
        for pair in (by_name(best, rival) for rival in rivals[:MOST_RIVALS]):
            pairs[pair] = list(dict.fromkeys([*pairs.get(pair, ()), *metrics]))
    return pairs


class PairJudge(Judge):
    """Of pairs of models with equal `trial_keys`, with a column for each metric of each."""

    def __init__(
        self,
        layout: Layout,
        pairs: Sequence[Sequence[str]],
        metrics: Sequence[str],
        has_baseline: bool,
    ) -> None:
        self._pairs, self._metrics = pairs, metrics
        subjects = [it for pair in pairs for it in _subjects(layout, pair, metrics, has_baseline)]
        matched = match_models(layout, pairs, metrics)
        super().__init__(KINDS["difference"], matched, subjects, layout)

    def finding(
        self, column: int, decimals: Mapping[str, int], margin: float | None = None
    ) -> Finding:
        matched, finding = self.matched, super().finding(column, decimals)
        unmatched = matched.unmatched[column]
        short = matched.draws[matched.groups.count(unmatched) > 0]
        comparison = Comparison(
            paired=bool(matched.paired[column, matched.n[column] > 0].all()),
            sizes=(int(matched.first.n[column].sum()), int(matched.second.n[column].sum())),
            left_out=tuple(matched.seeds[np.unique(matched.seed_codes[unmatched])]),
            left_out_in=tuple(short) if len(self._layout.draws) > 1 else (),
            probability=None if finding.estimate is None else float(self._chances[column]),
        )
        return replace(finding, comparison=comparison, margin=margin)

    def evidence(self, column: int) -> Evidence:
        evidence = super().evidence(column)
        if self._at_one_setting is None:
            return evidence
        return evidence.checked_by(one_setting_test(self._at_one_setting.evidence(column)))

    @cached_property
    def _at_one_setting(self) -> Judge | None:
        if (layout := self._layout.at_one_setting) is None:
            return None
        matched = match_models(layout, self._pairs, self._metrics)
        return Judge(KINDS["difference"], matched, self.subjects, layout)

    @cached_property
    def _chances(self) -> Floats:
        return _chance_that_first_wins(self.matched)


def one_setting_test(evidence: Evidence) -> Test:
    """Choosing each seed's setting on the other seeds ties them together, so a lead must also
    stand with one setting for all."""
    return Test(
        "one_setting", 1.0 if evidence.deciding_p is None else evidence.deciding_p, evidence.side
    )


def _chance_that_first_wins(matched: Matched) -> Floats:
    """On one seed where the draw is paired, and otherwise on a seed of each. Draws count alike."""
    first, second, groups = matched.first, matched.second, matched.groups
    higher = groups.sum((np.sign(matched.differences.values) + 1) / 2) / matched.differences.n
    if not matched.paired.all():
        both = np.stack([first.values, second.values], axis=-1).reshape(len(higher), -1)
        ranks = groups.sum(Sample(both, Groups(2 * groups.sizes)).ranks[:, ::2])
        by_ranks = (ranks - first.n * (first.n + 1) / 2) / (first.n * second.n)
        higher = np.where(matched.paired, higher, by_ranks)
    wins = np.where(matched.better > 0, higher, 1 - higher)
    chance: Floats = np.nansum(wins, axis=-1) / np.count_nonzero(~np.isnan(wins), axis=-1)
    return chance


def unpartnered(comparisons: Sequence[Comparison]) -> str:
    """As in "seed 3, in draw 2". Empty if nothing was left out."""
    found = {
        "seed": {seed for comparison in comparisons for seed in comparison.left_out},
        "draw": {draw for comparison in comparisons for draw in comparison.left_out_in},
    }
    return ", in ".join(
        named(noun, *sorted(ids, key=natural_key)) for noun, ids in found.items() if ids
    )
