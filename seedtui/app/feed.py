"""Supplies a screen with snapshots: as its files change, and as the user varies what is judged."""

import asyncio
import time
from collections.abc import Callable, Hashable
from dataclasses import replace

from textual.dom import DOMNode

from seedtui.analysis import Options, analyse, refine
from seedtui.analysis.result import Part
from seedtui.app.background import Latest, in_background
from seedtui.data.doubts import Unanswered
from seedtui.errors import SeedtuiError
from seedtui.loading import Source
from seedtui.prepare.steps import at_step
from seedtui.present.browsing.opening import opening
from seedtui.present.browsing.snapshot import Snapshot

_SHORTEST_PAUSE = 0.4
_PAUSE_PER_SECOND_OF_WORK = 4


class Feed:
    def __init__(
        self,
        owner: DOMNode,
        source: Source,
        options: Options,
        *,
        on_snapshot: Callable[[Snapshot], None],
        on_trouble: Callable[[SeedtuiError | None], None],
    ) -> None:
        self.source, self.options = source, options
        self.step: float | None = None
        """At which the curves are judged. None leaves the scores as they were read."""
        self.as_read: Snapshot | None = None
        self.is_sweeping = False
        """Then trials are not missed yet, and the bootstrap leaves the cores to the sweep."""
        self.files_read = (0, 0)
        """How far the first load has come: done and total."""
        self._on_snapshot, self._on_trouble = on_snapshot, on_trouble
        self._current: Snapshot | None = None
        self._stamp: Hashable = object()
        self._loading = asyncio.Lock()
        self._varying: Latest[Snapshot] = Latest(owner)
        self._refining: Latest[Snapshot] = Latest(owner)

    async def load(self, source: Source) -> SeedtuiError | None:
        """If it can be loaded, this source takes the place of the one before."""
        async with self._loading:
            loaded = await in_background(lambda: self._load(source))
            if isinstance(loaded, SeedtuiError):
                return loaded
            self.source, self.as_read = source, loaded
            self._analyse()
        return None

    async def follow(self) -> None:
        """Load again whenever the files change, resting so that most time goes to the keys."""
        pause = _SHORTEST_PAUSE
        while True:
            await asyncio.sleep(pause)
            started = time.monotonic()
            async with self._loading:
                loaded = await in_background(self._load_if_changed)
            pause = max(_PAUSE_PER_SECOND_OF_WORK * (time.monotonic() - started), _SHORTEST_PAUSE)
            if isinstance(loaded, SeedtuiError):
                self._on_trouble(loaded)
            elif loaded is not None:
                self._on_trouble(None)
                self.as_read = loaded
                self._analyse()

    def toggle(self, axis: str, id_: str) -> None:
        """Leave a seed, a draw or a task out, or put it back."""
        name = f"without_{axis}s"
        self.options = replace(self.options, **{name: getattr(self.options, name) ^ {id_}})
        self._analyse()

    def judge_at(self, step: float | None) -> None:
        self.step = step
        self._analyse()

    def put_back(self) -> None:
        self.options = _whole(self.options)
        self.judge_at(None)

    def is_latest(self, snapshot: Snapshot) -> bool:
        asked = self.as_read and self.as_read.loaded, self.step, _left_out(self.options)
        return (snapshot.loaded, snapshot.step, _left_out(snapshot.analysis.options)) == asked

    def _load_if_changed(self) -> Snapshot | None:
        return None if self.source.stamp() == self._stamp else self._load(self.source)

    def _load(self, source: Source) -> Snapshot:
        self._stamp = source.stamp()  # First, so that a change during the load is noticed.
        scores = source.load(lambda *counts: setattr(self, "files_read", counts))
        if scores.doubts:
            raise Unanswered(*scores.doubts)
        if self.is_sweeping:
            scores = replace(scores, notes=tuple(n for n in scores.notes if n.code != "incomplete"))
        return _opened(Snapshot(analyse(scores, _whole(self.options))))

    def _analyse(self) -> None:
        as_read, options, step = self.as_read, self.options, self.step
        if as_read is not None and self.is_latest(as_read):
            self._publish(as_read)
        elif as_read is not None:
            self._varying.request(lambda: _opened(_varied(as_read, options, step)), self._publish)

    def _publish(self, snapshot: Snapshot | SeedtuiError) -> None:
        if isinstance(snapshot, SeedtuiError):
            self._on_trouble(snapshot)
        elif self.is_latest(snapshot):
            self._current = snapshot
            if not snapshot.what_if:
                self.as_read = snapshot
            self._on_snapshot(snapshot)
            self._refine()

    def _refine(self) -> None:
        current = self._current
        parts: set[Part] = {"splits"}
        if not self.is_sweeping:
            parts |= {"intervals", "curves"} if self.step is None else {"intervals"}
        if current is not None and not parts <= current.analysis.refined:
            self._refining.request(
                lambda: _opened(current.refined(refine(current.analysis, parts))), self._publish
            )


def _opened(snapshot: Snapshot) -> Snapshot:
    """With its first screen described while no key waits. A moving cursor has no time for that."""
    if snapshot.step is None:
        opening(snapshot)
    return snapshot


def _varied(as_read: Snapshot, options: Options, step: float | None) -> Snapshot:
    whole, scores = as_read, as_read.loaded
    if step is not None:
        scores = at_step(scores, step) if scores.curves else scores
        whole = Snapshot(analyse(scores, _whole(options)), as_read, step)
    return Snapshot(analyse(scores, options), whole, step) if options.what_if else whole


def _whole(options: Options) -> Options:
    none = frozenset[str]()
    return replace(options, without_seeds=none, without_draws=none, without_tasks=none)


def _left_out(options: Options) -> tuple[frozenset[str], ...]:
    return options.without_seeds, options.without_draws, options.without_tasks
