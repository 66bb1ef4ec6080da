"""Where MLflow keeps its runs: a tree of small files, or an SQLite database."""

import math
import re
import sqlite3
import sys
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from seedtui.errors import SeedtuiError
from seedtui.readers import limits
from seedtui.readers.trackers import databases, runs

PARENT = "mlflow.parentRunId"
_DELETED = "deleted"


class Point(NamedTuple):
    time: float
    value: float
    step: float
    data_set: str = ""


@dataclass
class Run:
    id: str
    experiment: str
    name: str
    status: str
    started: float
    parent: str
    params: dict[str, str] = field(default_factory=dict)
    metrics: dict[str, list[Point]] = field(default_factory=lambda: defaultdict(list))


# Files: mlruns/EXPERIMENT/RUN/{meta.yaml, params/, metrics/, tags/}

_META = "meta.yaml"
_RUN_ID = re.compile(r"[\da-f]{32}")
_STATUS_CODES = {"1": "RUNNING", "2": "SCHEDULED", "3": "FINISHED", "4": "FAILED", "5": "KILLED"}


def claim_files(folder: Path, names: Collection[str]) -> Collection[str]:
    """The folder is a run, an experiment, or the store. Logged models and data sets go with it."""
    if _META in names:
        is_ours = _is_run(names) or any(map(_RUN_ID.fullmatch, names))
        return names if is_ours and _is_described(folder, names) else ()
    numbered = [name for name in names if name.isdigit()]
    is_store = any(_is_experiment(folder / name) for name in numbered)
    return [*numbered, *{"models"}.intersection(names)] if is_store else ()


def _is_run(names: Collection[str]) -> bool:
    return "metrics" in names or "params" in names


def _is_described(folder: Path, names: Collection[str]) -> bool:
    return {"metrics", "params"} <= set(names) or b"experiment_id" in runs.start_of(folder / _META)


def _is_experiment(folder: Path) -> bool:
    if not runs.is_file(folder / _META):
        return False
    names = runs.names_in(folder)
    return not _is_run(names) and (
        any(map(_RUN_ID.fullmatch, names)) or _is_described(folder, names)
    )


def runs_in_files(folder: Path, names: Collection[str]) -> list[Run]:
    if _META not in names:
        places = {folder / name: True for name in sorted(names) if name.isdigit()}
    elif _is_run(names):
        return list(filter(None, [_run_in(folder, "")]))
    else:
        places = {folder: False}
    found = []
    for place, is_one_of_several in places.items():
        meta = runs.as_mapping(runs.value_of(place / _META))
        experiment = str(meta.get("name", "")) if is_one_of_several else ""
        if meta.get("lifecycle_stage") != _DELETED:
            ids = filter(_RUN_ID.fullmatch, runs.names_in(place))
            found += [_run_in(place / id_, experiment) for id_ in ids]
    return list(filter(None, found))


def _run_in(folder: Path, experiment: str) -> Run | None:
    try:
        meta = runs.as_mapping(runs.value_of(folder / _META))
    except SeedtuiError:
        meta = {"status": "unreadable"}
    if not meta or meta.get("lifecycle_stage") == _DELETED or "model_id" in meta:
        return None
    status, started = str(meta.get("status", "unknown")), str(meta.get("start_time"))
    run = Run(
        folder.name,
        experiment,
        str(meta.get("run_name") or _text(folder / "tags/mlflow.runName")),
        _STATUS_CODES.get(status, status),
        float(started) if started.isdecimal() else 0,
        _text(folder / "tags" / PARENT),
        dict(_texts(folder / "params")),
    )
    for metric, text in _texts(folder / "metrics"):
        if points := list(_points(text)):
            run.metrics[metric] = points
    return run


def _points(text: str) -> Iterator[Point]:
    """Each line is a time, a value, a step, and perhaps a data set's name and digest."""
    for line in text.split("\n")[:-1]:  # A line with no end is still being written.
        with suppress(ValueError):
            time, value, step, *data_set = line.split()
            yield Point(float(time), float(value), float(step), " ".join(data_set[:-1]))


def _texts(folder: Path, prefix: str = "") -> Iterator[tuple[str, str]]:
    """A name with a slash, such as `val/acc`, is stored as a folder and a file."""
    if prefix.count("/") > limits.MAX_NESTING:
        raise limits.too_deep(prefix.partition("/")[0])
    for path in (folder / name for name in runs.names_in(folder) if name[0] != "."):
        if runs.is_file(path):
            yield prefix + path.name, _text(path)
        elif not path.is_symlink():
            yield from _texts(path, f"{prefix}{path.name}/")


def _text(path: Path) -> str:
    return runs.bytes_of(path, limits.MAX_DOCUMENT_BYTES).decode(errors="replace")


# The database

_TABLES = {"experiments", "runs", "params", "metrics", "tags"}
_MODEL_METRICS = "logged_model_metrics"
_RUNS = f"""
    SELECT runs.run_uuid, experiments.name, runs.name, status, start_time, tags.value
    FROM runs JOIN experiments USING (experiment_id)
    LEFT JOIN tags ON tags.run_uuid = runs.run_uuid AND tags.key = '{PARENT}'
    WHERE '{_DELETED}' NOT IN (runs.lifecycle_stage, experiments.lifecycle_stage)
"""
_DATA_SETS = f"""
    SELECT run_id, metric_name, metric_timestamp_ms, metric_step, metric_value, dataset_name
    FROM {_MODEL_METRICS} WHERE dataset_name IS NOT NULL
"""
_METRICS = "SELECT run_uuid, key, timestamp, step, value, is_nan FROM metrics ORDER BY rowid"


def claim_databases(folder: Path, names: Collection[str]) -> list[str]:
    """With the folders of their artifacts, unless one is also a store from before the database."""
    found = databases.written_by("MLflow", _TABLES, folder, names)
    beside = [name for name in ("mlruns", "mlartifacts") if found and name in names]
    return found + [it for it in beside if not claim_files(folder / it, runs.names_in(folder / it))]


def runs_in_database(path: Path) -> list[Run]:
    return databases.queried("MLflow", _TABLES, path, _query)


def _query(database: sqlite3.Connection) -> list[Run]:
    found = {
        id_: Run(str(id_), str(group), str(name or ""), str(status), float(time or 0), parent)
        for id_, group, name, status, time, parent in database.execute(_RUNS)
    }
    for id_, key, value in database.execute("SELECT run_uuid, key, value FROM params"):
        if id_ in found:
            found[id_].params[str(key)] = str(value)
    # Only a metric that was logged for a model keeps the name of its data set.
    linked = database.execute(_DATA_SETS) if _MODEL_METRICS in databases.tables(database) else ()
    data_sets = {row[:5]: str(row[5]) for row in linked}
    for row in database.execute(_METRICS):
        id_, key, time, step, value, is_nan = row
        if id_ in found:
            value = math.nan if is_nan else float(value)
            if abs(value) == sys.float_info.max:  # How MLflow stores infinity.
                value *= math.inf
            point = Point(float(time), value, float(step), data_sets.get(row[:5], ""))
            found[id_].metrics[str(key)].append(point)
    return list(found.values())
