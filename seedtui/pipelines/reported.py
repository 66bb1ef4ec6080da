"""Scores that the user's own code reports, as a trial."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

from seedtui.readers.names import Kind, kind
from seedtui.scores import LOG, RESERVED_COLUMNS
from seedtui.trials import Fact, Trial, TrialKey

MAX_SCORES = 2000
_MAX_NESTING = 8
_MAX_FACT_LENGTH = 200

_NOT_SCORES = frozenset(Kind) - {Kind.SCORE, Kind.UNKNOWN}


def trial_from(key: TrialKey, reported: Mapping[Any, Any]) -> Trial:
    """Numbers are scores, unless their names say otherwise: `epoch`, `lr`, `seconds`."""
    scores: dict[str, float] = {}
    facts: dict[str, Fact] = {}
    for name, value in _leaves(reported):
        if name in (*RESERVED_COLUMNS, LOG):
            continue
        number = as_number(value)
        if number is not None and kind(name) not in _NOT_SCORES:
            scores[name] = number
        elif number is not None:
            facts[name] = int(number) if number.is_integer() else number
        elif isinstance(value, str | bool):
            facts[name] = value[:_MAX_FACT_LENGTH] if isinstance(value, str) else value

    if len(scores) + len(facts) > MAX_SCORES:
        return Trial(key, reason=f"more than {MAX_SCORES:,} values were reported")
    if not scores:
        seen = f" among {', '.join(list(facts)[:6])}: name one like `accuracy`" if facts else ""
        return Trial(key, facts=facts, reason=f"no scores{seen}")
    if not any(map(math.isfinite, scores.values())):
        return Trial(key, facts=facts, reason="every score is NaN or infinite")
    return Trial(key, scores, facts)


def as_number(value: Any) -> float | None:
    """Python's and NumPy's numbers, and tensors that hold just one."""
    try:
        plain = value.item() if hasattr(value, "item") else value
        return None if isinstance(plain, bool | str | bytes) else float(plain)
    except (TypeError, ValueError, OverflowError, RuntimeError):
        return None


def _leaves(values: Mapping[Any, Any], *parents: str) -> Iterator[tuple[str, Any]]:
    for name, value in values.items():
        if not isinstance(value, Mapping):
            yield ".".join((*parents, str(name))), value
        elif len(parents) < _MAX_NESTING:
            yield from _leaves(value, *parents, str(name))
