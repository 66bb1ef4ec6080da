"""Scores in, a frozen Report out. `analyse` is quick; `refine` adds what needs numba or arrays."""

from seedtui.analysis.finding import Finding
from seedtui.analysis.options import Options
from seedtui.analysis.passes import analyse, refine
from seedtui.analysis.report import Report

__all__ = ["Finding", "Options", "Report", "analyse", "refine"]
