"""The scores and curves in what a program printed. The time is linear in the text."""

import re
from dataclasses import dataclass, field
from typing import Any

from seedtui.data.endings import STOPPED_EARLY
from seedtui.data.notes import Note
from seedtui.data.trials import Curve
from seedtui.readers.logs.lines import LogLine
from seedtui.readers.logs.objects import with_objects_whole
from seedtui.readers.logs.shapes import LogColumns
from seedtui.readers.logs.steps import curves_in, earlier_results
from seedtui.readers.numbers import clean

_TERMINAL_CODE = re.compile(r"\x1b\[[\d;?]*[A-Za-z]")
# Not a setting or a count of patience, as in `early stopping: on` or `EarlyStopping counter: 2`.
_EARLY_STOP = re.compile(
    r"(?i)(?<!no )\b(?:early stop(?:ping|ped)?|stopp(?:ed|ing) (?:training )?early)"
    r"(?:[.!]*$| (?:at|after|triggered)\b)|Signaling Trainer to stop"
)
_CLOSING_LINES = 20


@dataclass(frozen=True)
class Log:
    values: dict[str, Any]
    """The last object that holds a result, and what follows it. A name's last value counts."""
    step_name: str = ""
    curves: dict[str, Curve] = field(default_factory=dict)
    notes: tuple[Note, ...] = ()


def read_log(text: str) -> Log:
    text = _TERMINAL_CODE.sub("", text).replace("\b", "").replace("\0", "")
    lines = list(map(str.strip if text.isascii() else clean, text.splitlines() or [""]))
    log = LogColumns(with_objects_whole(lines) if "{" in text else lines)
    values = last_values(log.deciding_lines())
    step_name, curves, notes = curves_in(log, values)
    if curves and any(map(_EARLY_STOP.search, lines[-_CLOSING_LINES:])):
        values[STOPPED_EARLY] = True
    # Where a counter starts again, a repeated label belongs to another training.
    earlier, cautions = ({}, ()) if notes else earlier_results(log, step_name)
    return Log(values | earlier, step_name, curves, notes + cautions)


def last_values(lines: list[LogLine]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for statement in (statement for line in lines for statement in line.statements):
        said = {name: it for name, it, is_sure in statement.pairs if is_sure or name in values}
        if statement.is_result:
            values.clear()
        values |= said
    return values
