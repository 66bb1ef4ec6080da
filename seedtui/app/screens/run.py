"""A run, or anyone's results, on screen: loaded, followed, varied by what-if and taken away."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec
from typing import Any, ClassVar

import numpy as np
from textual.binding import BindingType

from seedtui.analysis import Options
from seedtui.app import keys
from seedtui.app.background import in_background
from seedtui.app.exporting import Excerpt, copy_through_tmux, unused_name
from seedtui.app.feed import Feed
from seedtui.app.screens.browser import Browser, metrics_on_offer
from seedtui.app.screens.chooser import Chooser
from seedtui.app.screens.roles import ColumnsScreen, QuestionScreen
from seedtui.app.sweeping import LiveSweep
from seedtui.data.doubts import Unanswered
from seedtui.data.ids import NO_ID
from seedtui.data.scores import DRAW, SEED
from seedtui.errors import SeedtuiError
from seedtui.loading import Source
from seedtui.present.browsing.listings import Listing
from seedtui.present.browsing.snapshot import Snapshot
from seedtui.readers.explaining import Change, changes_between
from seedtui.wording import counted

_SECONDS_A_TICK = _SECONDS_TO_HOLD = 0.2
_MOST_TO_COPY = 70_000
"""Many terminals drop more than this in silence."""


class RunScreen(Browser):
    BINDINGS: ClassVar[list[BindingType]] = keys.bindings(
        *keys.READING, *keys.WHAT_IF, *keys.TAKING_AWAY
    )

    def __init__(
        self, source: Source, options: Options | None = None, *, live: LiveSweep | None = None
    ) -> None:
        super().__init__()
        self.can_leave = False
        self.when_closed: Callable[[SeedtuiError | None], None] = lambda _: None
        """Given the error that kept it from loading, if there was one."""
        self._read_first_with = source.options
        self.live = live
        self._first_load = asyncio.Event()
        self.feed = Feed(
            self, source, options or Options(), on_snapshot=self.take, on_trouble=self._show_trouble
        )

    @property
    def answers(self) -> list[Change]:
        """What the user said of the columns."""
        return list(changes_between(self._read_first_with, self.feed.source.options))

    @property
    def is_live(self) -> bool:
        return self.feed.is_sweeping

    def on_mount(self) -> None:
        self.title_bar.show("seedtui", "Reading…")
        self.show_cues()
        self._ticker = self.set_interval(_SECONDS_A_TICK, self._tick)
        self.feed.is_sweeping = self.live is not None
        self.run_worker(self._load_and_follow())
        self.run_worker(self._hold_first_paint())

    def take(self, snapshot: Snapshot) -> None:
        super().take(snapshot)
        self._show_what_if()

    def choose(self, **changes: Any) -> None:
        super().choose(**changes)
        if "step" in changes:
            self.feed.judge_at(changes["step"])

    def leave(self) -> None:
        if self.can_leave:
            self.when_closed(None)

    def action_columns(self) -> None:
        if self.snapshot:
            self.app.push_screen(ColumnsScreen(self.feed.source), self._read_again)

    def action_choose_held_out(self) -> None:
        def ask_for_shifted(held_out: list[str]) -> None:
            others = [offer for offer in offers if offer.key not in held_out]

            def take(shifted: list[str]) -> None:
                names = ["*"] if len(shifted) == len(others) > 1 else shifted
                self._read_again(self.feed.source.with_options(held_out=held_out, shifted=names))

            title, everything = "Which are from elsewhere?", [offer.key for offer in others]
            self.app.push_screen(Chooser(title, others, take, ticked=everything))

        if self.tab and len(offers := metrics_on_offer(self.tab.scene)) > 1:
            title = "Which score is from data like the training data?"
            self.app.push_screen(Chooser(title, offers, ask_for_shifted))

    def action_leave_out(self, what: str) -> None:
        if self.tab is None:
            return
        scene = self.tab.scene
        if (id_ := getattr(scene, what)) == NO_ID or (what == DRAW and len(scene.draws) == 1):
            self.say(f"There is only one {what}.")
        elif what == SEED and id_ in scene.analysis.scores.roles.beside:
            self.say("This seed ran beside the sweep, and is in no statistic as it is.")
        else:
            self.feed.toggle(what, id_)
            self._show_what_if()

    def action_put_back(self) -> None:
        self.feed.put_back()
        self.choose(step=None)

    def action_copy_sentence(self) -> None:
        if excerpt := self._excerpt():
            self.run_worker(self._copy(excerpt.as_sentences, "the sentence"))

    def action_copy_table(self) -> None:
        if excerpt := self._excerpt():
            rows = counted(len(excerpt.rows), "row")
            text = (lambda: excerpt.as_delimited("\t", exact=False)) if len(excerpt.rows) else str
            self.run_worker(self._copy(text, f"the table ({rows})"))

    def action_save(self) -> None:
        async def save(name: str) -> None:
            saved = await in_background(lambda: excerpt.save(name))
            is_trouble = isinstance(saved, SeedtuiError)
            self.say(str(saved) if is_trouble else f"Saved {saved}", is_trouble=is_trouble)

        def done(name: str) -> None:
            if name.strip():
                self.run_worker(save(name.strip()))

        if self.tab and (found := self._excerpt(with_charts=True)):
            excerpt, title = found, self.tab.scene.analysis.scores.title or "results"
            suffix = ".svg" if excerpt.charts and find_spec("matplotlib") else ".txt"
            advice = ".svg .pdf .png: the picture. " * bool(excerpt.charts)
            advice += ".csv: the table. .txt: with words."
            name = unused_name(f"{title}-{self.tab.title.lower()}", suffix)
            self.ask("Save as", name, advice, on_done=done)

    async def _hold_first_paint(self) -> None:
        """Most results load in a moment, and an empty screen before them would only flicker."""
        with self.app.batch_update(), suppress(TimeoutError):
            await asyncio.wait_for(self._first_load.wait(), _SECONDS_TO_HOLD)
            await self.ready()

    async def _load_and_follow(self) -> None:
        source = self.feed.source
        while error := await self.feed.load(source):
            self._first_load.set()
            answered = None
            if isinstance(error, Unanswered):
                answered = await self.app.push_screen_wait(QuestionScreen(source, error.doubts[0]))
            if answered is None:
                self.when_closed(error)
                return
            source = answered
        self._first_load.set()
        await self.feed.follow()

    def _read_again(self, source: Source | None) -> None:
        async def read(source: Source) -> None:
            if error := await self.feed.load(source):
                self.say(str(error), is_trouble=True)
            else:
                self.choose(metrics=(), metric=None)

        if source is not None:
            self.action_put_back()  # Seeds and steps may be other columns now.
            self.run_worker(read(source))

    def _tick(self) -> None:
        if self.live and self.live.is_running:
            progress = self.live.sweep.progress
            self.banner.show(progress=progress.words, share=progress.done / max(progress.total, 1))
        elif self.snapshot is None:
            done, total = self.feed.files_read
            words = f"Reading files: {done:,} of {total:,}" if total else f"Finding files: {done:,}"
            self.banner.show(progress=words if done else "", share=done / total if total else None)
        else:
            self._ticker.stop()
            self.banner.show(progress="", share=None)
            if self.live:
                self.run_worker(self._end(self.live))

    async def _end(self, live: LiveSweep) -> None:
        """A sweep's last words wait for its last trials, so that no two counts differ."""
        self.feed.is_sweeping = False
        self._show_trouble(await self.feed.load(self.feed.source))
        self.banner.show(progress=f"The sweep has ended, in {live.sweep.folder}", share=None)
        if live.error:
            self.banner.show(trouble=f"The sweep stopped. {live.error}")
        if not self.is_asking:
            self.show_answer()

    def _show_trouble(self, error: SeedtuiError | None) -> None:
        self.banner.show(trouble=f"Showing what was last readable. {error}" if error else "")

    def _show_what_if(self) -> None:
        """The banner describes the numbers that are on screen, and says when others are coming."""
        if (snapshot := self.snapshot) is None or self.feed.as_read is None:
            return
        words, was = snapshot.what_if, self.feed.as_read.analysis.flags
        if snapshot.analysis.options.what_if != self.feed.options.what_if:
            words = f"{words or 'nothing is left out yet'}. Recomputing…"
        elif words:
            flags = snapshot.analysis.flags
            words += f". Sign changes: {flags} (was {was})." if flags or was else "."
            words += " u undoes it."
        self.banner.show(what_if=words and f"What if: {words}")

    def _excerpt(self, *, with_charts: bool = False) -> Excerpt | None:
        if (tab := self.tab) is None:
            return None
        listed = self.active_list
        listing = listed.listing if listed else Listing()
        rows = listed.rows if listed else np.arange(len(listing.keys))
        charts = tab.charts() if with_charts else ()
        return Excerpt(list(tab.sentences()), listing, rows, charts, tab.scene.snapshot.what_if)

    async def _copy(self, write: Callable[[], str], what: str) -> None:
        text = await in_background(write)
        if not isinstance(text, str) or not text:
            self.say("There is nothing like that to copy here.")
        elif len(text.encode()) > _MOST_TO_COPY:
            self.say("That is too much for a terminal's clipboard. Press w to save it to a file.")
        else:
            self.app.copy_to_clipboard(text)
            await in_background(lambda: copy_through_tmux(text))
            self.say(f"Sent {what} to the clipboard. If it did not arrive, w saves a file.")
