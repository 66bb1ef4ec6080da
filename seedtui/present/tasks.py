"""One metric over all tasks: the answer, the tables and the charts."""

from collections.abc import Iterator

import numpy as np

from seedtui.analysis.digits import number, percent, span
from seedtui.analysis.finding import Finding
from seedtui.analysis.tasks.aggregates import Aggregate, Statistic
from seedtui.analysis.tasks.overall import OverTasks
from seedtui.present.charts import Dimension, Forest, Trace, Traces, Whisker
from seedtui.present.main_table import marked
from seedtui.present.numbers import effect, effect_ends
from seedtui.present.phrases import Ends
from seedtui.present.sentences import hangs_on_sentence
from seedtui.present.tables import Cell, Column, Divider, Number, Row, Span, TableBlock
from seedtui.present.view import View
from seedtui.present.vocabulary import caveat_of
from seedtui.wording import counted, listed

STATISTICS: dict[Statistic, str] = {
    "iqm": "IQM",
    "mean": "mean",
    "median": "median",
    "optimality_gap": "optimality gap",
}


def overall_answer(view: View, found: OverTasks) -> str:
    ends, words = Ends.of(view.metric(found.metric)), _words(view, found)
    opening = f"Over {counted(len(found.tasks), 'task')},"
    rivals = [name for name in found.models if name in found.marks and name != found.reference]
    if not rivals:
        return "".join(
            f"{opening} the IQM of {words} is {number(iqm.estimate, found.decimals)}"
            f"{_both_intervals(iqm, found.decimals)}."
            for iqm in found.aggregates[:1]
        )
    reference, rival = view.label(found.reference), view.label(rivals[0])
    tied = [view.label(name) for name in rivals if found.marks[name] != "behind"]
    if found.marks[found.reference] == "baseline":
        said = {"ahead": f"{ends.better} than", "behind": f"{ends.worse} than"}
        relation = said.get(found.marks[rivals[0]], "not to be told from")
        claim = f"{rival} is {relation} {reference} on {words}"
    elif tied:
        others = listed(tied) if len(tied) <= 2 else f"{len(tied):,} others"
        claim = f"these runs cannot tell {reference} from {others} on {words}"
    else:
        claim = f"{reference} is {ends.best} on {words}"
    finding = found.against[rivals[0]].as_read()
    return " ".join([f"{opening} {claim}.", *_size_of_lead(view, finding)])


def exceptions(view: View, finding: Finding) -> str:
    """The tasks on which the model that trails overall is ahead."""
    finding = finding.as_read()
    side, effects = 1 if (finding.estimate or 0) >= 0 else -1, finding.effects
    is_first_ahead = (side > 0) == (view.metric(finding.metrics[0]).direction != "lower")
    trailer = view.label(finding.models[is_first_ahead])
    against = np.flatnonzero(effects.sign == -side)
    against = against[np.argsort(side * effects.estimate[against], kind="stable")]
    contests = (view.analysis.contests.get((task, finding.metrics[0]), []) for task in view.tasks)
    clear = sum(
        it.subject.names[it.models.index(it.winner)] == finding.models[is_first_ahead]
        for contest in contests
        for it in contest
        if it.winner and set(it.subject.names) == set(finding.models)
    )
    return f"{trailer} is ahead on {listed([view.label(t) for t in effects.draws[against]], 3)}" + (
        f", clearly so on {counted(clear, 'task')}." if clear else ", though not clearly."
    )


def overall_table(view: View, found: OverTasks, rows: int | None = None) -> TableBlock:
    """A row for each model. Only the IQM has its interval."""
    kept = list(dict.fromkeys([found.reference, *found.models]))[:rows]
    names = [name for name in found.models if name in kept]
    figures = {(it.model_name, it.statistic): it for it in found.aggregates}
    statistics = list(dict.fromkeys(it.statistic for it in found.aggregates))
    score = marked(view, found.metric, set(found.marks.values()))
    table: list[Row] = []
    for name in names:
        mark, cells = found.marks.get(name), list[Cell]([view.label(name)])
        if statistics:
            iqm, *others = (figures[name, statistic] for statistic in statistics)
            cells += [score(iqm.estimate, None, found.decimals, mark)]
            cells += [_span(iqm.interval, found.decimals)]
            cells += [Number(other.estimate, found.decimals) for other in others]
        else:
            cells += [score(found.mean_ranks[name], None, 2, mark), *_chance(found, name)]
        table.append(cells)
    beats = "beats" if view.metric(found.metric).has_better_end else "above"
    headings = [
        "mean rank",
        f"P({beats} {'baseline' if view.analysis.options.baseline else 'leader'})",
        "95% interval",
    ]
    if statistics:
        headings = ["IQM", "95% interval", *(STATISTICS[it] for it in statistics[1:])]
    columns = [Column(name, spare=place > 2) for place, name in enumerate(headings)]
    return TableBlock([Column("all tasks", is_text=True), *columns], table, keys=names)


def aggregates_table(view: View, found: OverTasks) -> TableBlock:
    """Every statistic, with both of its intervals."""
    rows: list[Row] = []
    for statistic, own in _by_statistic(found).items():
        heading = f"{STATISTICS[statistic]} of {_words(view, found)}"
        rows += [Divider(heading)] if len(own) > 1 else []
        rows += [
            [
                view.label(it.model_name) if len(own) > 1 else heading,
                Number(it.estimate, found.decimals),
                *(_span(ends, found.decimals) for ends in (it.interval, it.interval_over_tasks)),
            ]
            for it in own
        ]
    columns = map(Column, ("estimate", "on these tasks", "on tasks like these"))
    return TableBlock([Column("", is_text=True), *columns], rows)


def improvement_table(view: View, found: OverTasks) -> TableBlock:
    rows: list[Row] = [
        [pair.label, Number(pair.estimate, 2), _span(pair.interval, 2)]
        for pair in improvement_forest(view, found).rows
    ]
    columns = [Column("", is_text=True), Column("probability"), Column("95% interval")]
    better = Ends.of(view.metric(found.metric)).better
    return TableBlock(columns, rows, f"That on one task, a run of the first is {better}.")


def improvement_forest(view: View, found: OverTasks) -> Forest:
    rows = [
        Whisker(
            " over ".join(map(view.label, finding.models)),
            comparison.probability,
            comparison.probability_interval,
        )
        for finding in map(Finding.as_read, found.findings)
        if (comparison := finding.comparison)
    ]
    return Forest(Dimension("probability of improvement", ends=(-0.02, 1.02)), rows, 0.5)


def aggregate_forests(view: View, found: OverTasks) -> list[Forest]:
    return [
        Forest(
            _axis(f"{STATISTICS[statistic]} of {_words(view, found)}", found),
            [Whisker(view.label(it.model_name), it.estimate, it.interval) for it in own],
        )
        for statistic, own in _by_statistic(found).items()
    ]


def profile_traces(view: View, found: OverTasks) -> Traces:
    return Traces(
        _axis(_words(view, found), found),
        Dimension("share of runs above it", ends=(0, 1.02)),
        [
            Trace(view.label(name), profile.thresholds, profile.share, (profile.low, profile.high))
            for name, profile in found.profiles.items()
        ],
    )


def _axis(label: str, found: OverTasks) -> Dimension:
    return Dimension(label, found.decimals, metric=found.metric, is_normalised=found.is_normalised)


def _size_of_lead(view: View, finding: Finding) -> Iterator[str]:
    first, second = map(view.label, finding.models)
    here, elsewhere = finding.interval, finding.interval_over_tasks
    if finding.statistic == "iqm":
        text = f"In IQM, {first} − {second} is {effect(finding, finding.estimate)}"
        text += f" ({effect_ends(finding, here)} on these tasks" if here else ""
        text += f", {effect_ends(finding, elsewhere)} on tasks like these" * bool(
            here and elsewhere
        )
        yield text + ")" * bool(here) + "."
    if (comparison := finding.comparison) and comparison.probability is not None:
        beats = "beats" if view.metric(finding.metrics[0]).has_better_end else "is higher than"
        ends = " to ".join(map(percent, comparison.probability_interval or ()))
        yield (
            f"A run of {first} {beats} one of {second} with probability "
            f"{percent(comparison.probability)}{ends and f' ({ends})'}."
        )
    if caveat := caveat_of(finding):
        yield caveat
    if finding.is_settled and elsewhere:
        if elsewhere[0] * elsewhere[1] <= 0:
            yield "The lead is on these tasks, and may not carry over to tasks like these."
        elif finding.statistic != "iqm":
            yield "The lead holds on these tasks, and on tasks like these."
    if finding.hangs_on and finding.is_settled:
        yield view.shortened(hangs_on_sentence(finding))


def _chance(found: OverTasks, name: str) -> list[Cell]:
    finding = found.against.get(name)
    if finding is None:
        return ["", ""]
    facing = (finding if finding.models[0] == name else finding.turned()).comparison
    assert facing
    return [Number(facing.probability, 2), _span(facing.probability_interval, 2)]


def _by_statistic(found: OverTasks) -> dict[Statistic, list[Aggregate]]:
    grouped: dict[Statistic, list[Aggregate]] = {}
    for aggregate in found.aggregates:
        grouped.setdefault(aggregate.statistic, []).append(aggregate)
    return grouped


def _both_intervals(aggregate: Aggregate, decimals: int) -> str:
    both = {"these tasks": aggregate.interval, "tasks like these": aggregate.interval_over_tasks}
    known = ", ".join(f"{span(ends, decimals)} on {where}" for where, ends in both.items() if ends)
    return known and f" ({known})"


def _span(ends: tuple[float, float] | None, decimals: int) -> Cell:
    return Span(ends, decimals) if ends else ""


def _words(view: View, found: OverTasks) -> str:
    return "normalised " * found.is_normalised + view.analysis.words(found.metric)
