"""Which rows count: each needs a seed, and two that claim one trial are never averaged."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from seedtui.data.doubts import Unanswered
from seedtui.data.notes import Note, remark
from seedtui.readers.applying.metrics import Observed
from seedtui.readers.names import Kind
from seedtui.readers.options import ReadOptions
from seedtui.readers.questions import about_clash
from seedtui.readers.raw import free_name
from seedtui.readers.schema import Schema
from seedtui.readers.statuses import FINISHED_CODE, Outcomes
from seedtui.readers.table import Table
from seedtui.wording import counted, quoted


def with_a_seed_each(table: Table, schema: Schema) -> tuple[Table, Schema]:
    if schema.numbers_rows:
        # Each model gets numbers of its own, since nothing says that its rows pair with another's.
        turns = _turns(table.groups(schema.of_value))
        trials = table.numbered(schema.of_trial).codes.astype(np.int64) * (turns.max() + 1) + turns
        column = free_name("row", table.columns)
        numbered = table.having({column: pd.factorize(trials)[0] + 1})
        return numbered, schema.giving([column], Kind.SEED, "numbers the rows")
    table = _with_settings_filled_in(table, schema)
    if schema.seed is None or not table.frame[schema.seed].hasnans:
        return table, schema
    # They may be averages. A model that has no seed at all, such as a baseline, stays.
    blank = table.frame[schema.seed].isna().to_numpy()
    if schema.of_model:
        models = table.groups(schema.of_model)
        is_named = table.frame[schema.of_model].notna().any(axis=1).to_numpy()
        blank = blank & ~(is_named & _are_scored(table, schema) & ~np.isin(models, models[~blank]))
    if blank.any():
        rows = f"{counted(blank.sum(), 'row')} with no {quoted(schema.seed)}"
        table = table.only(~blank).noting(
            remark("no_seed", f"Left out {rows}: {table.places(blank)}.")
        )
    return table, schema


def _turns(groups: NDArray[Any]) -> NDArray[Any]:
    return pd.Series(groups).groupby(groups).cumcount().to_numpy()


def _are_scored(table: Table, schema: Schema) -> NDArray[np.bool_]:
    return table.frame[schema.of(Kind.SCORE)].notna().any(axis=1).to_numpy()


def _with_settings_filled_in(table: Table, schema: Schema) -> Table:
    """A trial that wrote nothing lacks some settings. It takes those that its fellows share."""
    frame, described = table.frame, [*schema.of_model, *schema.of(Kind.DRAW)]
    gaps = [column for column in described if frame[column].hasnans]
    if not gaps or (scored := _are_scored(table, schema)).all():
        return table
    groups = table.groups(column for column in described if not frame[column][~scored].hasnans)
    filled = {}
    for column in gaps:
        fellows = frame[column][scored].groupby(groups[scored])
        agreed = fellows.first()[fellows.nunique(dropna=False) == 1].reindex(groups)
        filled[column] = (
            frame[column].where(scored | frame[column].notna(), agreed.to_numpy()).array
        )
    return table.having(filled)


def one_for_each_trial(table: Table, schema: Schema, options: ReadOptions) -> Table:
    """Without the attempts that were run again and then finished, or that `keep` passes over."""
    origin, steps = table.raw.origin, schema.of(Kind.STEP)
    of_attempt = [*schema.of_trial, *([] if origin else schema.of(Kind.PART))]
    if schema.of(Kind.STATUS) and (origin or not steps):
        finished = Outcomes.of(table, schema).status == FINISHED_CODE
        trials = table.groups(of_attempt)
        if (retried := ~finished & np.isin(trials, trials[finished])).any():
            text = (
                f"Left out what did not finish but was run again and did: {table.places(retried)}."
            )
            table = table.only(~retried).noting(remark("retried", text))
    if options.keep is None:
        return table
    attempts = pd.Series(table.groups([origin]) if origin else np.zeros(len(table.frame)))
    table_kept = table.only(_is_kept(attempts, table.groups(schema.of_trial), options.keep))
    curves = table_kept.groups([*schema.of_trial, *schema.of(Kind.PART)])
    if steps:
        moves = pd.Series(table_kept.numbers(steps[0])).groupby(curves).diff()
        repeats = _turns(table_kept.groups(schema.of_value))
        attempts = (moves < 0).groupby(curves).cumsum() * (repeats.max() > 0)
        table_kept = table_kept.only(_is_kept(attempts, curves, options.keep))
    else:
        table_kept = table_kept.only(_is_kept(pd.Series(_turns(curves)), curves, options.keep))
    if lost := len(table.frame) - len(table_kept.frame):
        text = f"Kept each trial's {options.keep} run, and left out {counted(lost, 'row')}."
        return table_kept.noting(remark("kept", text))
    return table


def _is_kept(attempts: "pd.Series[Any]", groups: NDArray[Any], keep: str) -> NDArray[np.bool_]:
    return (attempts == attempts.groupby(groups).transform(keep)).to_numpy()  # type: ignore[call-overload,no-any-return]


def checked_for_clashes(
    table: Table, schema: Schema, observed: Mapping[str, Observed], options: ReadOptions
) -> list[Note]:
    if table.count(schema.of_value) == len(table.frame) or options.keep:
        return []
    moments, origin = table.groups(schema.of_value), table.raw.origin
    copies = np.zeros(len(moments), bool)
    for metric, (_, rows, values) in observed.items():
        found = pd.DataFrame({"moment": moments[rows], "value": values}, index=rows).dropna()
        if origin and schema.of(Kind.STEP):
            # A log that resumed from a checkpoint repeats its steps, and the later line is true.
            logs = table.groups([origin])[found.index]
            found = found[~found.assign(log=logs).duplicated(["moment", "log"], keep="last")]
        is_copy = found.duplicated()
        copies[found.index[is_copy]] = True
        clashing = found[~is_copy].loc[lambda kept: kept["moment"].duplicated(keep=False)]
        if len(clashing):
            raise Unanswered(about_clash(table, schema, metric, clashing))
    text = (
        f"Counted once {counted(copies.sum(), 'row')} that repeat an earlier trial and its scores"
    )
    return [remark("copies", f"{text}: {table.places(copies)}.")] if copies.any() else []
