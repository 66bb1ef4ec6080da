"""The state of a whole run after a sweep, and how to go on with it."""

from dataclasses import dataclass
from pathlib import Path

from seedtui.data.trials import TOLD_TO_STOP
from seedtui.store.folders import EARLIER
from seedtui.store.reading import resume_command

_LOG_LINES_SHOWN = 8


@dataclass(frozen=True)
class RunState:
    finished: int
    failed: int
    missing: int
    spared: int
    """Trials that a plan's looks made needless."""
    commonest_failure: str
    log: str
    """The end of the error output of one trial that failed that way."""
    gave_up: bool
    """The first few trials all failed, so the rest were not tried."""
    has_set_aside: bool

    def ending(self, folder: Path) -> str:
        total = self.finished + self.failed + self.missing
        lines = [f"{self.finished:,} of {total:,} trials finished, in {folder}"]
        if self.has_set_aside:
            lines.append(f"What earlier attempts wrote is kept in {folder / EARLIER}")
        if self.spared:
            lines.append(f"Stopping early saved {self.spared:,} more.")
        if self.failed:
            lines.append(f"{self.failed:,} failed, most often with: {self.commonest_failure}")
        if not self.finished:
            lines += [f"  {line}" for line in self.log.splitlines()[-_LOG_LINES_SHOWN:]]
        if self.gave_up:
            lines.append("The first few all failed, so the rest were not tried.")
        if self.missing and not self.gave_up:
            lines.append(f"Stopped. To finish: {resume_command(folder)}")
        elif self.commonest_failure == TOLD_TO_STOP:
            lines.append(f"To run those again: {resume_command(folder)}")
        elif self.failed:
            lines.append(f"To run them again: {resume_command(folder)} --retry-failed")
        return "\n".join(lines)
