"""The values that a folder's or a run's name spells out: `bert_lr0.1_seed3`, `lr=0.1,seed=3`."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from seedtui.readers import names
from seedtui.readers.names import Kind

_IDS = (
    "(?:(?:data|split|model|init|random|train)[_-]?)?seed|fold|split|draw"
    "|run|trial|rep|repeat|replicate|version"
)
_STEPS = "epoch|step|iter"
_SETTINGS = "lr|wd|bs|batch[_-]?size|dropout|epochs|layers|depth|width|hidden|alpha|beta|gamma"
_NUMBER = r"\d+(?:\.\d+)?(?:e-?\d+)?"
_TOKEN = re.compile(
    rf"(?<![a-z])(?:({_IDS}|{_STEPS})[ _#=:-]?(\d{{1,20}})(?![\da-z]|\.\d)"
    rf"|({_SETTINGS})[_-]?({_NUMBER})(?![\da-z]))",
    re.IGNORECASE,
)
# In `lr=0.1_batch_size=8` a value ends where the next key could begin.
_ASSIGNED = re.compile(r"([A-Za-z][\w.]*)=([^=]*?)(?:[,;]\s*|[ _-](?=[A-Za-z][\w.]*=)|$)")
_LEADING_NUMBER = re.compile(rf"(-?{_NUMBER})_(.+)")
_STAMP = re.compile(
    r"(?<![a-z\d])(?:"
    r"20\d\d[-_.]?[01]\d[-_.]?[0-3]\d(?:[T_ -]?[0-2]\d[-_:.]?[0-5]\d(?:[-_:.]?[0-5]\d)?)?"
    r"|[0-2]\d[-:][0-5]\d[-:][0-5]\d"
    r"|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}"
    r"|(?=[a-f]*\d)(?=\d*[a-f])[\da-f]{7,64}"
    r")(?![a-z\d])",
    re.IGNORECASE,
)
_WANDB_FOLDER = re.compile(r"(?:offline-)?run-\d{8}_\d{6}-\w+")
_GENERATED_NAME = re.compile(r"[a-z]{3,}-[a-z]{3,}-\d{1,4}")
_GAPS = re.compile(r"([\s_,;/-])[\s_,;/-]+")
ID_KINDS = (Kind.SEED, Kind.DRAW, Kind.REPEAT)


class Tokens(NamedTuple):
    fields: Mapping[str, str]
    label: str
    """What is left of the text."""
    stamp: str
    """Dates, times and hashes: they tell runs apart, and say nothing else."""

    @property
    def ids(self) -> dict[str, str]:
        return {key: value for key, value in self.fields.items() if id_kind(key) is not None}


@lru_cache(maxsize=65_536)
def tokens(text: str) -> Tokens:
    if _WANDB_FOLDER.fullmatch(text):
        return Tokens({}, "", text)
    fields: dict[str, str] = {}

    def take_assigned(match: re.Match[str]) -> str:
        key, value, rest = match[1], match[2], ""
        # In `bert_seed=3` only `seed` is the key.
        if (inner := _TOKEN.search(f"{key}0")) and inner.end() > len(key) and "." not in key:
            key, rest = key[inner.start() :], key[: inner.start()]
        if number := _LEADING_NUMBER.fullmatch(value):
            value, rest = number[1], f"{rest}_{number[2]}"
        fields[key] = value
        return f"{rest}_"

    def take(match: re.Match[str]) -> str:
        fields[(match[1] or match[3]).lower()] = match[2] or match[4]
        return "_"

    rest = _ASSIGNED.sub(take_assigned, text) if "=" in text else text
    stamp = " ".join(_STAMP.findall(rest))
    rest = _TOKEN.sub(take, _STAMP.sub("_", rest))
    return Tokens(fields, tidied(rest), stamp)


def tidied(label: str) -> str:
    return _GAPS.sub(r"\1", label).strip(" _,;/-.()[]:")


def id_kind(key: str) -> Kind | None:
    kind = Kind.DRAW if names.folded(key) == "split" else names.kind(key)
    return kind if kind in ID_KINDS else None


def is_generated(label: str) -> bool:
    """Whether a tool made the name up: a hash, a time, or the likes of `brisk-fox-12`."""
    found = tokens(label)
    return bool(_GENERATED_NAME.fullmatch(label) or (found.stamp and not found.label))
