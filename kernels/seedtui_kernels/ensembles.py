"""How often ensembles of seeds are right, and how often they disagree, for two classes."""

import numpy as np
from numpy.typing import NDArray

from seedtui_kernels.compiling import borrowing_kernel

MOST_SEEDS = 1_000
_UNIT = 2.0**21
"""Risks are summed as whole numbers of this fraction, so that the order of a sum cannot matter."""
_BLOCK = 256
_STEPS_A_CALL = 200_000_000

_Whole = NDArray[np.int32]


def ensemble_counts(
    risks: NDArray[np.float64],
    threshold: float,
    truth: NDArray[np.bool_],
    orders: NDArray[np.intp],
    sizes: NDArray[np.intp],
    deals: NDArray[np.intp],
) -> tuple[list[NDArray[np.int64]], NDArray[np.int64]]:
    """`risks` are (seeds, items). Size j cuts the first `deals[j]` `orders` into sets of seeds.

    A set answers 1 where its mean risk is above the threshold. For each size, this gives the items
    that each set gets right, as (deals, sets), and how often two sets of one deal differ.
    """
    seeds, items = risks.shape
    if truth.shape != (items,) or orders.shape[1:] != (seeds,) or sizes.shape != deals.shape:
        raise ValueError("each item needs a truth, each order every seed, and each size its deals")
    if not (0 <= orders.min() <= orders.max() < seeds <= MOST_SEEDS and sizes.min() > 0):
        raise ValueError(f"orders and sizes must be of the seeds, and those {MOST_SEEDS} at most")
    right = np.zeros((len(sizes), len(orders), seeds), np.int64)
    unlike = np.zeros(len(sizes), np.int64)
    margins, sums = (np.zeros((rows, _BLOCK), np.int32) for rows in (seeds, seeds + 1))
    scratch = margins, sums, np.zeros(_BLOCK, np.int32), np.zeros(_BLOCK, np.int32)
    step = _BLOCK * max(_STEPS_A_CALL // (_BLOCK * int(orders.size + deals @ (seeds // sizes))), 1)
    for first in range(0, items, step):
        some = np.ascontiguousarray(risks[:, first : first + step])
        _count(some, threshold, truth[first:], (orders, sizes, deals), scratch, right, unlike)
    return [it[:d, : seeds // k] for it, k, d in zip(right, sizes, deals, strict=True)], unlike


@borrowing_kernel
def _count(
    risks: NDArray[np.float64],
    threshold: float,
    truth: NDArray[np.bool_],
    dealing: tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.intp]],
    scratch: tuple[_Whole, _Whole, _Whole, _Whole],
    right: NDArray[np.int64],
    unlike: NDArray[np.int64],
) -> None:
    """One running sum along an order serves every size: a set is the difference of two of them."""
    orders, sizes, deals = dealing
    margins, sums, bars, votes = scratch
    seeds, items = risks.shape
    for first in range(0, items, _BLOCK):
        # A margin points towards the truth, and a set is right if its sum is above the item's bar.
        width = min(_BLOCK, items - first)
        for i in range(_BLOCK):
            bars[i] = np.int32(truth[first + i]) - 1 if i < width else 2**31 - 1
        for seed in range(seeds):
            for i in range(width):
                over = risks[seed, first + i] - threshold
                whole = max(np.rint(over * _UNIT), 1.0) if over > 0 else np.rint(over * _UNIT)
                margins[seed, i] = np.int32(whole if truth[first + i] else -whole)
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
