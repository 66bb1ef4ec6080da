"""Puts the files of a tree together: each trial's scores, with its settings and its ids."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from seedtui.readers import names
from seedtui.readers.folders.choosing import score_keys, without_strays
from seedtui.readers.folders.leaves import Leaf, Leaves
from seedtui.readers.folders.places import (
    PathMeaning,
    TrialKey,
    join_parallel_trees,
    meaningful,
)
from seedtui.readers.folders.prefixes import add_prefixes
from seedtui.readers.folders.stacking import Stack
from seedtui.readers.folders.walking import Contents, Parts
from seedtui.readers.names import Kind
from seedtui.readers.options import ReadOptions
from seedtui.readers.raw import LEVEL, NUMBER, STAMP, RawTable
from seedtui.readers.tokens import id_kind

_DESCRIBING = (Kind.SEED, Kind.DRAW, Kind.MODEL, Kind.TASK, Kind.SETTING, Kind.PART)


@dataclass
class _Trial:
    place: PathMeaning
    given: str | None
    leaves: list[Leaf] = field(default_factory=list)
    configs: list[Leaf] = field(default_factory=list)
    problem: str | None = None


def assemble(leaves: Leaves, listing: Contents, name: str, options: ReadOptions) -> RawTable:
    homes = _Homes(leaves, options)
    of_leaf = {id(leaf): homes.trial_of(leaf) for leaf in leaves.results}
    results, notes = without_strays(leaves.results, lambda leaf: of_leaf[id(leaf)])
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
    everything = list(trials.values())
    everything += _Latecomers(everything, homes).find(leaves, listing)

    stack = Stack(name, options, is_one_file=not listing.entries)
    _drop_shared_seeds(everything)
    for trial in everything:
        _add(stack, trial)
    table = stack.table()
    table.notes += notes
    return table


class _Homes:
    """Where in its path each file's trial ends."""

    def __init__(self, leaves: Leaves, options: ReadOptions) -> None:
        self.paths = leaves.paths
        self.configs: dict[Parts, list[Leaf]] = defaultdict(list)
        for leaf in leaves.configs:
            # One such as `config_seed1.json` is for its own trial, not for all in its folder.
            if self.paths.depth(leaf.parts, stamps=False) < len(leaf.parts):
                self.configs[leaf.parts[:-1]].append(leaf)
        self.folders_are_models = LEVEL in options.model_col
        self.seeds: dict[Parts, set[str]] = defaultdict(set)
        for leaf in leaves.results:
            self.seeds[leaf.parts[:-1]] |= leaf.seeds

    def configs_above(self, folder: Parts) -> list[Leaf]:
        """The nearest comes last, and so has the last word."""
        levels = (folder[:depth] for depth in range(len(folder) + 1))
        return [config for level in levels for config in self.configs.get(level, ())]

    def trial_of(self, leaf: Leaf) -> Parts | None:
        """None unless its path, a configuration or a tracker says that it is of one trial."""
        if len(leaf.seeds) > 1 and not self.paths.has_seed(leaf.parts):
            return None
        own = [config for config in self.configs_above(leaf.parts[:-1]) if config.parts[:-1]]
        is_configured = any(config.seeds or len(self.configs) > 1 for config in own)
        is_one = leaf.is_run or is_configured or self.paths.depth(leaf.parts)
        return leaf.parts[: self._depth(leaf)] if is_one else None

    def place(self, leaf: Leaf) -> PathMeaning:
        return self.paths.place(leaf.parts, self._depth(leaf), may_guess=len(leaf.seeds) < 2)

    def _depth(self, leaf: Leaf) -> int:
        parts, folder = leaf.parts, leaf.parts[:-1]
        depth, has_seed = self.paths.depth(parts), self.paths.has_seed(parts)
        if len(self.seeds.get(folder, ())) > 1 and (leaf.seeds or not depth):
            return len(parts)
        is_a_run = folder in self.configs or self.folders_are_models
        if is_a_run or (leaf.seeds and not has_seed) or (leaf.is_run and not has_seed):
            depth = max(depth, len(folder))
        for level in range(len(folder), depth, -1):
            if any(config.seeds for config in self.configs.get(folder[:level], ())):
                return level
        if depth or folder:
            return (
                depth
                if depth and (has_seed or self.paths.depth(parts, stamps=False))
                else max(depth, len(folder))
            )
        is_a_model = not names.is_split(meaningful(parts[-1])) and () not in self.configs
        return len(parts) if is_a_model or leaf.entry.is_named else 0


class _Latecomers:
    """The trials that left only a folder, a configuration or a damaged file."""

    def __init__(self, trials: Sequence[_Trial], homes: _Homes) -> None:
        self.homes = homes
        self.found: dict[TrialKey, _Trial] = {}
        self.by_fields: dict[object, list[_Trial]] = defaultdict(list)
        self.above_results: set[Parts] = set()
        self.with_results: set[Parts] = set()
        for trial in trials:
            self.by_fields[trial.place.trial[0]].append(trial)
            for leaf in trial.leaves:
                self.above_results.update(leaf.parts[:depth] for depth in range(len(leaf.parts)))
                self.with_results.add(leaf.parts[: len(trial.place.home)])
        self.have_configs = any(trial.configs for trial in trials)
        self.depths = {len(trial.place.home) for trial in trials}

    def find(self, leaves: Leaves, listing: Contents) -> list[_Trial]:
        """A configuration in a tree of its own is handed to its trial on the way."""
        paths = self.homes.paths
        for leaf in leaves.configs:
            named = paths.depth(leaf.parts, stamps=False)
            depth = named or len(leaf.parts) - 1
            is_own = named == len(leaf.parts) or paths.has_seed(leaf.parts) or leaf.seeds
            is_a_trials = is_own or (depth in self.depths and (named or self.have_configs))
            if is_a_trials and (trial := self._at(leaf.parts[:depth], leaf.entry.given)):
                trial.configs.append(leaf)
        for leaf in leaves.broken:
            depth = paths.depth(leaf.parts) or len(leaf.parts) - 1
            if depth in self.depths and (trial := self._at(leaf.parts[:depth], leaf.entry.given)):
                trial.problem = leaf.problem
        for folder in listing.folders:
            if 0 < paths.depth(folder.parts, stamps=False) == len(folder.parts) in self.depths:
                self._at(folder.parts, folder.given)
        return list(self.found.values())

    def _at(self, home: Parts, given: str | None) -> _Trial | None:
        """None for a folder above or within a trial that has results."""
        is_within = any(home[:depth] in self.with_results for depth in range(1, len(home)))
        if is_within or home in self.above_results:
            return None
        place = self.homes.paths.place(home, len(home))
        fields, labels = place.trial
        # In a parallel tree one more label, that of the part, may stand before the same ids.
        for trial in self.by_fields.get(fields, ()) if fields else ():
            if set(trial.place.trial[1]) <= set(labels):
                return trial
        late = _Trial(place, given, configs=self.homes.configs_above(home))
        return self.found.setdefault(place.trial, late)


def _drop_shared_seeds(trials: Sequence[_Trial]) -> None:
    """The seed in a configuration that several trials share is not that of each."""
    users: dict[int, set[int]] = defaultdict(set)
    for trial in trials:
        for config in trial.configs:
            users[id(config)].add(id(trial))
            for key in config.table.of_kind(Kind.SEED) if len(users[id(config)]) == 2 else ():
                del config.table.columns[key]


def _add(stack: Stack, trial: _Trial) -> None:
    shared: dict[str, Any] = {}
    for config in trial.configs:
        shared |= config.record
        stack.kinds |= config.table.kinds
    for key in trial.place.fields:
        kind = (
            Kind.REPEAT if key.rstrip("_") in (NUMBER, STAMP) else id_kind(key) or names.kind(key)
        )
        stack.kinds[key] = kind if kind in (Kind.STEP, Kind.REPEAT, *_DESCRIBING) else Kind.SETTING
    records = [leaf for leaf in trial.leaves if len(leaf.table) == 1]
    tables = [leaf for leaf in trial.leaves if len(leaf.table) > 1]

    described: dict[str, Any] = {}
    agree = True
    for leaf in records:
        record = leaf.record
        for key in leaf.table.of_kind(*_DESCRIBING):
            is_same = str(described.setdefault(key, record[key])) == str(record[key])
            agree &= is_same or leaf.table.kind(key) is Kind.SETTING
    stack.begin(trial.place, trial.given, {**described, **shared} if agree else shared)
    for leaf in tables:
        stack.add(leaf.table, leaf.name)
    if agree and records:
        merged = _merged(
            [leaf.table for leaf in records], any(leaf.table.of_kind(Kind.STEP) for leaf in tables)
        )
        stack.kinds |= {key: kind for key, kind in merged.kinds.items() if key in described}
        stack.add(merged, records[0].name if len(records) == 1 else "/".join(trial.place.home))
    else:
        for leaf in records:
            stack.add(leaf.table, leaf.name)
    if not trial.leaves:
        stack.add_without_results(trial.problem)


def _merged(records: Sequence[RawTable], is_beside_log: bool) -> RawTable:
    """A final score counts for more than the end of a curve, whichever epoch it mentions."""
    if len(records) == 1 and not is_beside_log:
        return records[0]
    merged = RawTable({})
    for record in sorted(records, key=lambda record: bool(record.curves)):
        merged.columns |= record.columns | merged.columns
        merged.kinds |= record.kinds | merged.kinds
        merged.directions |= record.directions | merged.directions
        merged.curves |= record.curves | merged.curves
        merged.notes += record.notes
        merged.step_name = record.step_name if record.curves else merged.step_name
    for key in merged.of_kind(Kind.STEP) if is_beside_log else ():
        del merged.columns[key]
    return merged
