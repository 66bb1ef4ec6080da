"""Finds the scores in what a program printed or wrote."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from seedtui.errors import SeedtuiError
from seedtui.readers import read_table
from seedtui.readers.names import Kind, kind
from seedtui.readers.numbers import clean, numeral

_MAX_LINE = 10_000
_OBJECT_START = re.compile(r"""\{\s*["']""")
_WORD = r"[^\W\d][\w./@^-]{0,80}"
_NAME = rf"{_WORD}(?: {_WORD}){{0,4}}"
_VALUE = r"(?:tensor|np\.\w+)\([^()]*\)|[^\s=:;|]*[^\s=:;|,]"
_ONE_PAIR = re.compile(rf"({_NAME})\s*[=:]\s*({_VALUE})")
_NEXT_PAIR = re.compile(rf"({_NAME}) ?[=:] ?({_VALUE})(?:\s*[,;|]\s*|\s+(?:- )?|$)")
_HEADING = re.compile(rf"({_NAME}): +(?={_NAME} ?[=:])")


def printed_values(text: str) -> dict[str, Any]:
    """The last JSON object, and the `name=value` lines after it. A name's last value counts."""
    text = "\n".join(clean(line) for line in text.splitlines())
    values, end = _last_object(text)
    for line in text[end:].splitlines():
        if len(line) <= _MAX_LINE:
            values |= _pairs(line)
    return values


def written_values(path: Path) -> dict[str, Any]:
    """One record in any format that the readers open, or the last row of a log of steps."""
    with suppress(ValueError, RecursionError), path.open("rb") as file:
        if isinstance(record := json.load(file), dict):
            return record
    table = read_table(path)
    if len(table) > 1 and not any(kind(column) is Kind.STEP for column in table.columns):
        raise SeedtuiError(f"{path.name} has {len(table)} rows and no step column: write one row")
    return {column: table[column].iloc[-1] for column in table.columns}


def _last_object(text: str) -> tuple[dict[str, Any], int]:
    found: dict[str, Any] = {}
    end = 0
    for start in (match.start() for match in _OBJECT_START.finditer(text)):
        if start >= end and (parsed := _object_at(text, start)):
            found, end = parsed
    return found, end


def _object_at(text: str, start: int) -> tuple[dict[str, Any], int] | None:
    # A bounded slice, since a decoder's error counts lines from the start of what it is given.
    piece = text[start : start + 20 * _MAX_LINE]
    with suppress(ValueError, RecursionError):
        found, length = json.JSONDecoder().raw_decode(piece)
        return found, start + length
    line = piece[:_MAX_LINE].partition("\n")[0]
    with suppress(ValueError, RecursionError):
        return json.JSONDecoder().raw_decode(_as_json(line))[0], start + len(line)
    return None


def _as_json(printed_dict: str) -> str:
    """What `print(scores)` gives, respelled."""
    unwrapped = re.sub(r"(?:tensor|np\.\w+)\(([^(),]*)[^()]*\)", r"\1", printed_dict)
    words = {"nan": "NaN", "inf": "Infinity", "True": "true", "False": "false", "None": "null"}
    respelled = re.sub(r"(?<=[ \[-])\w+(?=[,}\]])", lambda it: words.get(it[0], it[0]), unwrapped)
    return re.sub(r"(?<=\d)\.(?=[,}\]])", ".0", respelled).replace("'", '"')


def _pairs(line: str) -> dict[str, float]:
    if one := _ONE_PAIR.fullmatch(line):
        texts = {one[1]: one[2]}
    else:
        heading = _HEADING.match(line)
        prefix, at = (f"{heading[1]} ", heading.end()) if heading else ("", 0)
        texts = {}
        while pair := _NEXT_PAIR.match(line, at):
            texts[prefix + pair[1]], at = pair[2], pair.end()
        if at < len(line):
            return {}
    return {name: number for name, text in texts.items() if (number := _number(text)) is not None}


def _number(text: str) -> float | None:
    if text.casefold() == "nan":
        return float("nan")
    found = numeral(text)
    return None if found is None else found.reading(found.proven_mark or ".")
