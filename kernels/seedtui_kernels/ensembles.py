"""How often ensembles of seeds are right, and how often they disagree, for two classes."""

import numpy as np
from numpy.typing import NDArray

from seedtui_kernels.compiling import borrowing_kernel
from seedtui_kernels.vectors import aligned_zeros

MOST_SEEDS = 1_000
_UNIT = 2.0**21
"""Risks are summed as whole numbers of this fraction, so that the order of a sum cannot matter."""
_BLOCK = 512
_STEPS_A_CALL = 200_000_000

_Whole = NDArray[np.int32]
_Dealing = tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.intp]]
"""Orders of the seeds, sizes of sets, and how many of the orders each size cuts into sets."""


def ensemble_counts(
    risks: NDArray[np.float64],
    threshold: float,
    truth: NDArray[np.bool_],
    places: NDArray[np.intp],
    dealing: _Dealing,
) -> tuple[list[NDArray[np.int64]], NDArray[np.int64]]:
    """`risks` are (seeds, items). Only the items at `places` count.

    A set answers 1 where its mean risk is above the threshold. For each size, this gives the items
    that each set gets right, as (deals, sets), and how often two sets of one deal differ.
    """
    (seeds, items), (orders, sizes, deals) = risks.shape, dealing
    if not 0 <= places.min() <= places.max() < items:
        raise ValueError("places must be those of items")
    if truth.shape != (items,) or orders.shape[1:] != (seeds,) or sizes.shape != deals.shape:
        raise ValueError("each item needs a truth, each order every seed, and each size its deals")
    if not (0 <= orders.min() <= orders.max() < seeds <= MOST_SEEDS and sizes.min() > 0):
        raise ValueError(f"orders and sizes must be of the seeds, and those {MOST_SEEDS} at most")
    right = np.zeros((len(sizes), len(orders), seeds), np.int64)
    unlike = np.zeros(len(sizes), np.int64)
    rows = aligned_zeros(2 * seeds + 3, _BLOCK).view(np.int32)
    scratch = rows[:seeds], rows[seeds:-2], rows[-2], rows[-1]
    step = _BLOCK * max(_STEPS_A_CALL // (_BLOCK * int(orders.size + deals @ (seeds // sizes))), 1)
    risks = np.ascontiguousarray(risks, np.float64)
    for some in np.split(places, range(step, len(places), step)):
        _count(risks, threshold, truth, some, dealing, scratch, right, unlike)
    return [it[:d, : seeds // k] for it, k, d in zip(right, sizes, deals, strict=True)], unlike


@borrowing_kernel
def _count(
    risks: NDArray[np.float64],
    threshold: float,
    truth: NDArray[np.bool_],
    places: NDArray[np.intp],
    dealing: _Dealing,
    scratch: tuple[_Whole, _Whole, _Whole, _Whole],
    right: NDArray[np.int64],
    unlike: NDArray[np.int64],
) -> None:
    """One running sum along an order serves every size: a set is the difference of two of them."""
    orders, sizes, deals = dealing
    margins, sums, bars, votes = scratch
    seeds, items = len(risks), len(places)
    for first in range(0, items, _BLOCK):
        # A margin points towards the truth, and a set is right if its sum is above the item's bar.
        width = min(_BLOCK, items - first)
        for i in range(_BLOCK):
            bars[i] = np.int32(truth[places[first + i]]) - 1 if i < width else 2**31 - 1
        for seed in range(seeds):
            for i in range(width):
                over = risks[seed, np.uintp(places[first + i])] - threshold
                whole = np.int32(np.rint(over * _UNIT))
                margins[seed, i] = (whole + ((whole == 0) & (over > 0))) * (2 * bars[i] + 1)
        for deal in range(len(orders)):
            for place in range(seeds):
                before, after, own = sums[place], sums[place + 1], margins[orders[deal, place]]
                for i in range(_BLOCK):
                    after[i] = before[i] + own[i]
            for size in range(len(sizes)):
                if deal >= deals[size]:
                    continue
                sets = seeds // sizes[size]
                for one in range(sets):
                    before, after = sums[one * sizes[size]], sums[(one + 1) * sizes[size]]
                    count = np.int32(0)
                    for i in range(_BLOCK):
                        is_right = np.int32(np.int32(after[i] - before[i]) > bars[i])
                        votes[i] += is_right
                        count = np.int32(count + is_right)
                    right[size, deal, one] += count
                pairs = np.int32(0)
                for i in range(_BLOCK):
                    pairs = np.int32(pairs + votes[i] * (sets - votes[i]))
                    votes[i] = 0
                unlike[size] += pairs
