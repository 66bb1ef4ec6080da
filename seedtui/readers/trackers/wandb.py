"""Weights & Biases: the folder that each run leaves, and the CSV that a chart exports."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from seedtui.data.notes import caution, remark
from seedtui.data.scores import FAILED, FINISHED, MISSING
from seedtui.readers import names as column_names
from seedtui.readers.documents import flattened
from seedtui.readers.names import Kind
from seedtui.readers.raw import Curve, Document, RawTable
from seedtui.readers.trackers import runs, wandb_logs
from seedtui.readers.tracking import Logged, Tracker

_RUN_FOLDER = re.compile(r"(?:offline-|dry)?run-(\d{8}_\d{6})-(.+)")
_BESIDE_RUNS = re.compile(r"latest-run|debug.*\.log|sweep-\w+|wandb-resume\.json")
_SUMMARY, _CONFIG, _HISTORY = "wandb-summary.json", "config.yaml", "wandb-history.jsonl"
_FILES = {_SUMMARY, _CONFIG, _HISTORY, "wandb-metadata.json", "wandb-events.jsonl", "output.log"}
_CHART_COLUMN = re.compile(r"(.+) - (.+?)(__MIN|__MAX)?(?: \((\d+)\))?")
"""Runs may share a name, and then their columns are numbered."""
_AGGREGATES: dict[str, Callable[[Any], float]] = {
    "min": np.min,
    "max": np.max,
    "mean": np.mean,
    "first": lambda values: values[0],
    "last": lambda values: values[-1],
}
_SUMMARISED = remark(
    "can_take_best", "Scores are summarised as define_metric asked. For the last values: --last 1"
)


def _claim(folder: Path, names: Collection[str]) -> Collection[str]:
    """The folder holds runs, is a run, or holds the files of one."""
    found = [name for name in names if _RUN_FOLDER.fullmatch(name) and _is_run(folder / name)]
    if found:
        return [*found, *filter(_BESIDE_RUNS.fullmatch, names)]
    if logs := [name for name in names if name.endswith(".wandb")]:
        return [*logs, *{"files", "logs", "tmp"}.intersection(names)]
    return _FILES.intersection(names) if _SUMMARY in names else ()


def _is_run(folder: Path) -> bool:
    names = [*runs.names_in(folder), *runs.names_in(folder / "files")]
    return any(name.endswith(".wandb") or name.startswith("wandb-") for name in names)


def _read(folder: Path, names: Collection[str]) -> Iterable[Logged]:
    matches = sorted(filter(None, map(_RUN_FOLDER.fullmatch, names)), key=lambda match: match[1])
    if not matches:
        logs = sorted(name for name in names if name.endswith(".wandb"))
        if len(logs) < 2:
            return [_run([_session(folder, names)])]
        return (replace(_run([_session(folder, [it])]), path=(runs.stamp(it),)) for it in logs)
    # Each time that a run is resumed, it gets another folder with the same id.
    sessions = defaultdict(list)
    for match in matches:
        sessions[match[2]].append(folder / match[0])
    # An id would be read as a model's name, so the runs are numbered in the order they started.
    numbered = {f"run_{number}": folders for number, folders in enumerate(sessions.values(), 1)}
    return (runs.tried((name,), _resumed, folders) for name, folders in numbered.items())


def _resumed(folders: Sequence[Path]) -> Logged:
    return _run([_session(folder, runs.names_in(folder)) for folder in folders])


def _run(sessions: Sequence[tuple[Logged, Mapping[str, list[str]]]]) -> Logged:
    """With each curve summarised as `define_metric` asked, over all of the run's sessions."""
    run = runs.settled(runs.resumed([session for session, _ in sessions]))
    asked = {name: ways for _, aggregates in sessions for name, ways in aggregates.items()}
    scores, notes = dict(run.scores), list(run.notes)
    for metric, (_, values) in run.curves.items():
        fitting = (asked[it] for it in asked if it.endswith("*") and metric.startswith(it[:-1]))
        ways = asked.get(metric) or next(fitting, [])
        if ways and len(values := values[~np.isnan(values)]):
            scores = {k: v for k, v in scores.items() if k.rpartition(".")[0] != metric}
            for way in ways:
                name = f"{metric}.{way}" if ways[1:] else metric
                scores.setdefault(name, float(_AGGREGATES[way](values)))
            notes += [] if ways[1:] or ways == ["last"] else [_SUMMARISED]
    return replace(run, scores=scores, notes=notes)


def _session(folder: Path, names: Collection[str]) -> tuple[Logged, Mapping[str, list[str]]]:
    """An offline run has only the log, and a repository often only the files."""
    files, name = folder / "files" if "files" in names else folder, folder.name
    log, logs = wandb_logs.WandbLog(), [folder / it for it in names if it.endswith(".wandb")]
    for path in logs:
        log = wandb_logs.read(runs.bytes_of(path), runs.shown(path))
    saved = runs.as_mapping(runs.value_of(files / _CONFIG))
    config = {key: it["value"] for key, it in saved.items() if "value" in runs.as_mapping(it)}
    settings = flattened({k: v for k, v in (log.config or config).items() if k != "_wandb"}, name)
    labels = {key: it for key, it in (("group", log.group), ("run_name", log.name)) if it}
    summary = _users(log.summary | runs.as_mapping(runs.value_of(files / _SUMMARY)))
    history = runs.curves_in_records(runs.as_records(runs.value_of(files / _HISTORY)), "_step")
    scores: dict[str, float] = {}
    for key, value in summary.items():
        scores |= wandb_logs.numbers_of_item(key, value, name)
    status, reason = None, ""
    if log.exit_code is not None:
        status, reason = (FAILED, f"exit code {log.exit_code}") if log.exit_code else (FINISHED, "")
    elif logs:
        status, reason = MISSING, "no exit record: killed, or still running"
    damage = f"The log of {name} is damaged. What follows the damage is left out."
    run = Logged(
        settings=labels | settings,
        scores=scores,
        curves=_users(log.curves or history),
        status=status,
        reason=reason,
        notes=[caution("damaged_log", damage)] if log.is_damaged else [],
    )
    return run, log.aggregates


def _users(record: Mapping[str, Any]) -> dict[str, Any]:
    """W&B's own keys, such as `_wandb` and `_runtime`, start with an underscore."""
    return {key: value for key, value in record.items() if not key.startswith("_")}


def _recast_chart(content: RawTable | Document, name: str) -> list[Logged] | None:
    """The x axis, then a column for each `run - metric` with its `__MIN` and `__MAX`."""
    if not isinstance(content, RawTable):
        return None
    matches = list(filter(None, map(_CHART_COLUMN.fullmatch, content.columns)))
    others = [column for column in content.columns if not _CHART_COLUMN.fullmatch(column)]
    if not others or not matches:
        return None
    step, has_twins = others[0], any(match[3] for match in matches)
    is_plain = len(matches) > 1 and len(others) == 1 and column_names.kind(step) is Kind.STEP
    if not (has_twins or is_plain) or not (found := runs.curves_in_table(content, step)):
        return None
    lines: dict[tuple[str, ...], dict[str, Curve]] = defaultdict(dict)
    has_copies, notes = any(f"{m[1]} - {m[2]}" in found for m in matches if m[4]), []
    for column, run, metric, twin, copy in (match.group(0, 1, 2, 3, 4) for match in matches):
        line = found.get(f"{run} - {metric} ({copy})" if copy else f"{run} - {metric}")
        if line is None or metric.startswith("_"):
            continue
        if not twin:
            path = (run, f"run_{copy or 1}") if has_copies else (run,)
            lines[path][metric] = runs.by_step(line)
        elif column in found and not np.array_equal(found[column][1], line[1], equal_nan=True):
            notes = [_GROUPED]
    return [
        runs.settled(Logged(path, curves=curves, step_name=step, notes=notes))
        for path, curves in lines.items()
    ] or None


_GROUPED = caution(
    "grouped_chart",
    "The chart was grouped: each line is an average, which hides the spread of its runs. "
    "Export it without grouping.",
)

TRACKER = Tracker(_claim, _read, _recast_chart)
