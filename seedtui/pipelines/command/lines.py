"""The `name=value` and `name: value` pairs in one line of a program's log."""

import math
import re
from collections.abc import Container

from seedtui.readers.names import Kind, is_split, kind
from seedtui.readers.numbers import numeral

_MOST_WORDS = 5
_LEVEL = r"(?:DEBUG|INFO|WARNING|SUCCESS)"
_LOGGER = re.compile(rf"^{_LEVEL}:[\w.]+:|^[^=]*?\b{_LEVEL}\b(?:\s*\|\s*[\w.<>:]+ -)?")
_NUMBER = r"[-+−]?(?:\d[\d.]*(?:,\d[\d.]*)*(?<!\.)\.?|\.\d+)(?:[eE][-+]?\d+)?"
_VALUE = re.compile(
    rf"""\s*[=:]\s*(?:
        [\w.]+\(\[?(?P<wrapped>{_NUMBER})\]?(?:,\ \w+=(?:[^()]|\([^()]*\))*)?\)
        | (?P<hits>\d+)/(?P<tries>\d+)(?:\ \([\d.]+%\))?
        | (?P<number>{_NUMBER}(?:\ ?%)?)(?![\w:/-])(?P<unit>\ (?:m?s|secs?|min)\b(?!\s*[=:]))?
        | (?<==)[^\s,;|]+
        | (?i:nan|none|null|n/a|-?inf)\b
    )""",
    re.VERBOSE,
)
_BREAK = re.compile(r"""[,;|:=>{}\[\]]|\s-\s|\.\s|\.\.\.|\t""")
_WORD = re.compile(r"\(?\w[\w./@^-]*\)?")
_COUNTERS = (Kind.STEP, Kind.SEED, Kind.DRAW)


def pairs_in(line: str, seen: Container[str]) -> dict[str, float]:
    """A line of nothing but pairs gives them all. Amid other text, a name must be `seen` already
    or be a known kind of score. A value that is no number gives NaN, so no older one stands.
    """
    line = _LOGGER.sub("", line)
    found: dict[str, float] = {}
    end, split, only_pairs = 0, "", True
    for value in _VALUE.finditer(line):
        before, end = line[end : value.start()], value.end()
        *heading, words = (_words(part) for part in _BREAK.split(before))
        said = [word for part in (*heading, words[:-1]) for word in part if word.isalpha()]
        split = next(filter(is_split, reversed(said)), split)
        name = " ".join(words[-_MOST_WORDS:])
        if not words or words[-1].isdigit() or value["unit"]:
            continue
        # In `Val Loss: 0.4 Acc: 0.8`, the accuracy is the validation set's too.
        if split and kind(name) is Kind.SCORE and not is_split(name):
            name = f"{split} {name}"
        only_pairs &= len(words) <= _MOST_WORDS and not any(heading)
        number = _number(value)
        if not math.isnan(number) or name in seen or "nan" in value[0].casefold():
            found[name] = number
    if only_pairs and not line[end:].strip(" .,;|"):
        return found
    return {name: it for name, it in found.items() if name in seen or kind(name) is Kind.SCORE}


def _words(text: str) -> list[str]:
    """The words at the end of `text`, after any count such as `epoch 3`."""
    words: list[str] = []
    for token in text.replace("'", "").replace('"', "").split():
        is_count = token[0].isdigit() and (not words or kind(words[-1]) in _COUNTERS)
        words = [*words, token] if _WORD.fullmatch(token) and not is_count else []
    return words


def _number(value: re.Match[str]) -> float:
    if value["tries"]:
        return int(value["hits"]) / int(value["tries"]) if int(value["tries"]) else math.nan
    written = numeral(value["wrapped"] or value["number"] or "")
    number = written.reading(written.proven_mark or ".") if written else None
    return math.nan if number is None else number
