"""What the trackers share: opening a run's files, and making curves of what it logged."""

import os
import zlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from seedtui.data.ids import natural_key
from seedtui.data.notes import Note, caution, remark
from seedtui.data.roles import Direction
from seedtui.data.scores import MISSING
from seedtui.errors import SeedtuiError
from seedtui.readers import limits, names
from seedtui.readers.blobs import Blob, read_bytes
from seedtui.readers.cells import numbers_of
from seedtui.readers.formats import parse, parse_file
from seedtui.readers.names import Kind
from seedtui.readers.options import ReadOptions
from seedtui.readers.raw import Curve, Document, RawTable
from seedtui.readers.tracking import Logged
from seedtui.wording import all_quoted

Place = TypeVar("Place")


def names_in(folder: Path) -> list[str]:
    """Nothing, if it is no folder that can be read."""
    try:
        found = os.listdir(folder)  # noqa: PTH208 (only names are wanted)
    except OSError:
        return []
    if len(found) > limits.MAX_FILES:
        raise limits.PastLimit(shown(folder), f"{limits.MAX_FILES:,} files")
    return sorted(found, key=natural_key)


def is_file(path: Path) -> bool:
    """Unlike `Path.is_file`, it does not raise in a folder that cannot be entered."""
    return os.path.isfile(path)  # noqa: PTH113


def start_of(path: Path, size: int = 4096) -> bytes:
    """Enough of a file to tell who wrote it."""
    if is_file(path):
        with suppress(OSError), path.open("rb") as file:
            return file.read(size)
    return b""


def bytes_of(path: Path, limit: int | None = None) -> bytes:
    """An absent file is empty. So is a pipe, which would wait for ever."""
    return read_bytes(path, shown(path), limit) if is_file(path) else b""


def content_of(path: Path) -> RawTable | Document:
    if not start_of(path).strip():
        return Document(None)
    return parse_file(path, shown(path), ReadOptions())[0]


def value_of(path: Path) -> Any:
    """What a JSON or YAML file holds."""
    content = content_of(path)
    return content.value if isinstance(content, Document) else None


def table_of(path: Path) -> RawTable:
    """A CSV file whose writer ends every line, so that a line with no end is cut short."""
    data = bytes_of(path)
    whole = data[: data.rfind(b"\n") + 1]
    content = parse(Blob(shown(path), whole, ReadOptions())) if whole.strip() else None
    return content if isinstance(content, RawTable) else RawTable({})


def shown(path: Path) -> str:
    return f"{path.parent.name}/{path.name}"


def as_mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def as_records(value: Any) -> list[dict[str, Any]]:
    """JSON Lines of one line parse as that one record."""
    return [it for it in (value if isinstance(value, list) else [value]) if isinstance(it, dict)]


def numbers_in(record: Mapping[str, Any]) -> dict[str, float]:
    """Its numbers. JSON allows whole ones that no float can hold."""
    return {
        key: float(value)
        for key, value in record.items()
        if type(value) is float or (type(value) is int and abs(value) < 1e308)
    }


def leaves(record: Mapping[str, Any], mark: str, name: str, depth: int = 0) -> dict[str, Any]:
    """What nested objects hold, under their keys joined by `mark`. Lists stay as they are."""
    if depth > limits.MAX_NESTING:
        raise limits.too_deep(name)
    flat: dict[str, Any] = {}
    for key, value in record.items():
        if isinstance(value, dict):
            inner = leaves(value, mark, name, depth + 1)
            flat |= {f"{key}{mark}{below}": leaf for below, leaf in inner.items()}
        else:
            flat[key] = value
    return flat


def setting_kinds(columns: Iterable[str], prefix: str) -> dict[str, Kind]:
    fitting = (column for column in columns if column.startswith(prefix))
    return {column: names.configured_kind(column.removeprefix(prefix)) for column in fitting}


def rising(metrics: Iterable[str]) -> dict[str, Direction | None]:
    """The scores that lead, as a run's `directions`."""
    return dict.fromkeys(metrics, "higher")


def stamp(name: str) -> str:
    """A part of a run's path that tells it apart and says nothing, where its own name would."""
    # A hash is known by having both a letter and a digit.
    return f"{zlib.crc32(name.encode(errors='replace')):08x}0f"


def tried(path: tuple[str, ...], read: Callable[[Place], Logged], place: Place) -> Logged:
    """One of several runs. If it is damaged, it does not take the others with it."""
    try:
        return replace(read(place), path=path)
    except limits.PastLimit:
        raise
    except SeedtuiError as error:
        note = caution("unreadable_run", f"Could not read a run. {error}")
        return Logged(path, status=MISSING, reason="unreadable", notes=[note])


def curves_in_records(records: Iterable[Mapping[str, Any]], step: str) -> dict[str, Curve]:
    points: dict[str, list[tuple[float, float]]] = defaultdict(list)
    for numbers in map(numbers_in, records):
        if (at := numbers.pop(step, None)) is not None:
            for metric, value in numbers.items():
                points[metric].append((at, value))
    limits.check_shape("The log", 1, len(points))
    return {metric: Curve(*np.array(pairs).T) for metric, pairs in points.items()}


def curves_in_table(table: RawTable, step: str, skip: Collection[str] = ()) -> dict[str, Curve]:
    """Each column of numbers. A blank cell was not logged, but `nan` was."""
    steps = numbers_of(table.columns[step]) if step in table.columns else None
    curves = {}
    for column, cells in table.columns.items():
        if steps is None or column == step or column in skip:
            continue
        if (values := numbers_of(cells)) is not None:
            logged = ~np.isnan(values)
            if not logged.all():
                logged |= pd.Series(cells).isin(["nan", "NaN", "-nan"]).to_numpy()
            curves[column] = Curve(steps[logged], values[logged])
    return curves


def joined(curves: Sequence[Curve]) -> Curve:
    return Curve(*map(np.concatenate, zip(*curves, strict=True)))


def resumed(sessions: Sequence[Logged]) -> Logged:
    """One run from the sessions that it took, oldest first. It ends as the last one did."""
    pieces, scores = defaultdict(list), dict[str, float]()
    for session in sessions:
        scores = {k: v for k, v in scores.items() if k not in session.curves} | {**session.scores}
        for metric, curve in session.curves.items():
            pieces[metric].append(curve)
    return replace(
        sessions[-1],
        settings={key: value for it in sessions for key, value in it.settings.items()},
        scores=scores,
        curves={metric: joined(curves) for metric, curves in pieces.items()},
        notes=[note for session in sessions for note in session.notes],
    )


def evaluated_later(run: Logged, found: Mapping[str, float]) -> Logged:
    """With scores from after training. They may be of other data, so they replace none."""
    scores, notes = dict(run.scores), list(run.notes)
    for metric, value in found.items():
        name = metric
        while name in scores or name in run.curves:
            name = f"later_{name}"
        scores[name] = value
        if name != metric and names.kind(metric) is Kind.SCORE:
            notes.append(_LATER)
    return replace(run, scores=scores, notes=notes)


_LATER = remark(
    "evaluated_later", "A score that was logged again after training has 'later_' before its name."
)


def by_step(curve: Curve) -> Curve:
    order = np.argsort(curve.steps, kind="stable")
    return Curve(curve.steps[order], curve.values[order])


def stepped_by(run: Logged, wanted: str) -> Logged:
    """Its curves over another count that it logged beside them, such as the epoch."""
    found = names.matching(wanted, run.curves)
    if len(found) != 1:
        return run
    axis = run.curves[found[0]]
    steps, counts = (part[np.isfinite(axis.values)] for part in axis)
    curves = {}
    for metric, curve in run.curves.items():
        latest = steps.searchsorted(curve.steps, "right") - 1
        if metric != found[0] and (has_count := latest >= 0).any():
            held = Curve(counts[latest[has_count]], curve.values[has_count])
            kept = _surviving(held.steps)
            curves[metric] = Curve(held.steps[kept], held.values[kept])
    return replace(run, curves=curves, step_name=found[0])


def _surviving(steps: NDArray[Any]) -> NDArray[np.bool_]:
    """A restart takes the place of all that was logged from its first step on."""
    lowest_from = np.minimum.accumulate(steps[::-1])[::-1]
    return np.append(steps[:-1] < lowest_from[1:], True)


def settled(run: Logged) -> Logged:
    """With curves whose steps rise, the leading ones first, and a note of what that took."""
    curves, tied, has_restarted = {}, [], False
    leading = {metric: run.curves[metric] for metric in run.directions if metric in run.curves}
    for metric, (steps, values) in {**leading, **run.curves}.items():
        has_step = np.isfinite(steps)
        steps, values = steps[has_step], values[has_step]
        if not len(steps):
            continue
        if (steps[1:] <= steps[:-1]).any():
            has_restarted |= bool((steps[1:] < steps[:-1]).any())
            if steps[-2] == steps[-1] and len(np.unique(values[steps == steps[-1]])) > 1:
                tied.append(metric)
                if not steps.any():
                    steps = np.arange(len(steps))
            kept = _surviving(steps)
            steps, values = steps[kept], values[kept]
        curves[metric] = Curve(steps, values)
    notes = [_RESTARTED] * has_restarted + ([_tied(tied)] if tied else [])
    return replace(run, curves=curves, notes=[*run.notes, *notes])


_RESTARTED = caution(
    "restarted",
    "A log's steps go back, as after a restart, so only its last pass counts. "
    "If the passes are different seeds, give each a log of its own.",
)


def _tied(metrics: Sequence[str]) -> Note:
    text = f"Several values of {all_quoted(metrics, 3)} share a run's last step, or have no step."
    return caution("same_step", f"{text} The last one counts.")
