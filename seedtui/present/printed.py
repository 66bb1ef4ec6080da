"""The page for printed summaries: which leads their figures support, and what is impossible."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from seedtui.analysis.printed import as_printed, entries_of, lead_in
from seedtui.analysis.records import PrintedLead, Review
from seedtui.analysis.result import Analysis
from seedtui.data.notes import READ_AS
from seedtui.data.printed import PlusMinus, Printed
from seedtui.present.blocks import (
    PAGE_LINES,
    BlankLine,
    Block,
    Heading,
    Hint,
    Measure,
    Paragraph,
    Title,
)
from seedtui.present.names import short_names
from seedtui.present.sentences import SUPPORT_WORDS, predicate
from seedtui.present.tables import Column, Divider, Number, Row, TableBlock
from seedtui.wording import counted, listed

T = TypeVar("T")

METHODS = (
    "Printed means are compared by Welch's t test, at the worst and the best that their rounding "
    "allows. A lead is supported if even the worst p is under 0.05, against every rival that has "
    "a spread."
)
_PLUS_MINUS: dict[PlusMinus, str] = {
    "sd": "± is the SD",
    "se": "± is the standard error",
    "ci": "± is half of a 95% interval",
    "unlabelled": "± is not labelled",
}
# The most rows of a table and the widest name, from the roomiest page to the tightest.
_SIZES = [(rows, width) for rows in (20, 12, 8, 5, 3, 1) for width in (30, 20, 13)]
_ROOM_FOR_FIGURES = 76


def printed_page(analysis: Analysis, measure: Measure | None = None) -> list[Block]:
    """The most that fits a page, or with no `measure`, everything."""
    if measure is None:
        return [*_Page(analysis).blocks(), Heading("Methods"), Paragraph(METHODS)]
    for most, width in _SIZES:
        size = measure(blocks := list(_Page(analysis, most, width).blocks()))
        if size.lines <= PAGE_LINES and not size.is_squeezed:
            break
    return blocks


def printed_headline(analysis: Analysis) -> str:
    leads = analysis.printed.leads if analysis.printed else ()
    tested = [lead for lead in leads if lead.support]
    if not tested:
        return "Printed summaries, with no lead that can be tested"
    if len(leads) == 1:
        (lead,) = leads
        ahead, behind = (lead.model, lead.rival) if lead.by >= 0 else (lead.rival, lead.model)
        return f"The lead of {ahead} over {behind} {predicate(lead.support)}"
    noun = "lead" if analysis.options.baseline is None else "difference"
    supported = list(map(_support_in(analysis), tested)).count("supported")
    return f"The printed figures support {supported} of {counted(len(tested), noun)}"


def _support_in(analysis: Analysis) -> Callable[[PrintedLead], str]:
    """Words a lead's support. Many tasks, metrics and pairs are many chances to be lucky."""
    held_back = {(*it.models, *it.metrics) for it in analysis.findings if it.is_held_back}
    return lambda lead: (
        "supported only alone"
        if lead.support == "supported" and (lead.model, lead.rival, lead.metric) in held_back
        else SUPPORT_WORDS[lead.support]
    )


def printed_table(analysis: Analysis) -> TableBlock:
    """The figures alone, as they were read."""
    return _Page(analysis).figures()


class _Page:
    def __init__(self, analysis: Analysis, most: int | None = None, width: int = 200) -> None:
        self._report, self._most = analysis, most
        self._review = analysis.printed or Review((), (), ())
        self._entries = entries_of(analysis)
        self._is_cut = False
        scores = analysis.scores
        self._labels: dict[str, str] = {}
        for names in scores.tasks, analysis.metrics, scores.model_names:
            self._labels |= short_names(names, width)

    def blocks(self) -> Iterator[Block]:
        analysis, lines = self._report, self._most and 3
        yield Title(analysis.scores.title, self._counts(), lines)
        read_as = (note for note in analysis.notes if note.code == READ_AS)
        yield from (Paragraph(note, "quiet", most_lines=lines) for note in read_as)
        yield BlankLine()
        yield Paragraph(answer := self._answer(), "strong")
        if any(lead.support for lead in self._review.leads):
            yield from (BlankLine(), self._leads())
        yield from (BlankLine(), self.figures(), BlankLine())
        few = self._most and min(self._most, 4)
        for text in self._some([*self._doubted_bold(), *analysis.cautions], few):
            yield Paragraph(text, "caution", most_lines=lines)
        notes = [note for note in analysis.notes if note.code != READ_AS and note != answer]
        for note in self._some(notes, few):
            yield Paragraph(note, most_lines=lines)
        if self._is_cut:
            yield Hint("", "--full")

    def _counts(self) -> str:
        analysis, counts = self._report, self._report.counts
        sizes = [counted(len(analysis.scores.model_names), "model")]
        sizes += [counted(len(analysis.scores.tasks), "task")] * (len(analysis.scores.tasks) > 1)
        sizes += [counted(len(analysis.metrics), "score")]
        fewest = f"{counts.fewest_seeds:,} to " * (counts.fewest_seeds < counts.most_seeds)
        seeds = f", over {fewest}{counted(counts.most_seeds, 'seed')}" * bool(counts.most_seeds)
        return " × ".join(sizes) + seeds

    def _answer(self) -> str:
        analysis = self._report
        tally = Counter(map(_support_in(analysis), self._review.leads))
        if set(tally) <= {SUPPORT_WORDS[None]}:
            asking = (note for note in analysis.notes if note.code == "needs_n")
            return (
                next(asking, f"{printed_headline(analysis)}.")
                if tally
                else "There is nothing to compare."
            )
        others = [
            f"{words}: {count:,}"
            for words, count in sorted(tally.items())
            if words != "supported" and tally.total() > 1
        ]
        return printed_headline(analysis) + f" ({'; '.join(others)})" * bool(others) + "."

    def _leads(self) -> TableBlock:
        analysis, leads = self._report, self._review.leads
        has_baseline = analysis.options.baseline is not None
        if self._most and len(leads) > self._most:
            leads = tuple(
                sorted(leads, key=lambda lead: (lead.support != "supported", not lead.support))
            )
        support_of = _support_in(analysis)

        def row(lead: PrintedLead) -> Row:
            return [
                self._where(lead) + self._arrow(lead.metric),
                self._name(lead.model),
                self._name(lead.rival),
                Number(lead.by, analysis.decimals[lead.metric], signed=has_baseline),
                support_of(lead),
            ]

        rows = [row(lead) for lead in self._some(leads, self._most)]
        said = set(leads)
        pairs = [] if has_baseline else [lead_in(analysis, it) for it in analysis.findings]
        pairs = [pair for pair in pairs if pair not in said]
        if pairs and (not self._most or len(leads) + len(pairs) < self._most // 2):
            rows += [Divider("Other pairs"), *(row(pair) for pair in pairs)]
        else:
            self._is_cut |= bool(pairs)
        names = ("model", "baseline", "gain") if has_baseline else ("leader", "over", "by")
        columns = [Column(name, is_text=name != names[2]) for name in ("", *names, "")]
        key = ["A leader meets the rival that it beats least surely."] * bool(pairs)
        if any(lead.support == "not_shown" for lead in (*leads, *pairs)):
            key.append("Not shown is no refutation: the paired runs may show it.")
        return TableBlock(columns, rows, " ".join(key))

    def figures(self) -> TableBlock:
        analysis, scores = self._report, self._report.scores
        models = self._some(analysis.models, self._most)
        cells = {(it.model, it.metric): _spelled(it) for it in self._entries}
        room = _ROOM_FOR_FIGURES - max(len(self._name(model)) for model in models)
        metrics: list[str] = []
        for metric in analysis.metrics:
            texts = [f"{self._labels[metric]} ↑", *(cells.get((it, metric), "") for it in models)]
            room -= max(map(len, texts)) + 2
            if self._most and metrics and room < 0:
                self._is_cut = True
                break
            metrics.append(metric)
        rows: list[Row] = []
        for task in dict.fromkeys(scores.task_of[model] for model in models):
            rows += [Divider(self._labels[task])] * (len(scores.tasks) > 1)
            rows += [
                [self._name(model), *(cells.get((model, metric), "–") for metric in metrics)]
                for model in models
                if scores.task_of[model] == task
            ]
        columns = [Column(self._labels[it] + self._arrow(it), is_text=True) for it in metrics]
        key = [_PLUS_MINUS[it.plus_minus_is] for it in self._entries if it.plus_minus]
        key += ["* is bold" for it in self._entries if it.is_bold]
        caption = f"As printed: {'; '.join(dict.fromkeys(key))}." * bool(key)
        return TableBlock([Column("", is_text=True), *columns], rows, caption)

    def _doubted_bold(self) -> Iterator[str]:
        doubts = {
            "behind": "Bold, but not the best",
            "not_shown": "Bold, but cannot be told from the next",
            "depends_on_rounding": "Bold, but its lead over the next depends on rounding",
            "depends_on_spread": "Bold, but its lead over the next depends on the SD",
        }
        for doubt, opening in doubts.items():
            bold = self._review.bold
            if leads := [it for it in bold if doubt == ("behind" if it.by < 0 else it.support)]:
                each = [f"{self._name(lead.model)} on {self._where(lead)}" for lead in leads]
                self._is_cut |= bool(self._most and len(each) > 4)
                yield f"{opening}: {listed(each, 3 if self._most else len(each))}."

    def _some(self, items: Sequence[T], most: int | None) -> Sequence[T]:
        self._is_cut |= len(items[:most]) < len(items)
        return items[:most]

    def _name(self, model: str) -> str:
        return self._labels[self._report.scores.model_of[model].name]

    def _where(self, lead: PrintedLead) -> str:
        parts = [lead.task] * (len(self._report.scores.tasks) > 1)
        parts += [lead.metric] * (len(self._report.metrics) > 1 or not parts)
        return " ".join(self._labels[part] for part in parts)

    def _arrow(self, metric: str) -> str:
        is_lower = self._report.scores.roles.metric(metric).direction == "lower"
        return "" if {"↑", "↓"} & set(self._labels[metric]) else " ↓" if is_lower else " ↑"


def _spelled(entry: Printed) -> str:
    return as_printed(entry) + " *" * entry.is_bold
