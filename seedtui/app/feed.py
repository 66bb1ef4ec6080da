"""Supplies a screen with snapshots: as its files change, and as the user leaves things out."""

import asyncio
import time
from collections.abc import Callable, Hashable
from dataclasses import replace

from textual.dom import DOMNode

from seedtui.analysis import Options, analyse, refine
from seedtui.analysis.report import Part
from seedtui.app.background import Latest, in_background
from seedtui.app.snapshot import Snapshot
from seedtui.errors import SeedtuiError
from seedtui.loading import Source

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
        self.files_read = (0, 0)
        """How far the first load has come: done and total."""
        self._on_snapshot, self._on_trouble = on_snapshot, on_trouble
        self._whole: Snapshot | None = None
        self._current: Snapshot | None = None
        self._stamp: Hashable = object()
        self._loading = asyncio.Lock()
        self._spares_the_cores = False
        self._what_if: Latest[Snapshot] = Latest(owner)
        self._refining: Latest[Snapshot] = Latest(owner)

    async def load(self, source: Source) -> SeedtuiError | None:
        """If it can be loaded, this source takes the place of the one before."""
        async with self._loading:
            loaded = await in_background(lambda: self._load(source))
            if isinstance(loaded, SeedtuiError):
                return loaded
            self.source = source
            self._take(loaded)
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
                self._take(loaded)

    def leave_out(self, *, seeds: frozenset[str], draws: frozenset[str]) -> None:
        self.options = replace(self.options, without_seeds=seeds, without_draws=draws)
        self._analyse()

    def spare_the_cores(self, spare: bool) -> None:
        """Put off the bootstrap, which would compete with a sweep for compiler and cores."""
        self._spares_the_cores = spare
        self._refine()

    def _load_if_changed(self) -> Snapshot | None:
        return None if self.source.stamp() == self._stamp else self._load(self.source)

    def _load(self, source: Source) -> Snapshot:
        self._stamp = source.stamp()  # First, so that a change during the load is noticed.
        scores = source.load(lambda *counts: setattr(self, "files_read", counts))
        options = replace(self.options, without_seeds=frozenset(), without_draws=frozenset())
        return Snapshot.of(analyse(scores, options))

    def _take(self, whole: Snapshot) -> None:
        self._whole = whole
        self._analyse()

    def _analyse(self) -> None:
        whole, options = self._whole, self.options
        if whole is not None and options == whole.report.options:
            self._publish(whole)
        elif whole is not None:
            self._what_if.request(lambda: whole.what_if(options), self._publish)

    def _publish(self, snapshot: Snapshot | SeedtuiError) -> None:
        if isinstance(snapshot, SeedtuiError):
            self._on_trouble(snapshot)
        elif self._is_wanted(snapshot):
            self._current = snapshot
            if not snapshot.is_what_if:
                self._whole = snapshot
            self._on_snapshot(snapshot)
            self._refine()

    def _is_wanted(self, snapshot: Snapshot) -> bool:
        is_latest = self._whole is not None and snapshot.trials is self._whole.trials
        return is_latest and snapshot.report.options == self.options

    def _refine(self) -> None:
        current = self._current
        parts: set[Part] = {"splits"} if self._spares_the_cores else {"splits", "intervals"}
        if current is not None and not parts <= current.report.refined:
            self._refining.request(
                lambda: current.with_report(refine(current.report, parts)), self._publish
            )
