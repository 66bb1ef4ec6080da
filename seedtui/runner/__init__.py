"""Runs a pipeline's missing trials on an executor, and stores them as they finish."""

from seedtui.runner.progress import Progress
from seedtui.runner.sweep import Outcome, Sweep, SweepOptions

__all__ = ["Outcome", "Progress", "Sweep", "SweepOptions"]
