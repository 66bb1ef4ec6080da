"""The first screen, which is the first page with room for every row."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from seedtui.analysis import Analysis
from seedtui.data.scores import MODEL, SEED
from seedtui.present.answer import answer
from seedtui.present.blocks import Paragraph
from seedtui.present.browsing.listings import Listing, listing_of
from seedtui.present.browsing.snapshot import Snapshot
from seedtui.present.charts import Strips
from seedtui.present.main_table import has_a_row_a_task, main_table
from seedtui.present.page.first import asides, cautions, first_strips, reading_note
from seedtui.present.page.seeds import commonest_failure
from seedtui.present.phrases import chance_sentence, counts_phrase, methods_sentence, shape_phrase
from seedtui.present.printed import printed_page
from seedtui.present.tasks import overall_table
from seedtui.present.view import View
from seedtui.wording import named

METRIC = "metric"

_MOST_METRICS = 12
_MOST_STRIPS = 40


@dataclass(frozen=True, eq=False)
class Opening:
    reading: Sequence[str]
    answer: Sequence[str]
    caption: str
    listing: Listing
    """Its rows are metrics, or models by name."""
    strips: Strips | None
    warnings: Sequence[Paragraph]
    asides: Sequence[str]


@lru_cache(maxsize=2)
def opening(snapshot: Snapshot) -> Opening:
    view, analysis = snapshot.view, snapshot.analysis
    has_scores = bool(analysis.counts.finished and analysis.metrics)
    warnings = [Paragraph(view.shortened(note), "caution") for note in cautions(view)]
    return Opening(
        reading_note(analysis),
        answer_of(view),
        *(_table(view) if has_scores else ("", Listing())),
        first_strips(view, _MOST_STRIPS) if has_scores else None,
        [*warnings * has_scores, *commonest_failure(view)],
        asides(view),
    )


def notes_by_heading(snapshot: Snapshot) -> dict[str, Sequence[str]]:
    analysis, first = snapshot.analysis, opening(snapshot)
    return {
        "Cautions": [warning.text for warning in first.warnings],
        "Beside the answer": [aside for aside in first.asides if aside not in analysis.notes],
        "Assumed, skipped or left out": analysis.notes,
        "By chance alone": [chance_sentence(analysis)] if analysis.chance else [],
        "Methods": [methods_sentence(analysis)],
    }


def answer_of(view: View) -> list[str]:
    if view.analysis.printed is None:
        return answer(view)
    paragraphs = (block for block in printed_page(view.analysis) if isinstance(block, Paragraph))
    return [paragraph.text for paragraph in paragraphs if paragraph.tone == "strong"][:1]


def size_phrase(analysis: Analysis, *, is_live: bool = False) -> str:
    """A live sweep counts its own trials, sooner than a report can."""
    if analysis.printed is not None:
        return "a printed table"
    beside = analysis.scores.roles.beside
    size = shape_phrase(analysis) if is_live else counts_phrase(analysis)
    return f"{size}, beside {named(SEED, *beside)}" if beside else size


def caption(view: View) -> str:
    is_repeated = view.analysis.counts.finished > len(view.analysis.models)
    return f"Mean ± SD over {view.unit}s" if is_repeated else ""


def _table(view: View) -> tuple[str, Listing]:
    analysis, overall = view.analysis, view.over_tasks
    if len(view.tasks) > 1:
        if overall and (overall.aggregates or overall.findings):
            return "", listing_of(overall_table(view, overall), MODEL)
        if has_a_row_a_task(view):
            return "", Listing()
        return caption(view), listing_of(main_table(view, view.metrics), MODEL)
    if len(analysis.models) == 1:
        return caption(view), listing_of(main_table(view, view.metrics), METRIC)
    table = main_table(view, view.metrics[:_MOST_METRICS])
    names = [analysis.scores.model_of[model].name for model in table.keys]
    return caption(view), listing_of(table, MODEL, names)
