"""Finds the scores in what a program printed or wrote."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from seedtui.errors import SeedtuiError
from seedtui.pipelines.command.lines import pairs_in
from seedtui.pipelines.command.objects import text_and_objects
from seedtui.pipelines.reported import leaves
from seedtui.readers.names import Kind, is_training, kind
from seedtui.readers.numbers import clean
from seedtui.readers.options import ReadOptions

_MAX_LINE = 2000
_TERMINAL_CODE = re.compile(r"\x1b\[[\d;?]*[A-Za-z]|\x08")


def printed_values(text: str) -> dict[str, Any]:
    """The last object that holds a result, and what follows it. A name's last value counts."""
    values: dict[str, Any] = {}
    lines = _TERMINAL_CODE.sub("", text).splitlines()
    for piece in text_and_objects("\n".join(map(clean, lines))):
        if isinstance(piece, str):
            for line in piece.splitlines():
                values |= pairs_in(line[-_MAX_LINE:], values)
            continue
        found = dict(leaves(piece))
        is_result = any(kind(name) is Kind.SCORE and not is_training(name) for name in found)
        values = found if is_result else values | found
    return values


def written_values(path: Path) -> dict[str, Any]:
    """A JSON object, or any file that the readers take for one trial, such as a log of steps."""
    from seedtui.readers.results import of_paths

    with suppress(ValueError, RecursionError), path.open("rb") as file:
        if isinstance(record := json.load(file), dict):
            return record
    scores = of_paths([path], ReadOptions(), None)
    if len(scores.table) != 1:
        raise SeedtuiError(f"{path.name} holds {len(scores.table)} trials: write only this one's")
    return {metric.name: scores.table[metric.name].iloc[0] for metric in scores.roles.metrics}
