"""Puts the files of a tree together: each trial's scores, with its settings and its ids."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from seedtui.readers import names
from seedtui.readers.folders.leaves import Leaf, Leaves
from seedtui.readers.folders.places import (
    NUMBER,
    STAMP,
    Place,
    TrialKey,
    deepest_id,
    has_id,
    join_parallel_trees,
    meaningful,
    place_of,
)
from seedtui.readers.folders.prefixes import add_prefixes, score_keys
from seedtui.readers.folders.stacking import Stack
from seedtui.readers.folders.walking import Listing, Parts
from seedtui.readers.grid import Grid
from seedtui.readers.names import Kind
from seedtui.readers.options import ReadOptions
from seedtui.readers.tokens import id_kind
from seedtui.readers.wording import counted, listed

_DESCRIBING = (Kind.SEED, Kind.DRAW, Kind.MODEL, Kind.TASK, Kind.SETTING, Kind.PART)


@dataclass
class _Trial:
    place: Place
    given: str | None
    leaves: list[Leaf] = field(default_factory=list)
    configs: list[Leaf] = field(default_factory=list)
    problem: str | None = None


def assemble(
    leaves: Leaves, listing: Listing, name: str, options: ReadOptions
) -> tuple[Grid, list[str]]:
    homes = _Homes(leaves, options)
    results, notes = _without_strays(leaves.results, homes)
    places = [homes.place(leaf) for leaf in results]
    keys = [score_keys(leaf) for leaf in results]
    if options.each_path is None:
        join_parallel_trees(places, keys)
    add_prefixes(results, places, keys)

    trials: dict[tuple[TrialKey, str | None], _Trial] = {}
    for leaf, place in zip(results, places, strict=True):
        key = place.trial, leaf.entry.given if options.each_path else None
        trial = trials.setdefault(key, _Trial(place, leaf.entry.given))
        trial.leaves.append(leaf)
        trial.configs += homes.configs_above(leaf.parts[:-1])
    everything = [
        *trials.values(),
        *_without_results(list(trials.values()), leaves, listing, homes),
    ]

    stack = Stack(name, options.each_path)
    for trial in everything:
        _add(stack, trial)
    return stack.grid(), [*notes, *stack.notes()]


class _Homes:
    """Where in its path each file's trial ends."""

    def __init__(self, leaves: Leaves, options: ReadOptions) -> None:
        self.configs: dict[Parts, list[Leaf]] = defaultdict(list)
        self.loose: list[Leaf] = []
        """Configurations that name their own trial, as `config_seed1.json` does."""
        for leaf in leaves.configs:
            (self.loose if has_id(leaf.parts[-1:]) else self.configs[leaf.parts[:-1]]).append(leaf)
        self.seeds: dict[Parts, set[str]] = defaultdict(set)
        for leaf in leaves.results:
            for column in leaf.of_kind(Kind.SEED):
                self.seeds[leaf.parts[:-1]].update(map(str, leaf.grid.columns[column][:2]))

    def configs_above(self, folder: Parts) -> list[Leaf]:
        """The nearest comes last, and so has the last word."""
        levels = (folder[:depth] for depth in range(len(folder) + 1))
        return [config for level in levels for config in self.configs.get(level, ())]

    def place(self, leaf: Leaf) -> Place:
        return place_of(leaf.parts, self._depth(leaf))

    def _depth(self, leaf: Leaf) -> int:
        parts, folder = leaf.parts, leaf.parts[:-1]
        holds_sweeps = len(self.seeds.get(folder, ())) > 1
        if holds_sweeps:
            return len(parts)
        if (depth := deepest_id(parts)) is not None:
            return max(depth, len(folder)) if folder in self.configs else depth
        for depth in range(len(folder), 0, -1):
            if any(config.of_kind(Kind.SEED) for config in self.configs.get(folder[:depth], ())):
                return depth
        is_a_model = (
            not folder and not names.is_split(meaningful(parts[-1])) and () not in self.configs
        )
        return len(parts) if is_a_model or leaf.entry.is_named and not folder else len(folder)


def _without_strays(results: Sequence[Leaf], homes: _Homes) -> tuple[list[Leaf], list[str]]:
    """Leave out a summary that lies beside the trials, and a table of examples within one."""

    def is_in_trial(leaf: Leaf) -> bool:
        return has_id(leaf.parts) or any(c.parts[:-1] for c in homes.configs_above(leaf.parts[:-1]))

    def names_a_score(leaf: Leaf) -> bool:
        return bool(leaf.of_kind(Kind.SCORE)) or any(map(names.is_split, leaf.grid.columns))

    scored = [leaf for leaf in results if names_a_score(leaf)]
    has_trials = any(map(is_in_trial, scored or results))
    kept, strays = [], []
    for leaf in results:
        is_outside = has_trials and not is_in_trial(leaf)
        if is_outside and len(leaf.grid) == 1 and len(leaf.parts) > 1:
            is_outside = not names_a_score(leaf)
        is_data = scored and len(leaf.grid) > 1 and not names_a_score(leaf)
        is_stray = not leaf.entry.is_named and (is_outside or is_data)
        (strays if is_stray else kept).append(leaf)
    if not strays:
        return kept, []
    files, shown = counted(len(strays), "file"), listed((leaf.name for leaf in strays), 2)
    return kept, [f"Skipped {files} with no trial's own scores: {shown}."]


def _without_results(
    trials: Sequence[_Trial], leaves: Leaves, listing: Listing, homes: _Homes
) -> Iterator[_Trial]:
    """The trials that left only a folder, a configuration or a damaged file.

    A configuration in a tree of its own is handed to its trial on the way.
    """
    by_key = {trial.place.trial: trial for trial in trials}
    by_ids: dict[Any, list[_Trial]] = defaultdict(list)
    for trial in trials:
        by_ids[trial.place.trial[0]].append(trial)
    files = [leaf.parts for trial in trials for leaf in trial.leaves]
    above_results = {parts[:depth] for parts in files for depth in range(len(parts))}
    settled = {leaf.parts[: len(t.place.home)] for t in trials for leaf in t.leaves} - {()}
    depths = {len(trial.place.home) for trial in trials}
    found: dict[TrialKey, _Trial] = {}

    def trial_at(parts: Parts, depth: int, given: str | None) -> _Trial | None:
        home = parts[:depth]
        if home in above_results or any(home[:at] in settled for at in range(1, depth + 1)):
            return None
        place = place_of(home, depth)
        # In a parallel tree the label is that of a part, and the ids alone find the trial.
        twins = [
            t
            for t in by_ids.get(place.trial[0], ())
            if place.fields and set(t.place.trial[1]) <= set(place.trial[1])
        ]
        if known := by_key.get(place.trial) or next(iter(twins), None):
            return known
        return found.setdefault(
            place.trial, _Trial(place, given, configs=homes.configs_above(home))
        )

    for leaf in leaves.configs:
        depth = len(leaf.parts) if has_id(leaf.parts[-1:]) else len(leaf.parts) - 1
        if has_id(leaf.parts) or leaf.of_kind(Kind.SEED) or depth in depths:
            if trial := trial_at(leaf.parts, deepest_id(leaf.parts) or depth, leaf.entry.given):
                trial.configs.append(leaf)
    for leaf in leaves.broken:
        depth = deepest_id(leaf.parts) or len(leaf.parts) - 1
        if depth in depths and (trial := trial_at(leaf.parts, depth, leaf.entry.given)):
            trial.problem = leaf.problem
    for folder in listing.folders:
        if len(folder.parts) in depths and has_id(folder.parts[-1:]):
            trial_at(folder.parts, len(folder.parts), folder.given)
    yield from found.values()


def _add(stack: Stack, trial: _Trial) -> None:
    shared: dict[str, Any] = {}
    for config in trial.configs:
        shared |= config.record
        stack.kinds |= config.grid.kinds
    for key in trial.place.fields:
        kind = (
            Kind.REPEAT if key.rstrip("_") in (NUMBER, STAMP) else id_kind(key) or names.kind(key)
        )
        stack.kinds[key] = kind if kind in (Kind.STEP, Kind.REPEAT, *_DESCRIBING) else Kind.SETTING
    records = [leaf for leaf in trial.leaves if len(leaf.grid) == 1]
    tables = [leaf for leaf in trial.leaves if len(leaf.grid) > 1]

    described: dict[str, Any] = {}
    agree = True
    for leaf in records:
        record = leaf.record
        for key in leaf.of_kind(*_DESCRIBING, Kind.STATUS):
            agree &= described.setdefault(key, record[key]) == record[key]
        if any(table.of_kind(Kind.STEP) for table in tables):
            # Beside a curve, a record holds final scores, whichever epoch it mentions.
            for key in leaf.of_kind(Kind.STEP):
                del leaf.grid.columns[key]
    if agree:
        shared = {**described, **shared}
    stack.begin(trial.place, trial.given, shared)
    for leaf in tables:
        stack.add(leaf.grid, leaf.name)
    if agree and records:
        merged = Grid({key: cells for leaf in records for key, cells in leaf.grid.columns.items()})
        merged.kinds = {key: kind for leaf in records for key, kind in leaf.grid.kinds.items()}
        stack.add(merged, records[0].name if len(records) == 1 else "/".join(trial.place.home))
    else:
        for leaf in records:
            stack.add(leaf.grid, leaf.name)
    if not trial.leaves:
        stack.add_without_results(trial.problem)
