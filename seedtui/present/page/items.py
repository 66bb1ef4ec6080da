"""What the test items add: each mean's interval, pass@k, and whether to add seeds or items."""

from collections.abc import Iterator, Sequence

from seedtui.analysis.digits import percent
from seedtui.analysis.records import OverItems
from seedtui.present.blocks import BlankLine, Block, Heading, Paragraph
from seedtui.present.tables import Cell, Column, Number, Span, TableBlock
from seedtui.present.view import View

_MOST_MODELS = 20
_SOME_K = (1, 2, 3, 4, 5, 10, 100)


def items(view: View) -> Iterator[Block]:
    """The section: every metric of every model."""
    tables = [(it, own) for it in view.metrics if (own := _rows(view, it))]
    yield from [Heading("Items")] if tables else []
    for metric, own in view.some(tables, 4):
        shown = view.some(own, _MOST_MODELS)
        yield _means(view, metric, shown)
        yield from view.rest(len(own), len(shown), "model")
        if len(own) == 1 and _has_attempts(own[0]):
            yield from (BlankLine(), _passes(own[0]))
        yield BlankLine()
    if sentence := noise_sentence(view):
        yield Paragraph(sentence)


def brief(view: View, most: int) -> list[Block]:
    """For the first page: what its main table lacks of the leading metric."""
    own = _rows(view, view.metrics[0]) if len(view.tasks) == 1 else []
    if len(own) == 1:
        return [_passes(own[0])] if _has_attempts(own[0]) else []
    return [_means(view, view.metrics[0], own[:most])] if own else []


def noise_sentence(view: View) -> str:
    """How the noise of the leading comparison divides, or else that of the leading mean."""
    metric, model = view.metrics[0], view.models[0]
    if len(view.tasks) > 1 or (over := view.over_items(model, metric)) is None:
        return ""
    rivals = view.standings(next(iter(view.tasks)), metric).models
    lead = next((it.finding.evidence.items for it in rivals if it.finding), None)
    if (noise := (lead or over).noise) is None:
        return ""
    unit = view.unit
    by_items, by_seeds = noise.narrowing(items=2), noise.narrowing(seeds=2)
    advice = "Add items" if by_items > by_seeds else f"Add {unit}s"
    advice = "Add either" if percent(by_items) == percent(by_seeds) else advice
    return (
        f"Of the noise in {'the difference' if lead else 'the mean'}, {percent(noise.items)} is "
        f"the items, {percent(noise.seeds)} the {unit}s, and {percent(noise.both)} each {unit}'s "
        f"luck on each item. {advice}: twice the items would narrow its interval by "
        f"{percent(by_items)}, and twice the {unit}s by {percent(by_seeds)}."
    )


def _rows(view: View, metric: str) -> list[OverItems]:
    return [over for model in view.models if (over := view.over_items(model, metric))]


def _has_attempts(over: OverItems) -> bool:
    return not over.are_predictions and len(over.pass_at_k or ()) > 1


def _means(view: View, metric: str, own: Sequence[OverItems]) -> TableBlock:
    decimals = view.analysis.decimals[metric]
    k = min(len(it.pass_at_k or ()) for it in own) if all(map(_has_attempts, own)) else 0
    rows: list[list[Cell]] = [
        [
            view.label_of(it.model),
            it.items,
            Number(it.mean, decimals),
            Span(it.interval, decimals),
            *(Number(rates[k - 1], 3) for rates in (it.pass_at_k, it.pass_all_k) if k and rates),
        ]
        for it in own
    ]
    names = ["items", "mean", "95% interval", *([f"pass@{k}", f"all of {k}"] if k else [])]
    return TableBlock(
        [Column(view.analysis.words(metric), is_text=True), *map(Column, names)], rows
    )


def _passes(over: OverItems) -> TableBlock:
    rates = {"any passes (pass@k)": over.pass_at_k or (), "all pass": over.pass_all_k or ()}
    most = len(over.pass_at_k or ())
    counts = [*[k for k in _SOME_K if k < most][-6:], most]
    rows: list[list[Cell]] = [
        [name, *(Number(own[k - 1], 3) for k in counts)] for name, own in rates.items()
    ]
    return TableBlock(
        [Column("Of k attempts", is_text=True), *(Column(f"k={k}") for k in counts)], rows
    )
