"""`run table`: seeds and draws on the user's own table, with some of its rows shifted."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any, ClassVar, Self

import numpy as np

from seedtui.data.notes import Note, caution, remark
from seedtui.data.roles import PAIR_KINDS, Pair, Roles
from seedtui.data.splits import OF_SHIFT, splits_checksum
from seedtui.data.trials import Grid
from seedtui.errors import SeedtuiError
from seedtui.pipelines.learning.columns import Mask, RowLabels, find, find_all, split_lists
from seedtui.pipelines.learning.dataset import Dataset
from seedtui.pipelines.learning.estimators import NETWORK, SEEDLESS
from seedtui.pipelines.learning.features import Features
from seedtui.pipelines.learning.learners import DEFAULT_NETWORK
from seedtui.pipelines.learning.pipeline import Supervised
from seedtui.pipelines.learning.request import (
    COLUMNS,
    Request,
    TableSource,
    describe_input,
    from_settings,
    read_input,
    stored_table,
    with_molecules_of,
)
from seedtui.pipelines.learning.splitters.borrowed import SETTING, Borrowed, Lender, sides_of_draw
from seedtui.pipelines.learning.splitters.held_out import HELD_OUT, SHIFTED, HeldOutSplitter
from seedtui.pipelines.learning.splitters.shifts import Shift, columns_named, with_second
from seedtui.pipelines.learning.trials import Scorecard, reliance_on
from seedtui.pipelines.learning.uses import Uses
from seedtui.pipelines.network import NetworkSettings
from seedtui.wording import all_quoted, counted, listed, quoted

DEFAULT_DRAWS = 5

FEWEST_SHIFTED = 20
"""On fewer rows, one row moves an accuracy by more than five points."""


class TablePipeline(Supervised):
    name: ClassVar[str] = "table"

    def __init__(
        self,
        source: TableSource,
        request: Request,
        shift: Shift | Sequence[str] = (),
        *,
        shifted_data: TableSource | None = None,
        flip: Sequence[str] = (),
        swap: Sequence[str] | None = None,
        held_out_fraction: float = 0.2,
        network: NetworkSettings = DEFAULT_NETWORK,
        keep_predictions: bool = True,
        borrowed: Borrowed | None = None,
    ) -> None:
        """`shift` is as the user typed it, or as a run stored it.

        `swap` has the inputs of `flip` that were named one by one, if a run has resolved its `*`.
        """
        request = with_molecules_of(source, request)
        sources = {"table": source} | (
            {} if shifted_data is None else {"shifted_data": shifted_data}
        )
        labels = [shift.shift or ""] if isinstance(shift, Shift) else columns_named(shift)
        tables = {role: read_input(each, request, labels) for role, each in sources.items()}
        table = tables["table"]
        shift = shift if isinstance(shift, Shift) else Shift.parse(shift, table.columns)
        if (shifted_data is None) == (shift.shift is None):
            raise SeedtuiError(
                "Say which rows are shifted, with either --shift COL=VALUE or --shifted-data FILE."
            )
        reserved = (
            {}
            if shift.shift is None
            else {find(shift.shift, table.columns, "--shift"): "the shift column"}
        )
        uses = Uses(table, request, reserved=reserved, flip=flip)
        if shifted_data is None:
            shift, shifted, notes = shift.sets(table, RowLabels.of(table, uses.request.id))
            dataset = Dataset(table, uses, familiar=None if shift.in_turn else ~shifted[""])
        else:
            dataset, shifted, notes = with_second(table, tables["shifted_data"], uses)
        shifted = {name: it[dataset.kept] for name, it in shifted.items()}
        shifted = {name: rows for name, rows in shifted.items() if rows.any() or not name}
        shifted, too_small = _large_enough(shifted) if request.recipe > 2 else (shifted, [])
        self._familiar = ~shifted[""] if "" in shifted else np.ones(len(dataset.rows), np.bool_)
        if swap is None and request.recipe > 2:
            named = [it for it in split_lists(flip, uses.flip) if "*" not in it or it in uses.flip]
            swap = find_all(named, uses.flip, "--flip")
        self._flip, self._swap = uses.flip, uses.flip if swap is None else swap

        keeps = keep_predictions and (request.recipe > 1 or dataset.classes > 0)
        settings = {
            **asdict(shift),
            "flip": self._flip,
            "swap": None if swap is None else tuple(swap),
            "held_out_fraction": held_out_fraction,
            "network": asdict(network),
            "keep_predictions": keeps,
        }
        inputs = {role: describe_input(tables[role], each) for role, each in sources.items()}
        checksums = [*(it.checksum for it in inputs.values()), *dataset.departures()]
        checksums += shifted if too_small and shift.in_turn else ()
        checksum = splits_checksum(asdict(dataset.request) | settings, OF_SHIFT, checksums)
        if borrowed:
            checksum = borrowed.checksum if isinstance(borrowed, Lender) else borrowed["checksum"]
            settings[SETTING] = {"checksum": checksum}
        self._splitter = splitter = HeldOutSplitter(
            dataset, shifted, held_out_fraction, keeps, settings, checksum
        )
        if isinstance(borrowed, Lender):
            for draw in self.draws(borrowed.grid.draws):
                splitter.borrowed[draw] = sides_of_draw(
                    dataset, splitter.shifted_in(draw), borrowed, draw
                )
        if not splitter.in_turn:
            dataset.left_out["a copy or their id among the shifted rows"] = splitter.parted

        threshold, rare = dataset.rare_class(self._familiar)
        card = _scorecard(dataset, is_rare=bool(rare), keeps=keeps)
        notes = [*rare, *too_small, *notes, *network.notes]
        super().__init__(dataset, inputs, splitter, card, notes, network, threshold=threshold)
        self.score_roles()

    @classmethod
    def restore(cls, settings: Mapping[str, Any], sources: Mapping[str, str]) -> Self:
        return cls(
            stored_table(sources),
            from_settings(Request, settings),
            from_settings(Shift, settings),
            shifted_data=sources.get("shifted_data"),
            flip=settings["flip"],
            swap=settings.get("swap"),
            held_out_fraction=settings["held_out_fraction"],
            network=NetworkSettings(**settings["network"]),
            keep_predictions=settings["keep_predictions"],
            borrowed=settings.get(SETTING),
        )

    def score_roles(self) -> Roles:
        card = self.card
        pairs = [
            Pair(
                card.name(HELD_OUT, measure),
                card.name(SHIFTED, measure),
                PAIR_KINDS if measure == card.measures[0] else ("gap", "spread_ratio"),
            )
            for measure in card.measures
        ]
        ways = (True, False) if card.counts_probability else (False,)
        reliance = [reliance_on(name, in_probability=way) for way in ways for name in self._flip]
        if len({metric.name for metric in reliance}) < len(reliance):
            raise SeedtuiError("--flip: rename the column whose name ends in _probability.")
        return Roles(
            metrics=(*card.metrics, *reliance),
            pairs=tuple(pairs),
            reliance=tuple(metric.name for metric in reliance[: len(self._flip)]),
            compare_on=(pairs[0].shifted, pairs[0].held_out),
        )

    def draws(self, asked: Sequence[int] | None) -> tuple[int, ...]:
        if not self._splitter.in_turn:
            return tuple(asked or range(1, DEFAULT_DRAWS + 1))
        sites = len(self._splitter.shifted)
        if asked and not set(asked) <= set(range(1, sites + 1)):
            raise SeedtuiError(
                f"--shift leaves each of {sites} values out in turn, so the draws are 1 to "
                f"{sites}. Leave --draws out."
            )
        return tuple(asked or range(1, sites + 1))

    def notes(self, grid: Grid) -> Sequence[Note]:
        notes = [*super().notes(grid), *self._notes_on_flips()]
        if seedless := ", ".join(it for it in self._families(grid) if it in SEEDLESS):
            text = f"No seed changes {seedless}, so only draws move the scores."
            notes.append(remark("seedless", text))
        return notes

    def _usual_models(self) -> tuple[str, ...]:
        return (NETWORK,)

    def _flips(self, features: Mapping[str, Features]) -> Mapping[str, tuple[float, ...]]:
        return {
            name: each.two_values(name, self._familiar) if name in self._swap else ()
            for each in features.values()
            for name in self._flip
            if name in each.sources
        }

    def _notes_on_flips(self) -> list[Note]:
        encoded = self.dataset.encoded
        flips = self._flips({COLUMNS: encoded}) if encoded else {}
        effect = (
            "the share of held-out rows whose prediction flips"
            if self.dataset.classes
            else "the mean move of a held-out prediction, in SDs of the training target,"
        )
        ways = {
            "its two values are swapped": [name for name, two in flips.items() if two],
            "it is moved by one fixed permutation": [name for name in flips if not flips[name]],
        }
        return [
            remark("reliance", f"Reliance on {all_quoted(names)} is {effect} when {how}.")
            for how, names in ways.items()
            if names
        ]


def _large_enough(shifted: dict[str, Mask]) -> tuple[dict[str, Mask], list[Note]]:
    """Without the sites that are too small to score. A set that the user chose gets a caution."""
    small = {name: int(rows.sum()) for name, rows in shifted.items() if rows.sum() < FEWEST_SHIFTED}
    if not small:
        return shifted, []
    if "" in small:
        text = (
            f"Only {counted(small[''], 'row')} can be shifted, so shifted scores are mostly chance."
        )
        return shifted, [caution("few_shifted", text)]
    if len(shifted) - len(small) < 2:
        raise SeedtuiError(
            f"--shift: {len(small)} of {len(shifted)} sites have under {FEWEST_SHIFTED} rows, too "
            "few to score. Shift several together, as in --shift COL=A,B, or use `run cv --group`."
        )
    each = (f"{quoted(name)} ({count})" for name, count in small.items())
    text = (
        f"Set aside {counted(len(small), 'site')} of under {FEWEST_SHIFTED} rows, too few to "
        f"score. Their rows still train: {listed(each, 12)}."
    )
    large = {name: rows for name, rows in shifted.items() if name not in small}
    return large, [caution("small_sites", text)]


def _scorecard(dataset: Dataset, *, is_rare: bool, keeps: bool) -> Scorecard:
    is_current = dataset.request.recipe > 1
    measures = ["accuracy", "roc_auc"] if dataset.classes else ["r2", "rmse", "mae"]
    plain = measures[0]
    if is_rare:
        measures.reverse()
    telling = measures[0] if dataset.request.recipe > 2 else plain
    if dataset.classes and is_current:
        measures.append("brier")
    return Scorecard(
        {HELD_OUT: "held-out", SHIFTED: "shifted"},
        measures,
        plain=plain,
        against_guessing=telling if is_current else None,
        counts_probability=is_rare,
        keeps_values=keeps and is_current,
        keeps_answers=keeps and dataset.classes == 2,
    )
