"""Opens the explorer, and leaves the terminal with something worth keeping."""

import gc
import shutil
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from seedtui.analysis import Options, analyse
from seedtui.app.background import or_error
from seedtui.app.explorer import Explorer
from seedtui.app.screens.run import RunScreen
from seedtui.app.sweeping import LiveSweep
from seedtui.app.terminal import needs_ascii, to_ourselves
from seedtui.errors import SeedtuiError
from seedtui.loading import Source
from seedtui.present.browsing.findings import flags_phrase
from seedtui.present.browsing.opening import answer_of, size_phrase
from seedtui.present.sentences import title_of
from seedtui.present.view import View
from seedtui.readers.options import option
from seedtui.render.characters import in_ascii, safe

if TYPE_CHECKING:
    from seedtui.runner import Sweep

_SECONDS_A_TURN = 0.0005


def open_results(source: Source, options: Options, *, ascii_only: bool = False) -> None:
    _run(lambda: RunScreen(source, options), ascii_only)


def open_start(*, ascii_only: bool = False) -> None:
    _run(lambda: None, ascii_only)


def open_sweep(sweep: "Sweep", *, ascii_only: bool = False) -> None:
    _run(lambda: RunScreen(Source.of(sweep.folder), live=LiveSweep(sweep)), ascii_only)


def _run(first_screen: Callable[[], RunScreen | None], ascii_only: bool) -> None:
    ascii_only |= needs_ascii()
    with to_ourselves(), _keys_first(), _signals_restored():
        run = first_screen()
        given = [run.live] if run is not None and run.live else []
        app = Explorer(run, ascii_only=ascii_only)
        try:
            # For a terminal that reports 0 × 0, Textual has two fallback sizes, and would lay
            # the screen out at each in turn for ever.
            app.run(size=shutil.get_terminal_size())
        finally:
            for live in (*given, *app.sweeps):
                live.stop()
    lines = _parting(app.last_run, is_live=bool(given or app.sweeps))
    lines += [line for live in app.sweeps for line in live.sweep.ending.split("\n")]
    for line in map(safe, lines):
        print(in_ascii(line) if ascii_only else line)
    for error in filter(None, [app.error, *(live.error for live in (*given, *app.sweeps))]):
        raise error
    if app.return_code == 128 + signal.SIGINT:
        raise KeyboardInterrupt
    if app.return_code:
        raise SystemExit(app.return_code)


def _parting(run: RunScreen | None, *, is_live: bool) -> list[str]:
    """Of the whole run, whatever was left out on screen."""
    if run is None or run.feed.as_read is None:
        return []
    analysis = run.feed.as_read.analysis
    if is_live:  # Trials have been stored since the screen was last drawn.
        fresh = or_error(lambda: analyse(run.feed.source.load(), analysis.options))
        analysis = analysis if isinstance(fresh, SeedtuiError) else fresh
    typed = " ".join(option(*change) for change in run.answers)
    title = f"{analysis.scores.title}, " if analysis.scores.title else ""
    lines = [] if is_live else [title + size_phrase(analysis)]  # A sweep gives its own count.
    lines += answer_of(view := View(analysis))
    if flagged := [view.shortened(title_of(f)) for f in analysis.findings if f.sign_changes]:
        more = f"; and {len(flagged) - 3:,} more" * (len(flagged) > 3)
        lines.append(f"{flags_phrase(analysis)}. {'; '.join(flagged[:3])}{more}")
    return lines + [f"To open it this way again, add: {typed}"] * bool(typed)


@contextmanager
def _keys_first() -> Iterator[None]:
    """A key needs the interpreter's lock several times, and would wait 5 ms for it each time."""
    before = sys.getswitchinterval()
    sys.setswitchinterval(_SECONDS_A_TURN)
    gc.freeze()  # A full collection would otherwise walk every imported module.
    try:
        yield
    finally:
        gc.unfreeze()
        sys.setswitchinterval(before)


@contextmanager
def _signals_restored() -> Iterator[None]:
    """Textual's handlers would outlive it, and fail when the window is next resized."""
    handlers = {number: signal.getsignal(number) for number in signal.Signals}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            if handler is not None and signal.getsignal(number) != handler:
                signal.signal(number, handler)
