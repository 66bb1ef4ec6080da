"""Trees of small files, and several paths at once, as one table."""

import gc
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from seedtui.data.notes import Note, remark
from seedtui.errors import SeedtuiError
from seedtui.readers.folders.assembly import assemble
from seedtui.readers.folders.leaves import Opened
from seedtui.readers.folders.walking import Contents, TreeFile, is_claimed, list_paths
from seedtui.readers.formats import SUFFIXES
from seedtui.readers.options import ReadOptions
from seedtui.readers.raw import RawTable
from seedtui.readers.tracking import Logged
from seedtui.wording import counted, listed

__all__ = ["Progress", "is_claimed", "read_paths", "table_of_runs"]

Progress = Callable[[int, int], None]
"""Told how many files are done, and of how many. The total is 0 while they are being found."""

PROGRESS_EVERY = 500


@contextmanager
def _without_collecting() -> Iterator[None]:
    """A tree makes many small objects and no garbage, and searching them is slow."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_without_collecting()
def read_paths(
    paths: Sequence[Path], name: str, options: ReadOptions, on_progress: Progress | None
) -> RawTable:
    def tell(done: int, total: int) -> None:
        if on_progress and done and (done % PROGRESS_EVERY == 0 or done == total > PROGRESS_EVERY):
            on_progress(done, total)

    of_items = bool(options.item_col or options.truth_col or options.prediction_col)
    listing = list_paths(paths, lambda found: tell(found, 0), of_items=of_items)
    opened = Opened(options)
    for done, entry in enumerate(listing.entries, 1):
        opened.read(entry)
        tell(done, len(listing.entries))
    return _table(opened, listing, name)


def table_of_runs(runs: Sequence[Logged], name: str, options: ReadOptions) -> RawTable:
    """Those that a tracker found in one file."""
    opened = Opened(options)
    opened.add_runs(TreeFile(name, (name,), is_named=True), (), runs)
    return _table(opened, Contents(), name)


def _table(opened: Opened, listing: Contents, name: str) -> RawTable:
    leaves = opened.sorted(listing.folders)
    notes = [*_skipped(listing), *leaves.notes()]
    if not leaves.results:
        what = (
            f"The files that are read end in {listed(sorted(SUFFIXES), 30)}, outside checkpoints."
        )
        what = "Check that it was written in full." if listing.claimed else what
        raise SeedtuiError(
            " ".join([f"Found no results in {name}.", *notes, *[what] * (not notes)])
        )
    table = assemble(leaves, listing, name, opened.options)
    table.notes += notes
    return table


def _skipped(listing: Contents) -> list[Note]:
    return [
        remark(
            "skipped",
            f"Skipped {counted(len(paths), 'path')} ({why}): {listed(map(os.fspath, paths), 2)}.",
        )
        for why, paths in listing.skipped.items()
    ]
