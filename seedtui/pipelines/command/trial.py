"""One trial of a program: fill in its placeholders, run it and read its scores."""

import hashlib
import json
import re
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

import numpy as np

from seedtui.data.ids import NO_ID
from seedtui.data.items import Items
from seedtui.data.models import Model
from seedtui.data.notes import remark
from seedtui.data.scores import LOG
from seedtui.data.stored_items import as_arrays
from seedtui.data.trials import Trial, TrialKey, stamp_of
from seedtui.errors import SeedtuiError
from seedtui.pipelines.base import JobResult, our_work
from seedtui.pipelines.command.process import STDERR, STDOUT, run_program, tail
from seedtui.pipelines.reported import result_from
from seedtui.readers.logs import Log, read_log
from seedtui.readers.options import ReadOptions

PLACEHOLDER = re.compile(r"\{(\w+)\}")
VARIANT = "variant"

_BYTES_FOR_SCORES = 4 * 2**20
_BYTES_FOR_CURVES = 32 * 2**20
_STDERR_KEPT = 2000
_BYTES_SENT_BACK = 64 * 2**20
_MOST_CURVES = 200


@dataclass(frozen=True)
class Program:
    arguments: tuple[str, ...]
    scores_file: str | None = None
    timeout: float | None = None
    variants: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """By name, the arguments that each adds."""

    def placeholders(self, key: TrialKey, model: Model, out: Path | str) -> dict[str, str]:
        values = {
            "seed": str(key.seed),
            "draw": str(key.draw),
            "model": model.family,
            "out": str(out),
        }
        if key.task != NO_ID:
            values["task"] = key.task
        if self.variants:
            values[VARIANT] = model.family  # Beside --model, it is among the settings instead.
        return {**values, **model.settings}

    def command(self, values: Mapping[str, str]) -> list[str]:
        added = self.variants.get(values.get(VARIANT, ""), ())
        return [filled(argument, values) for argument in (*self.arguments, *added)]


def filled(text: str, values: Mapping[str, str]) -> str:
    """Braces around any other name are the program's own."""
    return PLACEHOLDER.sub(lambda found: values.get(found[1], found[0]), text)


def place_of(key: TrialKey) -> str:
    """The trial's folder, inside the run."""
    named = [_folder_name(name) for name in (key.task, key.model) if name != NO_ID]
    return "/".join(["outputs", *named, f"draw-{key.draw}", f"seed-{key.seed}"])


def run_trial(
    program: Program, key: TrialKey, model: Model, working: Path, run: Path | None
) -> JobResult:
    """Run one trial in `run`. On a cluster that is None, and its files come back in the result."""
    place = place_of(key)
    if run is not None:
        with our_work(f"write {place} in the run"):
            (run / place).mkdir(parents=True, exist_ok=True)
            return _attempt(program, key, model, working, run / place)
    with (
        our_work("write a trial's temporary folder"),
        tempfile.TemporaryDirectory(prefix="seedtui-", ignore_cleanup_errors=True) as scratch,
    ):
        result = _attempt(program, key, model, working, Path(scratch))
        files, left_behind = _smallest_files(Path(scratch))
    text = f"Files past {_BYTES_SENT_BACK >> 20} MiB a trial were not brought back from workers."
    notes = [remark("files_left", text)] if left_behind else []
    return JobResult(result.trials, folders={place: files}, notes=[*result.notes, *notes])


def _attempt(program: Program, key: TrialKey, model: Model, working: Path, out: Path) -> JobResult:
    values = program.placeholders(key, model, out)
    working = working if working.is_dir() else Path.cwd()  # A worker may have other folders.
    scores_file = working / filled(program.scores_file, values) if program.scores_file else None
    stale = scores_file and stamp_of(scores_file)
    environment = {f"SEEDTUI_{name.upper()}": value for name, value in values.items()}

    reason = run_program(program.command(values), environment, working, out, program.timeout)
    log = reported = _printed_to(out / STDOUT)
    items: dict[str, Items] = {}
    try:
        if reason:
            raise SeedtuiError(reason)
        if scores_file:
            if stamp_of(scores_file) in (None, stale):
                raise SeedtuiError(f"no scores: it did not write {program.scores_file}")
            reported, items = _written_to(scores_file)
        elif not log.values:
            raise SeedtuiError(f"no scores on stdout: {_hint_on_printing(out)}")
        result = result_from(key, reported.values)
    except SeedtuiError as error:
        result = JobResult([Trial(key, reason=str(error))])
    # Python's logging, like most progress bars, goes to stderr.
    logged = next((it for it in (reported, log) if it.curves or it.notes), None)
    result = _with_curves(result, logged or _printed_to(out / STDERR))
    (trial,) = result.trials
    if trial.reason is not None:
        return JobResult([_with_log(trial, working, out)])
    arrays, bundles = as_arrays(items) if items else ({}, {})
    return replace(result, trials=[replace(trial, arrays=arrays)], bundles=bundles)


def _hint_on_printing(out: Path) -> str:
    if read_log(tail(out / STDERR, _STDERR_KEPT)).values:
        return "what looks like them went to stderr"
    return "print a JSON object or name=value lines"


def _with_log(failed: Trial, working: Path, out: Path) -> Trial:
    """Add the end of what it printed, without this machine's paths."""

    def without_folders(text: str) -> str:
        return text.replace(str(out), "{out}").replace(f"{working}/", "").strip()

    end = tail(out / STDERR, _STDERR_KEPT).strip() or tail(out / STDOUT, _STDERR_KEPT)
    facts = {**failed.facts, LOG: without_folders(end)}
    return replace(failed, reason=without_folders(failed.reason or ""), facts=facts)


def _printed_to(path: Path) -> Log:
    log = read_log(tail(path, _BYTES_FOR_SCORES))
    size = path.stat().st_size if path.is_file() else 0
    if size > _BYTES_FOR_SCORES:
        log = replace(read_log(tail(path, _BYTES_FOR_CURVES)), values=log.values)
    if size > _BYTES_FOR_CURVES and log.curves:
        cut = f"Curves come from the last {_BYTES_FOR_CURVES >> 20} MiB that a trial printed."
        log = replace(log, notes=(remark("curves_cut", cut),))
    return log


def _written_to(path: Path) -> tuple[Log, dict[str, Items]]:
    """A JSON object, or any file that is read as one trial: a log of steps, or a table of items."""
    from seedtui.readers.results import of_paths

    with suppress(ValueError, RecursionError), path.open("rb") as file:
        if isinstance(record := json.load(file), dict):
            return Log(record), {}
    scores = of_paths([path], ReadOptions(), None).scores
    if len(scores.table) != 1:
        raise SeedtuiError(f"{path.name} holds {len(scores.table)} trials: write only this one's")
    values = {metric.name: scores.table[metric.name].iloc[0] for metric in scores.roles.metrics}
    curves = {name: it.of(0) for name, it in scores.curves.items()}
    found = {name: scores.items_at(np.arange(1), name) for name in values}
    items = {name: it for name, it in found.items() if it}
    notes = tuple(note for note in scores.notes if items and note.severity == "caution")
    return Log(values, scores.step_name, curves, notes), items


def _with_curves(result: JobResult, log: Log) -> JobResult:
    (trial,) = result.trials
    curves, notes = dict(islice(log.curves.items(), _MOST_CURVES)), [*result.notes, *log.notes]
    if len(curves) < len(log.curves):
        notes.append(remark("many_curves", f"A trial keeps only its first {_MOST_CURVES} curves."))
    return JobResult([replace(trial, curves=curves, step_name=log.step_name)], notes=notes)


def _folder_name(name: str) -> str:
    plain = re.sub(r"[^a-z0-9_=,-]+", "_", name.lower())[:60]
    if plain == name:
        return name
    # Two names must not share a folder, also where case is ignored.
    return f"{plain}-{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:8]}"


def _smallest_files(folder: Path) -> tuple[dict[str, bytes], bool]:
    paths = [path for path in folder.rglob("*") if path.is_file() and not path.is_symlink()]
    files, room = {}, _BYTES_SENT_BACK
    for path in sorted(paths, key=lambda path: path.stat().st_size):
        room -= path.stat().st_size
        if room >= 0:
            files[path.relative_to(folder).as_posix()] = path.read_bytes()
    return files, room < 0
