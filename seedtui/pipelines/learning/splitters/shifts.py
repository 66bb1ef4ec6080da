"""Which rows of a table are shifted, as `--shift` or `--shifted-data` says it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from seedtui.data.ids import natural_key
from seedtui.data.notes import Note, remark
from seedtui.errors import SeedtuiError
from seedtui.pipelines.learning.columns import (
    Mask,
    RowLabels,
    as_text,
    either,
    find,
    holds_numbers,
    in_one_spelling,
    rows_holding,
)
from seedtui.pipelines.learning.dataset import Dataset
from seedtui.pipelines.learning.dates import rows_where
from seedtui.pipelines.learning.request import COLUMNS, MOST_LABELS, respelled
from seedtui.pipelines.learning.targets import Target, holds_bounds
from seedtui.pipelines.learning.uses import Uses
from seedtui.wording import all_quoted, counted

_COMPARISON = re.compile(r"(.+?)\s*([<>]=?)\s*(.+)")


@dataclass(frozen=True)
class Shift:
    """Which rows are shifted. A column with no values has each of its values shifted in turn."""

    shift: str | None = None
    shift_values: tuple[str, ...] = ()
    comparison: str | None = None

    @classmethod
    def parse(cls, requests: Sequence[str], names: Iterable[str]) -> "Shift":
        """From every `COL=VALUE[,VALUE]`, or one `COL>=BOUND`, or one `COL`."""
        each = [_parsed(text, list(names)) for text in requests]
        if len(columns := list(dict.fromkeys(it.shift for it in each))) > 1:
            raise SeedtuiError(
                f"--shift takes one column, not {all_quoted(columns)}. For any other choice of "
                "rows, put them in a file for --shifted-data."
            )
        if len(each) == 1:
            return each[0]
        if not all(it.shift_values and not it.comparison for it in each):
            raise SeedtuiError(
                "Only --shift COL=VALUE can be repeated. For any other choice of rows, put them in "
                "a file for --shifted-data."
            )
        values = tuple(value for it in each for value in it.shift_values)
        return cls(columns[0] if columns else None, values)

    @property
    def in_turn(self) -> bool:
        return self.shift is not None and not self.shift_values

    def sets(
        self, table: pd.DataFrame, rows: RowLabels
    ) -> tuple["Shift", dict[str, Mask], list[Note]]:
        """The shift as the table spells it, its sets of rows by name, and notes on them."""
        column, shift = table[self.shift], self
        text = as_text(column)
        if self.in_turn:
            text = in_one_spelling(text)
            values = sorted(set(text) - {""}, key=natural_key)
            if not 2 <= len(values) <= MOST_LABELS:
                raise SeedtuiError(
                    f"--shift: {self.shift!r} has {counted(len(values), 'value')}, and leaving "
                    f"each out in turn takes 2 to {MOST_LABELS}. Choose the shifted rows, as in "
                    f"{self.shift}=A or '{self.shift}>=65'."
                )
            sets, notes = {value: text == value for value in values}, []
        else:
            if self.comparison:
                (bound,) = self.shift_values
                shifted = rows_where(column, rows, self.comparison, bound)
                which = f"{self.comparison} {bound}"
            else:
                shifted = rows_holding(column, self.shift_values, "--shift")
                shift = Shift(self.shift, tuple(sorted(set(text[shifted]))))
                which = either(shift.shift_values)
            sets = {"": shifted}
            notes = [
                remark("shift", f"The shifted rows are those whose {self.shift!r} is {which}.")
            ]
        if blank := rows[text == ""]:
            count = counted(len(blank), "row")
            note = f"{self.shift!r} is blank in {count}, taken as not shifted: {blank}."
            notes.append(remark("blank_shift", note))
        return shift, sets, notes


def columns_named(requests: Sequence[str]) -> list[str]:
    """What may be the shift's column, before the table's names are known."""
    return [part.strip() for text in requests for part in (text, re.split("[<>=]", text)[0])]


def _parsed(text: str, names: list[str]) -> Shift:
    folded = {name.strip().casefold() for name in names}
    column, equals, values = text.partition("=")
    if text.strip().casefold() in folded:
        return Shift(find(text, names, "--shift"))
    if column.strip().casefold() not in folded and (found := _COMPARISON.fullmatch(text)):
        return Shift(find(found[1], names, "--shift"), (found[3],), found[2])
    if not column or (equals and not values):
        raise SeedtuiError(f"Cannot read --shift {text!r}. Write COL=VALUE, as in hospital=B.")
    return Shift(find(column, names, "--shift"), (values,) if values else ())


def with_second(
    first: pd.DataFrame, second: pd.DataFrame, uses: Uses
) -> tuple[Dataset, dict[str, Mask], list[Note]]:
    """A second table as the shifted set: its rows go under the first's, spelt the same way."""
    request = uses.request
    both, shifted = _stacked(first, second, uses), np.arange(len(first) + len(second)) >= len(first)
    early = RowLabels.of(first, request.id or request.group)
    late = RowLabels.of(second, early.id_column if early.id_column in second else None)
    numbers, ids = np.r_[early.numbers, late.numbers], np.r_[early.ids, late.ids]
    rows = RowLabels(numbers, ids, early.id_column, shifted)
    dataset = Dataset(both, uses, rows=rows, familiar=~shifted)
    _check_classes(dataset.target, both[request.target], shifted)
    return (
        dataset,
        {"": shifted},
        [remark("shift", "The shifted rows are those of the second file.")],
    )


def _stacked(first: pd.DataFrame, second: pd.DataFrame, uses: Uses) -> pd.DataFrame:
    request = uses.request
    values = [request.target or "", *uses.inputs.get(COLUMNS, ())]
    needed = [*values, *filter(None, [request.smiles, request.group])]
    if absent := [name for name in needed if name not in second]:
        raise SeedtuiError(
            f"--shifted-data lacks {all_quoted(absent)}, which the first table has. Add them to "
            "it, or leave inputs out with --drop."
        )
    for name in values:
        kinds = {holds_numbers(it[name]) or holds_bounds(it[name]) for it in (first, second)}
        if len(kinds) > 1 and second[name].notna().any():
            raise SeedtuiError(
                f"{name!r} holds numbers in one file and text in the other. Write it the same way "
                "in both, or leave it out with --drop."
            )
    # Other ids, such as row numbers, start again in each file.
    shared = second.columns.intersection(
        [*needed, *uses.described, *uses.own_columns, *uses.people]
    )
    both = pd.concat([first, second[shared]], ignore_index=True)
    for name in values:
        if not holds_numbers(both[name]):
            text = as_text(both[name])
            is_familiar = pd.Series(text).isin(text[: len(first)])
            both[name] = np.where(is_familiar, text, in_one_spelling(text))
    both.attrs["notes"] = (*first.attrs.get("notes", ()), *second.attrs.get("notes", ()))
    return respelled(both, request)


def _check_classes(target: Target, column: "pd.Series[str]", shifted: Mask) -> None:
    """A class that the second file calls something else would silently count as another."""
    if holds_numbers(column) or holds_bounds(column):
        return
    labels = in_one_spelling(as_text(column))
    strangers = set(labels[shifted & target.known]) - set(labels[~shifted])
    if unexplained := sorted(strangers - set(target.positive)):
        raise SeedtuiError(
            f"The target {target.name!r} is {either(unexplained)} only in --shifted-data. "
            "Write its classes the same way in both files."
        )
