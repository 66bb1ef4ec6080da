"""`seedtui.sweep`: a run from a Python function."""

import os
import warnings
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor
from pathlib import Path
from typing import Any, Literal, overload

from seedtui.data.ids import parse_ids
from seedtui.data.trials import Grid
from seedtui.errors import SeedtuiError
from seedtui.pipelines.base import Pipeline
from seedtui.pipelines.function import FunctionPipeline, spelling
from seedtui.render.progress import progress_line
from seedtui.reporting import Report, analyse
from seedtui.runner import Sweep, SweepOptions, plan_for, trials_to_run

Ids = int | str | Iterable[int]


@overload
def sweep(
    fn: Callable[..., Any],
    seeds: Ids = ...,
    draws: Ids = ...,
    *,
    dry_run: Literal[True],
    **options: Any,
) -> list[str]: ...
@overload
def sweep(
    fn: Callable[..., Any],
    seeds: Ids = ...,
    draws: Ids = ...,
    *,
    dry_run: Literal[False] = ...,
    **options: Any,
) -> Report: ...
def sweep(  # type: ignore[misc]
    fn: Callable[..., Any],
    seeds: Ids = 20,
    draws: Ids = 1,
    *,
    out: str | os.PathLike[str] | None = None,
    models: Iterable[str] = (),
    jobs: int | None = None,
    executor: Executor | None = None,
    scheduler: str | None = None,
    retry_failed: bool = False,
    repeat_check: bool = False,
    tasks: Iterable[str] = (),
    params: Mapping[str, Any] | None = None,
    until_settled: bool = False,
    baseline: str | None = None,
    margin: float | None = None,
    metric: str | None = None,
    dry_run: bool = False,
    accept_changes: bool = False,
) -> Report | list[str]:
    """Call `fn(seed, draw)` for each seed and draw, store the trials, and report on them.

    Args:
        fn: Returns a number or a dict of scores. An exception makes a failed trial.
        seeds: A count from 0, the seeds themselves, or text such as `"0-29,42"`.
        draws: The same, counted from 1.
        out: The run's folder; by default a new one under `runs/`. Calling again with the same
            `out` computes only the trials that are missing.
        models: Names to compare. With them, the call is `fn(seed, draw, model)`.
        jobs: Trials at once. One, the default, runs in this thread; more run in processes.
        executor: Any `concurrent.futures.Executor` to run the trials on. It is left open.
        scheduler: The address of a Dask scheduler to run them on.
        retry_failed: Run the failed trials again.
        repeat_check: Run one seed twice, and note whether its scores were the same.
        tasks: Names of data sets or games. The function gets each as `task`.
        params: Values to try, as in `{"lr": [0.1, 0.01]}`. Each model runs with every
            combination, which the function gets by name.
        until_settled: Take `seeds` as the most to use, and stop at the first of four planned
            looks at which a model differs from the baseline or lies within the margin of it.
        baseline: The model that the others meet. Of two, it is by default the first.
        margin: The largest difference that would not matter.
        metric: The score that decides; by default the one that leads the report.
        dry_run: Run nothing, and return the calls that are still to be made, as text.
        accept_changes: Add to the run in `out` although the function, or the code or data that
            it uses, has changed. The report then says which trials came from which version.

    Raises:
        SeedtuiError: The request is not valid, or no trial finished.
    """
    if jobs is not None and not (isinstance(jobs, int) and jobs >= 1):
        raise SeedtuiError(f"jobs must be 1 or more, not {jobs!r}.")
    if executor is not None and scheduler is not None:
        raise SeedtuiError("Give an executor or a scheduler, not both.")
    settings = {
        name: list(dict.fromkeys(map(spelling, as_list(values))))
        for name, values in (params or {}).items()
    }
    grid = Grid.crossing(
        parse_ids(draws, first=1, what="draws"),
        parse_ids(seeds, first=0, what="seeds"),
        as_list(() if models is None else models),
        settings,
        as_list(() if tasks is None else tasks),
    )
    pipeline = FunctionPipeline.of(fn, grid)
    plan = plan_for(grid, until_settled, baseline, margin, metric)
    options = SweepOptions(
        jobs, scheduler, executor, retry_failed, repeat_check, plan, accept_changes
    )
    folder = None if out is None else Path(out).expanduser()
    if dry_run:
        whole, keys = trials_to_run(pipeline, grid, folder, options)
        return [pipeline.call(key, whole) for key in keys]
    return run_and_report(pipeline, grid, folder, options)


def run_and_report(
    pipeline: Pipeline, grid: Grid, folder: Path | None, options: SweepOptions
) -> Report:
    """Sweep with a line of progress, and raise if no trial finished."""
    with Sweep(pipeline, grid, folder, options) as running, progress_line() as show:
        for words in filter(None, [running.repeats, *running.drift]):
            warnings.warn(words, stacklevel=3)
        state = running.run(lambda progress: show(progress.stage, progress.words))
    if not state.finished:
        raise SeedtuiError(
            f"No trial finished: {state.commonest_failure}\n{state.log}\n"
            f"The failures are in {running.folder}. To try them again, pass retry_failed=True."
        )
    return analyse(running.read())


def as_list(values: Any) -> list[Any]:
    return (
        list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    )
