"""Counting over answers that `np.packbits` has packed: one row of bytes for each seed."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from seedtui_kernels.compiling import helper, kernel

_STEPS_A_CALL = 50_000_000


def votes(packed: NDArray[np.uint8], rows: int) -> NDArray[np.int64]:
    """For each row, how many seeds have its bit set."""
    words = _words(packed, rows)
    out = np.zeros(words.shape[1] * 64, np.int64)
    for first, stop in _short_calls(len(words), len(out)):
        _votes(words[first:stop], out)
    return out[:rows]


def pair_differences(packed: NDArray[np.uint8], rows: int) -> NDArray[np.int64]:
    """For each two seeds, the number of rows on which they differ."""
    words = _words(packed, rows)
    out = np.zeros((len(words), len(words)), np.int64)
    for first, stop in _short_calls(len(words), words.size):
        _pair_differences(words, first, stop, out)
    return out


def _words(packed: NDArray[np.uint8], rows: int) -> NDArray[np.uint64]:
    """Row r becomes bit r % 64 of word r // 64, and the bits past the last row are cleared."""
    if packed.dtype != np.uint8 or packed.ndim != 2 or packed.size == 0:
        raise ValueError("packed answers must be bytes, in one row for each seed")
    if packed.shape[1] != -(-rows // 8):
        raise ValueError(f"{packed.shape[1]} bytes are not {rows} packed answers")
    reversed_bytes = np.packbits(np.unpackbits(np.arange(256, dtype=np.uint8)), bitorder="little")
    padded = np.zeros((len(packed), -(-rows // 64) * 8), np.uint8)
    padded[:, : packed.shape[1]] = reversed_bytes[packed]
    padded[:, packed.shape[1] - 1] &= 0xFF >> (-rows % 8)
    return padded.view("<u8").astype(np.uint64, copy=False)


def _short_calls(count: int, steps_each: int) -> Iterator[tuple[int, int]]:
    size = max(_STEPS_A_CALL // steps_each, 1)
    return ((first, min(first + size, count)) for first in range(0, count, size))


@helper
def ones(word: np.uint64) -> np.int64:
    # LLVM knows this form, and uses the processor's own instruction where there is one.
    word = word - ((word >> np.uint64(1)) & np.uint64(0x5555555555555555))
    pairs = np.uint64(0x3333333333333333)
    word = (word & pairs) + ((word >> np.uint64(2)) & pairs)
    word = (word + (word >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return np.int64((word * np.uint64(0x0101010101010101)) >> np.uint64(56))


@kernel
def _votes(words: NDArray[np.uint64], out: NDArray[np.int64]) -> None:
    for seed in range(len(words)):
        for place in range(words.shape[1]):
            word = words[seed, place]
            for bit in range(64):
                out[place * 64 + bit] += np.int64((word >> np.uint64(bit)) & np.uint64(1))


@kernel
def _pair_differences(
    words: NDArray[np.uint64], first: int, stop: int, out: NDArray[np.int64]
) -> None:
    for one in range(first, stop):
        for other in range(one):
            count = np.int64(0)
            for place in range(words.shape[1]):
                count += ones(words[one, place] ^ words[other, place])
            out[one, other] = out[other, one] = count
