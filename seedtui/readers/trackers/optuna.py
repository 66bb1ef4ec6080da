"""Optuna's SQLite file, and its `trials_dataframe`."""

import json
import math
import re
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from seedtui.data.roles import Direction
from seedtui.data.scores import FAILED, FINISHED, MISSING
from seedtui.readers import names as column_names
from seedtui.readers.names import Kind
from seedtui.readers.raw import UNNAMED, Document, RawTable
from seedtui.readers.trackers import databases, runs
from seedtui.readers.tracking import Logged, Tracker

_OBJECTIVE = re.compile(r"values?(?:_(.+))?")
_OWN = re.compile(rf"number|datetime_\w+|duration|system_attrs_.+|{UNNAMED}0")
"""A trial's number is no seed: each trial has settings of its own."""
_TABLES = {
    *("studies", "study_directions", "study_system_attributes"),
    *("trials", "trial_params", "trial_values", "trial_user_attributes"),
}
_STATUSES = {"COMPLETE": FINISHED, "FAIL": FAILED}


def _claim(folder: Path, names: Collection[str]) -> list[str]:
    return databases.written_by("Optuna", _TABLES, folder, names)


def _read(folder: Path, names: Collection[str]) -> Iterator[Logged]:
    for name in sorted(names):
        trials = databases.queried("Optuna", _TABLES, folder / name, _trials)
        above = (Path(name).stem,) if len(names) > 1 else ()
        yield from (replace(it, path=(*above, *it.path)) for it in trials)


def _trials(database: sqlite3.Connection) -> list[Logged]:
    objectives = _objectives(database)
    params, attributes, values = (defaultdict[int, dict[Any, Any]](dict) for _ in range(3))
    for trial, name, value, distribution in database.execute(
        "SELECT trial_id, param_name, param_value, distribution_json FROM trial_params"
    ):
        # A categorical value is stored as its place among the choices.
        choices = dict(json.loads(distribution)["attributes"]).get("choices")
        params[trial][str(name)] = choices[int(value)] if choices else value
    for trial, key, text in database.execute(
        "SELECT trial_id, key, value_json FROM trial_user_attributes"
    ):
        value = json.loads(text)
        if column_names.kind(f"user_attrs_{key}") is not Kind.FACT:  # Such as the seed.
            params[trial].setdefault(str(key), value)
        elif not isinstance(value, list | dict):
            attributes[trial][str(key)] = value
    for trial, objective, value in database.execute(
        "SELECT trial_id, objective, value FROM trial_values"
    ):
        values[trial][objective] = math.nan if value is None else float(value)
    rows = "trial_id, study_id, study_name, state FROM trials JOIN studies USING (study_id)"
    return [
        Logged(
            (runs.stamp(str(trial)),),
            params[trial] | {"study": str(name)},
            {objectives[study][at][0]: value for at, value in values[trial].items()},
            facts=attributes[trial],
            directions=dict(objectives[study].values()),
            status=_STATUSES.get(state, MISSING),
            reason="" if state == "COMPLETE" else f"state: {str(state).lower()}",
        )
        for trial, study, name, state in database.execute(f"SELECT {rows} ORDER BY trial_id")
    ]


def _objectives(database: sqlite3.Connection) -> dict[int, dict[int, tuple[str, Direction]]]:
    """For each study, the name and the better end of each of its objectives."""
    given = (
        "SELECT study_id, value_json FROM study_system_attributes WHERE key LIKE '%metric_names'"
    )
    named = {study: json.loads(text) for study, text in database.execute(given)}
    ends: dict[int, dict[int, Direction]] = defaultdict(dict)
    for study, at, said in database.execute(
        "SELECT study_id, objective, direction FROM study_directions"
    ):
        ends[study][at] = "higher" if said == "MAXIMIZE" else "lower"
    # What one study minimises and another maximises cannot be one score.
    are_alike = all(it == next(iter(ends.values())) for it in ends.values())

    def name(study: int, at: int) -> str:
        plain = "value" if len(ends[study]) == 1 else f"values_{at}"
        unnamed = plain if are_alike else f"{plain}_{ends[study][at]}_is_better"
        return str(named[study][at]) if study in named else unnamed

    return {it: {at: (name(it, at), end) for at, end in ends[it].items()} for it in ends}


def _recast(content: RawTable | Document, name: str) -> RawTable | None:
    if not isinstance(content, RawTable) or "number" not in content.columns:
        return None
    objectives = list(filter(None, map(_OBJECTIVE.fullmatch, content.columns)))
    kinds = runs.setting_kinds(content.columns, "params_")
    if not objectives or not kinds:
        return None
    kinds |= dict.fromkeys(filter(_OWN.fullmatch, content.columns), Kind.FACT)
    kinds |= {match[0]: Kind.SCORE for match in objectives}
    # The table does not say whether the study minimised. Only a name that the user gave can.
    unnamed = [match[0] for match in objectives if (match[1] or "0").isdigit()]
    return replace(content, kinds=kinds, directions=dict.fromkeys(unnamed))


TRACKER = Tracker(_claim, _read, _recast)
