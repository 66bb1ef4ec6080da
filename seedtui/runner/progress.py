"""How far a sweep has come, and how it ended."""

import time
from dataclasses import dataclass
from pathlib import Path

from seedtui.data.trials import TOLD_TO_STOP
from seedtui.store.folders import EARLIER
from seedtui.store.reading import resume_command

_LOG_LINES_SHOWN = 8


@dataclass(frozen=True)
class Progress:
    stage: str
    done: int = 0
    total: int = 0
    """0 while a stage has nothing to count."""
    failed: int = 0
    seconds_left: float | None = None

    @property
    def words(self) -> str:
        parts = [f"{self.stage}: {self.done:,} of {self.total:,}" if self.total else self.stage]
        if self.failed:
            parts.append(f"{self.failed:,} failed")
        if self.seconds_left is not None:
            parts.append(f"about {_duration(self.seconds_left)} left")
        return ", ".join(parts)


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


class Pace:
    """Estimates the time left. The first round of jobs is left out, since it may be compiling."""

    def __init__(self, first_round: int) -> None:
        self._jobs_to_skip = first_round
        self._since = self._latest = time.monotonic()
        self._done = 0

    def add(self, count: int) -> None:
        self._latest = time.monotonic()
        self._done += count
        if self._jobs_to_skip:
            self._jobs_to_skip -= 1
            self._since, self._done = self._latest, 0

    def seconds_for(self, count: int) -> float | None:
        if not self._done or not count:
            return None
        from_latest = (self._latest - self._since) / self._done * count
        return max(from_latest - (time.monotonic() - self._latest), 1.0)


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 90 * 60 else f"{seconds / 3600:.1f} h"
