"""Does the first side beat the second on a typical seed?

A few seeds often hold no trace of a rare collapse, so no test of their mean keeps its error
rate. Their order does.
"""

import numpy as np
from scipy import special

from seedtui.analysis.groups import Floats, Groups, Sample
from seedtui.analysis.matched import Matched
from seedtui.analysis.student import ALPHA
from seedtui.analysis.verdicts import Evidence, Test

FEWEST_SEEDS = 5


def by_ranks(matched: Matched, *, may_trade_off: bool) -> tuple[Floats, Floats]:
    """For each finding on one draw: the share of pairs of trials in which the first side is
    higher, a tie counting half, and the two-sided p that this share is one half.

    Two scores of one model `may_trade_off`: a seed that is high on one is low on the other, which
    makes the share less sure. Two models' seeds do not.
    """
    first, second = matched.sides
    n, m, groups = first.n, second.n, matched.groups
    both = Sample(np.hstack([first.values, second.values]), Groups(2 * groups.sizes))
    among_both = np.hsplit(both.ranks, 2)
    beats = Sample((among_both[0] - first.ranks) / m, groups)
    beaten = Sample((among_both[1] - second.ranks) / n, groups)
    share, variance = beats.mean, beats.standard_error**2 + beaten.standard_error**2
    if may_trade_off:
        of_pairs = Sample(beats.values - beaten.values, groups).standard_error ** 2
        variance = np.fmax(variance, of_pairs)
    size = np.minimum(share * (1 - share) / variance, 3 * n * m / (n + m + 1))
    size = np.where(variance > 0, size, np.minimum(n, m))
    return share[:, 0], 2 * special.ndtr(-np.abs(2 * share - 1) * np.sqrt(size))[:, 0]


def on_typical_seed(evidence: Evidence, share: float, p_of_ranks: float) -> Test:
    """Settled by the ranks, or by both the paired t test and the sign test."""
    p, side = p_of_ranks, int(np.sign(round(share - 0.5, 12)))
    p_of_mean, side_of_mean = evidence.p, int(np.sign(evidence.mean))
    if p_of_mean is None:
        return Test("typical_seed", p, side)
    wins, losses = evidence.count(side_of_mean), evidence.count(-side_of_mean)
    if wins > losses and (p_of_pairs := max(p_of_mean, _mid_p(wins, losses))) < p:
        p, side = p_of_pairs, side_of_mean
    # Five seeds' order gives no p under 0.025, which would not survive any adjustment. Once
    # the order has spoken, the size of the lead may say how strongly.
    return Test(
        "typical_seed", min(p, p_of_mean) if p < ALPHA and side == side_of_mean else p, side
    )


def no_scatter_p(n: int, m: int) -> float:
    """The most often that two equal models with coarse scores each repeat a different one."""
    return 2 * (n / (n + m)) ** n * (m / (n + m)) ** m


def _mid_p(wins: int, losses: int) -> float:
    """Of the two-sided sign test, with the outcome seen counting half."""
    at_most = special.bdtr(losses, wins + losses, 0.5)
    return float(at_most + (special.bdtr(losses - 1, wins + losses, 0.5) if losses else 0))
