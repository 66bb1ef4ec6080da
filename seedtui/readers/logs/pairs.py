"""The `name=value` and `name: value` pairs in one line of a program's log."""

import math
import re
from functools import lru_cache
from typing import Any

from seedtui.readers.names import Kind, is_split, kind, measure
from seedtui.readers.numbers import numeral

_MOST_WORDS = 5
_LEVEL = r"(?:DEBUG|INFO|WARNING|SUCCESS)"
_LOGGER = re.compile(rf"^{_LEVEL}:[\w.]+:|^[^=]*?\b{_LEVEL}\b(?:\s*\|\s*[\w.<>:]+ -)?")
_NUMBER = r"[-+−]?(?:\d[\d.]*(?:,\d[\d.]*)*(?<!\.)\.?|\.\d+)(?:[eE][-+]?\d+)?"
_VALUE = re.compile(
    rf"""[=:]\s*(?:
        [\w.]+\(\[?(?P<wrapped>{_NUMBER})\]?(?:,\ \w+=(?:[^()]|\([^()]*\))*)?\)
        | (?P<hits>\d+)/(?P<tries>\d+)(?:\ \([\d.]+%\))?
        | (?P<number>{_NUMBER}(?:\ ?%)?)(?![\w:/-])(?P<unit>\ (?:m?s|secs?|min)\b(?!\s*[=:]))?
        | (?<==)[^\s,;|]+
        | (?i:nan|none|null|n/a|-?inf)\b
    )""",
    re.VERBOSE,
)
# As in `val acc 0.5`. The number is no value in `Top 5 accuracy: 0.9` or `accuracy 3 folds: 0.9`.
_SPACED = re.compile(
    rf"(?<![\w./@-])([A-Za-z][\w./@-]{{0,40}}+) ++(?=(?>{_NUMBER})(?![\w/-]| *+(?:\w++ *+)?:| *+=))"
)
_PLAIN = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")
_BREAK = re.compile(r"""[,;|:=>{}\[\]]|\s--?\s|\.\s|\.\.\.|\t""")
_WORD = re.compile(r"\(?\w[\w./@^-]*\)?")
_COUNTERS = (Kind.STEP, Kind.SEED, Kind.DRAW)


NamedValue = tuple[str, Any, bool]
"""A name, its value, and whether it counts even if the name has not been seen before."""


def may_hold_pairs(text: str) -> bool:
    return ":" in text or "=" in text or any(map(_names_a_score, _SPACED.findall(text)))


def pairs_in(line: str) -> list[NamedValue]:
    """A line of nothing but pairs is sure of them all. Amid other text, it is sure only of known
    kinds of score. A value that is no number gives NaN, so that no older one stands.
    """
    line = _SPACED.sub(_with_sign, _LOGGER.sub("", line))
    found: list[NamedValue] = []
    end, split, only_pairs = 0, "", True
    for value in _VALUE.finditer(line):
        name, split, is_alone = _name(line[end : value.start()].rstrip(), split)
        end = value.end()
        if name and not value["unit"]:
            only_pairs &= is_alone
            number = _number(value)
            found.append((name, number, not math.isnan(number) or "nan" in value[0].casefold()))
    if only_pairs and not line[end:].strip(" .,;|"):
        return found
    return [(name, it, is_read and kind(name) is Kind.SCORE) for name, it, is_read in found]


def _with_sign(spaced: re.Match[str]) -> str:
    """`acc=` for `acc `. Only a usual name of a score may go without its sign."""
    return f"{spaced[1]}=" if _names_a_score(spaced[1]) else spaced[0]


@lru_cache(maxsize=4096)
def _names_a_score(word: str) -> bool:
    """Whatever digits it holds, as `f1` and `r2` do: lines of one shape must be read alike."""
    spellings = (re.sub(r"\d+", digit, word) for digit in "12")
    return any(kind(it) is Kind.SCORE and measure(it) for it in spellings)


@lru_cache(maxsize=4096)
def _name(before: str, split: str) -> tuple[str, str, bool]:
    """The name that `before` ends with, the split last named, and whether that is all it holds."""
    *heading, words = (_words(part) for part in _BREAK.split(before))
    said = [word for part in (*heading, words[:-1]) for word in part if word.isalpha()]
    split = next(filter(is_split, reversed(said)), split)
    if " -- " in before and split in heading[-1]:  # A label such as `test scaled --` counts whole.
        split = " ".join(heading[-1])
    name = "" if not words or words[-1].isdigit() else " ".join(words[-_MOST_WORDS:])
    # In `Val Loss: 0.4 Acc: 0.8`, the accuracy is the validation set's too.
    if split and kind(name) is Kind.SCORE and not is_split(name):
        name = f"{split} {name}"
    return name, split, len(words) <= _MOST_WORDS and not any(heading)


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
    typed = value["wrapped"] or value["number"] or ""
    if _PLAIN.fullmatch(typed):
        return float(typed)
    written = numeral(typed)
    number = written.reading(written.proven_mark or ".") if written else None
    return math.nan if number is None else number
