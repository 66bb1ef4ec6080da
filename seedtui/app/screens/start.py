"""The first screen: the runs under ./runs and the samples."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType

from seedtui.app import keys
from seedtui.app.background import in_background
from seedtui.app.catalogue import Digest, KnownRun, digest, known_runs
from seedtui.app.drawing.lines import Styled, prose
from seedtui.app.drawing.styles import FAINT, FLAG, STRONG
from seedtui.app.keys import Cue
from seedtui.app.screens.full_screen import FullScreen
from seedtui.app.screens.run import RunScreen
from seedtui.app.sweeping import LiveSweep, thornbury_sweep
from seedtui.app.widgets.long_list import LongList
from seedtui.app.widgets.pane import Picture
from seedtui.errors import SeedtuiError
from seedtui.loading import Source
from seedtui.present.browsing.listings import Listing, Numbers, Texts
from seedtui.present.browsing.values import floats

_UNREAD = Digest("…")
_MOST_FLAGGED = 6


class StartScreen(FullScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = keys.bindings(*keys.START)

    def __init__(self, open_run: Callable[[RunScreen], None], sweeps: list[LiveSweep]) -> None:
        """Sweeps that are started here are added to `sweeps`, for whoever must stop them."""
        super().__init__()
        self._open_run, self._sweeps = open_run, sweeps
        self._runs = LongList("runs", on_move=lambda _: self._show(), on_open=self._open)
        self._about = Picture("about")
        self._known: list[KnownRun] = []
        self._digests: dict[KnownRun, Digest] = {}
        self._is_starting = False

    def body(self) -> ComposeResult:
        yield self._runs
        yield self._about

    def cues(self) -> Sequence[Cue]:
        sweeping = Cue("r", "run the Thornbury sweep")
        return [
            Cue("enter", "open"),
            sweeping,
            Cue("o", "open a path"),
            keys.FILTER,
            keys.SORT,
        ]

    def on_mount(self) -> None:
        self.title_bar.show("seedtui", "See how much of a machine-learning result was luck.")
        self.activate(self._runs)

    def on_screen_resume(self) -> None:
        self._known = known_runs()
        self._show()
        self.run_worker(self._read_runs(), group="reading", exclusive=True)

    def action_open_path(self) -> None:
        def open_path(path: str) -> None:
            if path.strip():
                self._open_run(RunScreen(Source.of(path.strip())))

        self.ask("Open", "", "A run, a file of results, or a folder of them", on_done=open_path)

    def action_sweep(self) -> None:
        if running := next((live for live in self._sweeps if live.is_running), None):
            self._watch(running)
        elif not self._is_starting:
            self._is_starting = True
            self.say("Starting the Thornbury sweep…")
            self.run_worker(self._start_sweep())

    async def _start_sweep(self) -> None:
        sweep = await in_background(thornbury_sweep)
        self._is_starting = False
        if isinstance(sweep, SeedtuiError):
            self.say(str(sweep), is_trouble=True)
        else:
            self.say("")
            self._sweeps.append(LiveSweep(sweep))
            self._watch(self._sweeps[-1])

    def _watch(self, live: LiveSweep) -> None:
        self._open_run(RunScreen(Source.of(live.sweep.folder), live=live))

    async def _read_runs(self) -> None:
        """One by one and only while this screen is in view, as there may be many and large."""
        for run in self._known:
            if self.is_current and not (run.is_sample and run in self._digests):
                found = await in_background(partial(digest, run))
                self._digests[run] = found if isinstance(found, Digest) else Digest(str(found))
                self._show()

    def _show(self) -> None:
        digests = [self._digests.get(run, _UNREAD) for run in self._known]
        names = [run.name for run in self._known]
        columns = [
            Texts("run", names, are_names=True, least=32),
            Texts(
                "kind", ["sample" if one.is_sample else "" for one in self._known], accents="quiet"
            ),
            Numbers("flags", floats([one.flags for one in digests])),
            Texts("headline", [one.headline for one in digests], least=20),
        ]
        self._runs.show("Runs", Listing(names, columns))
        if (row := self._runs.row) is None:
            self._about.show("", prose())
            return
        own = digests[row]
        paragraphs: list[Styled] = [
            (own.size, FAINT),
            "",
            (own.headline, STRONG),
            "",
            (own.flags_in_words, FLAG),
        ]
        paragraphs += [part for sentence in own.flagged[:_MOST_FLAGGED] for part in (sentence, "")]
        self._about.show(names[row], prose(*paragraphs[:-1]))

    def _open(self, name: str) -> None:
        path = next(run.path for run in self._known if run.name == name)
        live = next((live for live in self._sweeps if live.sweep.folder == path), None)
        self._open_run(RunScreen(Source.of(path), live=live))
