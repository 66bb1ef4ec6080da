"""One way in for runs, sample runs, files, folders, standard input and DataFrames."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

from seedtui import store
from seedtui.readers import read_table, roles_from_names
from seedtui.readers.options import ReadOptions
from seedtui.scores import RESERVED_COLUMNS, Scores

Loadable = str | Path | pd.DataFrame | Scores


def load(*sources: Loadable, **options: Any) -> Scores:
    return Source.of(*sources, **options).load()


@dataclass(frozen=True, eq=False)
class Source:
    paths: tuple[Loadable, ...]
    options: ReadOptions = field(default_factory=ReadOptions)

    @classmethod
    def of(cls, *paths: Loadable, **options: Any) -> "Source":
        return cls(paths, ReadOptions().updated(**options))

    def with_options(self, **options: Any) -> "Source":
        return replace(self, options=self.options.updated(**options))

    def load(self, on_progress: Callable[[int, int], None] | None = None) -> Scores:
        given = self.paths[0]
        if isinstance(given, Scores):
            return given
        if not isinstance(given, pd.DataFrame):
            path = Path(given)
            if not path.exists():
                path = store.sample_runs().get(str(given), path)
            if store.is_run(path):
                return store.read_run(path)
            given = read_table(path)
        scores = given.select_dtypes("number").columns.difference(RESERVED_COLUMNS, sort=False)
        return Scores.build(given, roles_from_names(scores))

    def stamp(self) -> Hashable:
        return tuple(Path(p).stat().st_mtime_ns for p in self.paths if isinstance(p, str | Path))
