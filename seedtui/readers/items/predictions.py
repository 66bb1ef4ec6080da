"""A column of predictions and one of truths as numbers, with the measures that suit them."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from seedtui.data.ids import natural_key
from seedtui.errors import SeedtuiError
from seedtui.measures import Floats
from seedtui.readers.table import Table
from seedtui.wording import all_quoted, quoted, spelled

_POSITIVE = frozenset(["1", "true", "yes", "y", "positive", "pos"])


class Predicted(NamedTuple):
    truth: Floats
    values: Floats
    measures: tuple[str, ...]
    classes: tuple[str, ...] = ()


def predicted(table: Table, truth: str, prediction: str) -> Predicted:
    """For each row. Classes are numbered by their place, and of two the positive is the second."""
    is_text = prediction in table.texts and prediction not in table.misfits
    if is_text or (
        truth not in table.texts and table.is_whole(truth) and table.is_whole(prediction)
    ):
        classes = _in_order([*table.labels(truth), *table.labels(prediction)])
        if not set(table.labels(truth)) & set(table.labels(prediction)):
            raise SeedtuiError(
                f"In {table.name}, no value of {quoted(prediction)} is one of {quoted(truth)}. "
                "Spell the classes alike in both."
            )
        of_answers = ("accuracy", "f1") if _has_positive(classes) else ("accuracy",)
        numbered = (_numbered(table, column, classes) for column in (truth, prediction))
        return Predicted(next(numbered), next(numbered), of_answers, classes)
    values = table.numbers(prediction)
    is_number = truth not in table.texts or truth in table.misfits
    if is_number and table.frame[truth].nunique() > 2:
        return Predicted(table.numbers(truth), values, ("r2", "rmse", "mae", "r", "spearman"))
    classes = _in_order(table.labels(truth))
    if not _has_positive(classes):
        raise SeedtuiError(
            f"In {table.name}, {quoted(prediction)} holds numbers, but {quoted(truth)} does not "
            f"say which of {all_quoted(classes, 3)} is positive. Write it as 1, the rest as 0."
        )
    are_risks = not ((values < 0) | (values > 1)).any()
    measures = (
        ("accuracy", "roc_auc", "pr_auc", "f1", "brier") if are_risks else ("roc_auc", "pr_auc")
    )
    return Predicted(_numbered(table, truth, classes), values, measures, classes)


def _in_order(labels: list[str]) -> tuple[str, ...]:
    ordered = sorted(set(labels), key=natural_key)
    is_pair = len(ordered) == 2 and not all(map(str.isdigit, ordered))
    return tuple(sorted(ordered, key=lambda it: is_pair and it.casefold() in _POSITIVE))


def _has_positive(classes: tuple[str, ...]) -> bool:
    return len(classes) == 2 and classes[1].casefold() in _POSITIVE


def _numbered(table: Table, column: str, classes: tuple[str, ...]) -> Floats:
    codes, found = pd.factorize(table.frame[column])
    places = pd.Index(classes).get_indexer(pd.Index(map(spelled, found.tolist())))
    return np.append(places, np.nan)[codes]
