"""The first page: it answers, and then shows as much as there is room for."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from seedtui.analysis.finding import Finding
from seedtui.analysis.result import Analysis
from seedtui.data.notes import READ_AS, Note
from seedtui.present.answer import answer, lasting_sentence, pinned_answer, spread_sentence
from seedtui.present.blocks import BlankLine, Block, Entry, Hint, Paragraph, Title
from seedtui.present.charting import strips_by_metric, strips_by_model
from seedtui.present.charts import Strips
from seedtui.present.main_table import has_a_row_a_task, main_table
from seedtui.present.names import short_paths
from seedtui.present.page import findings, ratios, seeds
from seedtui.present.phrases import shape_phrase
from seedtui.present.tables import TableBlock
from seedtui.present.tasks import aggregates_table, exceptions, overall_table
from seedtui.present.view import View
from seedtui.wording import counted, listed

Overflow = Callable[[Sequence[Block]], int]
"""By how much a back end finds a page too large."""


@dataclass(frozen=True)
class Room:
    """The most of each thing to show. The defaults fit whatever the input."""

    name_width: int = 16
    lines: int = 2
    """Of one paragraph."""
    rows: int = 2
    columns: int = 1
    """Of metrics."""
    task_columns: int = 1
    """Of the table of models and tasks."""
    in_words: bool = False
    """Standings are spelled out, and not marked."""
    flags: int = 0
    findings: int = 0
    explained: int = 0
    """Findings that have their sentence."""
    cautions: int = 0
    asides: int = 0
    statistics: bool = False
    """Every statistic over all tasks has its intervals."""
    draws: int = 0
    strips: int = 0
    remarks: int = 0
    other_metrics: int = 0
    """Those that are only named."""


_BEARING = frozenset(
    {
        "selected",
        "can_select",
        "no_common_scale",
        "one_checkpoint",
        "stopped_early",
        "reproducible",
        "engine",
        "rows_used",
        "groups_parted",
    }
)
"""The codes of the remarks that bear on the answer."""

_WISHES: tuple[dict[str, Any], ...] = (
    {"lines": 4}, {"rows": 3}, {"flags": 1}, {"cautions": 1}, {"lines": 6}, {"asides": 3},
    {"name_width": 24}, {"columns": 2}, {"task_columns": 2}, {"rows": 6}, {"flags": 2},
    {"cautions": 2}, {"findings": 5}, {"draws": 5}, {"strips": 3}, {"explained": 2},
    {"asides": 6}, {"statistics": True}, {"explained": 4}, {"explained": 5}, {"rows": 10},
    {"strips": 6}, {"cautions": 3}, {"flags": 4}, {"other_metrics": 4},
    {"task_columns": 3}, {"task_columns": 4},
    {"task_columns": 6}, {"name_width": 32}, {"name_width": 40}, {"in_words": True},
    {"columns": 3}, {"columns": 4}, {"cautions": 6}, {"remarks": 1}, {"draws": 10}, {"rows": 16},
    {"strips": 10}, {"rows": 30}, {"remarks": 3}, {"other_metrics": 10},
)  # fmt: skip
"""Each is granted, in this order, if the page still fits."""


def first_page(analysis: Analysis, overflow: Overflow) -> list[Block]:
    view_at = cache(lambda width: View(analysis, name_width=width))

    def page(room: Room) -> list[Block]:
        return list(_page(view_at(room.name_width), room))

    room = Room()
    least = overflow(blocks := page(room))
    for wish in _WISHES:
        if overflow(larger := page(tried := replace(room, **wish))) <= least:
            room, blocks = tried, larger
    return blocks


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
    yield from (Paragraph(text, "strong", most_lines=lines) for text in answer(view))


def reading_note(analysis: Analysis) -> list[Note]:
    return [note for note in analysis.notes if note.code == READ_AS][:1]


def flagged(analysis: Analysis) -> list[Finding]:
    """Some seed will always lose, so a change of sign between seeds is no news."""
    found = (f for f in analysis.findings if f.sign_changes and f.across != "seeds")
    view = View(analysis)
    return sorted(
        found,
        key=lambda it: (not _is_news(view, it), not view.leads_with(it), it.across != "tasks"),
    )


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
    codes = _BEARING | {"unseen_collapses"} if analysis.scores.design.plan else _BEARING
    # Joined runs repeat their notes, and the first of a kind says enough.
    notes = {note.code: note for note in reversed(analysis.notes) if note.code in codes}
    texts: list[str] = [note for note in analysis.notes if note is notes.get(note.code)]
    if analysis.counts.finished and analysis.metrics:
        texts += [] if _findings_are_the_result(analysis) else [spread_sentence(view)]
        texts += [lasting_sentence(view), pinned_answer(view)]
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


def _page(view: View, room: Room) -> Iterator[Block]:
    analysis, left_out = view.analysis, dict[str, int]()
    parts: list[Sequence[Block]] = []
    if analysis.counts.finished and analysis.metrics:
        shown = _findings(view, room)
        parts.append(
            [
                _entry(view, it, is_brief=i >= room.explained or not _is_news(view, it))
                for i, it in enumerate(shown)
            ]
        )
        parts += [[table] for table in _tables(view, room, left_out)]
        parts.append([chart] if room.strips and (chart := first_strips(view, room.strips)) else [])
        left_out["flagged finding"] = len(set(flagged(analysis)).difference(shown))
        left_out["finding"] = len(analysis.findings) - len(shown) - left_out["flagged finding"]

    plain, assumed = asides(view)[: room.asides], _assumptions(analysis)[: room.remarks]
    doubts = cautions(view)
    paragraphs = [
        *map(Paragraph, plain),
        *(Paragraph(view.shortened(text), "caution") for text in doubts[: room.cautions]),
        *seeds.commonest_failure(view),
        *(Paragraph(text, "quiet") for text in assumed),
        *_other_metrics(view, left_out.get("metric", 0), room.other_metrics),
    ]
    parts.append([replace(paragraph, most_lines=room.lines) for paragraph in paragraphs])
    left_out["caution"] = len(doubts) - room.cautions
    left_out["note"] = len(set(analysis.notes).difference(reading_note(analysis), plain, assumed))

    yield from opening(view, room.lines)
    for part in filter(None, [*parts, [_footer(view, left_out)]]):
        yield from (BlankLine(), *part)


def _findings(view: View, room: Room) -> list[Finding]:
    analysis = view.analysis
    shown = flagged(analysis)[: room.flags]
    if _findings_are_the_result(analysis):
        steady = (f for f in analysis.findings if not f.sign_changes and f.verdict != "undefined")
        shown += [f for f in steady if view.leads_with(f)][: max(room.findings - len(shown), 0)]
    return shown


def _is_news(view: View, finding: Finding) -> bool:
    overall = view.over_tasks if finding.across == "tasks" else None
    is_of_also_rans = overall is not None and overall.reference not in finding.models
    return (view.leads_with(finding) and not is_of_also_rans) or finding.verdict == "reverses"


def _entry(view: View, finding: Finding, *, is_brief: bool) -> Entry:
    entry = findings.entry(view, finding, brief=is_brief, remarks=False)
    if is_brief or not finding.sign_changes:
        return entry
    if finding.across == "tasks":
        # The answer has its figures. What it lacks is where the sign turns.
        return replace(entry, sentence=exceptions(view, finding))
    return replace(entry, remarks=findings.odd_draws(finding))


def _tables(view: View, room: Room, left_out: dict[str, int]) -> Iterator[TableBlock]:
    analysis, has_tasks = view.analysis, len(view.tasks) > 1
    is_alone = len(analysis.models) == 1
    metrics = view.metrics[: 1 if has_tasks else min(room.rows, 16) if is_alone else room.columns]
    table = main_table(
        view, metrics, rows=room.rows, columns=room.task_columns, as_marks=not room.in_words
    )
    tasks, models = (room.rows, room.task_columns)[:: 1 if has_a_row_a_task(view) else -1]
    if (overall := view.over_tasks) and room.statistics and overall.aggregates:
        yield aggregates_table(view, overall)
        models = len(overall.models)
    elif overall and (overall.aggregates or overall.findings):
        yield overall_table(view, overall, room.rows)
        models = room.rows
    yield table
    if has_tasks and has_a_row_a_task(view):
        left_out["column"] = min(models, len(view.model_names)) - room.task_columns
    left_out["model"] = len(view.model_names) - models
    left_out["task"] = len(view.tasks) - tasks
    left_out["metric"] = len(view.metrics) - len(metrics)
    if _findings_are_the_result(analysis):
        draws = ratios.draws_table(view, analysis.models[0], view.pair, room.draws)
        yield from [draws] if draws else []
        left_out["draw"] = len(analysis.draws) - len(draws.rows if draws else ())


def _other_metrics(view: View, count: int, most: int) -> Iterator[Paragraph]:
    """Which of other people's scores matters most is a guess, so say how to choose another."""
    if count and most and _is_imported(view.analysis):
        yield Paragraph(
            f"Also scored (--metric NAME): {listed(view.metrics[-count:], most)}.", "quiet"
        )


def _footer(view: View, left_out: dict[str, int]) -> Hint:
    analysis, sentences = view.analysis, []
    if analysis.counts.finished > len(analysis.models):
        are_means = analysis.seeds_varied and view.unit == "draw"
        units = "the draws' means" if are_means else f"{view.unit}s"
        has_brackets = (
            len(view.model_names) > 1 or not analysis.one_draw or bool(analysis.aggregates)
        )
        sentences.append(
            f"± is the SD over {units}" + f"; brackets hold {view.interval_words}s" * has_brackets
        )
    if counts := [counted(count, noun) for noun, count in left_out.items() if count > 0]:
        sentences.append(f"Not shown: {listed(counts, len(counts))}")
    return Hint(". ".join(sentences), "--full, --list, seedtui view")
