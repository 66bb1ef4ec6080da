"""Each model's mean over its items, and what was uneven about them."""

from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd

from seedtui.analysis.item_luck import Luck, interval_of_mean, pass_rates
from seedtui.analysis.items import Summed
from seedtui.analysis.layout import Layout
from seedtui.analysis.records import Overall, OverItems, Rows
from seedtui.analysis.summaries import around
from seedtui.data.items import CLUSTER
from seedtui.data.notes import Note, caution
from seedtui.wording import counted, listed


def summarise_items(layout: Layout, overall: Rows[Overall]) -> Iterator[OverItems]:
    """With several draws, the interval is that over the draws."""
    if not layout.items.exist:
        return
    for model, (column, metric) in product(layout.models, enumerate(layout.metrics)):
        if layout.items.are_one_set and (summed := layout.items.summed((model, metric))):
            yield _of_one_set(layout, model, column, summed)
        elif len(layout.draws) > 1 and (row := overall.get(model, metric)) and row.mean is not None:
            seeds = int(layout.sample.n[column, layout.cells_of(model)].max())
            if count := layout.items.size((model, metric)):
                yield OverItems(model, metric, count, seeds, row.mean, row.interval)


def _of_one_set(layout: Layout, model: str, column: int, summed: Summed) -> OverItems:
    means, luck = summed.means, Luck.of(summed.means)
    if (ends := interval_of_mean(means)) and not means.is_binary:
        low, high = around(layout, np.array(luck.estimate), luck.total.half_width)
        ends = low.item(column), high.item(column)
    any_of, all_of = pass_rates(means) if means.is_binary else (None, None)
    return OverItems(
        model,
        layout.metrics[column],
        luck.items,
        luck.seeds,
        luck.estimate,
        ends,
        standard_error=float(luck.total.error),
        clusters=int(means.clusters.max()) + 1 if CLUSTER in summed.items.table else None,
        noise=luck.noise,
        pass_at_k=any_of,
        pass_all_k=all_of,
        are_predictions=bool(summed.items.measure),
    )


def item_cautions(layout: Layout) -> Iterator[Note]:
    """On the leading metric: items that a model lacks, or that only some of its seeds have."""
    if not (layout.items.are_one_set and layout.metrics):
        return
    lacking, uneven, uncounted = [], [], []
    for models in layout.tasks.values():
        found = {model: layout.items.summed((model, layout.metrics[0])) for model in models}
        known = {model: it for model, it in found.items() if it}
        everything = pd.Index([])
        for place, it in enumerate(known.values()):
            ids = it.items.table.index
            everything = everything.union(ids, sort=False) if place else ids
        for model, it in known.items():
            if short := len(everything) - len(it.items):
                lacking.append(f"{model} lacks {short:,} of {counted(len(everything), 'item')}")
            if short := int(np.count_nonzero(it.means.counts < it.means.seeds)):
                uneven.append(f"{counted(short, 'item')}{f' of {model}' if model else ''}")
        uncounted += [model for model in found if known and model not in known]
    if lacking:
        text = f"{listed(lacking, 3)}. Models are compared on the items that they share."
        yield caution("items_lacking", text)
    if uneven:
        text = f"Not every {layout.design.repeat} scored {listed(uneven, 3)}."
        yield caution("items_uneven", f"{text} Each item counts once, however many did.")
    if uncounted:
        text = f"The luck of the test items is not counted for {listed(uncounted, 3)}."
        yield caution("items_uncounted", f"{text} It takes each trial's scores on two or more.")
