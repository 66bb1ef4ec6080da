"""Runs a pipeline's missing trials on an executor, and stores them as they finish."""

from seedtui.runner.looks import plan_for
from seedtui.runner.progress import Progress, RunState
from seedtui.runner.sweep import Sweep, SweepOptions, trials_to_run

__all__ = ["Progress", "RunState", "Sweep", "SweepOptions", "plan_for", "trials_to_run"]
