"""What the columns of someone's results are: a question about one, and the role of each."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType

from seedtui.analysis import analyse
from seedtui.app import keys
from seedtui.app.background import in_background, or_error
from seedtui.app.drawing.lines import prose
from seedtui.app.keys import Cue, Key
from seedtui.app.screens.full_screen import FullScreen
from seedtui.app.widgets.long_list import LongList
from seedtui.app.widgets.pane import Picture
from seedtui.data.doubts import Doubt, Unanswered
from seedtui.errors import SeedtuiError
from seedtui.loading import Source
from seedtui.present.answer import answer, headline
from seedtui.present.blocks import Paragraph
from seedtui.present.browsing.listings import Listing, Texts
from seedtui.present.view import View
from seedtui.readers.explaining import Change, Explained, explained, with_change
from seedtui.readers.options import option

_MEANINGS = {
    "seed_col": "{} is the seed",
    "draw_col": "{} is the draw (fold, split, data)",
    "model_col": "{} tells models apart",
    "task_col": "{} is the task",
    "step_col": "{} is the training step",
    "metric": "{} is the score",
    "lower_is_better": "A lower {} is better",
    "higher_is_better": "A higher {} is better",
    "ignore": "Leave {} out",
}


class QuestionScreen(FullScreen[Source | None]):
    """Closes with the source as the answer would have it read, or with None if there is none."""

    BINDINGS: ClassVar[list[BindingType]] = keys.bindings(
        *(Key(str(number), f"answer({number - 1})") for number in range(1, 10)),
        Key("y", "keep(True)"),
        Key("n", "keep(False)"),
    )

    def __init__(self, source: Source, doubt: Doubt) -> None:
        super().__init__()
        self._doubt, self._page = doubt, Picture("question", is_ruled=False)
        self._sources = [
            replace(source, options=source.options.answered(one.options)) for one in doubt.answers
        ]
        self._outcomes = ["Reading…"] * len(doubt.answers)
        self._chosen: int | None = None

    def body(self) -> ComposeResult:
        yield self._page

    def cues(self) -> Sequence[Cue]:
        if self._chosen is not None:
            return [Cue("y", "keep it"), Cue("n", "only this time"), keys.BACK]
        return [Cue(f"1–{len(self._sources)}", "answer", "1"), keys.BACK]

    def on_mount(self) -> None:
        self.title_bar.show("One question before these results can be judged")
        self.activate(self._page)
        self._show()
        self.run_worker(self._try_each())

    def go_back(self) -> None:
        if self._chosen is None:
            self.dismiss(None)
        else:
            self._chosen = None
            self._show()

    def action_answer(self, index: int) -> None:
        if index < len(self._sources) and self._chosen is None and self.is_current:
            self._chosen = index
            if isinstance(or_error(lambda: self._sources[index].file_to_save), Path):
                self._show()
            else:
                self.dismiss(self._sources[index])

    def action_keep(self, keep: bool) -> None:
        if self._chosen is not None and self.is_current:
            source = self._sources[self._chosen]
            if keep and isinstance(failure := or_error(source.save), SeedtuiError):
                self.say(str(failure), is_trouble=True)
            else:
                self.dismiss(source)

    async def _try_each(self) -> None:
        for index, source in enumerate(self._sources):
            self._outcomes[index] = str(await in_background(partial(_first_sentence, source)))
            if self._chosen is None:
                self._show()

    def _show(self) -> None:
        page = [Paragraph(self._doubt.question, "strong")]
        for index, one in enumerate(self._doubt.answers):
            if self._chosen in (None, index):
                page += [
                    Paragraph(""),
                    Paragraph(f"[{index + 1}] {one.label}: {one.typed}"),
                    Paragraph(self._outcomes[index], "quiet"),
                ]
        if self._chosen is not None:
            file = self._sources[self._chosen].file_to_save
            page += [Paragraph(""), Paragraph(f"Keep this answer in {file}?", "strong")]
        self._page.show("", prose(*page))
        self.show_cues()


def _first_sentence(source: Source) -> str:
    """What the page would open with."""
    try:
        analysis = analyse(source.load())
    except Unanswered as error:
        return f"Then: {error.doubts[0].question}"
    if analysis.scores.doubts:
        return f"Then: {analysis.scores.doubts[0].question}"
    return headline(analysis) if analysis.printed else answer(View(analysis))[0]


class ColumnsScreen(FullScreen[Source | None]):
    """Closes with the source as the user would have it read, or with None to leave it."""

    def __init__(self, source: Source) -> None:
        super().__init__()
        self._source, self._is_changed = source, False
        self._lines: list[Explained] = []
        self._offers: Sequence[Change] = ()
        self._columns = LongList("columns", on_open=self._offer)
        self._changes = LongList("changes", on_open=self._change, has_headings=False)

    def body(self) -> ComposeResult:
        yield self._columns
        yield self._changes

    def cues(self) -> Sequence[Cue]:
        action = "choose" if self._changes.is_active else "change its role"
        return [Cue("enter", action), keys.FILTER, keys.BACK]

    def on_mount(self) -> None:
        self.title_bar.show("How each column was read", "Reading…")
        self._changes.display = False
        self.run_worker(self._read(self._source), exclusive=True)

    def go_back(self) -> None:
        if self._changes.display:
            self._show_columns()
        else:
            self.dismiss(self._source if self._is_changed else None)

    async def _read(self, source: Source) -> None:
        """A change that cannot be read is not made, and the screen says why."""
        try:
            reading = await asyncio.to_thread(source.read)
        except SeedtuiError as error:
            self._show_columns()
            self.say(str(error), is_trouble=True)
            return
        self._is_changed |= source is not self._source
        self._source, self._lines = source, explained(reading)
        self.title_bar.show("How each column was read", reading.scores.title)
        names = [line.column for line in self._lines]
        roles, whys = [line.role for line in self._lines], [line.why for line in self._lines]
        fields = [Texts("column", names), Texts("role", roles), Texts("why", whys, accents="quiet")]
        self._columns.show("", Listing(names, fields), self._columns.key)
        self._show_columns()
        if not self._lines:
            self.say("A run or a printed table has no columns to interpret.")

    def _show_columns(self) -> None:
        self._changes.display = False
        self.activate(self._columns)

    def _offer(self, _: str) -> None:
        if self._columns.row is not None:
            self._offers = self._lines[self._columns.row].changes
            self._changes.display = True
            self._changes.show("Read it another way", _offered(self._offers))
            self.activate(self._changes)

    def _change(self, _: str) -> None:
        if self._changes.row is not None:
            options = with_change(self._source.options, self._offers[self._changes.row])
            self.run_worker(self._read(replace(self._source, options=options)), exclusive=True)


def _offered(offers: Sequence[Change]) -> Listing:
    meanings = [_MEANINGS.get(name, "{}").format(value) for name, value in offers]
    typed = [option(*change) for change in offers]
    fields = [
        Texts("answer", meanings, least=30),
        Texts("option", typed, accents="quiet", least=20),
    ]
    return Listing(typed, fields)
