"""How far a sweep has come."""

import time
from dataclasses import dataclass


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
