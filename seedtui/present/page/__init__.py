"""Which sections a page has, and in what order. Each section turns a View into blocks."""

from collections.abc import Callable, Collection, Iterator

from seedtui.analysis.result import Analysis, Part
from seedtui.present import remedies
from seedtui.present.blocks import BlankLine, Block, Heading, Measure, Paragraph
from seedtui.present.page import (
    benchmark,
    disagreement,
    findings,
    items,
    luck,
    models,
    questions,
    ranges,
    ratios,
    seeds,
    splits,
    summaries,
)
from seedtui.present.page.asking import asking_page
from seedtui.present.page.first import first_page, opening, reading_note
from seedtui.present.paper import paper_table
from seedtui.present.phrases import chance_sentence, methods_sentence
from seedtui.present.printed import printed_page
from seedtui.present.view import View

Section = Callable[[View], Iterator[Block]]

WHOLE_NAMES = 60


def _notes(view: View) -> Iterator[Block]:
    analysis = view.analysis
    remarks = [note for note in analysis.notes if note not in reading_note(analysis)]
    yield from seeds.failures(view)
    if analysis.cautions or remarks or analysis.chance:
        yield Heading("Notes")
    yield from (Paragraph(caution, "caution") for caution in analysis.cautions)
    if analysis.chance:
        yield Paragraph(chance_sentence(analysis))
    yield from map(Paragraph, remarks)


SECTIONS: dict[str, Section] = {
    "tasks": benchmark.over_tasks,
    "curves": benchmark.curves,
    "settings": benchmark.settings,
    "findings": findings.findings,
    "ranges": ranges.ranges,
    "items": items.items,
    "subgroups": remedies.subgroups,
    "ratios": ratios.ratios,
    "pinned": luck.pinned,
    "models": models.comparisons,
    "splits": splits.splits,
    "summaries": summaries.by_draw,
    "effects": findings.by_draw,
    "ranking": models.every_ranking,
    "best": luck.best_seed,
    "influence": questions.influence,
    "noise": questions.noise,
    "needed": questions.needed,
    "disagreement": disagreement.disagreement,
    "ensembles": remedies.ensembles,
    "seeds": seeds.every_seed,
    "notes": _notes,
}
IN_FULL = frozenset(
    {
        "tasks",
        "curves",
        "settings",
        "findings",
        "ranges",
        "items",
        "subgroups",
        "ratios",
        "pinned",
        "models",
        "splits",
        "notes",
    }
)


def parts_needed(analysis: Analysis, sections: Collection[str]) -> set[Part]:
    """What the second pass must add before this page can be made."""
    has_means = "ranges" in sections and bool(analysis.one_draw or analysis.scores.design.splitter)
    needs: dict[Part, bool] = {
        "intervals": has_means
        or "summaries" in sections
        or (len(analysis.models) == 1 and analysis.one_draw),
        "curves": bool(analysis.scores.curves),
        "splits": "splits" in sections,
        "disagreement": "disagreement" in sections,
        "averaging": True,
        "ensembles": "ensembles" in sections,
        "leading_subgroups": True,
    }
    return {part for part, is_needed in needs.items() if is_needed}


def page(
    analysis: Analysis,
    sections: Collection[str],
    measure: Measure,
    *,
    full: bool = False,
    as_document: bool = False,
) -> Iterator[Block]:
    """A document is read away from the command line, so it always states its methods."""
    if analysis.scores.doubts:
        yield from asking_page(analysis, full=full)
        return
    if analysis.printed:
        yield from printed_page(analysis, None if full or sections or as_document else measure)
        return
    view = View(analysis, full, WHOLE_NAMES)
    has_scores = analysis.counts.finished and analysis.metrics
    if full:
        yield from opening(view)
        yield from (BlankLine(), paper_table(view)) if has_scores and not view.over_tasks else ()
    else:
        yield from first_page(analysis, measure)
    for name, section in SECTIONS.items():
        if name in sections and (has_scores or name in ("seeds", "notes")):
            yield from section(view)
    if as_document or "notes" in sections:
        yield Heading("Methods")
        yield Paragraph(methods_sentence(analysis))
