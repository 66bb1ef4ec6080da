"""What each column of the user's table is for."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from seedtui.data.notes import Note, caution, remark
from seedtui.errors import SeedtuiError
from seedtui.pipelines.learning import molecules
from seedtui.pipelines.learning.columns import (
    as_numbers,
    coded,
    find,
    find_all,
    holds_numbers,
    split_lists,
)
from seedtui.pipelines.learning.features import MOST_CATEGORIES
from seedtui.pipelines.learning.molecules import DESCRIPTORS, MORGAN
from seedtui.pipelines.learning.request import COLUMNS, Request
from seedtui.pipelines.learning.targets import holds_relations
from seedtui.readers.options import option
from seedtui.wording import all_quoted

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_ID_WORDS = {"id", "uid", "uuid", "guid", "mrn", "idx", "identifier", "molregno"}
_ID_WORDS_IF_DISTINCT = {"name", "num", "number", "no", "nr", "row", "index", "key", "unnamed"}
_PEOPLE = {"patient", "subject", "participant", "person", "donor", "animal", "speaker"}
_PERSONS_ID = re.compile(
    rf"(?:\w* )?(?:mrn|pid|(?:{'|'.join(sorted(_PEOPLE))}"
    r"|u?subj|pat|pt|mouse|user|customer|student) ?"
    r"(?:u?id|identifier|no|nr|nbr|num|number|code|name|key))"
)
_PLACES = {"hospital", "site", "ward", "clinic", "centre", "center", "assay", "target", "type"}
_MOST_PLACES, _MOST_ROWS_AN_ID = 15, 50
_RELATION_WORDS = {"relation", "qualifier", "operator", "modifier", "prefix", "sign", "standard"}
_FREE_TEXT = "text with too many values to be categories"


class Uses:
    """The target, the ids and the inputs. Making one checks the request against the table.

    `reserved` gives the columns that the splitter takes, each with what to call it. With
    `numbers_only`, text is an input only where `--features` names it, as then an id may be too.
    """

    def __init__(
        self,
        table: pd.DataFrame,
        asked: Request,
        *,
        reserved: Mapping[str, str] | None = None,
        flip: Sequence[str] = (),
        numbers_only: bool = False,
    ) -> None:
        names, reserved = table.columns, reserved or {}
        smiles = None if asked.smiles is None else find(asked.smiles, names, "--smiles")
        group = None if asked.group is None else find(asked.group, names, "--group")
        target = find(asked.target or _only_target(table, smiles), names, "--target")
        request = replace(asked, smiles=smiles, representation=_representation(asked))
        never: dict[str | None, str] = {smiles: "the column of SMILES", group: "the group column"}
        never.update(reserved.items())
        if target in never:
            raise SeedtuiError(f"--target: {target!r} is {never[target]}. Predict another.")
        never[target] = "the target"
        free = [name for name in names if name not in never]
        self.relations = _relations_of(target, table, free) if asked.recipe > 2 else None
        """The column that says which of the target's values are only bounds."""
        never.setdefault(self.relations, "the target's column of relations")
        if asked.raw and smiles in asked.features:
            del never[smiles]

        offered = [name for each in request.feature_sets for name in _offered(table, each)]
        may_name_rows = find_all(asked.features, offered, "--features") if numbers_only else ()
        id_column = _id_column(table, asked.id, [*filter(None, never), *may_name_rows])
        if id_column not in may_name_rows:
            never.setdefault(id_column, "the id column")
        self.people = [name for name in free if _names_people(table[name])]
        self.tying, loose = _ids_that_repeat(table, free, id_column, self.people, smiles)
        """The columns of ids whose rows stay on one side, though --group does not name them."""
        self.described = [
            name
            for name in names
            if name not in (id_column, *reserved) and not looks_like_id(table[name])
        ]
        """What a row and its copy agree on."""
        if COLUMNS not in request.feature_sets:
            never = {}  # A descriptor may be called what a column is.
        self.request = replace(
            request,
            target=target,
            group=group,
            id=id_column,
            features=find_all(asked.features, offered, "--features", spared=never),
            drop=find_all(asked.drop, dict.fromkeys([*offered, *names]), "--drop"),
        )
        for flag, each in (
            ("--features", self.request.features),
            ("--flip", find_all(flip, offered, "--flip", spared=never)),
        ):
            for name in filter(never.__contains__, each):
                raise SeedtuiError(f"{flag}: {name!r} is {never[name]}, so it is never an input.")

        self.notes: list[Note] = [] if group else [_on_repeats(table[it]) for it in loose[:1]]
        self.own_columns: list[str] = []
        """The inputs of an estimator that takes the table as it is. Free text is among them."""
        self.inputs = {each: self._wanted(_offered(table, each)) for each in request.feature_sets}
        """By feature set."""
        if COLUMNS in self.inputs:
            # A column that is named becomes an input. A bare * means those that are anyway.
            named_flips = [it for it in flip if it != "*" or asked.recipe == 1]
            named_flips = list(find_all(named_flips, offered, "--flip", spared=never))
            self._choose(table, [*filter(None, [*never, id_column])], named_flips, numbers_only)
        if not all(found or self.own_columns for found in self.inputs.values()):
            raise SeedtuiError("--drop leaves no features. Drop fewer.")
        inputs = dict.fromkeys(name for each in self.inputs.values() for name in each)
        self.flip = find_all(flip, offered, "--flip", spared=set(offered) - set(inputs))
        for name in set(self.flip) - set(inputs):
            raise SeedtuiError(f"--flip: {name!r} is not an input. Check --drop and --features.")
        if id_column is not None:
            self.notes.append(remark("id", f"{id_column!r} names the rows, and is not an input."))

    def _wanted(self, offered: Sequence[str]) -> list[str]:
        """A feature set of which --features names nothing stays whole."""
        chosen, dropped = set(self.request.features), set(self.request.drop)
        named = [name for name in offered if name in chosen] or offered
        return [name for name in named if name not in dropped]

    def _choose(
        self, table: pd.DataFrame, never: list[str], flip: Sequence[str], numbers_only: bool
    ) -> None:
        taken = [*never, *table.columns.difference(self.inputs[COLUMNS])]
        keep = (*self.request.features, *flip)
        if self.request.recipe > 2 and not self.request.independent:
            taken += [name for name in self.tying if name not in keep]
        inputs, left_out = choose_columns(table, taken, text_too=not numbers_only, keep=keep)
        own = {*inputs, *left_out.get(_FREE_TEXT, ())}
        self.own_columns = [name for name in table.columns if name in own]
        if self.request.raw:
            inputs = [name for name in inputs if _objection(table[name], True) != _FREE_TEXT]
            left_out.pop(_FREE_TEXT, None)
        hints = [
            f"To describe the molecules in {name!r} instead, pass {option('smiles', name)}."
            for name in table.columns
            if "smiles" in name.casefold() and self.request.smiles is None
        ][:1]
        used = self.own_columns if self.request.raw else inputs
        if not used:
            what = "column of numbers" if numbers_only else "column"
            advice = hints[0] if hints else "Name some with --features."
            raise SeedtuiError(f"No {what} is left to use as an input. {advice}")
        self.inputs[COLUMNS] = inputs
        self.notes.append(remark("inputs", f"The inputs are {all_quoted(used, 20)}."))
        self.notes += [
            remark("not_inputs", f"Not used as inputs ({why}): {all_quoted(names)}.")
            for why, names in left_out.items()
        ]
        self.notes += [remark("smiles_unused", hint) for hint in hints]


def _representation(asked: Request) -> str | None:
    if asked.smiles is None:
        if asked.representation is not None:
            raise SeedtuiError(
                "--representation describes molecules. Name their column with --smiles."
            )
        return None
    molecules.require_rdkit()
    names = split_lists([asked.representation or ""], ()) or [DESCRIPTORS]
    known = (DESCRIPTORS, MORGAN, COLUMNS)
    return ",".join(dict.fromkeys(find(it, known, "--representation", "such set") for it in names))


def _offered(table: pd.DataFrame, feature_set: str) -> tuple[str, ...]:
    return tuple(table.columns) if feature_set == COLUMNS else molecules.feature_names(feature_set)


def _only_target(table: pd.DataFrame, smiles: str | None) -> str:
    """A column called `target`, or the one column of numbers beside the molecules."""
    numeric, _ = choose_columns(table, [], text_too=False)
    if smiles is not None and len(numeric) == 1:
        return numeric[0]
    if "target" in table:
        return "target"
    others = [name for name in table if name != smiles and not looks_like_id(table[name])]
    if smiles is not None and len(others) == 1:
        return str(others[0])
    if smiles is not None and not others:
        raise SeedtuiError(
            "The molecules have no measured value to predict. Give each an activity or a "
            "property: a field after its name in a .smi, a data item in an .sdf, or a column."
        )
    choices = all_quoted(numeric or table.columns, 30)
    raise SeedtuiError(f"Name the column to predict with --target. Choose from {choices}.")


def choose_columns(
    table: pd.DataFrame, taken: Iterable[str], *, text_too: bool, keep: Sequence[str] = ()
) -> tuple[list[str], dict[str, list[str]]]:
    """The columns that make sensible inputs, and by reason those that do not."""
    chosen: list[str] = []
    left_out: dict[str, list[str]] = {}
    for name in table.columns.difference(list(taken), sort=False):
        if name not in keep and (reason := _objection(table[name], text_too)):
            left_out.setdefault(reason, []).append(name)
        else:
            chosen.append(name)
    return chosen, left_out


def _objection(column: "pd.Series[str]", text_too: bool) -> str | None:
    if looks_like_id(column):
        return "they look like ids"
    if holds_numbers(column):
        return None if np.isfinite(as_numbers(column)).any() else "they are empty"
    if not text_too:
        return "they hold text"
    codes, texts = coded(column)
    values = set(texts if (codes < 0).any() else texts[:-1])
    if len(values) > min(MOST_CATEGORIES, max(len(column) / 2, 2)):
        return _FREE_TEXT
    return None


def looks_like_id(column: "pd.Series[Any]") -> bool:
    words = _words(column.name)
    if has_fractions(column):
        return False
    if _ID_WORDS & {*words[:1], *words[-1:]}:
        return True
    if not column.iloc[:100].is_unique or not column.is_unique or column.hasnans:
        return False
    if not str(column.name).strip() or _ID_WORDS_IF_DISTINCT & set(words[-1:]):
        return True
    numbers = np.sort(as_numbers(column))
    return any(np.array_equal(numbers, np.arange(len(numbers)) + first) for first in (0, 1))


def _id_column(table: pd.DataFrame, request: str | None, taken: Iterable[str]) -> str | None:
    """The requested column, or else the first that looks like an id and never repeats."""
    if request is not None:
        return find(request, table.columns, "--id")
    free = table.columns.difference(list(taken), sort=False)
    return next((n for n in free if table[n].is_unique and looks_like_id(table[n])), None)


def _names_people(column: "pd.Series[Any]") -> bool:
    """As `patient_id` does, and `subject` unless it holds a few words such as maths and art."""
    name = " ".join(_words(column.name))
    if name in _PEOPLE:
        values = coded(column)[1][:-1]
        fewest = 4 if all(re.search(r"\d", value) for value in values) else _MOST_PLACES
        return len(values) > fewest and not has_fractions(column)
    return bool(_PERSONS_ID.fullmatch(name)) and column.nunique() > 1 and not has_fractions(column)


def _ids_that_repeat(
    table: pd.DataFrame,
    free: list[str],
    id_column: str | None,
    people: list[str],
    smiles: str | None,
) -> tuple[list[str], list[str]]:
    """Those that tie rows together, and those that may name only a place or a kind."""
    others = []
    for name in (name for name in free if name not in people):
        if name == id_column or (
            looks_like_id(table[name]) and table[name].nunique() > _MOST_PLACES
        ):
            # Copies of a molecule stay together anyway.
            rows = table if smiles is None else table.drop_duplicates([name, smiles])
            others += [] if rows[name].dropna().is_unique else [name]
    likely = [
        name
        for name in sorted(others, key=lambda name: -table[name].nunique())
        if not _PLACES.intersection(_words(name))
        and table[name].count() <= _MOST_ROWS_AN_ID * table[name].nunique()
    ]
    tying = [*(people or likely[:1]), *(name for name in others if name == id_column)]
    return list(dict.fromkeys(tying)), [name for name in others if name not in tying]


def _on_repeats(ids: "pd.Series[Any]") -> Note:
    text = (
        f"Ids repeat in {ids.name!r} ({ids.dropna().duplicated(keep=False).sum():,} of "
        f"{len(ids):,} rows), so a model may be scored on those that it trained on. "
        f"Pass {option('group', str(ids.name))}."
    )
    return caution("repeated_ids", text)


def _relations_of(target: str, table: pd.DataFrame, free: list[str]) -> str | None:
    """The column of `=` and `>` that is named after the target, or else after no other column."""

    def stem(name: str) -> set[str]:
        return set(re.findall(r"[^\W_]+", name.casefold())) - _RELATION_WORDS

    def likeness(name: str, other: str) -> tuple[int, int]:
        return len(stem(name) & stem(other)), -len(stem(other) - stem(name))

    found = [name for name in free if holds_relations(table[name])]
    others = [name for name in table.columns if name not in found]
    own = [
        name
        for name in found
        if (best := max(likeness(name, it) for it in others)) == likeness(name, target)
        or not best[0]
    ]
    place = list(table.columns).index
    return max(
        own,
        key=lambda it: (likeness(it, target), -abs(place(target) - 0.5 - place(it))),
        default=None,
    )


def has_fractions(column: "pd.Series[Any]") -> bool:
    return holds_numbers(column) and bool(
        (np.nan_to_num(as_numbers(column), posinf=0, neginf=0) % 1).any()
    )


def _words(name: object) -> list[str]:
    return [word.casefold() for word in _WORD.findall(str(name))]
