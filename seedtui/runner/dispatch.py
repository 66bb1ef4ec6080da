"""Feeds jobs to a pool and watches them. It is the `Context` that pipelines are given."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, TypeVar

from seedtui.data.notes import Note
from seedtui.data.trials import Arrays, Grid
from seedtui.errors import SeedtuiError
from seedtui.pipelines.base import Stopped
from seedtui.runner.pools import Failure, Pool, Processes, Threads
from seedtui.runner.progress import Pace, Progress
from seedtui.store.arrays import read_bundle
from seedtui.store.reading import resume_command
from seedtui.store.writing import RunWriter

T = TypeVar("T")

Call = tuple[Callable[..., Any], tuple[Any, ...]]

_SECONDS_BETWEEN_LOOKS = 0.1
_COMPILING = "Compiling the kernels (first run only)"


class Dispatcher:
    def __init__(
        self,
        pool: Pool,
        writer: RunWriter,
        stop: threading.Event,
        on_progress: Callable[[Progress], None],
    ) -> None:
        self._pool, self._writer, self._stop, self._on_progress = pool, writer, stop, on_progress
        self.folder: Path | None = writer.root if pool.is_local else None
        self.is_compiling = False
        self.stage_words = "Running trials"

    @property
    def workers(self) -> int:
        with self._explaining_faults():
            return max(self._pool.size, 1)

    @property
    def grid(self) -> Grid:
        return self._writer.manifest.grid

    def stage(self, words: str) -> None:
        self.stage_words = words
        self._report(Progress(words))

    def note(self, note: Note) -> None:
        self._writer.remark(note)

    def stored(self, bundle: str) -> Arrays | None:
        return read_bundle(self._writer.root, bundle)

    def keep(self, bundle: str, arrays: Arrays) -> None:
        self._writer.keep(bundle, arrays)

    def share(self, value: T) -> T:
        with self._explaining_faults():
            return self._pool.share(value)

    def map(
        self,
        stage: str,
        function: Callable[..., T],
        calls: Sequence[tuple[Any, ...]],
        *,
        holds_gil: bool = False,
    ) -> list[T]:
        if holds_gil and isinstance(self._pool, Threads) and min(self._pool.size, len(calls)) > 1:
            with closing(Processes(self._pool.size)) as pool:
                dispatcher = Dispatcher(pool, self._writer, self._stop, self._on_progress)
                return dispatcher.map(stage, function, calls)
        results: dict[int, T] = {}
        pace = Pace(self.workers)

        def progress() -> Progress:
            left = pace.seconds_for(len(calls) - len(results))
            return Progress(stage, len(results), len(calls), seconds_left=left)

        def collect(index: int, result: T | Failure) -> None:
            if isinstance(result, Failure):
                raise SeedtuiError(f"{stage} failed: {result.reason}")
            results[index] = result
            pace.add(1)

        self.drain(enumerate((function, call) for call in calls), collect, progress)
        return [results[index] for index in range(len(calls))]

    def drain(
        self,
        calls: Iterable[tuple[T, Call]],
        collect: Callable[[T, Any], None],
        progress: Callable[[], Progress],
    ) -> None:
        """Make each call on the pool, and hand its tag and result to `collect` as it finishes."""
        waiting: Iterator[tuple[T, Call]] = iter(calls)
        running: dict[Future[Any], T] = {}
        try:
            while True:
                room = self.workers * self._pool.jobs_per_worker - len(running)
                for _, (tag, (function, arguments)) in zip(range(room), waiting, strict=False):
                    self._report(progress())
                    with self._explaining_faults():
                        running[self._pool.submit(function, *arguments)] = tag
                if not running:
                    return
                done, _ = wait(running, _SECONDS_BETWEEN_LOOKS, FIRST_COMPLETED)
                # Those that broke come last, so that the others are stored.
                for future in sorted((it for it in running if it in done), key=_broke):
                    with self._explaining_faults():
                        result = self._pool.result_of(future)
                    collect(running.pop(future), result)
                self._report(progress())
        except (KeyboardInterrupt, Stopped):
            for future, tag in running.items():
                if future.done() and not _broke(future):
                    collect(tag, self._pool.result_of(future))
            raise

    def _report(self, progress: Progress) -> None:
        if self._stop.is_set():
            raise Stopped
        with self._explaining_faults():
            if self.is_compiling or self._pool.size == 0:
                progress = Progress(_COMPILING if self.is_compiling else "Waiting for workers")
        self._on_progress(progress)

    @contextmanager
    def _explaining_faults(self) -> Iterator[None]:
        """Turn a fault of the pool into a message that says how to go on."""
        try:
            yield
        except Exception as error:
            raise SeedtuiError(
                f"{self._pool.explain(error)}. The trials stored so far are safe. Once that is "
                f"mended, repeat the command or run: {resume_command(self._writer.folder)}"
            ) from error


def _broke(future: Future[Any]) -> bool:
    return future.cancelled() or future.exception() is not None
