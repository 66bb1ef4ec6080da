"""The command pipeline, and the checks that save a sweep from failing on every trial."""

import math
import re
import shlex
import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

from seedtui.data.models import Model
from seedtui.data.secrets import hidden
from seedtui.data.trials import WORKING_FOLDER, Grid, Input, TrialKey
from seedtui.errors import SeedtuiError
from seedtui.pipelines.base import Context, Cost, Job, Workers
from seedtui.pipelines.command.trial import PLACEHOLDER, Program, filled, place_of, run_trial
from seedtui.pipelines.fingerprint import files_named
from seedtui.pipelines.reported import ReportsItsOwnScores


@dataclass(frozen=True)
class CommandPipeline(ReportsItsOwnScores):
    name: ClassVar[str] = "command"

    program: Program
    working: Path
    params: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        timeout = self.program.timeout
        if timeout is not None and not 0 < timeout < math.inf:
            raise SeedtuiError(f"--timeout must be a number of seconds above 0, not {timeout}.")

    @classmethod
    def restore(cls, settings: Mapping[str, Any], sources: Mapping[str, str]) -> Self:
        arguments = tuple(map(str, settings["arguments"]))
        variants = settings.get("variants") or {}
        program = Program(arguments, settings["scores_file"], settings["timeout"], variants)
        return cls(
            program, Path(sources[WORKING_FOLDER]).resolve(), tuple(settings.get("params") or ())
        )

    def settings(self) -> Mapping[str, Any]:
        settings = {**asdict(self.program), "params": self.params or None}
        return {name: it for name, it in settings.items() if name != "variants" or it}

    def inputs(self) -> Mapping[str, Input]:
        return {WORKING_FOLDER: Input("", str(self.working))}

    def workers(self, grid: Grid) -> Workers:
        return "programs"

    def cost(self, grid: Grid) -> Cost:
        return Cost(disk_per_trial=8192)

    def code(self, grid: Grid) -> Sequence[str]:
        models = list(map(grid.model, grid.models))
        values = {"model": [model.family for model in models], "task": list(grid.tasks)}
        for name, value in (setting for model in models for setting in model.settings.items()):
            values.setdefault(name, []).append(value)
        fillings = [
            f"with {{{name}}} as {shlex.join(dict.fromkeys(each))}"
            for name, each in values.items()
            if any(each)
        ]
        fillings += [
            f"and for {name}, {shlex.join(hidden(added))}"
            for name, added in self.program.variants.items()
            if added
        ]
        return [shlex.join(hidden(self.program.arguments)), *fillings, f"in {self.working}"]

    def command_line(self, key: TrialKey, grid: Grid, run: Path) -> str:
        values = self.program.placeholders(key, grid.model(key.model), run / place_of(key))
        return shlex.join(self.program.command(values))

    def jobs(self, missing: Sequence[TrialKey], context: Context) -> Iterator[Job]:
        grid = context.grid
        if context.workers > 1 and self.program.scores_file:
            self._check_apart(self.program.scores_file, missing, grid)
        for key in missing:
            model = grid.model(key.model)
            arguments = self.program, key, model, self.working, context.folder
            yield Job([key], run_trial, arguments, self._files(key, model), place_of(key))

    def _files(self, key: TrialKey, model: Model) -> list[Path]:
        values = self.program.placeholders(key, model, "{out}")  # Left unfilled, it names no file.
        scores = self.working / filled(self.program.scores_file or "", values)
        return [
            it for it in files_named(self.program.command(values), self.working) if it != scores
        ]

    def _check_apart(self, file: str, keys: Sequence[TrialKey], grid: Grid) -> None:
        values = (
            self.program.placeholders(key, grid.model(key.model), place_of(key)) for key in keys
        )
        if len({filled(file, each) for each in values}) < len(keys):
            raise SeedtuiError(
                f"Trials that run at once would overwrite {file}. "
                "Have the program write into {out}, or use --jobs 1."
            )

    def check_startable(self) -> None:
        """Only for this machine: a worker may have programs that it lacks."""
        name = self.program.arguments[0]
        if PLACEHOLDER.search(name) or shutil.which(self.working / name if "/" in name else name):
            return
        if (self.working / name).is_file():
            fix = "Put its interpreter first, as in `python train.py`, or make it executable."
        elif re.match(r"\w+=", name):
            fix = f"No shell is used, so set a variable with env: env {name} python train.py"
        elif " " in name:
            fix = "No shell is used, so give the command without quotes around it, after --."
        else:
            fix = "Check its name and PATH."
        raise SeedtuiError(f"Cannot run {name!r}. {fix}")
