"""What a file's path says: which trial it belongs to, and which part of that trial it is."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from seedtui.readers import names
from seedtui.readers import vocabulary as known
from seedtui.readers.folders.walking import Parts
from seedtui.readers.table import free_name
from seedtui.readers.tokens import Tokens, tidied, tokens

NUMBER, STAMP = "run", "stamp"
"""The columns for a folder that is only a number, and for dates and hashes."""

_NUMBERED = re.compile(
    r"(?:(?:results?|metrics|scores|exp|experiment|job|s|r)[_-]?)?(\d{1,20})", re.I
)
_WORD = re.compile(r"[^\W_]+")

TrialKey = tuple[tuple[tuple[str, str], ...], Parts]


@dataclass
class Place:
    home: Parts
    """The trial's folder, or its file."""
    fields: dict[str, str]
    labels: list[str]
    """What else each level of the home says. It may name a model."""
    part: list[str]
    """What sets the file apart within its trial."""

    @property
    def trial(self) -> TrialKey:
        return tuple(sorted(self.fields.items())), tuple(filter(None, self.labels))


@lru_cache(maxsize=65_536)
def _read(component: str) -> Tokens:
    number = _NUMBERED.fullmatch(component)
    return Tokens({NUMBER: number[1]}, "", "") if number else tokens(component)


def has_id(parts: Iterable[str]) -> bool:
    return any(_read(component).ids for component in parts)


def deepest_id(parts: Parts) -> int | None:
    """How many levels lead down to the last one that names a seed, a draw or a run."""
    return next((at for at in range(len(parts), 0, -1) if _read(parts[at - 1]).ids), None)


def place_of(parts: Parts, depth: int) -> Place:
    """The first `depth` levels are the trial's home."""
    fields: dict[str, str] = {}
    read = [_read(component) for component in parts]
    # In `16/3` only the last number counts runs. The first is more likely a batch size.
    for at in range((deepest_id(parts) or 1) - 1):
        if NUMBER in read[at].fields and _NUMBERED.fullmatch(parts[at]):
            read[at] = Tokens({}, parts[at], "")
    for found in reversed(read):
        for key, value in found.fields.items():
            if fields.get(key) != value:
                fields[free_name(key, fields)] = value
    if stamp := " ".join(filter(None, (found.stamp for found in read[:depth]))):
        fields[STAMP] = stamp
    labels = [found.label if meaningful(found.label) else "" for found in read[:depth]]
    return Place(parts[:depth], fields, labels, [found.label for found in read[depth:]])


@lru_cache(maxsize=65_536)
def meaningful(label: str) -> str:
    """Without the words that any results file might be called by: `hans_results` is `hans`."""
    return tidied(_WORD.sub(lambda word: "" if word[0].lower() in known.FILING else word[0], label))


def join_parallel_trees(places: Sequence[Place], keys: Sequence[Iterable[str]]) -> None:
    """Where one level holds `val` and `ood`, or folders with no score in common, it names parts.

    `keys` has the scores in each place's file.
    """
    for level in range(max(len(place.labels) for place in places)):
        scores: dict[str, set[str]] = defaultdict(set)
        for place, held in zip(places, keys, strict=True):
            if level < len(place.labels) and place.labels[level]:
                scores[place.labels[level]].update(map(names.folded, held))
        division = _division(scores)
        for place in places:
            if level < len(place.labels) and place.labels[level] in division:
                place.labels[level], part = division[place.labels[level]]
                place.part.insert(0, part)


def _division(scores: Mapping[str, set[str]]) -> dict[str, tuple[str, str]]:
    """Each label as what names a model and what names a part, if the level names parts at all."""
    if len(scores) < 2:
        return {}
    whole = {label: ("", label) for label in scores}
    if all(names.is_split(label) or label.casefold() == "id" for label in scores):
        divided = {label: _without_split(label) for label in scores}
        rests = [rest for rest, _ in divided.values()]
        if len({split for _, split in divided.values()}) == 1:
            return {}
        return divided if len(set(rests)) < len(rests) else whole
    held = [some for some in scores.values() if some]
    is_disjoint = len(held) > 1 and sum(map(len, held)) == len(set().union(*held))
    return whole if is_disjoint else {}


def _without_split(label: str) -> tuple[str, str]:
    splits = [word for word in _WORD.findall(label) if word.lower() in {*known.SPLITS, "id"}]
    rest = _WORD.sub(lambda word: "" if word[0] in splits else word[0], label)
    return (meaningful(rest), "_".join(splits)) if splits else ("", label)
