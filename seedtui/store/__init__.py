"""The run folder: `run.json`, `trials.jsonl` and `arrays/`. docs/run-format.md describes it."""

from seedtui.store.folders import is_run, run_named, runs_under, sample_runs
from seedtui.store.reading import read_run

__all__ = ["is_run", "read_run", "run_named", "runs_under", "sample_runs"]
