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
    named = [column for column in columns.models if table.kind(column) is Kind.MODEL]
    tasks = list(filter(table.varies, columns.tasks))
    models = _each_adding_something(table, [*named, *columns.models])
    varying = list(filter(table.varies, columns.settings))
    settings = [column for column in varying if not table.determines([*tasks, *models], column)]
    if len(settings) > _MOST_SETTINGS_IN_A_NAME:
        settings = _each_adding_something(table, settings)
    for column in sorted(settings, key=len, reverse=True):
        # A path's `lr` and a configuration's `optim.lr` are one setting.
        twins = [other for other in settings if other != column and _short(other) == _short(column)]
        if any(table.determines([twin], column) for twin in twins):
            settings.remove(column)
    if not models and not settings:
        models = [column for column in named if not table.is_numeric(column)][:1]
    columns.facts += [column for column in varying if column not in settings]
    columns.models, columns.settings, columns.tasks = models, settings, tasks


def _each_adding_something(table: Table, candidates: list[str]) -> list[str]:
    kept: list[str] = []
    for column in filter(table.varies, dict.fromkeys(candidates)):
        if not kept or not table.determines(kept, column):
            kept.append(column)
    return kept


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
