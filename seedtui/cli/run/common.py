"""What every command that sweeps has in common: its options, and what it shows."""

import functools
import time
from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from seedtui.cli.messages import ascii_option, say
from seedtui.data.ids import parse_ids

if TYPE_CHECKING:
    from seedtui.data.trials import Grid
    from seedtui.pipelines.base import Pipeline
    from seedtui.runner import Sweep, SweepOptions

F = TypeVar("F", bound=Callable[..., Any])

MAX_JOBS = 4096
_SECONDS_TO_READ = 4


@dataclass(frozen=True)
class Launch:
    """Where a sweep goes, how it runs and how it is shown."""

    out: Path | None
    jobs: int | None
    scheduler: str | None
    retry_failed: bool
    accept_changes: bool
    plain: bool
    ascii_only: bool

    def options(self, **more: Any) -> "SweepOptions":
        from seedtui.runner import SweepOptions

        more |= {"retry_failed": self.retry_failed, "accept_changes": self.accept_changes}
        return SweepOptions(self.jobs, self.scheduler, **more)

    def sweep(self, pipeline: "Pipeline", grid: "Grid", **options: Any) -> None:
        from seedtui.app import watch_sweep
        from seedtui.app.terminal import can_draw, has_keyboard
        from seedtui.runner import Sweep

        explores = not self.plain and can_draw() and has_keyboard()
        with Sweep(pipeline, grid, self.out, self.options(**options)) as sweep:
            if sweep.repeats:
                say(sweep.repeats)
                time.sleep(_SECONDS_TO_READ if explores else 0)  # The explorer will cover it.
            try:
                if explores:
                    watch_sweep(sweep, ascii_only=self.ascii_only)
                else:
                    _watch_plainly(sweep)
            except KeyboardInterrupt:
                say(sweep.ending)
                raise
        state = sweep.state
        say(sweep.ending)
        if state.missing and not state.gave_up:
            raise click.Abort
        if not state.finished:
            raise click.exceptions.Exit(1)
        if not explores:
            from seedtui.cli.report import print_report
            from seedtui.loading import load

            print_report(load(sweep.read()), ascii_only=self.ascii_only)


def launch_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options of every sweep, and hand them to the command as `launch`."""

    @click.option(
        "--jobs",
        type=click.IntRange(1, MAX_JOBS),
        metavar="N",
        help="Jobs at once. [default: one a core; one for a command]",
    )
    @click.option("--scheduler", metavar="ADDRESS", help="Run on Dask: tcp://host:8786.")
    @click.option("--retry-failed", is_flag=True, help="Run the failed trials again.")
    @click.option(
        "--accept-changes", is_flag=True, help="Add to a run although its code or data changed."
    )
    @click.option("--plain", is_flag=True, help="Print the report instead of opening the explorer.")
    @ascii_option
    @functools.wraps(command)
    def with_launch(**given: Any) -> None:
        launch = Launch(**{option.name: given.pop(option.name) for option in fields(Launch)})
        command(launch=launch, **given)

    return with_launch


def sweep_options(command: Callable[..., None]) -> Callable[..., None]:
    """`launch_options`, with `--out`."""
    return click.option(
        "--out",
        type=click.Path(path_type=Path, file_okay=False),
        metavar="DIR",
        help="The run's folder. [default: a new one under runs/]",
    )(launch_options(command))


def ids_option(name: str, default: int | None, *, first: int, help: str) -> Callable[[F], F]:
    """`--seeds` or `--draws`, given to the command as a tuple of ids."""
    return click.option(
        f"--{name}",
        default=None if default is None else str(default),
        show_default=True,
        metavar="N|LIST",
        callback=lambda _, __, text: (
            None if text is None else parse_ids(text, first=first, what=name)
        ),
        help=f"{help} A count from {first}, or a list such as {first}-9,42.",
    )


def _watch_plainly(sweep: "Sweep") -> None:
    from seedtui.render.progress import progress_line

    with progress_line() as show:
        sweep.run(lambda progress: show(progress.stage, progress.words))
