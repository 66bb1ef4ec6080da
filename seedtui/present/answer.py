"""The answer in plain words: the range, or who leads and by how much, or that seeds cannot tell."""

from collections import Counter
from collections.abc import Iterator, Sequence

from seedtui.analysis.digits import decimals_for, number, span
from seedtui.analysis.finding import Finding
from seedtui.analysis.result import Analysis
from seedtui.analysis.standings import Standing
from seedtui.present.numbers import effect, effect_ends
from seedtui.present.phrases import (
    Ends,
    counted_span,
    lasting_phrase,
    pinned_sentence,
    range_sentence,
)
from seedtui.present.printed import printed_headline
from seedtui.present.tasks import overall_answer
from seedtui.present.view import View
from seedtui.present.vocabulary import caveat_of, scope_of, words_of
from seedtui.wording import counted, listed, named

RELIANCE = "Reliance is the share of predictions that flip when one input is changed."
_MATTERS = {
    "no": "That is inside the margin.",
    "yes": "That is beyond the margin.",
    "unsettled": "It may or may not be inside the margin.",
}


def headline(analysis: Analysis) -> str:
    """In one line: the leading model's ranges, for the leading pair or else the leading metric."""
    if analysis.scores.doubts:
        return analysis.scores.doubts[0].question
    if analysis.printed:
        return printed_headline(analysis)
    models, pairs = analysis.models, analysis.pairs
    leading = (pairs[0].held_out, pairs[0].shifted) if pairs else analysis.metrics[:1]
    rows = [analysis.overall.get(model, metric) for model in models[:1] for metric in leading]
    sentences = [
        range_sentence(
            row,
            analysis.words(row.metric),
            analysis.decimals[row.metric],
            one_draw=analysis.one_draw,
        )
        for row in rows
        if row and row.n
    ]
    if not sentences:
        return "No leading score" if analysis.overall.columns["n"].any() else "No scores yet"
    return (f"{models[0]}: " if len(models) > 1 else "") + "; ".join(sentences)


def answer(view: View) -> list[str]:
    """What the results mean, and then a paragraph for each leading metric."""
    analysis = view.analysis
    if not (analysis.counts.finished and analysis.metrics):
        return ["No trial has a score."]
    first, *others = view.leading_metrics
    if len(analysis.models) == 1:
        (model,), reliance = analysis.models, view.leading_reliance
        ranges = [_range(view, model, it) for it in dict.fromkeys([first, *others, *reliance])]
        return list(filter(None, [_meaning(view, model), *ranges, *[RELIANCE for _ in reliance]]))
    task, *more = [t for t in view.tasks if view.standings(t, first).models] or [*view.tasks][:1]
    if more:
        overall = overall_answer(view, view.over_tasks) if view.over_tasks else ""
        return list(filter(None, [overall, _task_by_task(view, first)]))
    compared = {ranking.metric for ranking in analysis.rankings}
    return [_contest(view, task, m) for m in (first, *(compared & set(others[-1:])))]


def spread_sentence(view: View) -> str:
    """How much wider the seeds lie on the shifted score, in each model."""
    analysis, pair = view.analysis, view.pair
    found = [view.finding("spread_ratio", pair, model) for model in analysis.models if pair]
    ratios = [finding.estimate for finding in found if finding and finding.estimate]
    if not (pair and ratios):
        return ""
    ends = dict.fromkeys(map(_times, (min(ratios), max(ratios))))
    return (
        f"Seeds spread {' to '.join(ends)} times as wide on {analysis.words(pair.shifted)} as on "
        f"{analysis.words(pair.held_out)}{', in this one data set' * analysis.one_draw}."
    )


def lasting_sentence(view: View) -> str:
    """From when the leading model leads. With several tasks, that is over all of them."""
    leader = view.models[0] if len(view.tasks) == 1 else view.model_names[0]
    own = (
        it for it in view.analysis.lasting if (it.metric, it.leader) == (view.metrics[0], leader)
    )
    return next((view.shortened(lasting_phrase(view.analysis, lead)) for lead in own), "")


def pinned_answer(view: View) -> str:
    """Of the first model that has the pinned seed."""
    analysis, metric = view.analysis, view.luckiest_metric
    for model in view.models if len(analysis.pinned) else ():
        rows = [row for draw in analysis.draws if (row := analysis.pinned.get(model, draw, metric))]
        whose = f"{view.label_of(model)}: " * (len(analysis.models) > 1)
        if len(rows) == 1:
            where = f"{named('draw', rows[0].draw)}: " * (not analysis.one_draw)
            return whose + where + pinned_sentence(analysis, rows[0])
        if rows:
            ranks = span((min(r.rank for r in rows), max(r.rank for r in rows)), 0)
            return (
                f"{whose}On {analysis.words(metric)}, {named('seed', rows[0].seed)} ranks {ranks} "
                f"of {counted_span([row.of for row in rows], 'seed')}, over {len(rows):,} draws."
            )
    return ""


def _meaning(view: View, model: str) -> str:
    """How much the seed matters to one model, and whether more so on the shifted score."""
    analysis, pair = view.analysis, view.pair
    ratio = pair and view.finding("spread_ratio", pair, model)
    if ratio and ratio.is_settled:
        held_out, shifted = map(analysis.words, ratio.metrics)
        how = f"less than the {held_out} score"
        if ratio.evidence.side > 0:
            how = (
                f"{_times(ratio.estimate or 1)} times as far as the {held_out} score, so a steady "
                f"{held_out} score hides luck"
            )
        scope = scope_of(ratio)
        return f"Changing only the seed moves the {shifted} score {how}. Expect that {scope}."
    rows = (analysis.overall.get(model, metric) for metric in view.leading_metrics)
    moves = [
        (analysis.words(row.metric), number(row.widest_spread, analysis.decimals[row.metric]))
        for row in rows
        if row and row.widest_spread
    ]
    if not moves:
        return ""
    each = [" moves by as much as ".join(moves[0]), *map(" by ".join, moves[1:])]
    text = f"From one {analysis.scores.design.repeat} to another, {listed(each)}."
    if ratio and ratio.verdict == "unsettled":
        text += f" These {view.draw_noun}s cannot tell on which the seed really matters more."
    return text


def _times(ratio: float) -> str:
    return number(ratio, int(ratio < 9.95))


def _range(view: View, model: str, metric: str) -> str:
    analysis = view.analysis
    words, decimals = analysis.words(metric), analysis.decimals[metric]
    row, overall = view.standing(model, metric), analysis.overall.get(model, metric)
    if not (row and overall):
        return f"{words} has no score."
    if view.unit == "draw" and analysis.seeds_varied:
        return range_sentence(overall, words, decimals, one_draw=False)
    mean, count = number(row.mean, decimals), counted(row.n, view.unit)
    if (over := view.over_items(model, metric)) and over.interval:
        mean = f"{number(over.mean, decimals)} ({span(over.interval, decimals)})"
        items = counted(over.items, "item")
        if row.n == 1:
            return f"{words} is {mean} over {items}, for this checkpoint: seed luck is unknown."
        return f"{words} is {mean}, counting the luck of {items} and {count}."
    if row.n == 1:
        return f"{words} is {mean} in one trial, which cannot show how much was luck."
    if not row.sd:
        return f"{words} is {mean} in each of {count}."
    ends = span((overall.min, overall.max), decimals)
    return f"{words} is {mean} ± {number(row.sd, decimals)} over {count}, from {ends}."


def _contest(view: View, task: str, metric: str) -> str:
    words, ends = view.analysis.words(metric), Ends.of(view.metric(metric))
    found = view.standings(task, metric)
    if not found.models:
        return f"{words} has no score."
    top, rivals = found.models[0], [s for s in found.models if s.mark and s.finding]
    if not (rivals and found.reference):
        score = number(top.mean, view.analysis.decimals[metric])
        text = f"{view.label_of(top.model)} has the {ends.best} {words}, {score}."
        is_thin = sum(standing.n > 1 for standing in found.models) < min(2, len(found.models))
        return text + " One trial of a model cannot tell a lead from luck." * is_thin
    if view.analysis.options.baseline:
        return " ".join(_against_baseline(view, metric, found.reference, rivals))
    text = " ".join(filter(None, _lead(view, metric, found.reference, rivals)))
    if top.model != found.reference and top.mark != "ahead":
        text += f" {view.label_of(top.model)} is {ends.better} still, but in one trial."
    return text


def _lead(view: View, metric: str, model: str, rivals: Sequence[Standing]) -> Iterator[str]:
    words, ends = view.analysis.words(metric), Ends.of(view.metric(metric))
    if ahead := next((it for it in rivals if it.mark == "ahead"), None):
        yield from _upset(view, model, ahead)
        return
    rivals = sorted(rivals, key=lambda it: it.n == 1 and not view.over_items(it.model, metric))
    leader, second, finding = (
        view.label_of(model),
        view.label_of(rivals[0].model),
        rivals[0].finding,
    )
    assert finding
    tied = [view.label_of(it.model) for it in rivals if it.mark in ("tied", "unplaced")]
    margin = _size_of_lead(finding)
    level = [view.label_of(it.model) for it in rivals if it.finding and it.finding.estimate == 0]
    if level:
        score = number(rivals[0].mean, view.analysis.decimals[metric])
        who = listed([leader, *level]) if len(level) <= 2 else counted(len(level) + 1, "model")
        yield f"{who} tie for the {ends.best} mean {words}, {score}."
        if len(tied) > len(level):
            others = counted(len(tied) - len(level), "other")
            yield f"These {view.evidence_words} cannot tell them from {others}."
        return
    if not tied:
        yield f"{leader} is {ends.best} on {words}, by {margin} over {second}, {scope_of(finding)}."
    elif finding.verdict == "reverses":
        yield f"On {words} it depends on the draw whether {leader} or {second} is {ends.better}."
    elif len(tied) == len(rivals):
        yield f"On {words} these {view.evidence_words} cannot tell which model is {ends.best}."
    else:
        others = listed(tied) if len(tied) <= 2 else f"{len(tied):,} others"
        yield (
            f"{leader} has the {ends.best} mean {words}, but these {view.evidence_words} cannot "
            f"tell it from {others}."
        )
    if tied and finding.estimate:
        yield f"{leader} leads {second} by {margin}."
    if metric == view.leading_metrics[0] or not tied:
        yield from _provisos(view, finding)
    held_back = any(it.finding and it.finding.is_held_back for it in rivals)
    if held_back and not finding.is_held_back and metric == view.leading_metrics[0]:
        yield f"With this many models, even larger leads need more {view.evidence_words}."


def _upset(view: View, leader: str, rival: Standing) -> Iterator[str]:
    """A rival beats the leader: with its only trial, or on most seeds though not in the mean."""
    finding = rival.finding
    assert finding
    yield f"{view.shortened(words_of(finding).claim(finding.evidence.side))}, {scope_of(finding)}."
    lead = f"by {_size_of_lead(finding)}"
    if rival.n == 1:
        yield f"It leads {lead}, in one trial. {caveat_of(finding)}"
    else:
        yield f"But a few seeds lie far out, and the mean favours {view.label_of(leader)}, {lead}."


def _against_baseline(
    view: View, metric: str, baseline: str, rivals: Sequence[Standing]
) -> Iterator[str]:
    ends = Ends.of(view.metric(metric))
    opening, name = f"On {view.analysis.words(metric)},", view.label_of(baseline)
    claims = {
        "ahead": f"{{who}} {{be}} {ends.better} than {{baseline}}",
        "behind": f"{{who}} {{be}} {ends.worse} than {{baseline}}",
        "tied": f"these {view.evidence_words} cannot tell {{who}} from {{baseline}}",
    }
    parts = []
    for mark, claim in claims.items():
        own = [rival for rival in rivals if rival.mark == mark]
        names = [view.label_of(rival.model) for rival in own]
        who = listed(names) if len(own) <= 2 else counted(len(own), "model")
        text = claim.format(who=who, be="is" if len(own) == 1 else "are", baseline=name)
        if len(own) == 1 and (finding := own[0].finding):
            text += f": {effect(finding, finding.estimate)}"
            text += f" ({effect_ends(finding, finding.interval)})" if finding.interval else ""
        parts += [text] if own else []
    settled = [it.finding for it in rivals if it.finding and it.finding.is_settled]
    yield f"{opening} {'; '.join(parts)}."
    yield from (f"Expect that {scope_of(finding)}." for finding in settled[:1])
    if rivals[0].finding and (metric == view.leading_metrics[0] or len(rivals) == 1):
        yield from filter(None, _provisos(view, rivals[0].finding))


def _size_of_lead(finding: Finding) -> str:
    """Positive, whichever end is better and whichever model is named first."""
    size = number(abs(finding.estimate or 0), finding.decimals)
    if finding.interval is None:
        return size
    low, high = sorted(end if (finding.estimate or 0) > 0 else -end for end in finding.interval)
    return f"{size} ({effect_ends(finding, (low, high))})"


def _provisos(view: View, finding: Finding) -> Iterator[str]:
    yield caveat_of(finding)
    if finding.verdict == "on_average" and finding.tally and not _are_samples(finding):
        agreeing = int((finding.signs * finding.evidence.side > 0).sum())
        count = counted(sum(finding.tally), view.unit)
        yield f"It goes that way in {agreeing:,} of {count}."
    if finding.matters:
        yield _MATTERS[finding.matters]


def _are_samples(finding: Finding) -> bool:
    """One model's repeated answers, of which the first of each model have nothing in common."""
    return finding.evidence.items is not None and finding.evidence.items.are_samples


def _widest_task(view: View, metric: str) -> str:
    """With nothing to compare, the range that is widest for the size of its scores."""
    analysis, rows = (
        view.analysis,
        (view.analysis.overall.get(model, metric) for model in view.models),
    )
    ends = {
        row.model: (row.min, row.max)
        for row in rows
        if row and row.min is not None and row.max is not None
    }
    widths = {
        model: (high - low) / max(-low, high) for model, (low, high) in ends.items() if low < high
    }
    text = analysis.words(metric)
    if not widths:
        return f"{text} does not vary within a task, which cannot show how much was luck."
    model = max(widths, key=widths.__getitem__)
    decimals = decimals_for(max(map(abs, ends[model])), 0)
    return (
        f"{text} varies most, for its size, on {view.label(analysis.scores.task_of[model])}: "
        f"from {span(ends[model], decimals)}."
    )


def _task_by_task(view: View, metric: str) -> str:
    analysis, ends = view.analysis, Ends.of(view.metric(metric))
    words, tasks = analysis.words(metric), counted(len(view.tasks), "task")
    if all(len(models) == 1 for models in view.tasks.values()):
        return _widest_task(view, metric)
    wins: Counter[str] = Counter()
    for task in view.tasks:
        marks = {s.model: s.mark for s in view.standings(task, metric).models}
        if analysis.options.baseline:
            winners = [model for model, mark in marks.items() if mark == "ahead"]
        else:
            is_clear = set(marks.values()) - {None} == {"best", "behind"}
            winners = [model for model, mark in marks.items() if mark == "best" and is_clear]
        wins.update(view.label(analysis.scores.model_of[model].name) for model in winners)
    claim = ends.best
    if baseline := analysis.options.baseline:
        claim = f"{ends.better} than {view.label(baseline)}"
    if not wins:
        return f"Task by task, these {view.evidence_words} show no model to be {claim} on {words}."
    (first, count), *others = wins.most_common()
    parts = [f"{first} is clearly {claim} on {words} in {count:,} of {tasks}"]
    return f"Task by task, {listed([*parts, *(f'{name} in {n:,}' for name, n in others)], 3)}."
