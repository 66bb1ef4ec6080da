"""From a run folder to Scores. It is safe while another process writes the run."""

import shlex
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import pairwise, product
from operator import contains
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from seedtui.data.arrays import draw_bundle, task_bundle
from seedtui.data.design import Design
from seedtui.data.ids import NO_ID, format_ids, natural_key
from seedtui.data.items import ItemLink
from seedtui.data.models import model_id
from seedtui.data.notes import Note, caution, remark
from seedtui.data.roles import Metric, Roles
from seedtui.data.scores import (
    DRAW,
    FAILED,
    FINISHED,
    ID_COLUMNS,
    MISSING,
    MODEL,
    REASON,
    RESERVED_COLUMNS,
    SEED,
    STATUS,
    TASK,
    Scores,
)
from seedtui.data.stored_items import ReportedItems
from seedtui.data.trials import TOLD_TO_STOP, Grid, TrialKey
from seedtui.store.arrays import StoredArrays
from seedtui.store.curves import read_curves
from seedtui.store.folders import CURVES
from seedtui.store.journal import StoredTrial, bad_line, entries, read_journal
from seedtui.store.manifest import Manifest, read_manifest
from seedtui.wording import counted, listed

_VERSION = "input_version"


def read_run(folder: Path) -> Scores:
    manifest, latest = read_trials(folder)
    grid = manifest.grid
    tasks, models, draws, seeds = grid.tasks, grid.models, grid.draws, grid.all_seeds
    row_of = _row_finder(grid)

    names = manifest.design.draw_names
    draw_ids: dict[int, Any] = {draw: names[draw - 1] if names else draw for draw in draws}

    size = len(grid)
    statuses, reasons = [MISSING] * size, [""] * size
    scores: dict[str, list[Any]] = defaultdict(lambda: [None] * size)
    facts: dict[str, list[Any]] = defaultdict(lambda: [None] * size)
    places, curve_places = {}, {}

    for key, entry in latest.items():
        row = row_of(key)
        statuses[row] = FINISHED if entry.reason is None else FAILED
        reasons[row] = entry.reason or ""
        for name, score in entry.scores.items():
            scores[name][row] = score
        for name, fact in entry.facts.items():
            facts[name][row] = fact
        if manifest.changes:
            facts[_VERSION][row] = entry.version
        if entry.place is not None:
            places[model_id(key.model, key.task), str(draw_ids[key.draw]), str(key.seed)] = (
                entry.place
            )
        if entry.curves is not None:
            curve_places[row] = entry.curves

    roles = _complete_roles(manifest, list(scores), list(facts))
    at = np.unravel_index(np.arange(size), (len(tasks), len(models), len(draws), len(seeds)))
    rows = pd.DataFrame(
        {
            TASK: pd.Categorical(tasks).take(at[0]),
            MODEL: pd.Categorical(models).take(at[1]),
            DRAW: np.take(list(draw_ids.values()), at[2]),
            SEED: np.take(seeds, at[3]),
            STATUS: statuses,
            REASON: reasons,
            **{metric.name: np.array(scores[metric.name], float) for metric in roles.metrics},
            **{name: facts[name] for name in roles.facts},
        }
    )
    spared = manifest.spared - latest.keys()
    notes = [
        *_unfinished(folder, manifest, len(latest), size - len(spared)),
        *_mixed_versions(manifest, latest.values()),
        *manifest.notes,
        *sorted(manifest.remarks.values(), key=natural_key),
    ]
    try:
        step_name, curves = read_curves(folder, curve_places, size) if curve_places else ("", {})
    except (OSError, ValueError):
        step_name, curves = "", {}
        notes.append(remark("curves_lost", f"No curves: {CURVES} is missing or damaged."))
    if spared:
        wanted = np.delete(np.arange(size), list(map(row_of, spared)))
        rows, curves = rows.take(wanted), {name: it.take(wanted) for name, it in curves.items()}
    arrays = StoredArrays(folder.absolute(), places, _aliases(manifest))
    run = Scores.build(
        rows,
        roles,
        title=folder.resolve().name,
        notes=notes,
        arrays=arrays,
        design=_design(manifest),
        models=grid.model_of.values(),
        curves=curves,
        step_name=step_name,
    )
    if manifest.pipeline != "command" or not places:
        return run
    source, trials = ReportedItems(arrays), run.table[list(ID_COLUMNS)].to_numpy(str).tolist()
    links = (ItemLink(source, tuple(trial)) for trial in trials)
    return replace(run, item_links=np.fromiter(links, object))


def _row_finder(grid: Grid) -> Callable[[TrialKey], int]:
    """Gives a trial's row in a table that is ordered by task, model, draw and seed."""
    tasks, models, draws, seeds = (
        {id_: at for at, id_ in enumerate(ids)}
        for ids in (grid.tasks, grid.models, grid.draws, grid.all_seeds)
    )

    def row_of(key: TrialKey) -> int:
        block = tasks[key.task] * len(models) + models[key.model]
        return (block * len(draws) + draws[key.draw]) * len(seeds) + seeds[key.seed]

    return row_of


def _aliases(manifest: Manifest) -> dict[str, str]:
    """Where draws have names, each one's bundle is still stored under its number."""
    return {
        task_bundle(task, draw_bundle(name)): task_bundle(task, draw_bundle(draw))
        for task, (draw, name) in product(
            manifest.grid.tasks, enumerate(manifest.design.draw_names, 1)
        )
    }


def _design(manifest: Manifest) -> Design:
    """What the user's own code does with a draw cannot be seen. Most split one data set again."""
    if manifest.pipeline in ("function", "command") and len(manifest.grid.draws) > 1:
        return replace(manifest.design, resplit_by=("draw",))
    return manifest.design


def read_trials(folder: Path) -> tuple[Manifest, dict[TrialKey, StoredTrial]]:
    """The manifest, and the latest line of each trial that has run."""
    # A writer grows the manifest before it adds trials, so read them in the other order.
    try:
        journal = read_journal(folder)
    finally:
        manifest = read_manifest(folder)  # A newer format is named even if it has no journal.
    grid = manifest.grid
    listed: list[set[Any]] = list(map(set, (grid.models, grid.draws, grid.all_seeds, grid.tasks)))
    latest: dict[TrialKey, StoredTrial] = {}
    for entry in entries(folder, journal):
        if not all(map(contains, listed, entry.key)):
            raise bad_line(folder, entry.line, "is a trial that run.json does not list")
        earlier = latest.get(entry.key)
        is_final = earlier and earlier.reason is None and entry.reason != TOLD_TO_STOP
        if earlier and is_final and earlier.scores != entry.scores:
            raise bad_line(folder, entry.line, f"gives other scores than line {earlier.line}")
        latest[entry.key] = entry
    return manifest, latest


def resume_command(folder: Path) -> str:
    return f"seedtui resume {shlex.quote(str(folder))}"


def _unfinished(folder: Path, manifest: Manifest, ran: int, wanted: int) -> Iterator[Note]:
    plan, grid = manifest.design.plan, manifest.grid
    is_undecided = plan is not None and not all(
        model == plan.baseline or plan.is_over(model, task)
        for model, task in product(grid.models, grid.tasks)
    )
    if ran < wanted or is_undecided:
        yield caution(
            "incomplete",
            f"This run is incomplete: {ran:,} of {'at most ' * is_undecided}{wanted:,} trials have "
            f"run. To finish it: {resume_command(folder)}",
        )


def _mixed_versions(manifest: Manifest, trials: Iterable[StoredTrial]) -> Iterator[Note]:
    """Say which finished trials came from which version of the user's code and data."""
    by_version = defaultdict(list)
    for trial in trials:
        if trial.reason is None:
            by_version[trial.version].append(trial.key)
    if len(by_version) < 2:
        return
    sentences = [f"This run mixes {len(by_version)} versions of its code or data."]
    for earlier, version in pairwise([0, *sorted(by_version)]):
        changes = manifest.changes[earlier - 1 : version - 1] if earlier else ()
        changed = listed(dict.fromkeys(name for names in changes for name in names))
        after = f", after {changed} changed" if changed else ""
        sentences.append(
            f"Version {version}{after}: {_described(by_version[version], manifest.grid)}."
        )
    yield caution("code_changed", " ".join(sentences))


def _described(keys: list[TrialKey], grid: Grid) -> str:
    """As in `6 trials (seeds 0-2)`. An axis is named only if they do not cover it."""
    models, draws, seeds, tasks = map(set, zip(*keys, strict=True))
    axes = (
        (listed(sorted(tasks)), tasks, grid.tasks),
        (listed(sorted(models)), models, grid.models),
        (_spans("draw", draws), draws, grid.draws),
        (_spans("seed", seeds), seeds, grid.all_seeds),
    )
    where = "; ".join(words for words, some, every in axes if len(some) < len(every))
    return counted(len(keys), "trial") + (f" ({where})" if where else "")


def _spans(noun: str, ids: set[int]) -> str:
    return f"{noun}s {format_ids(ids)}" if len(ids) > 1 else f"{noun} {min(ids)}"


def _complete_roles(manifest: Manifest, scores: list[str], facts: list[str]) -> Roles:
    """Add what follows from the grid, and any column that the manifest does not describe."""
    roles, grid = manifest.roles, manifest.grid
    known = {*RESERVED_COLUMNS, *roles.columns}
    if grid.tasks != (NO_ID,):
        known.add(TASK)
    metrics = [*roles.metrics, *(Metric(name) for name in sorted({*scores} - known))]
    compare_on = roles.compare_on
    if (plan := manifest.design.plan) and plan.metric in known:  # The planned score leads.
        metrics.sort(key=lambda metric: metric.name != plan.metric)
        compare_on = compare_on and tuple(dict.fromkeys([plan.metric, *compare_on]))
    return replace(
        roles,
        metrics=tuple(metrics),
        compare_on=compare_on,
        facts=(*roles.facts, *sorted({*facts} - known - {*scores})),
        pinned=str(grid.pinned[-1]) if grid.pinned else None,
        beside=tuple(str(seed) for seed in grid.pinned if seed not in grid.seeds),
    )
