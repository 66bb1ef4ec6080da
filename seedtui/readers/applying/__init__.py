"""Applies a Schema: a table's rows become trials, with their scores, curves and facts."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from seedtui.data.items import HeldItems, ItemLink, Items
from seedtui.data.notes import Note, caution
from seedtui.data.roles import Metric, Roles
from seedtui.data.scores import DRAW, ITEM_LINK, RESERVED_COLUMNS, SEED, Scores
from seedtui.errors import SeedtuiError
from seedtui.readers import names
from seedtui.readers import vocabulary as known
from seedtui.readers.applying import attempts, curves
from seedtui.readers.applying.metrics import Floats, Observed, observations
from seedtui.readers.applying.models import named_models
from seedtui.readers.cells import categories
from seedtui.readers.names import Kind
from seedtui.readers.options import ReadOptions, option
from seedtui.readers.pairing import leading_first, roles_from_names
from seedtui.readers.raw import UNNAMED, free_name
from seedtui.readers.schema import Schema
from seedtui.readers.statuses import FAILED_CODE, FINISHED_CODE, Outcomes
from seedtui.readers.table import Table
from seedtui.wording import quoted, spelled

_MOST_FACTS = 30
_MOST_VALUES_OF_A_SETTING = 20
_TOP_ONE = re.compile(r"(?i)(top[ _@-]?)1(?!\d)")
_SHARES = frozenset(["acc", "f1", "auc", "precision", "recall"])


def scores_of(table: Table, schema: Schema, options: ReadOptions) -> Scores:
    table, schema = attempts.with_a_seed_each(table, schema)
    table = attempts.one_for_each_trial(table, schema, options)
    observed, notes = observations(table, schema, options)
    if not observed:
        raise SeedtuiError(f"{table.name} holds no scores yet: every one is blank.")
    if table.count(schema.of_trial) == len(table.frame):
        trials, last = np.arange(len(table.frame)), slice(None)
    else:
        notes += attempts.checked_for_clashes(table, schema, observed, options)
        groups = table.numbered(schema.of_trial)
        trials, last = groups.codes, groups.last_rows()  # type: ignore[assignment]
    model, axes, models = named_models(table, schema, last)
    outcomes = Outcomes.of(table, schema).of_trials(trials, last, bool(schema.of(Kind.STEP)))

    logs = curves.gathered(table, schema, observed, trials, len(model))
    values = logs.values
    scored = np.logical_or.reduce([np.isfinite(held) for held in values.values()])
    outcomes.mark(np.flatnonzero(~scored), FAILED_CODE, "no finite score")

    rows: dict[str, Any] = {**axes, **outcomes.columns(), **values}
    for name, column in (DRAW, schema.draw), (SEED, schema.seed):
        if column is not None:
            rows[name] = _ids(table.frame[column].iloc[last])
    if table.raw.items is not None:
        rows[ITEM_LINK] = _item_links(table, schema, observed, trials)
    facts: dict[str, Any] = {}
    for column in _facts(table, schema):
        name = free_name(column, {*RESERVED_COLUMNS, *rows, *facts})
        facts[name] = table.frame[column].array[last]
    counted = {
        name: held[:5000][outcomes.status[:5000] == FINISHED_CODE] for name, held in values.items()
    }
    return Scores.build(
        pd.DataFrame(rows | facts, copy=False),
        replace(_roles(table, observed, counted, logs.finals), facts=tuple(facts)),
        title=table.name,
        notes=[
            *_odd_scales(values),
            *_pooled(table, schema),
            *notes,
            *logs.notes,
            *outcomes.notes,
            *table.notes,
        ],
        design=schema.design,
        models=models,
        curves=logs.curves,
        step_name=logs.step_name,
        endings=logs.endings(table, last, outcomes.are_stated) if logs.curves else None,
    )


def _item_links(
    table: Table, schema: Schema, observed: Mapping[str, Observed], trials: NDArray[Any]
) -> NDArray[np.object_]:
    """For each trial, the items behind its scores at its last step."""
    assert table.raw.items is not None
    held: list[dict[str, Items]] = [{} for _ in range(trials.max() + 1)]
    places, steps = table.frame.index.to_numpy(), schema.of(Kind.STEP)
    for name, (column, rows, _) in observed.items():
        for row in rows[np.argsort(table.numbers(steps[0])[rows])] if steps else rows:
            if (own := table.raw.items[places[row]]) and column in own.by_metric:
                held[trials[row]][name] = own.by_metric[column]
    return np.fromiter((ItemLink(HeldItems(own), None) for own in held), object)


def _roles(
    table: Table, observed: Mapping[str, Observed], values: Mapping[str, Floats], finals: set[str]
) -> Roles:
    stated = table.raw.directions
    errors = _top_k_errors(values)
    doubtful = {
        name for name, held in values.items() if _is_flat(held) or _is_a_count(name, held)
    } - stated.keys()
    scarce = (
        {name for name, held in values.items() if np.isnan(held).mean() > 0.5}
        if len(next(iter(values.values())))
        else set()
    )
    ranked = leading_first(values, doubtful=doubtful, scarce=scarce, stated=stated, finals=finals)
    roles = roles_from_names(ranked, are_ranked=True)

    def described(metric: Metric) -> Metric:
        column = observed[metric.name].column
        if (said := metric.name if metric.name in stated else column) in stated:
            direction = stated[said]
            metric = replace(
                metric, direction=direction or "higher", direction_is_guess=not direction
            )
        if metric.name in errors:
            metric = replace(metric, direction="lower")
        return replace(metric, from_percent=column in table.in_percent)

    return replace(roles, metrics=tuple(map(described, roles.metrics)))


def _top_k_errors(values: Mapping[str, Floats]) -> set[str]:
    """No top-5 accuracy is below its top-1, so where one is, both are rates of error."""
    pairs = [(one, _TOP_ONE.sub(r"\g<1>5", one)) for one in values if _TOP_ONE.search(one)]
    lower = [it for it in pairs if it[1] in values and (values[it[1]] < values[it[0]]).any()]
    return {name for pair in lower for name in pair}


def _is_flat(values: Floats) -> bool:
    return len(values) > 1 and not np.fmin.reduce(values) < np.fmax.reduce(values)


def _is_a_count(name: str, values: Floats) -> bool:
    return not names.measure(name) and not (values[np.isfinite(values)] % 1).any()


def _ids(cells: "pd.Series[Any]") -> Any:
    if cells.dtype.kind != "f":
        return cells.array
    codes, found = pd.factorize(cells.to_numpy())
    return categories(map(spelled, found.tolist()), codes)


def _facts(table: Table, schema: Schema) -> list[str]:
    """Those worth showing beside a trial."""
    facts = sorted(schema.of(Kind.FACT), key=lambda column: column != table.raw.origin)
    shown = (
        c for c in facts if UNNAMED not in c and names.folded(c) != "reason" and table.varies(c)
    )
    return [column for column, _ in zip(shown, range(_MOST_FACTS), strict=False)]


def _odd_scales(values: Mapping[str, Floats]) -> Iterator[Note]:
    for name, held in values.items():
        if names.measure(name) not in _SHARES or not set(names.words(name)).isdisjoint(
            known.CHANGES
        ):
            continue
        low, high = np.fmin.reduce(held), np.fmax.reduce(held)
        if low < 0:
            text = f"{quoted(name)} goes down to {low:g}. If that marks a failure, leave it blank."
            yield caution("sentinel_score", text)
        elif (
            low <= 1 < 10 < high
            and ((held > 0) & (held <= 1)).any()
            and not ((held > 1) & (held <= 10)).any()
        ):
            text = f"{quoted(name)} runs from {low:g} to {high:g}. Are some in percent?"
            yield caution("mixed_scales", text)


def _pooled(table: Table, schema: Schema) -> Iterator[Note]:
    """Where models meet on the same seeds, each seed may have had a rate chosen for it."""
    others = [column for column in schema.of_value if column != schema.seed]
    facts = schema.of(Kind.FACT) if schema.seed and not schema.of(Kind.STEP) else []
    tuned = [c for c in facts if names.last_part(c) in known.HYPERPARAMETERS]
    for column in [c for c in tuned if not table.determines(others, c)][:1]:
        yield caution(
            "pooled",
            f"Seeds that differ in {quoted(column)} were pooled. "
            f"To keep them apart, add {option('model_col', column)}.",
        )
