"""Sweep any program: it runs once for each trial, without a shell."""

from seedtui.pipelines.command.pipeline import CommandPipeline
from seedtui.pipelines.command.trial import Program

__all__ = ["CommandPipeline", "Program"]
