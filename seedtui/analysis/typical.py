"""Does the first side beat the second on a typical seed?

A few seeds often hold no trace of a rare collapse, so no test of their mean keeps its error
rate. Their order does.
"""

import numpy as np
from scipy import special

from seedtui.analysis.groups import ROUNDING, Floats
from seedtui.analysis.student import ALPHA
from seedtui.analysis.verdicts import Evidence, Test

FEWEST_SEEDS = 5


def by_ranks(first: Floats, second: Floats, *, may_trade_off: bool) -> Test:
    """Tests whether the first side is higher in half of all pairs of trials. A tie counts half.

    Two scores of the same seeds `may_trade_off`: a seed that is high on one is low on the other,
    which makes that share less sure. Two models' seeds do not.
    """
    first, second = first[~np.isnan(first)], second[~np.isnan(second)]
    beats, beaten = _share_below(first, second), _share_below(second, first)
    n, m, share = len(first), len(second), float(beats.mean())
    variance = beats.var(ddof=1) / n + beaten.var(ddof=1) / m
    if may_trade_off:
        variance = max(variance, (beats - beaten).var(ddof=1) / n)
    size = min(share * (1 - share) / variance, 3 * n * m / (n + m + 1)) if variance else min(n, m)
    p = 2 * float(special.ndtr(-abs(2 * share - 1) * np.sqrt(size)))
    return Test("typical_seed", p, int(np.sign(round(share - 0.5, 12))))


def on_typical_seed(evidence: Evidence, ranks: Test) -> Test:
    """Settled by the ranks, or by both the paired t test and the sign test."""
    _, p, side = ranks
    p_of_mean, side_of_mean = evidence.p, int(np.sign(evidence.mean))
    if p_of_mean is None:
        return ranks
    wins, losses = evidence.count(side_of_mean), evidence.count(-side_of_mean)
    if wins > losses and (p_of_pairs := max(p_of_mean, sign_p(wins, losses))) < p:
        p, side = p_of_pairs, side_of_mean
    # Five seeds' order gives no p under 0.025, which would not survive any adjustment. Once
    # the order has spoken, the size of the lead may say how strongly.
    return Test(
        "typical_seed", min(p, p_of_mean) if p < ALPHA and side == side_of_mean else p, side
    )


def no_scatter_p(n: int, m: int) -> float:
    """The most often that two equal models with coarse scores each repeat a different one."""
    return 2 * (n / (n + m)) ** n * (m / (n + m)) ** m


def sign_p(wins: int, losses: int) -> float:
    """Twice the chance of so many wins or more, with the outcome seen counting half (mid-p)."""
    at_most = special.bdtr(losses, wins + losses, 0.5)
    return float(at_most + (special.bdtr(losses - 1, wins + losses, 0.5) if losses else 0))


def _share_below(scores: Floats, others: Floats) -> Floats:
    in_order, slack = np.sort(others), ROUNDING * np.abs(scores)
    below = in_order.searchsorted(scores - slack) + in_order.searchsorted(scores + slack, "right")
    return below / (2 * len(others))
