"""Whether a metric's scores are shares or percentages, where that can be known."""

import re

from seedtui.analysis import Report
from seedtui.errors import SeedtuiError

_NAMED_PERCENT = re.compile(r"%|(?<![a-z])(pct|percent|percentage)(?![a-z])", re.IGNORECASE)
_LARGEST_SHARE = 1 + 1e-6
_PLAINLY_PERCENT = 10


def holds_percentages(report: Report, metric: str) -> bool:
    """An error of 1.2 may be 1.2% or 120%, so scores near it are refused and not guessed at."""
    if report.scores.roles.metric(metric).from_percent:
        return False
    if _NAMED_PERCENT.search(metric):
        return True
    sizes = report.trials[metric].abs()
    sizes = sizes[sizes > 0]
    if (sizes <= _LARGEST_SHARE).all():
        return False
    if sizes.min() > _LARGEST_SHARE and sizes.max() > _PLAINLY_PERCENT:
        return True
    raise SeedtuiError(
        f"{metric} runs from {sizes.min():g} to {sizes.max():g} in size, which may be shares or "
        "percentages. Leave out the % and write the number in the unit of the scores."
    )
