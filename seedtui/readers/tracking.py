"""What a module in `trackers/` implements, so that no other code needs to know its tool."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from seedtui.data.notes import Note
from seedtui.data.roles import Direction
from seedtui.readers.raw import Curve, Document, RawTable


@dataclass
class Logged:
    """One training run, as a tracker recorded it. Inference finds the seed among its settings."""

    path: tuple[str, ...] = ()
    """Tells apart the runs of one claim or file. It is read as folders' names below that place
    are: `bert_seed1` is a model and a seed, and a date or a hash only counts runs."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    """Flat. Those that differ between runs separate models, or are the seed, draw or task."""
    scores: Mapping[str, float] = field(default_factory=dict)
    """Final values. A metric that has only a curve ends on that curve's last value."""
    curves: Mapping[str, Curve] = field(default_factory=dict)
    """A score or a curve with a name such as `lr` or `fps` is kept as a fact."""
    step_name: str = "step"
    facts: Mapping[str, Any] = field(default_factory=dict)
    """Shown beside the trial. They neither score it nor separate models. Under `ITEM_LINK` go the
    `HeldItems` behind its scores."""
    directions: Mapping[str, Direction | None] = field(default_factory=dict)
    """As in RawTable. A metric named here is a score whatever its name, and leads its like."""
    status: str | None = None
    """One of `STATUSES`, if the tracker says. With None, a short curve counts as unfinished."""
    reason: str = ""
    notes: Sequence[Note] = ()
    """The same note from several runs is shown once."""


@dataclass(frozen=True)
class Tracker:
    """It knows its output by the path, by the contents, or both. Bad input is a SeedtuiError."""

    claim: Callable[[Path, Collection[str]], Collection[str]] = lambda folder, names: ()
    """Of the names in a folder, the files and folders that this tracker wrote. Nothing else opens
    them. It is asked of every folder, so it opens no file until the names fit. For a file that
    the user gave, it is asked of its folder and that one name."""

    read: Callable[[Path, Collection[str]], Iterable[Logged]] = lambda folder, names: ()
    """The runs in what it claimed: none, to hide files. Unclaimed files in the same folder, such
    as a configuration, join the run whose `path` is empty."""

    recast: Callable[[RawTable | Document, str], RawTable | Sequence[Logged] | None] = (
        lambda content, name: None
    )
    """Given each parsed file, pipe or DataFrame and its name: None unless this tracker wrote it.
    A table's cells are still as saved, often text. `cells.numbers_of` reads a column."""
