"""Across settings: does each finding survive, and which setting is steadier over seeds?"""

from collections.abc import Iterator, Sequence

from seedtui.analysis.digits import decimals_for, span
from seedtui.analysis.finding import Finding
from seedtui.analysis.metric_pairs import AcrossSettings
from seedtui.present.blocks import BlankLine, Block, Paragraph
from seedtui.present.numbers import effect, effect_ends
from seedtui.present.phrases import verdict_word
from seedtui.present.tables import Cell, Column, Number, TableBlock
from seedtui.present.view import View
from seedtui.present.vocabulary import scope_of, words_of
from seedtui.wording import counted

_MOST_SETTINGS = 12
_HEADINGS = {"spread_ratio": "wider", "correlation": "r", "selection": "picking"}
_KEY = (
    "Signs and verdicts; ? is not settled. gap: held out − shifted. wider: the shifted spread. "
    "r, reliance: correlations with shifted. picking: the gain from the best held-out seed."
)
_VERDICTS = {"holds": "holds", "on_average": "on avg.", "reverses": "reverses"}


def findings_by_setting(view: View) -> Iterator[Block]:
    """A row for each setting and a column for each leading finding, and what changes sign."""
    found = [it for it in view.analysis.across_settings if view.leads_with(it.findings[0])]
    if not found:
        return
    models = view.analysis.scores.models
    for ratio in (it for it in found if it.kind == "spread_ratio"):
        wider = sum(it.is_settled and it.evidence.side > 0 for it in ratio.findings)
        claim = f"that seeds{words_of(ratio.findings[0]).positive.removeprefix('Seeds')}."
        who = (
            f"{wider:,} of {counted(len(models), 'setting')} show" if wider else "No setting shows"
        )
        yield Paragraph(f"{who} {claim}", "strong")
    cells = [{it.models[0]: _cell(it) for it in column.findings} for column in found]
    shown = {model: _parts(view, model) for model in view.some(models, _MOST_SETTINGS)}
    names = list(dict.fromkeys(name for parts in shown.values() for name in parts))
    yield TableBlock(
        [Column(it, is_text=True) for it in (*names, *(_heading(view, it) for it in found))],
        [
            [*(parts.get(name, "") for name in names), *(own.get(model, "") for own in cells)]
            for model, parts in shown.items()
        ],
        _KEY,
    )
    yield from view.rest(len(models), len(shown), "setting")
    for it in (it for it in found if it.sign_changes):
        text = f"{words_of(it.findings[0]).title} The sign changes across settings"
        clear = "and is settled both ways" if it.is_settled_both_ways else "which may be luck"
        yield Paragraph(f"{text}, {clear}.", "caution")
    yield BlankLine()


def _parts(view: View, model: str) -> dict[str, str]:
    scores = view.analysis.scores
    own, families = scores.model_of[model], {it.family for it in scores.model_of.values()}
    parts = {"task": scores.task_of[model], "model": own.family if len(families) > 1 else ""}
    return {name: view.label(text) for name, text in {**parts, **own.settings}.items() if text}


def _heading(view: View, found: AcrossSettings) -> str:
    name = _HEADINGS.get(found.kind, found.kind)
    is_of_reliance = found.metrics[0] in view.leading_reliance
    return ("! " if found.sign_changes else "") + ("reliance" if is_of_reliance else name)


def _cell(finding: Finding) -> str:
    sign = {1: "+", -1: "−"}.get(finding.evidence.side, "0")
    word = _VERDICTS.get(finding.verdict, "?")
    return word if finding.verdict in ("reverses", "undefined") else f"{sign} {word}"


def steadiness_sentence(view: View) -> str:
    """The largest settled difference in the SD over seeds."""
    settled = [it for it in _steadiness(view) if it.is_settled and it.interval]
    if not settled:
        return ""
    it = settled[0]
    estimate, low, high = (
        end**it.evidence.side for end in (it.estimate or 1, *(it.interval or ()))
    )
    return view.shortened(
        f"{words_of(it).claim(it.evidence.side)}: its SD over seeds is {estimate:.1f} times "
        f"smaller ({span((min(low, high), max(low, high)), 1)}). Expect that {scope_of(it)}."
    )


def steadiness_table(view: View, most: int) -> list[Block]:
    """Each model's SD over seeds, against that of the model that the others meet."""
    found = _steadiness(view)
    if not found or view.analysis.one_draw or len(view.tasks) > 1:
        return []
    reference, metric = found[0].models[1], found[0].metrics[0]
    sd = {
        model: view.analysis.overall.get(model, metric)
        for model in (reference, *(it.models[0] for it in view.some(found, most)))
    }
    sds = {model: row.seed_sd for model, row in sd.items() if row and row.seed_sd}
    decimals = max(view.analysis.decimals[metric], decimals_for(1, min(sds.values(), default=0)))
    judged: dict[str, Sequence[Cell]] = {
        it.models[0]: [
            effect(it, it.estimate),
            effect_ends(it, it.interval),
            ("! " if it.sign_changes else "") + verdict_word(it),
        ]
        for it in found
    }
    columns = [Column(f"{view.analysis.words(metric)} over seeds", is_text=True), Column("SD")]
    columns += [Column("ratio"), Column("95% interval"), Column("verdict", is_text=True)]
    rows = [
        [view.label_of(model), Number(value, decimals), *judged.get(model, ["", "", ""])]
        for model, value in sds.items()
    ]
    return [TableBlock(columns, rows), *view.rest(len(found), len(sd) - 1, "model")]


def _steadiness(view: View) -> list[Finding]:
    """On the score that a seed should move most, the largest difference first."""
    own = (it for it in view.analysis.findings if it.kind == "steadiness" and it.estimate)
    leading = (it for it in own if it.metrics == (view.luckiest_metric,))
    return sorted(leading, key=lambda it: -abs(it.evidence.mean))
