"""The CSV that `report --format csv` writes. Its roles are known, so none is inferred."""

import re
from collections.abc import Callable
from typing import Any, get_args

import pandas as pd

from seedtui.data.design import Axis, Design, SeedIds
from seedtui.data.models import Model
from seedtui.data.scores import (
    DRAW,
    FAMILY,
    MODEL,
    MODEL_NAME,
    SEED,
    SETTINGS,
    STATUS,
    STATUSES,
    TASK,
    Scores,
)
from seedtui.readers import names
from seedtui.readers.cells import categories, numbers_of
from seedtui.readers.names import Kind
from seedtui.readers.pairing import roles_from_names
from seedtui.readers.raw import RawTable
from seedtui.readers.schema import Schema
from seedtui.wording import spelled

_PARTS = {TASK: Kind.TASK, MODEL_NAME: Kind.MODEL, FAMILY: Kind.FACT, SETTINGS: Kind.FACT}
_DESIGN = ("seed_ids", "resplit_by", "test_share", "draws_are")
_ESCAPED = re.compile(r"^'(?=\s*[=+@-])")
_SETTING = re.compile(r"(?:^|, )([^=,]+)=")


def read_export(raw: RawTable, name: str) -> tuple[Scores, Schema] | None:
    """None for any other table."""
    ids = [MODEL] * (MODEL in raw.columns) + [DRAW, SEED, STATUS]
    if list(raw.columns)[: len(ids)] != ids or not len(raw):
        return None
    has_parts = _PARTS.keys() <= raw.columns.keys()
    own = [*ids, *(_PARTS if has_parts else ()), *(c for c in _DESIGN if c in raw.columns)]
    scores = {
        _ESCAPED.sub("", c): numbers_of(cells) for c, cells in raw.columns.items() if c not in own
    }
    are_scores = has_parts or all(names.kind(c) in (Kind.SCORE, Kind.UNKNOWN) for c in scores)
    if not scores or not are_scores or any(values is None for values in scores.values()):
        return None
    rows = pd.DataFrame({column: _as_written(raw.columns[column]) for column in own})
    if not rows[STATUS].isin(STATUSES).all() or rows.duplicated(ids[:-1]).any():
        return None
    models = []
    if has_parts:
        rows[MODEL] = rows[MODEL_NAME]
        described = rows[[MODEL, FAMILY, SETTINGS]].drop_duplicates().astype(object).fillna("")
        models = [Model(one, family, _settings(text)) for one, family, text in described.to_numpy()]
    design = _design(lambda column: spelled(rows[column].iloc[0]) if column in rows else "")
    kinds = {SEED: Kind.SEED, STATUS: Kind.STATUS} | (_PARTS if has_parts else {MODEL: Kind.MODEL})
    kinds |= {DRAW: Kind.DRAW} | dict.fromkeys(scores, Kind.SCORE)
    schema = Schema(design=design)
    for column in [*own, *scores]:
        kind = (
            Kind.FACT
            if column in rows and rows[column].isna().all()
            else kinds.get(column, Kind.FACT)
        )
        schema = schema.giving([column], kind, "as seedtui exported it")
    frame = rows.drop(columns=[] if has_parts else [TASK], errors="ignore").assign(**scores)
    roles = roles_from_names(scores, are_ranked=True)
    return Scores.build(
        frame, roles, title=name, notes=raw.notes, design=design, models=models
    ), schema


def _as_written(cells: Any) -> "pd.Categorical[str]":
    codes, found = pd.factorize(pd.Series(cells))
    return categories((_ESCAPED.sub("", spelled(cell)) for cell in found.tolist()), codes)


def _settings(text: str) -> dict[str, str]:
    pieces = _SETTING.split(text)
    return dict(zip(pieces[1::2], pieces[2::2], strict=True))


def _design(cell: Callable[[str], str]) -> Design:
    share = numbers_of([cell("test_share") or "nan"])
    axes = tuple(axis for axis in get_args(Axis) if axis in cell("resplit_by").split())
    return Design(
        next((ids for ids in get_args(SeedIds) if ids == cell("seed_ids")), "seeds"),
        resplit_by=axes,
        draws_are_folds=cell("draws_are") == "folds"
        or (len(axes) == 2 and cell("seed_ids") == "repeats" and bool(cell("test_share"))),
        test_share=float(share[0]) if share is not None and 0 < share[0] < 1 else None,
    )
