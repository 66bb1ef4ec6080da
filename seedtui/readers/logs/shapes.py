"""Reads a long log a column at a time.

Nearly all of its lines repeat a few shapes with other numbers. Each shape is parsed once, with a
marker in place of each number. Where the markers come out tells which number is which value.
"""

import math
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import accumulate, chain, repeat
from typing import Any

from seedtui.readers.logs.lines import LogLine, read_line
from seedtui.readers.names import Kind, kind

# A list of numbers counts as one, so that its length makes no new shape.
_NUMBER = re.compile(
    r"([-\d](?<!\w-)(?:(?<=\[.)[\d.]*+,[-+\d.,e ]*\d|\d*+(?<=\d)(?:\.\d++)?(?:[eE][-+]?\d++)?))",
    re.ASCII,
)
_HASH = re.compile(r"(?<![\w.-])(?!\d++(?:e-?\d++)?(?![\w-]))[\da-f]{7}[\da-f-]*+(?![\w.])")
_SAMPLE = 10_000
_HOLE, _END_OF_LINE = "\0", "\x1e"  # Neither is left in a clean line.
_FIRST_MARKER = 900_001
_MARKER = re.compile(r"9\d{5}")
_FEWEST_ALIKE = 5


class Mentions:
    """One name's numbers, and the lines that they are on, in no order."""

    def __init__(self) -> None:
        self.lines: list[int] = []
        self.numbers: list[float] = []


class LogColumns:
    def __init__(self, lines: list[str]) -> None:
        self.scores: dict[str, Mentions] = defaultdict(Mentions)
        self.counters: dict[str, Mentions] = defaultdict(Mentions)
        self.sure: set[str] = set()
        """The scores that some line left no doubt about."""
        self._parsed = cache(lambda at: read_line(lines[at]))
        self._alike: list[Sequence[int]] = []

        text = _END_OF_LINE.join(lines)
        if len(_HASH.findall(text, len(text) // 2, len(text) // 2 + _SAMPLE)) > _FEWEST_ALIKE:
            text = _HASH.sub("hash", text)  # Or no two lines would have one shape.
        parts = _NUMBER.split(text)
        shapes = _HOLE.join(parts[::2]).split(_END_OF_LINE)
        self.shapes = shapes
        """Each line, without its numbers."""
        self._numbers = parts[1::2]
        self._starts = list(accumulate(map(str.count, shapes, repeat(_HOLE)), initial=0))
        for shape, alike in _grouped(range(len(shapes)), shapes).items():
            self._read(alike, shape.split(_HOLE), {})

    def deciding_lines(self) -> list[LogLine]:
        """Those that settle the last values: of each shape, the first and the last that count."""
        results = (alike[-1] for alike in self._alike if self._holds_result(alike[-1]))
        start = max(results, default=-1)
        kept = {
            at
            for alike in self._alike
            if alike[-1] >= start
            for at in (alike[bisect_right(alike, start - 1)], alike[-1])
        }
        return list(map(self._parsed, sorted(kept)))

    def _holds_result(self, at: int) -> bool:
        return any(statement.is_result for statement in self._parsed(at).statements)

    def _read(self, alike: Sequence[int], texts: list[str], fixed: Mapping[int, str]) -> None:
        """`texts` stand between a shape's numbers. Those that are `fixed` are parts of names."""
        if len(alike) >= _FEWEST_ALIKE:
            holes = range(len(texts) - 1)
            fillings = [fixed.get(hole, str(_FIRST_MARKER + hole)) for hole in holes]
            marked = read_line("".join(chain(*zip(texts, [*fillings, ""], strict=True))))
            names = " ".join([*(name for name, _, _ in marked.pairs), *marked.counters])
            in_names = {int(marker) - _FIRST_MARKER for marker in _MARKER.findall(names)}
            if naming := [hole for hole in holes if hole in in_names and hole not in fixed]:
                spellings = list(zip(*(self._typed(alike, hole) for hole in naming), strict=True))
                for spelling, some in _grouped(alike, spellings).items():
                    self._read(some, texts, {**fixed, **dict(zip(naming, spelling, strict=True))})
                return
            if self._read_as_columns(alike, marked):
                return
        for at in alike:
            line = self._parsed(at)
            if line.statements or line.counters:
                self._add([at], line, *({k: [v] for k, v in it.items()} for it in _numbers(line)))

    def _read_as_columns(self, alike: Sequence[int], marked: LogLine) -> bool:
        try:
            scores, counters = (
                {name: self._traced(alike, number) for name, number in found.items()}
                for found in _numbers(marked)
            )
        except (ValueError, ArithmeticError):
            return False
        first = self._parsed(alike[0])
        traced = tuple({name: it[0] for name, it in found.items()} for found in (scores, counters))
        if repr(traced) != repr(_numbers(first)):  # As text, NaN equals itself.
            return False
        self._add(alike, first, scores, counters)
        return True

    def _traced(self, alike: Sequence[int], marked: float) -> list[float]:
        """Each line's value, from what the markers gave: one of them, a percentage or a share."""
        if not math.isfinite(marked):
            return [marked] * len(alike)
        holes = range(self._starts[alike[0] + 1] - self._starts[alike[0]])
        for marker in map(round, (marked, marked * 100, marked / (1 - marked))):
            if (hole := marker - _FIRST_MARKER) not in holes:
                continue
            if marked == marker:
                return list(map(float, self._typed(alike, hole)))
            if marked == marker / 100:
                return [float(f"{number}e-2") for number in self._typed(alike, hole)]
            if marked == marker / (marker + 1):
                pairs = zip(self._typed(alike, hole), self._typed(alike, hole + 1), strict=True)
                return [int(hits) / int(tries) for hits, tries in pairs]
        raise ValueError

    def _typed(self, alike: Sequence[int], hole: int) -> list[str]:
        numbers, starts = self._numbers, self._starts
        return [numbers[starts[at] + hole] for at in alike]

    def _add(
        self,
        alike: Sequence[int],
        first: LogLine,
        scores: Mapping[str, list[float]],
        counters: Mapping[str, list[float]],
    ) -> None:
        self._alike.append(alike)
        self.sure.update(name for name, _, is_sure in first.pairs if is_sure)
        for columns, found in (self.scores, scores), (self.counters, counters):
            for name, numbers in found.items():
                columns[name].lines += alike
                columns[name].numbers += numbers


def _numbers(line: LogLine) -> tuple[dict[str, float], dict[str, float]]:
    """What may be scores, and the counters."""
    scores = {
        name: math.nan if value is None else float(value)
        for name, value, _ in line.pairs
        if _is_number(value) and kind(name) in (Kind.SCORE, Kind.UNKNOWN)
    }
    return scores, line.counters


def _is_number(value: object) -> bool:
    return value is None or type(value) is float or (type(value) is int and abs(value) < 1e308)


def _grouped(lines: Sequence[int], keys: Sequence[Any]) -> dict[Any, list[int]]:
    groups = defaultdict(list)
    for at, key in zip(lines, keys, strict=True):
        groups[key].append(at)
    return groups
