"""Reads a tracker's SQLite database without changing it, even while a training job writes to it."""

import shutil
import sqlite3
import tempfile
from collections.abc import Callable, Collection
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

from seedtui.errors import SeedtuiError
from seedtui.readers import limits
from seedtui.readers.trackers import runs

SUFFIXES = (".db", ".sqlite", ".sqlite3")
_SQLITE = b"SQLite format 3\0"
_WRITE_AHEAD = b"\2"

Found = TypeVar("Found")


def written_by(tool: str, wanted: set[str], folder: Path, names: Collection[str]) -> list[str]:
    """Of the names in a folder, the databases that have a tool's tables or are named after it."""
    return [it for it in names if it.endswith(SUFFIXES) and _is_tools(tool, wanted, folder / it)]


def _is_tools(tool: str, wanted: set[str], path: Path) -> bool:
    if runs.start_of(path, len(_SQLITE)) != _SQLITE:
        return False
    with suppress(sqlite3.Error, ValueError), closing(_connect(path, "immutable=1")) as database:
        if tables(database) >= wanted:
            return True
    return path.stem == tool.casefold()


def queried(
    tool: str, wanted: set[str], path: Path, query: Callable[[sqlite3.Connection], Found]
) -> Found:
    """What `query` finds in a copy, since it would keep a job from writing for far longer."""
    try:
        with closing(sqlite3.connect(":memory:")) as snapshot:
            _copy(path.resolve(), snapshot)
            if lacking := wanted - tables(snapshot):
                raise ValueError(f"it has no table {min(lacking)!r}")
            return query(snapshot)
    except (sqlite3.Error, OSError, TypeError, ValueError, LookupError) as error:
        raise SeedtuiError(
            f"Cannot read {path.name} as an {tool} database: {error}. Check that {tool} opens it."
        ) from None


def tables(database: sqlite3.Connection) -> set[str]:
    """Not views, one of which could compute without end."""
    rows = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
    return {name for (name,) in rows}


def _copy(path: Path, snapshot: sqlite3.Connection) -> None:
    files = [it for end in ("", "-wal", "-journal") if (it := Path(f"{path}{end}")).is_file()]
    limits.check_bytes(path.name, sum(file.stat().st_size for file in files), limits.MAX_BYTES)
    is_open = Path(f"{path}-wal") in files and Path(f"{path}-shm").exists()
    # Even to read a closed write-ahead database, SQLite would make files beside it.
    if is_open or runs.start_of(path)[18:19] != _WRITE_AHEAD:
        try:
            _back_up(path, "mode=ro" + "&readonly_shm=1" * is_open, snapshot)
        except sqlite3.OperationalError as error:
            # A writer that was killed leaves a journal, which has to be rolled back.
            if error.sqlite_errorcode != sqlite3.SQLITE_READONLY_ROLLBACK:
                raise
        else:
            return
    with tempfile.TemporaryDirectory() as scratch:
        for file in files:
            shutil.copyfile(file, Path(scratch, file.name))
        _back_up(Path(scratch, path.name), "mode=rw", snapshot)


def _back_up(path: Path, how: str, snapshot: sqlite3.Connection) -> None:
    with closing(_connect(path, how)) as database:
        # `backup` alone would wait for ever on a lock, where a query gives up.
        database.execute("BEGIN")
        tables(database)
        database.backup(snapshot)


def _connect(path: Path, how: str) -> sqlite3.Connection:
    return sqlite3.connect(f"{path.absolute().as_uri()}?{how}", uri=True)
