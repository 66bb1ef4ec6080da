"""The first page: it answers, and then shows as much as there is room for."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import IntEnum, auto
from typing import NamedTuple

from seedtui.analysis.finding import Finding
from seedtui.analysis.result import Analysis
from seedtui.data.notes import READ_AS, Note
from seedtui.present.answer import (
    RELIANCE,
    answer,
    lasting_sentence,
    pinned_answer,
    spread_sentence,
)
from seedtui.present.blocks import (
    PAGE_LINES,
    BlankLine,
    Block,
    Entry,
    Hint,
    Measure,
    Paragraph,
    Title,
)
from seedtui.present.charting import strips_by_metric, strips_by_model
from seedtui.present.charts import Strips
from seedtui.present.main_table import main_table
from seedtui.present.names import short_paths
from seedtui.present.page import findings, items, ratios, seeds, settings
from seedtui.present.phrases import shape_phrase
from seedtui.present.remedies import averaging_sentence, brief_subgroups
from seedtui.present.tasks import aggregates_table, exceptions, overall_table
from seedtui.present.view import View
from seedtui.wording import counted, listed

_BEARING = frozenset(
    {
        "assumed_share",
        "selected",
        "threshold",
        "can_select",
        "no_common_scale",
        "one_checkpoint",
        "stopped_early",
        "reproducible",
        "rows_used",
        "groups_parted",
        "item_groups",
    }
)
"""The codes of the remarks that bear on the answer."""

_LINES = 6
"""The most of one paragraph."""
_MOST_FINDINGS, _MOST_FLAGS, _MOST_ROWS = 5, 4, 30


class _Part(IntEnum):
    """From the top of the page down."""

    OPENING = auto()
    SUBGROUPS = auto()
    FINDINGS = auto()
    ALL_TASKS = auto()
    TABLE = auto()
    ITEMS = auto()
    DRAWS = auto()
    STRIPS = auto()
    NOTES = auto()


class _Format(NamedTuple):
    name_width: int
    columns: int
    as_marks: bool


# From the roomiest table to the tightest, with metrics across and then with tasks or models.
_BY_METRIC = [
    (40, 4, False),
    (40, 3, False),
    (40, 2, False),
    (40, 2, True),
    (24, 2, True),
    (24, 1, True),
    (16, 1, True),
]
_BY_TASK = [
    (40, 6, False),
    (40, 6, True),
    (24, 4, True),
    (24, 3, True),
    (24, 2, True),
    (16, 2, True),
    (16, 1, True),
]

_Offer = tuple[_Part, int, Sequence[Block]]
"""Blocks for a place within a part. They replace what an earlier offer put there."""


def first_page(analysis: Analysis, measure: Measure) -> list[Block]:
    """Takes each offer, the most important first, if the page still has the lines for it."""
    view, table = _widest_format(analysis, measure)
    taken: dict[tuple[_Part, int], Sequence[Block]] = {}
    heights: dict[tuple[_Part, int], int] = {}
    room = PAGE_LINES - measure([_footer(view, len(analysis.cautions))]).lines
    for part, place, blocks in _offers(view, table):
        tried = heights | {(part, place): measure(blocks).lines}
        gaps = len({part for part, _ in tried})
        if blocks and (sum(tried.values()) + gaps <= room or not taken):
            taken[part, place], heights = blocks, tried
    page: list[Block] = []
    for part in sorted({part for part, _ in taken}):
        page += [block for key in sorted(taken) if key[0] == part for block in taken[key]]
        page.append(BlankLine())
    notes = (block for key in taken if key[0] == _Part.NOTES for block in taken[key])
    shown = sum(isinstance(block, Paragraph) and block.tone == "caution" for block in notes)
    return [*page, _footer(view, len(cautions(view)) - shown)]


def opening(view: View, lines: int | None = None) -> Iterator[Block]:
    """What was opened, how it was read, and the answer."""
    analysis, counts = view.analysis, view.analysis.counts
    lost = {"failed": counts.failed, "missing": counts.missing}
    facts = [shape_phrase(analysis) if counts.trials else "no trials", analysis.options.what_if]
    facts += [f"{counted(count, 'trial')} {state}" for state, count in lost.items() if count]
    subtitle = "; ".join(filter(None, facts))
    title = analysis.scores.title or "Scores"
    yield Title(title if view.full else short_paths(title, 78 - len(subtitle)), subtitle, lines)
    yield from (Paragraph(note, "quiet", most_lines=lines) for note in reading_note(analysis))
    yield BlankLine()
    yield from settings.findings_by_setting(view)
    texts = filter(
        None, [*answer(view), settings.steadiness_sentence(view), averaging_sentence(view)]
    )
    yield from (Paragraph(text, "strong", most_lines=lines) for text in texts)


def reading_note(analysis: Analysis) -> list[Note]:
    return [note for note in analysis.notes if note.code == READ_AS][:1]


def first_strips(view: View, most: int) -> Strips | None:
    models = view.models
    if len(view.tasks) > 1 or view.analysis.counts.finished <= len(models):
        return None
    if len(models) == 1:
        chart = strips_by_metric(view, models[0])
    else:
        chart = strips_by_model(view, view.luckiest_metric, models[:most])
    return chart if any(row.values.min() < row.values.max() for row in chart.rows) else None


def asides(view: View) -> list[str]:
    """What else bears on the answer, the most important first."""
    analysis = view.analysis
    # Joined runs repeat their notes, and the first of a kind says enough.
    notes = {note.code: note for note in reversed(analysis.notes) if note.code in _BEARING}
    texts: list[str] = [note for note in analysis.notes if note is notes.get(note.code)]
    if analysis.counts.finished and analysis.metrics:
        texts += [] if _findings_are_the_result(analysis) else [spread_sentence(view)]
        texts += [items.noise_sentence(view), lasting_sentence(view), pinned_answer(view)]
    return list(filter(None, texts))


def cautions(view: View) -> list[Note]:
    """With one trial a model, the answer has said what that cannot show."""
    analysis = view.analysis
    is_said = analysis.counts.finished == len(analysis.models) and len(view.tasks) == 1
    return [note for note in analysis.cautions if not (is_said and note.code == "no_seed_luck")]


def _assumptions(analysis: Analysis) -> list[Note]:
    """A run's own remarks describe its method. Those on other people's files are guesses."""
    remarks = (note for note in analysis.scores.notes if note.severity == "remark")
    elsewhere = {READ_AS, "no_shift", *_BEARING}
    return (
        [note for note in remarks if note.code not in elsewhere] if _is_imported(analysis) else []
    )


def _is_imported(analysis: Analysis) -> bool:
    design = analysis.scores.design
    return bool(reading_note(analysis)) and not (design.splits or design.scored_rows)


def _findings_are_the_result(analysis: Analysis) -> bool:
    return len(analysis.models) == 1 and not analysis.one_draw


def _widest_format(analysis: Analysis, measure: Measure) -> tuple[View, _Format]:
    has_scores = analysis.counts.finished and analysis.metrics
    for table in map(_Format._make, _BY_TASK if len(analysis.scores.tasks) > 1 else _BY_METRIC):
        view = View(analysis, name_width=table.name_width)
        if not (has_scores and measure(_table(view, table, _MOST_ROWS)).is_squeezed):
            break
    return view, table


def _offers(view: View, table: _Format) -> Iterator[_Offer]:
    analysis = view.analysis
    plain = [Paragraph(text, most_lines=_LINES) for text in asides(view)]
    warnings = [
        Paragraph(view.shortened(it), "caution", most_lines=_LINES) for it in cautions(view)
    ]
    failure = [replace(it, most_lines=_LINES) for it in seeds.commonest_failure(view)]
    quiet = [Paragraph(it, "quiet", most_lines=_LINES) for it in _assumptions(analysis)[:3]]
    notes = [*plain, *warnings, *failure, *quiet]

    def each(paragraphs: Sequence[Paragraph]) -> Iterator[_Offer]:
        return ((_Part.NOTES, notes.index(it), [it]) for it in paragraphs)

    yield _Part.OPENING, 0, list(opening(view, _LINES))
    if not (analysis.counts.finished and analysis.metrics):
        yield from each(notes)
        return
    entries = [_entry(view, finding) for finding in _findings(view)]
    brief = [replace(entry, sentence="", remarks=()) for entry in entries]
    yield _Part.TABLE, 0, _table(view, table, 3)
    yield _Part.ALL_TASKS, 0, _all_tasks(view, 3)
    yield from each([*warnings[:1], *failure, *plain[:3], *warnings[1:2]])
    yield from ((_Part.SUBGROUPS, 0, brief_subgroups(view, rows)) for rows in (2, 4, 8, 12, 16))
    yield from ((_Part.DRAWS, 0, settings.steadiness_table(view, rows)) for rows in (1, 3))
    yield from ((_Part.FINDINGS, place, [entry]) for place, entry in enumerate(brief))
    yield _Part.TABLE, 0, _table(view, table, 6)
    yield _Part.ALL_TASKS, 0, _all_tasks(view, 6)
    yield _Part.ITEMS, 0, items.brief(view, 6)
    yield _Part.DRAWS, 0, _draws(view, 5) or settings.steadiness_table(view, 6)
    yield from ((_Part.FINDINGS, place, [entry]) for place, entry in enumerate(entries))
    yield from each([*warnings[2:], *plain[3:]])
    yield _Part.STRIPS, 0, _strips(view, 3)
    if (overall := view.over_tasks) and overall.aggregates:
        yield _Part.ALL_TASKS, 0, [aggregates_table(view, overall)]
    if (length := max(len(view.tasks), len(view.model_names), len(view.metrics))) > 6:
        yield _Part.TABLE, 0, _table(view, table, 10)
    if len(view.models) > 3:
        yield _Part.STRIPS, 0, _strips(view, 10)
    yield _Part.NOTES, len(notes), _other_metrics(view, table)
    yield from each(quiet)
    if len(analysis.draws) > 5:
        yield _Part.DRAWS, 0, _draws(view, 10)
    if len(view.models) > 1 and length > 10:
        yield from ((_Part.TABLE, 0, _table(view, table, rows)) for rows in (16, _MOST_ROWS))


def _findings(view: View) -> list[Finding]:
    """Those about the leading scores: any whose sign changes, and all of a lone model's."""
    analysis = view.analysis
    leading = [it for it in analysis.findings if view.leads_with(it) and it.verdict != "undefined"]
    if _findings_are_the_result(analysis):
        return leading[:_MOST_FINDINGS]
    if analysis.across_settings:
        return []  # They are in the table that opens the page.

    def meets_the_leader(it: Finding) -> bool:
        if it.across == "tasks":
            return view.over_tasks is not None and it in view.over_tasks.against.values()
        return view.standings(it.subject.owner, it.metrics[0]).reference in it.models

    flagged = [
        it for it in leading if it.sign_changes and (not it.comparison or meets_the_leader(it))
    ]
    return sorted(flagged, key=lambda finding: finding.across != "tasks")[:_MOST_FLAGS]


def _entry(view: View, finding: Finding) -> Entry:
    entry = findings.entry(view, finding, remarks=False)
    if finding.across == "tasks":
        # The answer has its figures. What it lacks is where the sign turns.
        return replace(entry, sentence=exceptions(view, finding))
    return replace(entry, remarks=findings.odd_draws(finding)) if finding.sign_changes else entry


def _table(view: View, table: _Format, rows: int) -> list[Block]:
    metrics = view.metrics[: rows if len(view.models) == 1 else table.columns]
    block = main_table(view, metrics, rows=rows, columns=table.columns, as_marks=table.as_marks)
    # With one model the answer has explained it.
    shows_reliance = len(view.tasks) == 1 < len(view.models) and {*metrics} & {
        *view.leading_reliance
    }
    return [replace(block, caption=RELIANCE) if shows_reliance else block]


def _all_tasks(view: View, rows: int) -> list[Block]:
    found = view.over_tasks
    return (
        [overall_table(view, found, rows)] if found and (found.aggregates or found.findings) else []
    )


def _draws(view: View, most: int) -> list[Block]:
    if not _findings_are_the_result(view.analysis):
        return []
    return [table] if (table := ratios.draws_table(view, view.models[0], view.pair, most)) else []


def _strips(view: View, most: int) -> list[Block]:
    return [chart] if (chart := first_strips(view, most)) else []


def _other_metrics(view: View, table: _Format) -> list[Block]:
    """Which of other people's scores matters most is a guess, so say how to choose another."""
    shown = 1 if len(view.tasks) > 1 else 10 if len(view.models) == 1 else table.columns
    if not (view.metrics[shown:] and _is_imported(view.analysis)):
        return []
    return [Paragraph(f"Also scored (--metric NAME): {listed(view.metrics[shown:], 10)}.", "quiet")]


def _footer(view: View, hidden_cautions: int) -> Hint:
    analysis, sentences = view.analysis, []
    if analysis.counts.finished > len(analysis.models):
        are_means = analysis.seeds_varied and view.unit == "draw"
        text = "± is the SD over " + ("the draws' means" if are_means else f"{view.unit}s")
        has_brackets = len(view.model_names) > 1 or not analysis.one_draw or analysis.aggregates
        if has_brackets and not (analysis.counts_items and analysis.one_draw):
            text += f"; brackets hold {view.interval_words}s"
        sentences.append(text)
    if analysis.counts_items and analysis.one_draw:
        sentences.append("95% intervals count the test items")
    if hidden_cautions:
        sentences.append(f"There is no room for {counted(hidden_cautions, 'caution')}")
    return Hint(". ".join(sentences), "--full, --list, seedtui view")
