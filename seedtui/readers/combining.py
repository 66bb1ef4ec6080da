"""Makes one table of several that are Scores already, such as runs."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from seedtui.readers.unclear import UnclearRoles
from seedtui.readers.wording import listed
from seedtui.roles import Model, Roles
from seedtui.scores import ID_COLUMNS, MODEL, Scores

_ALL_ROLES = {"each_path": ID_COLUMNS}


def combined(named: Mapping[str, Scores], each_path: str | None, may_pool: bool = True) -> Scores:
    """`may_pool` is false if they are known to have been made with different settings."""
    if each_path is None and not may_pool:
        each_path = MODEL
    tables = []
    models: dict[str, Model] = {}
    for name, scores in named.items():
        table = scores.table.astype(dict.fromkeys((*ID_COLUMNS, "status", "reason"), object))
        renamed = {model: model for model in scores.models}
        if each_path is not None:
            is_lone = table[each_path].nunique() == 1
            ids = {old: name if is_lone else f"{name}: {old}" for old in table[each_path].unique()}
            table[each_path] = table[each_path].map(ids)
            renamed = ids if each_path == MODEL else renamed
        known = scores.roles.models
        models |= {new: known.get(old, Model()) for old, new in renamed.items() if new}
        tables.append(table)
    rows = pd.concat(tables, ignore_index=True)
    if (twice := rows.duplicated(list(ID_COLUMNS), keep=False)).any():
        raise UnclearRoles(
            f"{listed(named)} hold some of the same trials. "
            "Say what each stands for: add --each-path model, draw or seed.",
            rows[twice].sort_values(list(ID_COLUMNS)),
            _ALL_ROLES,
        )
    notes = [
        f"Assumed: each path is a {each_path}."
        if each_path
        else "Assumed: the paths are parts of one sweep."
    ]
    notes += [f"{name}: {note}" for name, scores in named.items() for note in scores.notes]
    if any(scores.arrays for scores in named.values()):
        notes.append("Stored predictions and splits are used only when a run is opened by itself.")
    roles = replace(_joint_roles([scores.roles for scores in named.values()]), models=models)
    return Scores.build(rows, roles, title=listed(named, 2), notes=notes)


def _joint_roles(all_roles: list[Roles]) -> Roles:
    metrics = {metric.name: metric for roles in reversed(all_roles) for metric in roles.metrics}
    order = dict.fromkeys(metric.name for roles in all_roles for metric in roles.metrics)
    pairs = {(pair.held_out, pair.shifted): pair for roles in all_roles for pair in roles.pairs}

    def union(field: str) -> tuple[Any, ...]:
        return tuple(dict.fromkeys(item for roles in all_roles for item in getattr(roles, field)))

    return Roles(
        metrics=tuple(metrics[name] for name in order),
        pairs=tuple(pairs.values()),
        reliance=union("reliance"),
        compare_on=union("compare_on") if all(roles.compare_on for roles in all_roles) else (),
        facts=tuple(fact for fact in union("facts") if fact not in metrics),
        pinned=next((roles.pinned for roles in all_roles if roles.pinned), None),
        beside=union("beside"),
        # `umap_splits` promises arrays, which are not joined.
        features=tuple(feature for feature in union("features") if feature != "umap_splits"),
    )
