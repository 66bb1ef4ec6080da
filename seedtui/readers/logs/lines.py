"""What one line of a log says, whatever the lines before it said."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from seedtui.readers.logs.objects import leaves, text_and_objects
from seedtui.readers.logs.pairs import NamedValue, may_hold_pairs, pairs_in
from seedtui.readers.names import Kind, is_training, kind

_MAX_TEXT = 2000
_COUNT = re.compile(
    r"""(?<![\w/.])(?<![Bb]est\ )(?<![Pp]er\ )([A-Za-z][\w/.]{0,40}+)["'\ :=#\[(]{1,9}+
        (\d{1,3}(?:,\d{3})+(?!\d)|\d{1,20}(?:\.\d+)?(?:e[-+]\d\d?)?)(?!\w)""",
    re.VERBOSE,
)


class Statement(NamedTuple):
    """An object, or the text of one line beside it."""

    pairs: list[NamedValue]
    is_result: bool = False


class LogLine(NamedTuple):
    statements: list[Statement]
    counters: dict[str, float]
    """As in `Epoch 3/10` and `"step": 200`."""

    @property
    def pairs(self) -> list[NamedValue]:
        return [pair for statement in self.statements for pair in statement.pairs]


def read_line(text: str) -> LogLine:
    counters: dict[str, float] = {}
    for name, count in _COUNT.findall(text):
        if kind(name) is Kind.STEP:
            counters.setdefault(name.casefold(), float(count.replace(",", "")))
    return LogLine(list(_statements(text)) if may_hold_pairs(text) else [], counters)


def _statements(text: str) -> Iterator[Statement]:
    for piece in text_and_objects(text):
        if isinstance(piece, str):
            yield from (Statement(pairs_in(line[-_MAX_TEXT:])) for line in piece.splitlines())
        else:
            found = dict(leaves(piece))
            pairs = [(name, value, True) for name, value in found.items()]
            yield Statement(pairs, any(map(_is_result, found)))


@lru_cache(maxsize=4096)
def _is_result(name: str) -> bool:
    return kind(name) is Kind.SCORE and not is_training(name)
