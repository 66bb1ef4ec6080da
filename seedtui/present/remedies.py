"""For whom, and what helps: subgroups and ensembles as sentences, tables and charts."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from seedtui.analysis.digits import number, percent
from seedtui.analysis.records import Ensemble, Subgroup
from seedtui.data.items import Items
from seedtui.present.blocks import Block, Heading, Paragraph
from seedtui.present.charts import Dimension, Points, Scatter, Trace, Traces
from seedtui.present.tables import Column, Divider, Number, Row, Span, TableBlock, cell_text
from seedtui.present.view import View
from seedtui.wording import counted, listed

NO_ENSEMBLES = "Ensembles need the predictions of four or more seeds, on the same test items."
_MOST_POINTS = 200_000


def averaging_sentence(view: View) -> str:
    """What the largest ensemble would buy the first underspecified model."""
    analysis, pair = view.analysis, view.pair
    if not (pair and analysis.underspecified):
        return ""
    model = analysis.underspecified[0]
    held_out, shifted = (_ensembles(view, model, it) for it in (pair.held_out, pair.shifted))
    if len(shifted) < 2 or not held_out:
        return ""
    one, many, decimals = shifted[0], shifted[-1], analysis.decimals[pair.shifted]
    text = f"{'A vote of' if many.by_vote else 'Averaging'} {many.size:,} seeds"
    text += f" of {view.label_of(model)}" if len(analysis.models) > 1 else ""
    text += f" would take the {analysis.words(pair.shifted)} SD from {number(one.sd, decimals)} "
    text += f"to {number(many.sd, decimals)}"
    gap = view.finding("gap", pair, model)
    before, after = held_out[0].mean - one.mean, held_out[-1].mean - many.mean
    if gap and gap.is_settled and before and after / before > 1 / 2:
        return f"{text}, but would not close the gap: it would be {number(abs(after), decimals)}."
    return f"{text}."


def ensembles(view: View) -> Iterator[Block]:
    analysis = view.analysis
    yield Heading("What would averaging seeds buy?")
    leading = [it for it in analysis.ensembles if it.metric in view.leading_metrics]
    rows: list[Row] = []
    for (model, metric), own in groupby(leading, lambda it: (it.model, it.metric)):
        found, decimals = list(own), analysis.decimals[metric]
        how = ", by majority vote" if found[0].by_vote else ""
        rows.append(Divider(view.of_model(model, analysis.words(metric) + how)))
        rows += [
            [
                it.size,
                *(Number(value, decimals) for value in (it.mean, it.sd)),
                Span(it.sd_interval, decimals),
                percent(it.disagreement, 1),
                " to ".join(percent(end, 1) for end in it.disagreement_interval or ()),
            ]
            for it in found
            if view.full or it.size in (1, 2, 3, 5, 10, 20, found[-1].size)
        ]
    names = ["seeds", "mean", "SD", "95% interval", "two disagree", "95% interval"]
    caption = "The SD is between ensembles in one draw. Intervals count only seed luck."
    yield _table(names, rows, caption, leading) if rows else Paragraph(NO_ENSEMBLES)


def ensemble_charts(view: View, found: Sequence[Ensemble]) -> list[Traces]:
    """Of one model and metric: the SD, the disagreement and the mean, against the size."""
    metric, sizes = found[0].metric, np.array([it.size for it in found], float)
    words, decimals = view.analysis.words(metric), view.analysis.decimals[metric]
    x = Dimension("seeds that vote" if found[0].by_vote else "seeds averaged", 0)
    ys = {
        "sd": Dimension(f"SD of {words}", decimals),
        "disagreement": Dimension("disagreement (%)", 3, is_percent=True),
        "mean": Dimension(words, decimals, metric=metric),
    }
    charts = []
    for name, y in ys.items():
        if getattr(found[0], name) is not None:
            low, high = np.transpose([getattr(it, f"{name}_interval") for it in found])
            trace = Trace("", sizes, np.array([getattr(it, name) for it in found]), (low, high))
            charts.append(Traces(x, y, [trace]))
    return charts


def instability_chart(items: Items, title: str) -> Scatter:
    """Each item's prediction under every seed, against its mean. Of very many, every nth item."""
    step = -(-items.values.size // _MOST_POINTS)
    values = items.values[:, ::step]
    means = np.broadcast_to(np.nansum(values, 0) / items.known[:, ::step].sum(0), values.shape)
    noun = "risk" if items.classes else "prediction"
    return Scatter(
        Dimension(f"mean {noun} over {counted(len(items.seeds), 'seed')}"),
        Dimension(f"{noun} under each seed"),
        [Points("", means.ravel(), values.ravel())],
        title=title + (f"; 1 item in {step:,}" if step > 1 else ""),
    )


def subgroups(view: View) -> Iterator[Block]:
    found = [it for it in view.analysis.subgroups if it.metric in view.leading_metrics]
    if found:
        yield Heading("For whom?")
        yield subgroup_table(view, found)


def brief_subgroups(view: View, most: int) -> list[Block]:
    """Of the first model: what is settled, in words, and then a table of some groups."""
    own = (it for it in view.analysis.subgroups if it.metric in view.leading_metrics)
    found = [it for it in own if it.model == view.analysis.subgroups[0].model]
    if not found:
        return []
    found.sort(key=lambda it: it.metric != view.luckiest_metric)
    settled = [it for it in found if {it.verdict, it.disagreement_verdict} & {"higher", "lower"}]
    parts = list(dict.fromkeys((it.metric, it.column) for it in (*settled, *found)))
    kept = sorted(found, key=lambda it: (parts.index((it.metric, it.column)), it not in settled))
    del kept[most:]
    table = subgroup_table(view, [it for it in found if it in kept])
    sentence = Paragraph(subgroup_sentence(view, found), "strong", most_lines=4)
    return [sentence, table, *view.rest(len(found), len(kept), "group")]


def subgroup_sentence(view: View, found: Sequence[Subgroup]) -> str:
    claims: dict[str, dict[str, None]] = {}
    for it in found:
        name = f"{it.column} {it.value}"
        if _standing(view, it) in ("worse", "lower"):
            claim = f"{view.analysis.words(it.metric)} is {_standing(view, it)}"
            claims.setdefault(claim, {})[name] = None
        if it.disagreement_verdict == "higher":
            claims.setdefault("seeds disagree more", {})[name] = None
    parts = [f"{claim} for {listed(names, 3)}" for claim, names in claims.items()]
    text = "These items cannot show that any group fares worse than the rest."
    if parts:
        text = f"Against the other items, {'; '.join(parts)}."
    elif all(it.verdict == "untested" for it in found):
        text = "No group has enough items, and others beside it, for a verdict on its score."
    return f"{view.label_of(found[0].model)}: {text}" if len(view.models) > 1 else text


def subgroup_lines(view: View, found: Sequence[Subgroup]) -> Iterator[str]:
    """The table's rows of one model and metric, for a narrow pane."""
    yield subgroup_sentence(view, found) if found else "This score has no items."
    for row, group in zip(subgroup_table(view, found).records, found, strict=True):
        value, items, score, gap, _, verdict, *unlike = map(cell_text, row)
        facts = [
            f"{score} on {items}",
            f"{gap} {verdict}".strip(),
            *(f"disagree {it}" for it in unlike),
        ]
        yield f"{group.column} {value}: {', '.join(facts)}"


def subgroup_table(view: View, found: Sequence[Subgroup]) -> TableBlock:
    rows: list[Row] = []
    for (model, metric, column), own in groupby(found, lambda it: (it.model, it.metric, it.column)):
        whose = f"{view.label_of(model)}: " if len(view.models) > 1 else ""
        rows.append(Divider(f"{whose}{view.analysis.words(metric)}, by {column}"))
        decimals = max(view.analysis.decimals[metric] - 1, 0)
        rows += [
            [
                it.value,
                it.items,
                Number(it.mean, decimals),
                "" if it.gap is None else Number(it.gap, decimals, signed=True),
                Span(it.interval, decimals, signed=True) if it.interval else "",
                _standing(view, it),
                percent(it.disagreement, 1)
                + {"higher": " more", "lower": " less"}.get(it.disagreement_verdict, ""),
            ]
            for it in own
        ]
    names = ["", "n", "score", "gap", "95% interval", "verdict", "disagree"]
    caption = "Each group against the rest. Verdicts allow for the groups' sizes and number."
    return _table(names, rows, caption, found)


def _standing(view: View, group: Subgroup) -> str:
    metric = view.metric(group.metric)
    if group.verdict not in ("higher", "lower"):
        untested = "no others" if group.gap is None and group.mean is not None else "too few"
        return "cannot tell" if group.verdict == "unsettled" else untested
    if not metric.has_better_end:
        return group.verdict
    return "better" if group.verdict == metric.direction else "worse"


def _table(
    names: list[str], rows: list[Row], caption: str, found: Sequence[Ensemble | Subgroup]
) -> TableBlock:
    """Without the last columns, those of the disagreement, where the predictions are numbers."""
    if all(it.disagreement is None for it in found):
        names = names[: next(i for i, name in enumerate(names) if "disagree" in name)]
    texts = "", "verdict", "disagree"
    columns = [Column(it, is_text=it in texts, spare=it == "95% interval") for it in names]
    return TableBlock(
        columns, [it if isinstance(it, Divider) else it[: len(names)] for it in rows], caption
    )


def _ensembles(view: View, model: str, metric: str) -> list[Ensemble]:
    return [it for it in view.analysis.ensembles if (it.model, it.metric) == (model, metric)]
