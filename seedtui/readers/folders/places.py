"""What a file's path says: which trial it belongs to, and which part of that trial it is."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache

from seedtui.readers import names
from seedtui.readers import vocabulary as known
from seedtui.readers.folders.walking import Parts
from seedtui.readers.names import Kind
from seedtui.readers.raw import NUMBER, STAMP, free_name
from seedtui.readers.tokens import Tokens, counted_alike, id_kind, tidied, tokens

_NUMBERED = re.compile(
    r"(?:(?:results?|metrics|scores|exp|experiment|job|log|s|r)[_-]?)?(\d{1,20})", re.I
)
_WORD = re.compile(r"[^\W_]+")

TrialKey = tuple[tuple[tuple[str, str], ...], Parts]


@dataclass
class PathMeaning:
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


class Paths:
    """The paths of a tree. Some ids show only beside the other names at their level."""

    def __init__(self, everything: Iterable[Parts]) -> None:
        levels: dict[int, set[str]] = defaultdict(set)
        for parts in everything:
            for level, name in enumerate(parts):
                levels[level].add(name)
        self._guesses = {level: counted_alike(found) for level, found in levels.items()}
        ids = {
            level: [id_ for name in found for id_ in tokens(name).ids.items()]
            for level, found in levels.items()
        }
        # `trial_1` in every run's folder counts nothing.
        self._are_lone = {
            level
            for level, found in ids.items()
            if len(set(found)) == 1 and id_kind(found[0][0]) is Kind.REPEAT
        }
        self.depth, self.has_seed = cache(self._depth), cache(self._has_seed)
        self._read: dict[tuple[Parts, bool], list[Tokens]] = {}

    def levels(self, parts: Parts, may_guess: bool = True) -> list[Tokens]:
        """In `16/3` only the last number counts runs. The first is more likely a batch size."""
        if (parts, may_guess) in self._read:
            return self._read[parts, may_guess]
        read = self._read[parts, may_guess] = list(map(tokens, parts))
        for level in (at for at in self._are_lone if at < len(parts) and read[at].ids):
            read[level] = replace(read[level], fields={})
        has_seed = any(id_kind(key) is Kind.SEED for found in read for key in found.ids)
        for level in reversed(range(len(parts) * may_guess)):
            if any(id_kind(key) is not Kind.DRAW for key in read[level].ids):
                break
            if number := _NUMBERED.fullmatch(parts[level]):
                read[level] = Tokens({NUMBER: number[1]}, "", "")
                break
            if not has_seed and (guess := self._guesses.get(level, {}).get(parts[level])):
                read[level] = guess
                break
        return read

    def _has_seed(self, parts: Parts) -> bool:
        return any(id_kind(key) is Kind.SEED for one in self.levels(parts) for key in one.ids)

    def _depth(self, parts: Parts, stamps: bool = True) -> int:
        """How many levels lead down to the last one that names a seed or a run. 0 if none does."""
        read = list(enumerate(self.levels(parts), 1))
        firsts = {id_: depth for depth, found in reversed(read) for id_ in found.ids.items()}
        named = max(firsts.values(), default=0)
        return named or max((depth for depth, found in read if found.stamp and stamps), default=0)

    def place(self, parts: Parts, depth: int, may_guess: bool = True) -> PathMeaning:
        """The first `depth` levels are the trial's home."""
        fields: dict[str, str] = {}
        read = self.levels(parts, may_guess)
        for found in reversed(read):
            for key, value in found.fields.items():
                if fields.get(key) != value:
                    fields[free_name(key, fields)] = value
        if stamp := " ".join(filter(None, (found.stamp for found in read[:depth]))):
            fields[STAMP] = stamp
        labels = [found.label if meaningful(found.label) else "" for found in read[:depth]]
        part = [found.label for found in read[depth:]]
        if depth == len(parts) > 0 and (read[-1].ids or read[-1].stamp):
            # `bert_seed1_history` and `bert_seed1_results` are two files of one trial.
            labels[-1] = meaningful(read[-1].label)
            part = [" ".join(w for w in names.words(read[-1].label) if w in known.FILING)]
        return PathMeaning(parts[:depth], fields, labels, part)


@lru_cache(maxsize=65_536)
def meaningful(label: str) -> str:
    """Without the words that any results file might be called by: `hans_results` is `hans`."""
    return tidied(_WORD.sub(lambda word: "" if word[0].lower() in known.FILING else word[0], label))


def join_parallel_trees(places: Sequence[PathMeaning], keys: Sequence[Iterable[str]]) -> None:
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
