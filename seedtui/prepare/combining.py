"""Makes one table of several that are Scores already, such as runs."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from seedtui.data.curves import Curves
from seedtui.data.doubts import Unanswered
from seedtui.data.endings import endings
from seedtui.data.models import Model
from seedtui.data.notes import READ_AS, UNEQUAL_STEPS, caution, remark
from seedtui.data.roles import Roles
from seedtui.data.scores import ID_COLUMNS, MODEL, RESERVED_COLUMNS, TASK, Scores
from seedtui.errors import SeedtuiError
from seedtui.prepare.finishing import judged
from seedtui.readers.options import ReadOptions
from seedtui.readers.questions import about_paths
from seedtui.wording import all_quoted, listed

_AS_THEY_ARE = "To compare their last values all the same, add --at last."


def combined(
    named: Mapping[str, Scores],
    options: ReadOptions,
    axis: str | None,
    differing: Mapping[str, Sequence[str]],
) -> Scores:
    """Runs that were made with `differing` settings lie along `axis`, unless the user says."""
    each_path = options.each_path or axis
    step_names = {scores.step_name for scores in named.values() if scores.curves}
    if len(step_names) > 1:  # Their curves cannot be joined, so short ones must be found now.
        named = {name: judged(scores, options)[0] for name, scores in named.items()}
    for name in (name for name, scores in named.items() if scores.printed):
        raise SeedtuiError(
            f"{name} holds printed summaries, which cannot be combined with other results. "
            "Open it alone."
        )
    tables = []
    models: list[Model] = []
    splits: dict[str, str] = {}
    for name, scores in named.items():
        table = scores.as_rows().astype(dict.fromkeys((*RESERVED_COLUMNS, TASK), object))
        renamed = {model: model for model in scores.model_names}
        if each_path is not None:
            is_lone = table[each_path].nunique() == 1
            ids = {old: name if is_lone else f"{name}: {old}" for old in table[each_path].unique()}
            table[each_path] = table[each_path].map(ids)
            renamed = ids if each_path == MODEL else renamed
        known = {model.name: model for model in scores.model_of.values()}
        models += [replace(known[old], name=new) for old, new in renamed.items()]
        shared = TASK if each_path == TASK else ""  # Such tasks share rows, and are not pooled.
        splits |= {new: scores.design.splits.get(old, shared) for old, new in renamed.items()}
        tables.append(table)
    rows = pd.concat(tables, ignore_index=True)
    if rows.duplicated([TASK, *ID_COLUMNS]).any():
        raise Unanswered(about_paths(f"{listed(named)} hold some of the same trials."))
    meaning = f"each path is a {each_path}" if each_path else "the paths are parts of one sweep"
    settings = [f"{name.replace('_', ' ')} ({listed(own)})" for name, own in differing.items()]
    meaning += f". They differ in {listed(settings)}" if settings else ""
    notes = [remark(READ_AS, f"Read as: {meaning}")]
    notes += [note.about(name) for name, scores in named.items() for note in scores.notes]
    if len(step_names) > 1:
        text = f"They count in {all_quoted(sorted(step_names))}, so may be unequally trained."
        notes += [] if options.at == "last" else [caution(UNEQUAL_STEPS, f"{text} {_AS_THEY_ARE}")]
    if any(scores.design.splitter for scores in named.values()):
        text = "Stored splits are described only when a run is opened by itself."
        notes.append(remark("arrays_unused", text))
    roles = _joint_roles([scores.roles for scores in named.values()])
    # The design that shares the most rows is the one that claims least.
    design = max((scores.design for scores in named.values()), key=lambda it: len(it.resplit_by))
    design = replace(design, splitter="", splits=splits)
    return Scores.build(
        rows,
        roles,
        title=listed(named, 2),
        notes=notes,
        design=design,
        models=models,
        curves=_joint_curves(list(named.values())) if len(step_names) == 1 else {},
        step_name=min(step_names, default=""),
        endings=np.concatenate(
            [endings(len(it.table)) if it.endings is None else it.endings for it in named.values()]
        ),
    ).doubting(*dict.fromkeys(doubt for scores in named.values() for doubt in scores.doubts))


def _joint_curves(everything: list[Scores]) -> dict[str, Curves]:
    nothing = np.zeros(0), np.zeros(0)
    return {
        name: Curves.joined(
            [
                scores.curves[name].of(trial) if name in scores.curves else nothing
                for scores in everything
                for trial in range(len(scores.table))
            ]
        )
        for name in dict.fromkeys(name for scores in everything for name in scores.curves)
    }


def _joint_roles(all_roles: list[Roles]) -> Roles:
    metrics = {metric.name: metric for roles in reversed(all_roles) for metric in roles.metrics}
    for metric in (metric for roles in all_roles for metric in roles.metrics):
        if metric.label != metrics[metric.name].label:  # Each run may name another split.
            metrics[metric.name] = replace(metrics[metric.name], label="")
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
    )
