"""Stacks the tables of many files into one, with what their paths and configurations say."""

from bisect import bisect_right
from collections import Counter, defaultdict
from itertools import zip_longest
from typing import Any

import numpy as np
import pandas as pd

from seedtui.data.doubts import Doubt, Unanswered
from seedtui.data.notes import Note, caution, remark
from seedtui.data.scores import FAILED, MISSING, REASON, STATUS
from seedtui.readers import limits, names
from seedtui.readers.blobs import split_suffix
from seedtui.readers.folders.places import PathMeaning
from seedtui.readers.names import Kind
from seedtui.readers.options import ReadOptions, answer
from seedtui.readers.raw import GIVEN_PATH, LEVEL, NUMBER, STAMP, Curve, RawTable, free_name
from seedtui.readers.tokens import ID_KINDS, is_generated
from seedtui.wording import all_quoted, counted

_EACH_PATH = {"model": Kind.MODEL, "draw": Kind.DRAW, "seed": Kind.SEED, None: Kind.FACT}


class Stack:
    """Call `begin` for each trial, then `add` for each of its tables."""

    def __init__(self, name: str, options: ReadOptions, is_one_file: bool) -> None:
        self.name, self.options, self.is_one_file = name, options, is_one_file
        self.kinds: dict[str, Kind] = {}
        self._length = 0
        self._spelling: dict[str, str] = {}
        self._pieces: dict[str, list[tuple[int, int, Any]]] = defaultdict(list)
        self._starts: list[int] = []
        self._files: list[tuple[str, RawTable]] = []
        self._trials: list[tuple[int, PathMeaning, str | None]] = []
        self._shared: dict[str, Any] = {}
        self._overruled: list[str] = []

    def begin(self, place: PathMeaning, given: str | None, shared: dict[str, Any]) -> None:
        self._trials.append((self._length, place, given))
        seed = place.fields.get("seed")
        if seed is not None and str(shared.get("seed") or seed).lstrip("0") != seed.lstrip("0"):
            self._overruled.append("/".join(place.home))
        self._shared = {**place.fields, **shared, **place.fields}

    def add(self, table: RawTable, file: str) -> None:
        start, length = self._length, max(len(table), 1)
        self._length += length
        self._starts.append(start)
        self._files.append((file, table))
        self.kinds |= {key: kind for key, kind in table.kinds.items() if key not in self._shared}
        columns = {key: [value] for key, value in self._shared.items()}
        for key, cells in table.columns.items():
            # A log's own `lr` follows its schedule, where the configuration has the setting.
            is_own = table.kind(key) in (Kind.SCORE, Kind.STATUS) or key in table.curves
            if key not in columns or is_own or (length > 1 and names.kind(key) is not Kind.SETTING):
                columns[key] = cells
        for key, cells in columns.items():
            column = self._spelling.setdefault(key.casefold(), key)
            self._pieces[column].append((start, length, cells))

    def add_without_results(self, problem: str | None) -> None:
        outcome = {STATUS: [FAILED if problem else MISSING], REASON: [problem or "no results"]}
        self.add(RawTable(outcome), "/".join(self._trials[-1][1].home))

    def _notes(self) -> list[Note]:
        notes = []
        if self._overruled:
            text = (
                f"In {counted(len(self._overruled), 'trial')}, such as {self._overruled[0]}, the "
                "path names one seed and a file another. The path's was used: check that the seed "
                "reached the program."
            )
            notes.append(caution("seed_overruled", text))
        if self._trials[0][2] and self.options.each_path is None and self._are_sweeps():
            text = (
                "The files were read as one table. If each is a model or a draw, add --each-path."
            )
            notes += [remark("one_table", text)] * (
                not any(t.of_kind(Kind.MODEL) for _, t in self._files)
            )
        files: dict[Note, list[str]] = defaultdict(list)
        for file, table in self._files:
            for note in table.notes:
                files[note].append(file)
        for note, where in list(files.items())[:5]:
            is_everywhere = len(where) * 2 > len(self._trials) or not where[0]
            notes.append(
                note
                if is_everywhere
                else note.about(where[0] + f" and {len(where) - 1:,} more" * (len(where) > 1))
            )
        return notes

    def _curves(self) -> tuple[dict[str, list[Curve | None]], str]:
        curves: dict[str, list[Curve | None]] = defaultdict(lambda: [None] * self._length)
        steps: Counter[str] = Counter()
        for start, (_, table) in zip(self._starts, self._files, strict=True):
            for key, some in table.curves.items():
                curves[self._spelling[key.casefold()]][start : start + len(some)] = some
                steps[table.step_name] += 1
        if len(steps) > 1 and self.options.step is not None and not self.options.step_col:
            asked = f"The logs in {self.name} run over {all_quoted(steps)}. Which does --at mean?"
            raise Unanswered(Doubt(asked, tuple(answer(it, step_col=it) for it in steps)))
        return dict(curves), max(steps, key=steps.__getitem__, default="step")

    def table(self) -> RawTable:
        limits.check_shape(self.name, self._length, len(self._pieces))
        columns: dict[str, Any] = {}
        for key, pieces in self._pieces.items():
            cells = columns[key] = np.full(self._length, None, object)
            for start, length, piece in pieces:
                if len(piece) == 1:
                    cells[start : start + length].fill(next(iter(piece)))
                else:
                    cells[start : start + length] = np.fromiter(piece, object, length)
        lengths = np.diff([*(start for start, _, _ in self._trials), self._length])

        def add(name: str, values: list[Any], kind: Kind) -> str:
            name = free_name(name, columns)
            columns[name], self.kinds[name] = np.repeat(np.array(values, object), lengths), kind
            return name

        for count in (key for key in (NUMBER, STAMP) if "seed" in columns and key in columns):
            # A model whose runs recorded no seed has only their numbers.
            lacking = pd.isna(columns["seed"])
            lacking &= not lacking.all()
            columns["seed"][lacking] = columns[count][lacking]
        given = [path for _, _, path in self._trials]
        by_path = bool(given[0] and (self.options.each_path or self._are_sweeps()))
        if by_path:
            stands_for = _EACH_PATH[self.options.each_path]
            # What the user says a path is outranks a column that claims the same role.
            for key in columns:
                if (
                    stands_for in ID_KINDS
                    and (self.kinds.get(key) or names.kind(key)) is stands_for
                ):
                    self.kinds[key] = Kind.FACT
            add(GIVEN_PATH, _told_apart(given), stands_for)
        levels = self._levels(by_path)
        level = "name" if self.is_one_file else LEVEL
        for number, (labels, kind) in enumerate(levels, 1):
            add(f"{level}{number}" if len(levels) > 1 else level, labels, kind)
        origin = add("source", ["/".join(place.home) for _, place, _ in self._trials], Kind.FACT)
        directions = {c: it for _, table in self._files for c, it in table.directions.items()}
        described = self.kinds, directions, *self._curves(), self._notes()
        return RawTable(columns, None, *described, origin=origin, locate=self._locate)

    def _are_sweeps(self) -> bool:
        """Whether each path holds seeds of its own, so that its name may mean anything."""
        return all(
            len(table) > 1 and Kind.SEED in map(names.kind, table.columns)
            for _, table in self._files
        )

    def _levels(self, below_given: bool) -> list[tuple[list[str], Kind]]:
        """The labels at each level of the trials' paths that are not all the same."""
        homes = [
            place.labels[given.count("/") + 1 if below_given and given else 0 :]
            for _, place, given in self._trials
        ]
        everywhere = {"", *(() if self.is_one_file else set(homes[0]).intersection(*homes))}
        said = [[label for label in labels if label not in everywhere] for labels in homes]
        levels = []
        for at, level in enumerate(zip_longest(*said, fillvalue="")):
            # A folder that holds a seed's folder is a model, even if it holds only one.
            holds_trials = all(
                labels[at : at + 1] != home[-1:] for labels, home in zip(said, homes, strict=True)
            )
            is_group = (holds_trials or self.is_one_file) and not any(
                is_generated(label) or names.is_split(label) for label in set(level)
            )
            levels.append((list(level), Kind.GROUP if is_group else Kind.NAME))
        return levels

    def _locate(self, row: int) -> str:
        at = bisect_right(self._starts, row) - 1
        file, table = self._files[at]
        return f"{file} {table.place(row - self._starts[at])}" if len(table) > 1 else file


def _told_apart(paths: list[str | None]) -> list[str]:
    """`a/results.csv` and `b/results.csv` are `a` and `b`."""
    split = {path: [*(path or "").split("/")] for path in paths}
    for parts in split.values():
        parts[-1] = split_suffix(parts[-1])[0]
    everywhere = set.intersection(*map(set, split.values()))
    short = {
        path: "/".join(p for p in parts if p not in everywhere) for path, parts in split.items()
    }
    is_enough = len(set(short.values())) == len(short) and all(short.values())
    return [short[path] if is_enough else path or "" for path in paths]
