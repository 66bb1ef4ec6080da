"""MLflow's runs, from either of its stores or as a table."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from seedtui.data.notes import Note, remark
from seedtui.data.scores import FAILED, FINISHED, MISSING
from seedtui.errors import SeedtuiError
from seedtui.readers.raw import Curve, Document, RawTable
from seedtui.readers.trackers import databases, mlflow_stores, runs
from seedtui.readers.trackers.mlflow_stores import Point, Run
from seedtui.readers.tracking import Logged, Tracker
from seedtui.wording import all_quoted, counted

_STATUSES = {"FINISHED": FINISHED, "FAILED": FAILED, "KILLED": FAILED}
_SYSTEM = "system/"
_PARENT = f"tags.{mlflow_stores.PARENT}"


def _read_files(folder: Path, names: Collection[str]) -> Iterator[Logged]:
    return _trials(mlflow_stores.runs_in_files(folder, names))


def _read_databases(folder: Path, names: Collection[str]) -> Iterator[Logged]:
    for name in sorted(name for name in names if name.endswith(databases.SUFFIXES)):
        stored = mlflow_stores.runs_in_database(folder / name)
        if not any(run.metrics for run in stored):
            raise SeedtuiError(f"No run in {name} has logged a metric. Call mlflow.log_metric.")
        yield from _trials(stored)


def _trials(stored: Sequence[Run]) -> Iterator[Logged]:
    """A run that has children only gathers them, and what it logs is a summary of theirs."""
    stored, notes = _without_candidates(stored)
    by_id = {run.id: run for run in stored}
    parents = {run.parent for run in stored if run.parent in by_id and run.parent != run.id}
    summaries = sorted({metric for id_ in parents for metric in _series(by_id[id_])[0]})
    above = {run.id: run.parent for run in stored}
    for run in sorted(stored, key=lambda run: run.started):
        if run.id in parents:
            continue
        line = (by_id[id_] for id_ in _line(run.id, above))
        settings = {key: value for one in line for key, value in one.params.items()}
        settings["run_name"] = run.name
        if run.parent in parents:
            settings["parent_name"] = by_id[run.parent].name
        series, facts = _series(run)
        if notes:  # What a search chose is an outcome.
            facts |= {key: settings.pop(key) for key in run.params if key.startswith("best_")}
        yield runs.settled(
            Logged(
                tuple(filter(None, [run.experiment, run.id])),
                settings,
                scores={name: float(it.values[0]) for name, it in series.items() if _is_final(it)},
                curves={name: it for name, it in series.items() if not _is_final(it)},
                facts=facts,
                status=_STATUSES.get(run.status, MISSING),
                reason="" if run.status == "FINISHED" else f"status: {run.status.lower()}",
                notes=[*notes, *_left_out(len(parents), summaries)],
            )
        )


def _without_candidates(stored: Sequence[Run]) -> tuple[Sequence[Run], list[Note]]:
    """Where several runs each hold a search, they are the trials, and not what they tried.

    `autolog` makes a nested run of each of scikit-learn's candidates, with its rank.
    """
    candidates = [run for run in stored if any(it.startswith("rank_test_") for it in run.metrics)]
    searches = {run.parent for run in candidates} & {run.id for run in stored if run.metrics}
    if len(searches) < 2:
        return stored, []
    left_out = {run.id for run in candidates if run.parent in searches}
    text = f"Each of {len(searches):,} searches is a trial. The candidates in them were left out."
    return [run for run in stored if run.id not in left_out], [remark("parent_runs", text)]


def _line(id_: str, above: Mapping[str, str]) -> list[str]:
    """A run's ancestors, the eldest first, and then itself. It inherits their parameters."""
    line = {id_: None}
    while (id_ := above[id_]) in above and id_ not in line:
        line[id_] = None
    return list(reversed(line))


def _left_out(parents: int, summaries: Sequence[str]) -> list[Note]:
    text = f"Left out {all_quoted(summaries, 3)} as logged by {counted(parents, 'parent run')}"
    return [remark("parent_runs", f"{text}: the nested runs are the trials.")] if summaries else []


def _is_final(curve: Curve) -> bool:
    """MLflow files a value that was given no step under step 0."""
    return not curve.steps.any() and len(np.unique(curve.values)) == 1


def _series(run: Run) -> tuple[dict[str, Curve], dict[str, Any]]:
    """Its metrics, and the machine's."""
    series, system = {}, {}
    for metric, logged in run.metrics.items():
        points = sorted(logged, key=lambda point: point.time)
        if metric.startswith(_SYSTEM):
            system[metric] = points[-1].value
            continue
        data_sets = sorted({point.data_set for point in points})
        for data_set in data_sets:
            name = f"{data_set}/{metric}" if data_set and len(data_sets) > 1 else metric
            series[name] = _curve([point for point in points if point.data_set == data_set])
    return series, system


def _curve(points: Sequence[Point]) -> Curve:
    """Steps may be logged in any order, but a restart logs some of them again."""
    curve = Curve(np.array([it.step for it in points]), np.array([it.value for it in points]))
    went_back = curve.steps[1:] < curve.steps[:-1]
    last_pass = np.flatnonzero(went_back)[-1] + 1 if went_back.any() else 0
    has_restarted = np.isin(curve.steps[last_pass:], curve.steps[:last_pass]).any()
    return curve if has_restarted else runs.by_step(curve)


def _recast(content: RawTable | Document, name: str) -> RawTable | None:
    """What `search_runs` returns, if runs are nested. Otherwise it is a table like any other."""
    if not isinstance(content, RawTable) or not {"run_id", _PARENT} <= content.columns.keys():
        return None
    columns = {name: pd.Series(cells).tolist() for name, cells in content.columns.items()}
    ids = list(map(str, columns["run_id"]))
    above = dict(zip(ids, map(str, columns.pop(_PARENT)), strict=True))
    parents, row_of = {*above.values()} & {*ids}, {id_: row for row, id_ in enumerate(ids)}
    kept = [row for row, id_ in enumerate(ids) if id_ not in parents]
    lines = [[row_of[id_] for id_ in reversed(_line(ids[row], above))] for row in kept]
    summaries = []
    for column, cells in columns.items():
        filled = {row: it for row, it in enumerate(cells) if pd.isna(it) is not True and it != ""}
        reach = None if column.startswith("params.") else 1
        columns[column] = [
            next((filled[it] for it in line[:reach] if it in filled), None) for line in lines
        ]
        if column.startswith("metrics.") and any(row_of[id_] in filled for id_ in parents):
            summaries.append(column)
    return replace(
        content,
        columns=columns,
        lines=None if content.lines is None else [content.lines[row] for row in kept],
        notes=[*content.notes, *_left_out(len(parents), summaries)],
    )


FILES = Tracker(mlflow_stores.claim_files, _read_files, _recast)
DATABASE = Tracker(mlflow_stores.claim_databases, _read_databases)
