"""Several targets or splits of one table in one run, each as a task."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self, cast

from seedtui.data.arrays import TEST_SIDE, task_bundle
from seedtui.data.design import Design
from seedtui.data.ids import NO_ID
from seedtui.data.notes import Note
from seedtui.data.roles import Roles
from seedtui.data.trials import Arrays, Grid, Input, TrialKey
from seedtui.errors import SeedtuiError
from seedtui.pipelines import pipeline_named
from seedtui.pipelines.base import Context, Cost, Job, Workers
from seedtui.pipelines.learning.dataset import note_on_rows, share_molecules
from seedtui.pipelines.learning.molecules import DESCRIPTORS, MORGAN
from seedtui.pipelines.learning.pipeline import Supervised
from seedtui.wording import listed


class Tasks:
    """A supervised pipeline for each task. They share their models, draws, seeds and metrics."""

    name: ClassVar[str] = "tasks"

    def __init__(self, parts: Mapping[str, Supervised]) -> None:
        kinds = {it.dataset.target.kind: it.dataset.target.name for it in parts.values()}
        if len(kinds) > 1:
            raise SeedtuiError(
                f"--target: {kinds['regression']!r} is a number and {kinds['classification']!r} "
                "is a class, so they have no score in common. Sweep them in two runs."
            )
        if len({it.splitter.design.draw_names for it in parts.values()}) > 1:
            raise SeedtuiError("--target: not all are known at the same sites. Sweep each alone.")
        self._parts = parts
        # What suits a rare class suits the others too.
        self._lead = max(parts.values(), key=lambda it: it.card.against_guessing == "roc_auc")
        card = self._lead.card
        if len({it.splitter.design.splitter for it in parts.values()}) > 1:
            card = replace(card, sides={TEST_SIDE: "Test"})
        for part in parts.values():
            part.card = card
        share_molecules([it.dataset for it in parts.values()])

    @classmethod
    def restore(cls, settings: Mapping[str, Any], sources: Mapping[str, str]) -> Self:
        restore = pipeline_named(settings["command"]).restore
        parts = {
            task: restore({**settings, **own}, sources) for task, own in settings["tasks"].items()
        }
        return cls(cast(dict[str, Supervised], parts))

    def settings(self) -> Mapping[str, Any]:
        """Those that all tasks share, and under `tasks` each one's others."""
        each = {task: it.settings() for task, it in self._parts.items()}
        shared = {
            name: value
            for name, value in self._lead.settings().items()
            if all(own.get(name) == value for own in each.values())
        }
        tasks = {
            task: {k: v for k, v in own.items() if k not in shared} for task, own in each.items()
        }
        return {"command": self._lead.name, **shared, "tasks": tasks}

    def inputs(self) -> Mapping[str, Input]:
        return next(iter(self._parts.values())).inputs()

    def libraries(self) -> Sequence[str]:
        return list(dict.fromkeys(name for it in self._parts.values() for name in it.libraries()))

    def roles(self, grid: Grid, metrics: Sequence[str]) -> Roles:
        return self._lead.roles(grid, metrics)

    def design(self, grid: Grid) -> Design:
        designs = {task: it.design(grid) for task, it in self._parts.items()}
        first = next(iter(designs.values()))
        splitters = dict.fromkeys(it.splitter.removesuffix(" split") for it in designs.values())
        checksums = " ".join(it.splitter.checksum for it in self._parts.values())
        scored = {
            name: rows
            if all(it.scored_rows[name] == rows for it in designs.values())
            else replace(rows, count=None)
            for name, rows in first.scored_rows.items()
        }
        return replace(
            first,
            splitter=first.splitter and f"{listed(splitters, 7)} split",
            scored_rows=scored,
            splits=dict.fromkeys(grid.models, hashlib.sha256(checksums.encode()).hexdigest()[:16]),
            thresholds={task: it.threshold(NO_ID) for task, it in designs.items() if it.thresholds},
        )

    def notes(self, grid: Grid) -> Sequence[Note]:
        """Each once, after the target or the tasks that it is about."""
        tasks_of: dict[Note, list[str]] = {}
        for task, part in self._parts.items():
            for note in part.notes(grid):
                tasks_of.setdefault(note, []).append(task)
        rows = note_on_rows({task: it.dataset for task, it in self._parts.items()})
        return [rows, *(self._about(*it) for it in tasks_of.items() if it[0].code != rows.code)]

    def workers(self, grid: Grid) -> Workers:
        each = [it.workers(grid) for it in self._parts.values()]
        return "processes" if "processes" in each else each[0]

    def cost(self, grid: Grid) -> Cost:
        return max(
            (it.cost(grid) for it in self._parts.values()), key=lambda it: it.memory_per_worker
        )

    def code(self, grid: Grid) -> Sequence[str]:
        return self._lead.code(grid)

    def jobs(self, missing: Sequence[TrialKey], context: Context) -> Iterator[Job]:
        for task, part in self._parts.items():
            if own := [key for key in missing if key.task == task]:
                yield from part.jobs(own, cast(Context, _OnTask(context, task)))

    def _about(self, note: Note, tasks: Iterable[str]) -> Note:
        target_of = {task: it.dataset.target.name for task, it in self._parts.items()}
        targets = dict.fromkeys(target_of[task] for task in tasks)
        if list(tasks) == list(self._parts):
            return note
        is_of_targets = list(tasks) == [task for task in target_of if target_of[task] in targets]
        return note.about(listed(targets if is_of_targets else tasks))


@dataclass(frozen=True)
class _OnTask:
    """The runner's Context, with bundles of the task's own. All share the molecules' features."""

    context: Context
    task: str

    def __getattr__(self, name: str) -> Any:
        return getattr(self.context, name)

    def stored(self, bundle: str) -> Arrays | None:
        return self.context.stored(self._named(bundle))

    def keep(self, bundle: str, arrays: Arrays) -> None:
        self.context.keep(self._named(bundle), arrays)

    def _named(self, bundle: str) -> str:
        return bundle if bundle in (DESCRIPTORS, MORGAN) else task_bundle(self.task, bundle)
