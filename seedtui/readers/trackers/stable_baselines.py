"""stable-baselines3: the logger's progress, a Monitor's episodes, and EvalCallback's arrays."""

import io
import json
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from seedtui.data.notes import remark
from seedtui.errors import SeedtuiError
from seedtui.readers import limits
from seedtui.readers.blobs import Blob
from seedtui.readers.cells import numbers_of
from seedtui.readers.documents import flattened
from seedtui.readers.formats import parse
from seedtui.readers.options import ReadOptions
from seedtui.readers.raw import Curve, Document, RawTable
from seedtui.readers.trackers import runs
from seedtui.readers.tracking import Logged, Tracker

_STEP = "time/total_timesteps"
_PROGRESS = ("progress.csv", "progress.json")
_EVALUATIONS = "evaluations.npz"
_MONITOR = re.compile(r"(.*?)(?:(?:^|\.)\d+(?:\.\d+)?)?[._]?monitor\.csv")
"""Environments that run side by side are numbered, and are one run."""
_ARRAYS = {
    "results": "eval/mean_reward",
    "ep_lengths": "eval/mean_ep_length",
    "successes": "eval/success_rate",
}
_RETURNS = ("eval/mean_reward", "rollout/ep_rew_mean", "r")
_ZOO_ARGUMENTS = "args.yml"
_ONE_EPISODE = remark(
    "one_episode", "Each 'r' is one episode's return. For the mean of the last 100: --last 100"
)


def _claim(folder: Path, names: Collection[str]) -> list[str]:
    monitors = filter(_MONITOR.fullmatch, names)
    ours = [name for name in monitors if b"t_start" in runs.start_of(folder / name).split(b"\n")[0]]
    ours += [_EVALUATIONS] if _EVALUATIONS in names and _has_timesteps(folder) else []
    if any(it in names and _STEP.encode() in runs.start_of(folder / it) for it in _PROGRESS):
        # The logger writes the same values in each of its formats.
        ours += [it for it in names if it in (*_PROGRESS, "log.txt") or ".tfevents." in it]
    return ours + [it for it in names if ours and runs.is_file(folder / it / _ZOO_ARGUMENTS)]


def _has_timesteps(folder: Path) -> bool:
    return b"timesteps.npy" in runs.start_of(folder / _EVALUATIONS)


def _read(folder: Path, names: Collection[str]) -> Iterator[Logged]:
    curves: dict[str, Curve] = {}
    settings: dict[str, Any] = {}
    monitors = defaultdict(list)
    for name in sorted(names):
        if match := _MONITOR.fullmatch(name):
            monitors[match[1]].append(folder / name)
        elif name == _EVALUATIONS:
            curves |= _evaluations(folder / name)
        elif name in _PROGRESS:
            opened = runs.table_of if name.endswith(".csv") else runs.content_of
            curves = _progress(opened(folder / name)) | curves
        else:
            settings |= _zoo_arguments(folder / name / _ZOO_ARGUMENTS)
    for prefix, paths in monitors.items():
        task, episodes = _episodes(paths)
        if not prefix:
            settings, curves = settings or task, curves | episodes
        elif prefix in ("eval", "test", "train"):
            curves |= {f"{prefix}/{name}": curve for name, curve in episodes.items()}
        else:
            yield _with_returns(Logged((prefix,), task, curves=episodes))
    if curves or "" in monitors:
        yield _with_returns(Logged(settings=settings, curves=curves))


def _with_returns(run: Logged) -> Logged:
    returns = [name for name in (*_RETURNS, "eval/r", "test/r", "train/r") if name in run.curves]
    notes = [_ONE_EPISODE] if returns[:1] == ["r"] else []
    directions = runs.rising(returns)
    return runs.settled(replace(run, step_name="timestep", directions=directions, notes=notes))


def _progress(content: RawTable | Document) -> dict[str, Curve]:
    if isinstance(content, RawTable):
        return runs.curves_in_table(content, _STEP)
    return runs.curves_in_records(runs.as_records(content.value), _STEP)


def _episodes(paths: Sequence[Path]) -> tuple[dict[str, Any], dict[str, Curve]]:
    """The environment, and the episodes in the order they ended, over the steps taken by then."""
    task, pieces = {}, defaultdict(list)
    for path in paths:
        first, _, rows = runs.bytes_of(path).partition(b"\n")
        header: dict[str, Any] = {}
        with suppress(ValueError, RecursionError):
            header = runs.as_mapping(json.loads(first.lstrip(b"#")))
        if str(header.get("env_id")) != "None":
            task = {"env": str(header["env_id"])}
        if rows.strip().count(b"\n"):
            table = parse(Blob(runs.shown(path), rows, ReadOptions()))
            columns = _by_time(table) if isinstance(table, RawTable) else {}
            if not {"r", "l"} <= columns.keys():
                raise SeedtuiError(f"{runs.shown(path)} lacks numbers under r, l or t. Mend it.")
            for name, (times, values) in columns.items():
                pieces[name].append(
                    Curve(times + runs.numbers_in(header).get("t_start", 0), values)
                )
    timed = {name: runs.by_step(runs.joined(curves)) for name, curves in pieces.items()}
    if not timed:
        return task, {}
    times, lengths = timed.pop("l")
    with np.errstate(invalid="ignore", over="ignore"):
        steps = np.append(0, np.cumsum(lengths))
    curves = {}
    for name, (ends, values) in timed.items():
        is_full = len(ends) == len(times)
        curves[name] = Curve(
            steps[1:] if is_full else steps[times.searchsorted(ends, "right")], values
        )
    return task, curves


def _by_time(table: RawTable) -> dict[str, Curve]:
    """A session that appends to the file starts its clock again, so its times are carried on."""
    if "t" not in table.columns or (times := numbers_of(table.columns["t"])) is None:
        return {}
    with np.errstate(invalid="ignore", over="ignore"):
        carried = np.cumsum(np.append(0, np.where(times[1:] < times[:-1], times[:-1], 0)))
    return runs.curves_in_table(replace(table, columns=table.columns | {"t": times + carried}), "t")


def _evaluations(path: Path) -> dict[str, Curve]:
    """Each array has a row of episodes for each evaluation."""
    try:
        with np.load(io.BytesIO(runs.bytes_of(path)), allow_pickle=False) as arrays:
            size = sum(member.file_size for member in arrays.zip.infolist())
            limits.check_bytes(f"{runs.shown(path)}, unpacked,", size, limits.MAX_BYTES)
            steps = arrays["timesteps"].astype(np.float64).ravel()
            rows = {name: arrays[key] for key, name in _ARRAYS.items() if key in arrays}
            return {
                name: Curve(steps, held.astype(np.float64).reshape(len(steps), -1).mean(axis=1))
                for name, held in rows.items()
                if held.size
            }
    except _NOT_ARRAYS:
        raise SeedtuiError(
            f"{runs.shown(path)} is cut short, or holds more than plain arrays. Copy it again."
        ) from None


_NOT_ARRAYS = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError),
    *(KeyError, TypeError, ValueError, MemoryError),
)


def _zoo_arguments(path: Path) -> dict[str, Any]:
    """RL Zoo saves its command line, seed included, as an OrderedDict: a list of lists of pairs."""
    saved = runs.value_of(path)
    if isinstance(saved, list) and saved and isinstance(saved[0], list):
        saved = {str(it[0]): it[1] for it in saved[0] if isinstance(it, list) and len(it) == 2}
    wanted = "algo", "env", "seed", "hyperparams", "env_kwargs"
    return flattened({k: v for k, v in runs.as_mapping(saved).items() if k in wanted}, path.name)


def _recast(content: RawTable | Document, name: str) -> list[Logged] | None:
    """Progress under another name. With columns of the user's own, it is a table like any other."""
    if isinstance(content, RawTable) and all("/" in column for column in content.columns):
        curves = _progress(content)
        return [_with_returns(Logged(curves=curves))] if curves else None
    return None


TRACKER = Tracker(_claim, _read, _recast)
