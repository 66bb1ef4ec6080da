"""Numbers on a finding's own scale, and the digits that let a reader check a ratio."""

from collections.abc import Sequence

import numpy as np

from seedtui.analysis.digits import number
from seedtui.analysis.finding import Finding
from seedtui.analysis.groups import Floats
from seedtui.analysis.verdicts import Interval
from seedtui.present.tables import Number, Span

_SIGNS = {1: "+", -1: "−", 0: "0"}
_MOST_EXTRA_DECIMALS = 6
_LARGEST = 1e300


def effect(finding: Finding, value: float | None) -> Number:
    return Number(value, finding.decimals, signed=not finding.no_effect)


def effect_ends(finding: Finding, ends: Interval | None) -> Span:
    return Span(ends, finding.decimals, signed=ends is not None and ends[0] < 0)


def sign_row(signs: Floats, most: int = 10) -> str:
    """As in "− + −", with "?" for undefined. More than `most` signs are counted: "32+ 168−"."""
    if len(signs) <= most:
        return " ".join(_SIGNS.get(sign, "?") for sign in signs.tolist())
    counts = {
        "+": np.count_nonzero(signs > 0),
        "−": np.count_nonzero(signs < 0),
        " tied": np.count_nonzero(signs == 0),
    }
    return " ".join(f"{count:,}{sign}" for sign, count in counts.items() if count)


def spread_decimals(spreads: Sequence[tuple[float, float]], decimals: int, of_ratio: int) -> int:
    """The decimals at which dividing each two printed spreads gives their printed ratio."""
    divisible = [both for both in spreads if all(0 < spread < _LARGEST for spread in both)]
    for tried in range(decimals, decimals + _MOST_EXTRA_DECIMALS):
        if all(
            number(float(number(above, tried)) / float(number(below, tried)), of_ratio)
            == number(above / below, of_ratio)
            for below, above in divisible
        ):
            return tried
    return decimals + _MOST_EXTRA_DECIMALS
