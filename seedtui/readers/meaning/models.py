"""Names each model after the settings that set it apart."""

from typing import Any

import pandas as pd
from numpy.typing import NDArray

from seedtui.readers import names
from seedtui.readers.cells import categories
from seedtui.readers.meaning.columns import Columns
from seedtui.readers.names import Kind
from seedtui.readers.table import Table, free_name
from seedtui.readers.wording import spelled
from seedtui.roles import Model

_MOST_SETTINGS_IN_A_NAME = 4


def drop_what_says_nothing(table: Table, columns: Columns) -> None:
    """Keep the columns that tell models apart. A lone model keeps its name, if it has one."""
    constant = [
        c for c in columns.models if table.kind(c) is Kind.MODEL and not table.is_numeric(c)
    ]
    kept: list[str] = []
    for group in columns.tasks, columns.models:
        for column in sorted(group, key=lambda c: table.kind(c) is not Kind.MODEL):
            if table.varies(column) and (
                group is columns.tasks or not _follows(table, kept, column, columns)
            ):
                kept.append(column)
    varying = [c for c in columns.settings if table.varies(c) and not table.determines(kept, c)]
    for column in sorted(varying, key=lambda column: len(column)):
        is_twin = any(
            _short(column) == _short(other) and table.determines([other], column) for other in kept
        )
        if not is_twin and (
            len(varying) <= _MOST_SETTINGS_IN_A_NAME or not table.determines(kept, column)
        ):
            kept.append(column)
    is_lone = all(column in columns.tasks for column in kept)
    columns.models = constant[:1] if is_lone else [c for c in columns.models if c in kept]
    columns.facts += [c for c in columns.settings if c not in kept and table.varies(c)]
    columns.settings = [column for column in columns.settings if column in kept]
    columns.tasks = [column for column in columns.tasks if column in kept]


def _follows(table: Table, kept: list[str], column: str, columns: Columns) -> bool:
    earlier = [other for other in kept if other in columns.models]
    return bool(earlier) and table.determines(earlier, column)


def _short(column: str) -> str:
    return names.folded(names.bare(column).rsplit(".", 1)[-1])


def name_models(
    table: Table, columns: Columns, rows: NDArray[Any] | slice
) -> tuple["pd.Categorical[str]", dict[str, Model]]:
    """The model of each of `rows`, and what is known of each model."""
    groups = table.numbered(columns.of_model)
    codes, examples = groups.codes[rows], groups.last_rows()
    cells = {
        column: [spelled(cell) for cell in table.frame[column].iloc[examples].tolist()]
        for column in columns.of_model
    }
    models: dict[str, Model] = {}
    for at in range(len(examples)):
        settings = {names.bare(column): cells[column][at] or "none" for column in columns.settings}
        said = [cells[column][at] for column in columns.models]
        name = ", ".join([*filter(None, said), *map("=".join, settings.items())])
        task = ", ".join(filter(None, (cells[column][at] for column in columns.tasks)))
        name = " on ".join(filter(None, [name, task])) or ("unnamed" if len(examples) > 1 else "")
        models[free_name(name, models)] = Model(settings, task)
    return categories(models, codes), {name: model for name, model in models.items() if name}
