"""TensorBoard: a run's event files, and the CSV files that its charts download."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from seedtui.data.ids import natural_key
from seedtui.data.notes import caution
from seedtui.errors import SeedtuiError
from seedtui.readers.raw import Curve, Document, RawTable
from seedtui.readers.trackers import runs
from seedtui.readers.trackers.event_files import Events
from seedtui.readers.tracking import Logged, Tracker

_SPLITS = "train|training|val|valid|validation|dev|eval|test"
"""Keras and TensorFlow's guides give each a writer, and so a folder, of its own."""
_HPARAMS_FOLDER = re.compile(r"\d{10}\.\d+")
"""PyTorch's `add_hparams` makes one, named after the time."""
_LONGEST_SUMMARY = 2**16
_DOWNLOAD = re.compile(rf"run[-_](.*?)(?:_({_SPLITS}))?[-_]tag[-_](.+?)(?: ?\((\d+)\))?\.csv")
_DOWNLOAD_COLUMNS = ["Wall time", "Step", "Value"]
_BY_ITERATION = re.compile(r"evaluation_(.+)_vs_iterations")
"""Keras logs each validation score twice: like this, and by epoch."""
_PLACEHOLDER = "hp_metric"
"""Lightning logs -1 under this name, to make the tab of hyperparameters appear."""


def event_files(names: Collection[str]) -> list[str]:
    """Oldest first: the name holds the time."""
    found = (name for name in names if ".tfevents." in name and not name.startswith("."))
    return sorted((name for name in found if "profile-empty" not in name), key=natural_key)


def _claim(folder: Path, names: Collection[str]) -> list[str]:
    files = event_files(names)
    others = [name for name in names if name not in files]
    parts = [name for name in others if files or re.fullmatch(_SPLITS, name)]
    return [*files, *(name for name in parts if _is_part(folder / name))]


def _is_part(folder: Path) -> bool:
    """Whether a folder is one more writer of the run above it."""
    names = runs.names_in(folder)
    files = event_files(names)
    if not files or any(
        it not in files and it != "plugins" and "tfevents" not in it for it in names
    ):
        return False
    if re.fullmatch(_SPLITS, folder.name) or _is_summary_folder(folder):
        return True
    # `add_scalars("a/b", {"c": 1})` logs the tag `a/b` in the folder `a_b_c`.
    first = Events()
    first.read(runs.start_of(folder / files[0], 512))
    return any(folder.name.startswith(f"{tag.replace('/', '_')}_") for tag in first.pieces)


def _is_summary_folder(folder: Path) -> bool:
    """Whether `add_hparams` made it, under the time or under a name that it was given."""
    files = event_files(runs.names_in(folder))
    is_named_so = bool(_HPARAMS_FOLDER.fullmatch(folder.name))
    return is_named_so or (len(files) == 1 and bool(_summary_in(folder / files[0])))


def _summary_in(file: Path) -> dict[str, Curve]:
    """The scores in a file that holds only what `add_hparams` writes."""
    events, start = Events(), runs.start_of(file, _LONGEST_SUMMARY)
    if len(start) < _LONGEST_SUMMARY and b"_hparams_/session_end_info" in start:
        events.read(start)
    curves = {tag: curve for tag, curve in events.curves.items() if tag != _PLACEHOLDER}
    return curves if all(len(curve.steps) == 1 for curve in curves.values()) else {}


def _read(folder: Path, names: Collection[str]) -> Iterator[Logged]:
    files = event_files(names)
    parts = sorted(set(names) - set(files), key=natural_key)
    # One writer may log the settings and scores of a whole sweep, a folder each.
    sessions = [part for part in parts if _is_summary_folder(folder / part)]
    if len(sessions) > 1:
        yield from (
            run_in(folder / part, runs.names_in(folder / part), (part,)) for part in sessions
        )
        parts = [part for part in parts if part not in sessions]
    run = run_in(folder, [*files, *parts], ())
    if run.curves or run.scores or run.settings:
        yield run


def run_in(folder: Path, names: Collection[str], path: tuple[str, ...]) -> Logged:
    """The run that these event files and writers' folders make together."""
    files = event_files(names)
    writers = [("", False, [folder / name for name in files])]
    if files[1:] and any(not it.steps[0] for it in _summary_in(folder / files[-1]).values()):
        writers = [("", False, writers[0][2][:-1]), ("", True, [folder / files[-1]])]
    for part in (name for name in names if name not in files):
        paths = [folder / part / it for it in event_files(runs.names_in(folder / part))]
        writers.append((part, _is_summary_folder(folder / part), paths))
    curves: dict[str, Curve] = {}
    finals: dict[str, float] = {}
    settings: dict[str, Any] = {}
    notes = []
    for part, is_summary, paths in writers:
        events = Events()
        for file in paths:
            events.read(runs.bytes_of(file))
        settings |= events.settings
        for tag, curve in events.curves.items():
            match = _BY_ITERATION.fullmatch(tag)
            is_copy = match and f"epoch_{match[1]}" in events.pieces
            if (
                is_copy
                or not len(curve.values)
                or (tag == _PLACEHOLDER and all(curve.values == -1))
            ):
                continue
            if is_summary and len(curve.values) == 1:
                finals[tag] = float(curve.values[0])
            else:
                curves.setdefault(tag if is_summary else _metric(part, tag), curve)
        if events.is_damaged:
            text = f"An event file in {runs.shown(folder / part)} is damaged"
            if not events.pieces:
                raise SeedtuiError(f"{text}, or was not written by TensorBoard. Copy it again.")
            notes.append(caution("damaged_log", f"{text}. What follows the damage is left out."))
    return runs.settled(Logged(path, settings, finals, curves, notes=notes))


def _metric(part: str, tag: str) -> str:
    if not part:
        return tag
    line = part.removeprefix(f"{tag.replace('/', '_')}_")
    return f"{part}/{tag}" if line == part else f"{tag}/{line}"


def _claim_downloads(folder: Path, names: Collection[str]) -> list[str]:
    fitting = filter(_DOWNLOAD.fullmatch, names)
    return [name for name in fitting if b"Wall time" in runs.start_of(folder / name, 16)]


def _read_downloads(folder: Path, names: Collection[str]) -> Iterator[Logged]:
    """A file for each run and tag, both of which are in its name."""
    curves: dict[tuple[str, ...], dict[str, Curve]] = defaultdict(dict)
    matches = list(filter(None, map(_DOWNLOAD.fullmatch, sorted(names))))
    # A browser numbers the files of runs that have the same name.
    has_copies = len({match.group(1, 2, 3) for match in matches}) < len(matches)
    for match in matches:
        run, split, tag, copy = match.groups()
        table = runs.content_of(folder / match[0])
        found = runs.curves_in_table(table, "Step") if isinstance(table, RawTable) else {}
        if "Value" not in found:
            raise SeedtuiError(f"{match[0]} has no numbers under Value. Download it again.")
        path = (run, f"run_{copy or 0}") if has_copies else (run,)
        curves[path][f"{split}/{tag}" if split else tag] = found["Value"]
    return (runs.settled(Logged(path, curves=held)) for path, held in curves.items())


def _recast_download(content: RawTable | Document, name: str) -> list[Logged] | None:
    """Under any other name, a download does not say what it measures."""
    if not isinstance(content, RawTable) or list(content.columns) != _DOWNLOAD_COLUMNS:
        return None
    curves = runs.curves_in_table(content, "Step", skip=["Wall time"])
    return [runs.settled(Logged(curves=curves, step_name="Step"))] if curves else None


EVENTS = Tracker(_claim, _read)
DOWNLOADS = Tracker(_claim_downloads, _read_downloads, _recast_download)
