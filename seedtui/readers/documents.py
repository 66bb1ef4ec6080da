"""Lays nested lists and dicts out as rows.

On the way down to a value, each step either says which row the value is in (a place in a list,
`seed_3`, `bert`) or adds to the name of its column (`val`, `acc`). Values with the same
coordinates share a row, and one that stands higher up is repeated in every row below it.
"""

import re
from typing import Any

from seedtui.errors import SeedtuiError
from seedtui.readers import limits, names
from seedtui.readers import vocabulary as known
from seedtui.readers.grid import Document, Grid, distinct_names
from seedtui.readers.names import Kind
from seedtui.readers.numbers import numeral

POSITION = "position"
"""The column that numbers the items of a list of scores."""

_WRAPPERS = frozenset(
    "results result metrics scores summary data runs trials records rows history".split()
)
_ID_KEY = re.compile(r"(?:(seed|fold|draw|split|run|trial|rep|epoch|step)[ _=-]?)?(\d{1,20})", re.I)

Coordinates = tuple[tuple[str | None, Any], ...]
"""Each is a column and its value. A record's place in a list has no column."""


def grid_of(content: Grid | Document, name: str, *, of_one_trial: bool = False) -> Grid:
    """Within one trial, keys of unknown meaning name test sets. Elsewhere they name models."""
    if isinstance(content, Grid):
        return content
    value = content.value
    if not isinstance(value, dict | list):
        raise SeedtuiError(f"{name} holds one value, not a table. Save a list of records.")
    if isinstance(value, dict) and isinstance(value.get("log_history"), list):
        value = value["log_history"]  # The rest of a trainer_state.json is the Trainer's own state.
    if (table := _as_header_and_rows(value)) is not None:
        return table
    if isinstance(value, list) and all(map(_is_flat_record, value)):
        return Grid.of_records(value, name)
    walk = _Walk(name)
    walk.visit(value, (), (), of_one_trial, 0)
    grid = Grid.of_records(walk.records(), name)
    grid.kinds = walk.kinds
    return grid


def flattened(value: Any, name: str, prefix: str = "", depth: int = 0) -> dict[str, Any]:
    """A configuration as one record: `optim.lr`. A list is a single setting."""
    if depth > limits.MAX_NESTING:
        raise limits.too_deep(name)
    if not isinstance(value, dict):
        return {prefix: _as_text(value) if isinstance(value, list) else value} if prefix else {}
    flat: dict[str, Any] = {}
    for key, item in value.items():
        # W&B saves each setting as {"value": ...}, and YAML merges under "<<".
        silent = key == "<<" or (key == "value" and value.keys() <= {"value", "desc"} and prefix)
        inner = prefix if silent else f"{prefix}.{key}" if prefix else key
        flat |= flattened(item, name, inner, depth + 1)
    return flat


def _as_text(items: list[Any]) -> str:
    return f"[{', '.join(map(str, items))}]"


def _is_container(value: Any) -> bool:
    return isinstance(value, dict | list)


def _is_flat_record(value: Any) -> bool:
    return isinstance(value, dict) and not any(map(_is_container, value.values()))


def _as_header_and_rows(value: Any) -> Grid | None:
    """A list of lists that starts with the names, or what pandas calls the `split` layout."""
    if isinstance(value, dict) and isinstance(value.get("schema"), dict) and "data" in value:
        records = value["data"]
        is_table = isinstance(records, list) and all(map(_is_flat_record, records))
        return Grid.of_records(records, "The table") if is_table else None
    if isinstance(value, dict) and isinstance(value.get("data"), list):
        value = [value.get("columns"), *value["data"]]
    if not (isinstance(value, list) and value and all(isinstance(row, list) for row in value)):
        return None
    header, *rows = value
    if not all(isinstance(cell, str) and not numeral(cell) for cell in header):
        return None
    if any(len(row) != len(header) for row in rows):
        return None
    return Grid({key: [row[at] for row in rows] for at, key in enumerate(distinct_names(header))})


class _Walk:
    def __init__(self, name: str) -> None:
        self.name = name
        self.cells: dict[Coordinates, dict[str, Any]] = {}
        self.kinds: dict[str, Kind] = {}

    def records(self) -> list[dict[str, Any]]:
        inner = {place[:depth] for place in self.cells for depth in range(len(place))}
        records = []
        for place in self.cells:
            if place not in inner:
                record = {column: value for column, value in place if column is not None}
                for depth in range(len(place) + 1):
                    record |= self.cells.get(place[:depth], {})
                records.append(record)
        return records

    def visit(
        self, value: Any, place: Coordinates, path: tuple[str, ...], in_trial: bool, depth: int
    ) -> None:
        if depth > limits.MAX_NESTING:
            raise limits.too_deep(self.name)
        if isinstance(value, dict):
            self._visit_dict(value, place, path, in_trial, depth + 1)
        elif isinstance(value, list):
            are_records = any(isinstance(item, dict) for item in value)
            column = None if are_records else _unused(POSITION, place)
            for at, item in enumerate(value):
                self.visit(item, (*place, (column, at)), path, in_trial, depth + 1)
        else:
            self._put(place, ".".join(path) or "score", value)

    def _put(self, place: Coordinates, column: str, value: Any) -> None:
        row = self.cells.setdefault(place, {})
        if row.get(column, value) is not value and row[column] != value:
            column = distinct_names([*row, column])[-1]
        row[column] = value

    def _visit_dict(
        self,
        value: dict[str, Any],
        place: Coordinates,
        path: tuple[str, ...],
        in_trial: bool,
        depth: int,
    ) -> None:
        scalars = [key for key, item in value.items() if not _is_container(item)]
        in_trial = in_trial or any(names.kind(key) is Kind.SEED for key in scalars)
        has_scores = any(names.kind(key) is Kind.SCORE for key in scalars)
        ids = {key: match for key in value if (match := _ID_KEY.fullmatch(key))}
        labels = not in_trial and _are_labels(value)
        for key, item in value.items():
            section = names.folded(key)
            if key in ids and not (in_trial and path and ids[key][1] is None):
                column = _unused((ids[key][1] or POSITION).lower(), place)
                is_seed = names.kind(column) in (Kind.SEED, Kind.REPEAT)
                inner = (*place, (column, int(ids[key][2])))
                self.visit(item, inner, path, in_trial or is_seed, depth)
            elif ids and section in known.SUMMARIES:
                continue
            elif section in known.CONFIGS and isinstance(item, dict):
                for setting, cell in flattened(item, self.name, depth=depth).items():
                    self.kinds[setting] = names.configured_kind(setting)
                    self._put(place, setting, cell)
            elif isinstance(item, list) and _is_aside(key, item, bool(scalars), has_scores):
                self._put(place, ".".join((*path, key)), _as_text(item))
            elif (
                _is_container(item)
                and (section in _WRAPPERS or section == "seeds")
                and not _is_scores(item)
            ):
                self.visit(item, place, path, in_trial, depth)
            elif labels and _is_container(item):
                self.visit(item, (*place, (_unused("name", place), key)), path, False, depth)
            else:
                self.visit(
                    item, place, (*path, "seed" if section == "seeds" else key), in_trial, depth
                )


def _unused(column: str, place: Coordinates) -> str:
    return distinct_names([*(used for used, _ in place if used), column])[-1]


def _is_scores(item: Any) -> bool:
    return isinstance(item, list) and not any(map(_is_container, item))


def _is_aside(key: str, items: list[Any], among_scalars: bool, among_scores: bool) -> bool:
    """Whether a list in a record is one of its cells: layer sizes, tags, a score for each class."""
    if not among_scalars or any(isinstance(item, dict) for item in items):
        return False
    has_words = any(isinstance(item, str) and not numeral(item) for item in items)
    return among_scores or has_words or names.kind(key) in (Kind.SETTING, Kind.FACT)


def _are_labels(value: dict[str, Any]) -> bool:
    """Whether the keys name things that are compared, such as models, rather than columns."""
    keys = [key for key, item in value.items() if _is_container(item)]
    first = value[keys[0]] if keys else None
    holds_records = isinstance(first, list) and any(isinstance(item, dict) for item in first)
    if any(names.is_split(key) or names.folded(key) in _WRAPPERS for key in keys):
        return False
    kinds = {names.kind(key) for key in keys}
    if holds_records:
        return True
    columns = {Kind.SEED, Kind.DRAW, Kind.REPEAT, Kind.STEP, Kind.MODEL, Kind.SCORE}
    return not kinds & columns and "seeds" not in value
