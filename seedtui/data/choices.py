"""How a family's settings were chosen."""

from collections.abc import Mapping
from dataclasses import dataclass


def one_setting_fact(metric: str) -> str:
    """The fact that holds a trial's score at the setting that is best on all seeds' validation."""
    return f"{metric} at one setting"


@dataclass(frozen=True)
class Choice:
    """Of one family on one task. Its scores are those of `metric`, the leading test score."""

    task: str
    family: str
    chosen_on: str
    metric: str
    is_grid: bool
    """Its settings are crossed with the seeds. Otherwise each seed had a search of its own."""
    tried: int
    """Settings, for the seed that had the fewest."""
    chosen: Mapping[str, int]
    """For how many seeds each setting was chosen, the commonest first."""
    score: float | None
    overstated: float | None
    """How much better it would have looked, had the settings been chosen on the test score."""
    budget: int | None = None
    at_budget: float | None = None
    """Where the task's families tried unequal numbers: the expected score after the fewest."""
