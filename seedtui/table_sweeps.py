"""From a table and the user's options to a pipeline and its grid, for Python and the commands."""

import os
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import fields, replace
from itertools import product
from pathlib import Path
from typing import Any, get_args

import pandas as pd

from seedtui.data.ids import NO_ID, parse_ids
from seedtui.data.trials import Grid
from seedtui.errors import SeedtuiError
from seedtui.pipelines.base import Pipeline
from seedtui.pipelines.learning.columns import find, find_all, split_lists
from seedtui.pipelines.learning.learners import DEFAULT_NETWORK
from seedtui.pipelines.learning.pipeline import ESTIMATOR, Supervised
from seedtui.pipelines.learning.request import (
    Engine,
    Request,
    TableSource,
    from_settings,
    read_input,
    usual_engine,
)
from seedtui.pipelines.learning.resplit import CvPipeline, UmapPipeline
from seedtui.pipelines.learning.splitters.borrowed import Lender
from seedtui.pipelines.learning.splitters.cluster import Cutting, usual_metric
from seedtui.pipelines.learning.splitters.folds import Folding, SplitKind, words_for
from seedtui.pipelines.learning.splitters.shifts import Shift
from seedtui.pipelines.learning.table import TablePipeline
from seedtui.pipelines.learning.targets import Censored, TargetKind
from seedtui.pipelines.learning.tasks import Tasks
from seedtui.pipelines.network import OF_NETWORK, Vary, crossed
from seedtui.reporting import Report
from seedtui.runner import SweepOptions
from seedtui.store import is_run, read_run, run_named
from seedtui.store.manifest import Manifest, read_manifest
from seedtui.sweeping import as_list, run_and_report
from seedtui.wording import all_quoted, spelled

_SEEDS = {"table": 20, "cv": 5, "umap": 30}
_PINNED = 42

_OF_BOTH = {it.name for it in fields(Request)} - {"recipe"} | {"splits_from"}
_OPTIONS = {
    "table": {
        *_OF_BOTH,
        *OF_NETWORK,
        "shift",
        "shifted_data",
        "flip",
        "draws",
        "held_out_fraction",
        "predictions",
    },
    "cv": {*_OF_BOTH, "split", "folds", "by", "cutoff"},
}
_LISTS = ("target", "split", "shift", "flip", "positive", "features", "drop")
_CHOICES = {"task": TargetKind, "censored": Censored, "engine": Engine, "vary": Vary}
_COUNTS = {"folds": 2, "hidden": 1, "epochs": 0}


def sweep_table(
    frame: pd.DataFrame,
    *,
    target: str | Iterable[str],
    models: Mapping[str, Any] | Iterable[str] = (),
    seeds: int | str | Iterable[int] | None = None,
    out: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    executor: Executor | None = None,
    scheduler: str | None = None,
    retry_failed: bool = False,
    accept_changes: bool = False,
    **options: Any,
) -> Report:
    """Train and score estimators on a table over seeds, store the run, and report on it.

    With `shift` or `shifted_data` this is `seedtui run table`, and otherwise `seedtui run cv`.

    Args:
        frame: The table. Each estimator gets its input columns as they are, blanks and text too.
        target: The column to predict, or several, each of which is a task.
        models: Estimators with `fit` and `predict`, by name. Each is cloned and seeded for every
            trial. Or else the names of built-in models, such as `["rf", "ridge"]`.
        seeds: A count from 0, the seeds themselves, or text such as `"0-29,42"`.
        out: The run's folder. Calling again with the same one computes only what is missing.
        jobs, executor, scheduler, retry_failed, accept_changes: As for `sweep`, but by default
            there is a job for each core.
        **options: The command's, with underscores: `shift="site=B"`, `group="patient_id"`,
            `split=["random", "scaffold"]`, `smiles="smiles"`. `shifted_data` is a DataFrame.

    Raises:
        SeedtuiError: The request is not valid, or no trial finished.
    """
    if not isinstance(frame, pd.DataFrame):
        raise SeedtuiError("sweep_table takes a DataFrame. Read the file first, as with pandas.")
    options = {name: it for name, it in options.items() if it is not None} | {"target": target}
    lent = (
        "splits_from" in options and read_manifest(run_named(str(options["splits_from"]))).settings
    )
    command = "table" if {"shift", "shifted_data"} & {*options, *(lent or ())} else "cv"
    estimators = dict(models) if isinstance(models, Mapping) else {}
    names = list(estimators) or as_list(models)
    if not all(isinstance(it, str) and it.strip() and it.isprintable() for it in names):
        raise SeedtuiError('Give each estimator a name, as in models={"forest": estimator}.')
    options = _checked(command, options)
    options["models"] = () if estimators else names
    options["seeds"] = None if seeds is None else parse_ids(seeds, first=0, what="seeds")
    options.setdefault("raw", bool(estimators) or None)
    folder = None if out is None else Path(out).expanduser()
    pipeline, grid = planned(command, frame, folder, options, estimators)
    how = SweepOptions(jobs, scheduler, executor, retry_failed, accept_changes=accept_changes)
    return run_and_report(pipeline, grid, folder, how)


def planned(
    command: str,
    table: TableSource | None,
    out: Path | None,
    options: Mapping[str, Any],
    estimators: Mapping[str, Any] | None = None,
) -> tuple[Pipeline, Grid]:
    """The sweep of `run table`, `run cv` or `run umap`, from its options by name."""
    stored = read_manifest(out) if out and is_run(out) else None
    # A run that grows keeps the defaults that it began with.
    begun = stored.settings if stored else {}
    given: dict[str, Any] = {"engine": usual_engine(options.get("as_given", False))}
    given |= {name: begun[name] for name in ("recipe", "engine", "clip") if name in begun}
    given |= {name: it for name, it in options.items() if not isinstance(it, tuple | None) or it}
    given["network"], networks = crossed(DEFAULT_NETWORK, given, OF_NETWORK)
    pinned = (given.get("pinned", _PINNED),) if command == "umap" else ()
    grid = Grid(
        given.get("draws", (1,)), given.get("seeds", tuple(range(_SEEDS[command]))), pinned=pinned
    )
    lender, theirs = None, dict[str, Any]()
    if "splits_from" in given:
        manifest = read_manifest(folder := run_named(str(given["splits_from"])))
        axes = [axis for axis in ("draws", "seeds", "pinned") if axis not in given]
        grid = replace(grid, **{axis: getattr(manifest.grid, axis) for axis in axes})
        lender, theirs = Lender(read_run(folder), grid), dict(manifest.settings)

    parts = _tasks(command, table, given, lender, theirs)
    for part in parts.values():
        part.estimators = estimators or {}
    if isinstance(part, TablePipeline) and not lender:
        grid = replace(grid, draws=part.draws(given.get("draws")))
    if isinstance(part, CvPipeline) and not lender:
        counts = {task: len(it.draws) for task, it in parts.items() if isinstance(it, CvPipeline)}
        if len(set(counts.values())) > 1:
            each = ", ".join(f"{task} has {count}" for task, count in counts.items())
            raise SeedtuiError(
                f"The tasks of one run need as many folds each, and {each}. Set --folds."
            )
        grid = replace(grid, draws=part.draws)
    grid = replace(grid, tasks=tuple(parts))
    grid = grid.with_models(part.models(given.get("models", ()), networks))
    if stored:
        _check_estimators(stored, part.estimators)
    return part if len(parts) == 1 else Tasks(parts), grid


def _tasks(
    command: str,
    table: TableSource | None,
    given: dict[str, Any],
    lender: Lender | None,
    theirs: Mapping[str, Any],
) -> dict[str, Supervised]:
    """A pipeline for each target and split, by its task's name. A lone one has no name."""
    targets = _targets(table, given.get("target", ()))
    splits = _splits(given, theirs) if command == "cv" else [""]
    parts: dict[str, Supervised] = {}
    # One run has one design, so if some tasks' folds turn out to be fixed, all must be.
    for dealt_once in None, True:
        for target, split in product(targets, splits):
            drop = [*given.get("drop", ()), *(it for it in targets if it != target)]
            own = given | {"target": target, "split": split, "drop": drop}
            if len(splits) > 1:
                own = _among_others(own, splits) | {"dealt_once": dealt_once}
            task = [target] * (len(targets) > 1) + [words_for(split)] * (len(splits) > 1)
            is_other_kind = lender and (command == "table") == bool(lender.run.design.splitter)
            # The splitter refuses a run of the other kind, in its own words.
            loan = lender if is_other_kind else lender and _lending(lender, theirs, target, split)
            parts[", ".join(map(str, task))] = _pipeline(command, table, own, loan, theirs)
        if len({it.splitter.design.resplit_by for it in parts.values()}) == 1:
            break
    return parts


def _pipeline(
    command: str,
    table: TableSource | None,
    given: dict[str, Any],
    lender: Lender | None,
    theirs: Mapping[str, Any],
) -> Supervised:
    request = from_settings(Request, given)
    if command == "umap":
        assert not isinstance(table, pd.DataFrame)
        cutting = from_settings(Cutting, {"metric": usual_metric(request), **given})
        return UmapPipeline(table, request, cutting, subsets="draws" in given, borrowed=lender)
    assert table is not None
    if command == "cv":
        if lender and given.get("folds", len(lender.grid.draws)) != len(lender.grid.draws):
            raise _as_it_is(lender)
        folding = from_settings(Folding, given | {"split": given["split"] or "random"})
        return CvPipeline(table, request, folding, program=given.get("program"), borrowed=lender)
    names = ("shifted_data", "flip", "held_out_fraction", "network")
    chosen = {name: given[name] for name in names if name in given}
    if "held_out_fraction" in theirs:
        chosen["held_out_fraction"] = theirs["held_out_fraction"]
    shift = given.get("shift") or from_settings(Shift, {} if "shifted_data" in given else theirs)
    keeps = given.get("predictions", True)
    return TablePipeline(table, request, shift, keep_predictions=keeps, borrowed=lender, **chosen)


def _targets(table: TableSource | None, asked: Sequence[str]) -> Sequence[str | None]:
    if table is None or (len(asked) < 2 and not {",", "*"} & set("".join(asked))):
        return [",".join(asked) or None]
    return find_all(asked, read_input(table, Request(drop=("*",))).columns, "--target") or [None]


def _splits(given: Mapping[str, Any], theirs: Mapping[str, Any]) -> list[str]:
    """Those that were asked for, or else those of the run that lends its own."""
    asked = split_lists(given.get("split", ()), ())
    lent = [own["split"] for own in theirs.get("tasks", {}).values() if "split" in own]
    kinds = [find(it, get_args(SplitKind), "--split", "split") for it in asked or lent]
    if len(kinds) > 1 and "group" in given and "group" not in kinds:
        kinds = ["group" if kind == "random" else kind for kind in kinds]
    return list(dict.fromkeys(kinds)) or [""]


def _among_others(own: dict[str, Any], splits: Sequence[str]) -> dict[str, Any]:
    """Options go only to the splits that take them, unless none does: then all refuse them."""
    takers = {"by": {"time", "column"}, "cutoff": {"butina"}}
    unused = [
        name for name, kinds in takers.items() if own["split"] not in kinds and kinds & {*splits}
    ]
    drop = [*own["drop"], *(own[name] for name in unused if name == "by" and name in own)]
    if own["split"] == "random" and "group" in splits and "group" in own:
        # The two are asked for to be compared, so the random one ignores the groups.
        unused, drop = [*unused, "group"], [*drop, own["group"]]
    kept = {name: it for name, it in own.items() if name not in unused}
    return kept | {"drop": drop, "among_others": True}


def _lending(lender: Lender, theirs: Mapping[str, Any], target: str | None, split: str) -> Lender:
    """The same run, on its task that has this target and this kind of split."""
    found = []
    for task, own in theirs.get("tasks", {NO_ID: {}}).items():
        words = words_for(own["split"]) if "split" in own else lender.run.design.splitter
        is_of_split = not (split and words) or words.startswith(words_for(split).split()[0])
        if is_of_split and str(own.get("target", target)).casefold() == str(target).casefold():
            found.append(replace(lender, task=task, splitter=words))
    if len(found) != 1:
        raise _as_it_is(lender)
    return found[0]


def _as_it_is(lender: Lender) -> SeedtuiError:
    what = all_quoted(lender.run.tasks) if any(lender.run.tasks) else lender.run.design.splitter
    return SeedtuiError(
        f"--splits-from gives that run's {what}, as it is. Use `run cv` with its --target, "
        "and leave out --split and --folds."
    )


def _check_estimators(stored: Manifest, estimators: Mapping[str, Any]) -> None:
    """A run knows its models by name, so a name may not pass from one model to another."""
    theirs = {role.removeprefix(ESTIMATOR) for role in stored.inputs if role.startswith(ESTIMATOR)}
    built_in = {stored.grid.model(name).family for name in stored.grid.models} - theirs
    if absent := sorted(theirs - set(estimators)):
        raise SeedtuiError(
            f"That run also has the estimators {all_quoted(absent)}. Give them to sweep_table "
            "again, or choose another folder."
        )
    if taken := sorted(built_in & set(estimators)):
        raise SeedtuiError(f"That run's {all_quoted(taken)} is another model. Rename yours.")


def _checked(command: str, options: dict[str, Any]) -> dict[str, Any]:
    """Python's values, as the command line would give them."""
    for name, value in options.items():
        if name not in _OPTIONS[command]:
            if any(name in others for others in _OPTIONS.values()):
                needs = "needs" if command == "cv" else "cannot go with"
                raise SeedtuiError(f"sweep_table: {name} {needs} shift or shifted_data.")
            raise SeedtuiError(
                f"sweep_table has no option {name!r}. "
                f"Choose from {all_quoted(sorted(_OPTIONS[command]), 30)}."
            )
        if name in OF_NETWORK:
            options[name] = tuple(dict.fromkeys(_valid(name, it) for it in as_list(value)))
        elif name in (*_CHOICES, *_COUNTS):
            options[name] = _valid(name, value)
        elif name in _LISTS:
            options[name] = tuple(map(spelled, as_list(value)))
        elif name in ("representation", "group", "id", "smiles", "by"):
            options[name] = ",".join(map(spelled, as_list(value)))
        elif name == "draws":
            options[name] = parse_ids(value, first=1, what="draws")
    return options


def _valid(name: str, value: Any) -> Any:
    if name in _CHOICES:
        return find(str(value), get_args(_CHOICES[name]), name, "such choice as")
    if name in _COUNTS and not (isinstance(value, int) and value >= _COUNTS[name]):
        raise SeedtuiError(f"{name} must be a whole number from {_COUNTS[name]}, not {value!r}.")
    return value
