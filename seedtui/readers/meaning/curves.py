"""Tables with a row for each training step: telling them from others."""

import numpy as np

from seedtui.readers import names
from seedtui.readers.meaning.columns import Columns
from seedtui.readers.meaning.values import numbers_in
from seedtui.readers.names import Kind
from seedtui.readers.options import ReadOptions
from seedtui.readers.table import Table
from seedtui.readers.unclear import UnclearRoles
from seedtui.readers.wording import named, option, quoted


def step_columns(table: Table, columns: Columns, options: ReadOptions) -> list[str]:
    """The columns that may count steps, the finest first. `settle` decides if they do."""
    found = [column for column in table.of_kind(Kind.STEP) if column not in columns.taken]
    for column in (*columns.steps, *found):
        if not table.is_numeric(column):
            table.put(column, numbers_in(table, column))
    if len(found) > 1:
        found.sort(key=lambda column: (-table.count([column]), -table.frame[column].max()))
    if options.at is not None and not columns.steps:
        # `--at 3` beside both epochs and steps means the one that has a 3.
        found.sort(key=lambda column: options.at not in table.labels(column))
    return found


def settle(table: Table, columns: Columns, options: ReadOptions) -> None:
    asked = options.step_col or options.at or options.best
    if not columns.steps:
        if asked and options.at != "last":
            numeric = [
                c
                for c in (*columns.settings, *columns.facts, *columns.scores)
                if table.is_numeric(c)
            ]
            raise UnclearRoles(
                f"Found no column of steps in {table.name}. Add --step-col with one of "
                f"{named(numeric, 20)}.",
                table.frame,
                {"step_col": numeric},
            )
        return
    if columns.settings and (table.origin or asked or _is_regular(table, columns.steps)):
        _free_logged_settings(table, columns)
    of_curve = [*columns.of_trial, *columns.parts]
    has_curves = table.count(columns.of_value) > table.count(of_curve)
    if has_curves and columns.seed is None and not table.origin:
        rises = table.frame[columns.steps[0]].dropna().is_monotonic_increasing
        has_curves = rises or _is_regular(table, columns.steps)
    if not has_curves and not asked:
        columns.facts += columns.steps
        columns.steps = []


def _is_regular(table: Table, steps: list[str]) -> bool:
    """Logging keeps a rhythm. The epoch at which each trial stopped early does not."""
    for column in steps:
        gaps = np.diff(np.sort(table.frame[column].dropna().unique()))
        if len(gaps) >= 2 and np.isclose(gaps, np.median(gaps)).mean() >= 0.6:
            return True
    return False


def _free_logged_settings(table: Table, columns: Columns) -> None:
    """A learning rate that moves along a schedule does not make a new model at every step."""
    numeric = [
        c for c in columns.settings if table.is_numeric(c) and table.kind(c) is not Kind.MODEL
    ]
    fixed = [c for c in (*columns.of_trial, *filter(None, [table.origin])) if c not in numeric]
    for column in sorted(filter(table.varies, numeric), key=lambda column: table.count([column])):
        moments = [*fixed, *columns.parts, *columns.steps]
        logged = table.only(table.frame[column].notna().to_numpy())
        follows_steps = logged.determines(moments, column) and not table.determines(fixed, column)
        # Settings that were each trained for their own length also differ with the step.
        is_long = table.origin or table.count([*fixed, *columns.steps]) > 2 * table.count(fixed)
        if follows_steps and is_long and names.folded(column) != "epochs":
            if not table.origin:
                table.notes.append(
                    f"{quoted(column)} changes with the step, and was taken for a schedule. "
                    f"If it separates models, add {option('model_col', column)}."
                )
            columns.settings.remove(column)
            columns.facts.append(column)
        else:
            fixed.append(column)
