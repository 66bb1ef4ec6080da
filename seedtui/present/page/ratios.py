"""Held-out against shifted, in numbers that can be checked by hand."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from seedtui.analysis.digits import number
from seedtui.analysis.finding import Finding
from seedtui.data.arrays import SIDES
from seedtui.data.ids import NO_ID
from seedtui.data.roles import Pair
from seedtui.present.blocks import Block, Heading
from seedtui.present.numbers import effect, spread_decimals
from seedtui.present.page.summaries import table_of_draws
from seedtui.present.tables import Cell, Column, Number, Span, TableBlock
from seedtui.present.view import View

MOST_DRAWS = 24
MOST_PAIRS = 8


class _Row(NamedTuple):
    name: str
    ratio: Finding
    correlation: Finding | None
    draw: int

    def detail(self, name: str) -> float:
        return float(self.ratio.effects.details[name][self.draw])


def ratios(view: View) -> Iterator[Block]:
    analysis = view.analysis
    if analysis.one_draw:
        yield from _by_pair(view)
        return
    models = view.some(analysis.models, 2 if len(analysis.draws) <= 8 else 1)
    most = len(analysis.draws) if view.full else MOST_DRAWS
    tables = [
        (model, table)
        for pair in (analysis.pairs if view.full else [view.pair])
        for model in models
        if (table := draws_table(view, model, pair, most))
    ]
    for model, table in tables:
        yield Heading("Draws" + f" of {model}" * (len(analysis.models) > 1))
        yield table
        yield from view.rest(len(analysis.draws), len(table.rows), "draw")
    if not tables:
        yield Heading("Draws")
        yield from table_of_draws(view, models, view.leading_metrics, MOST_DRAWS)
    yield from view.rest(len(analysis.models), len(models), "model")


def _by_pair(view: View) -> Iterator[Block]:
    analysis = view.analysis
    pairs = analysis.pairs
    several_held_out = len({pair.held_out for pair in pairs}) > 1
    rows = []
    for pair in pairs:
        name = analysis.words(pair.shifted)
        name += f" / {analysis.words(pair.held_out)}" if several_held_out else ""
        for model in analysis.models:
            ratio = view.finding("spread_ratio", pair, model)
            if ratio and ratio.effects.n[0] > 1:
                label = model if model and len(pairs) == 1 else view.of_model(model, name)
                rows.append(_Row(label, ratio, view.finding("correlation", pair, model), 0))
    if not rows:
        return
    shown = view.some(rows, MOST_PAIRS)
    held_out = "held out" if several_held_out else analysis.words(pairs[0].held_out)
    shifted = "shifted" if len(pairs) > 1 else analysis.words(pairs[0].shifted)
    yield Heading("Ratios of spreads")
    yield TableBlock(
        *_table(view, "", (held_out, shifted), shown), _sizes_caveat(view, shown[0].ratio)
    )
    yield from view.rest(len(rows), len(shown), "ratio")


def draws_table(view: View, model: str, pair: Pair | None, most: int) -> TableBlock | None:
    """Of more than `most` draws, it has the first and those at either extreme."""
    analysis, ratio = view.analysis, pair and view.finding("spread_ratio", pair, model)
    if not (pair and ratio and analysis.seeds_varied and most):
        return None
    draws, correlation = ratio.effects.draws, view.finding("correlation", pair, model)
    shown = (
        range(len(draws)) if len(draws) <= most else _extreme_and_first(most, ratio, correlation)
    )
    sides = analysis.words(pair.held_out), analysis.words(pair.shifted)
    columns, rows = _table(
        view, view.draw_noun, sides, [_Row(draws[i], ratio, correlation, i) for i in shown]
    )
    for metric in view.leading_reliance:
        columns.append(Column("range", over=analysis.words(metric)))
        for row, index in zip(rows, shown, strict=True):
            summary = analysis.summaries.get(model, draws[index], metric)
            ends = (summary.min, summary.max) if summary else None
            row.append(Span(ends, max(analysis.decimals[metric] - 2, 0)))
    cut = "These are the first draws, and those at either extreme. " * (len(shown) < len(draws))
    return TableBlock(columns, rows, cut + _sizes_caveat(view, ratio))


def _sizes_caveat(view: View, ratio: Finding) -> str:
    """Says why, where the spreads here are not those of the ranges."""
    (model,), effects = ratio.models or (NO_ID,), ratio.effects
    for side, metric in zip(SIDES, ratio.metrics, strict=True):
        rows = zip(effects.draws, effects.n, effects.details[f"{side}_sd"], strict=True)
        for draw, n, sd in islice(rows, MOST_DRAWS):
            whole = view.analysis.summaries.get(model, draw, metric)
            if whole and whole.n == n and whole.sd and not math.isclose(whole.sd, sd):
                return "Here the larger set of rows is cut to the size of the smaller."
    return ""


def _extreme_and_first(most: int, *findings: Finding | None) -> list[int]:
    chosen = []
    for estimates in (finding.effects.estimate for finding in findings if finding):
        if not np.isnan(estimates).all():
            chosen += [int(np.nanargmin(estimates)), int(np.nanargmax(estimates))]
    return sorted(list(dict.fromkeys([*chosen, *range(most)]))[:most])


def _table(
    view: View, first: str, sides: tuple[str, str], rows: Sequence[_Row]
) -> tuple[list[Column], list[list[Cell]]]:
    with_r = any(row.correlation for row in rows)
    columns = [Column(first, is_text=True), Column("n")]
    for words in sides:
        columns += [Column("SD", over=words, spare=True), Column("spread", over=words)]
    columns += [Column("ratio"), *([Column("r"), Column("Spearman", spare=True)] if with_r else [])]
    in_unit = max(view.analysis.decimals[metric] for row in rows for metric in row.ratio.metrics)
    spreads = [(row.detail("held_out_spread"), row.detail("shifted_spread")) for row in rows]
    to_divide = spread_decimals(spreads, in_unit, rows[0].ratio.decimals)
    # A side whose spreads end in zeros needs fewer.
    of_side = [
        next(
            tried
            for tried in range(in_unit, to_divide + 1)
            if all(number(round(v, tried), to_divide) == number(v, to_divide) for v in own)
            or tried == to_divide
        )
        for own in zip(*spreads, strict=True)
    ]
    table = []
    for row in rows:
        cells: list[Cell] = [row.name, int(row.ratio.effects.n[row.draw])]
        for side, decimals in zip(SIDES, of_side, strict=True):
            cells.append(Number(row.detail(f"{side}_sd"), in_unit))
            cells.append(Number(row.detail(f"{side}_spread"), decimals))
        cells.append(effect(row.ratio, row.ratio.effects.estimate[row.draw]))
        if found := row.correlation:
            both = found.effects.estimate, found.effects.details["spearman"]
            cells += [effect(found, values[row.draw]) for values in both]
        table.append(cells + [""] * (len(columns) - len(cells)))
    return columns, table
