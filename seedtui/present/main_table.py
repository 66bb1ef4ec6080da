"""The one table of a first page or a paper: mean ± SD, and who cannot be told from the best."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from statistics import median

from seedtui.analysis.digits import decimals_for
from seedtui.analysis.finding import Mark
from seedtui.analysis.standings import Standing, Standings
from seedtui.analysis.verdicts import FEWEST_TO_SETTLE
from seedtui.present.names import short_names
from seedtui.present.phrases import Ends, count_span
from seedtui.present.tables import Cell, Column, Emphasis, Number, Score, Span, TableBlock
from seedtui.present.view import View

Marker = Callable[[float, float | None, int, Mark | None], Score]

_ARROWS = {"higher": " ↑", "lower": " ↓"}
_EMPHASIS: dict[Mark | None, Emphasis] = {
    "best": "strong",
    "ahead": "strong",
    "tied": "tied",
    "unplaced": "unplaced",
}
_ABSENT = Score(None, None, 0)


def main_table(
    view: View,
    metrics: Sequence[str],
    *,
    rows: int | None = None,
    columns: int | None = None,
    as_marks: bool = False,
) -> TableBlock:
    """Models by metrics, one model's metrics, or models and tasks on the first of `metrics`.

    Whichever of models and tasks are more run downwards. The keys are the ids of the rows.
    """
    if len(view.tasks) > 1:
        is_by_task = has_a_row_a_task(view)
        return task_table(view, metrics[0], rows, columns, is_by_task=is_by_task, as_marks=as_marks)
    if len(view.analysis.models) == 1:
        return _by_metric(view, metrics[:rows])
    table = model_table(view, next(iter(view.tasks)), metrics, rows)
    return replace(table, legend=_legend(view, table, metrics)) if as_marks else table


def has_a_row_a_task(view: View) -> bool:
    return len(view.tasks) > len(view.model_names)


def marked(view: View, metric: str, marks: Collection[Mark | None]) -> Marker:
    """Makes the cells of models that stand together, given all their marks."""
    ends = Ends.of(view.metric(metric))
    words: dict[Mark | None, str] = {"baseline": "baseline", "ahead": ends.better}
    if view.analysis.options.baseline:
        words |= {"tied": "cannot tell", "behind": ends.worse}
    else:
        words["tied"] = f"may be {ends.best}"
        words["unplaced"] = "too noisy to place"
        words["best"] = words["tied"] if {"tied", "unplaced"} & set(marks) else ends.best
        words["best"] = f"{ends.best} mean" if "ahead" in marks else words["best"]
        words["behind"] = "behind" if view.metric(metric).has_better_end else ends.worse

    def score(mean: float, sd: float | None, decimals: int, mark: Mark | None) -> Score:
        mark = mark if is_contested else None
        return Score(mean, sd, decimals, words.get(mark, ""), _EMPHASIS.get(mark, "none"))

    is_contested = bool(set(marks) - {"best", None})
    return score


def heading(view: View, metric: str, label: str = "") -> str:
    found = view.metric(metric)
    return (label or found.words) + (_ARROWS[found.direction] if found.has_better_end else "")


def model_table(
    view: View, task: str, metrics: Sequence[str], most: int | None = None
) -> TableBlock:
    """A row for each model of one task, and a column for each metric."""
    own = [model for model in view.models if view.analysis.scores.task_of[model] == task]
    found = [view.standings(task, metric) for metric in metrics]
    # Whatever is cut, the table holds each metric's best or the baseline.
    needed = [standings.reference for standings in found if standings.reference]
    kept = set(list(dict.fromkeys([*needed, *own]))[:most])
    models = [model for model in own if model in kept]
    scores = [_scores(view, *both, kept) for both in zip(metrics, found, strict=True)]
    rows = [_row(view.label_of(model), [it.get(model) for it in scores]) for model in models]
    columns = map(Column, _headings(view, metrics))
    return TableBlock([Column("", is_text=True), Column("n"), *columns], rows, keys=models)


def task_table(
    view: View,
    metric: str,
    rows: int | None = None,
    columns: int | None = None,
    *,
    is_by_task: bool = True,
    as_marks: bool = False,
) -> TableBlock:
    """A row for each task and a column for each model, or the other way round."""
    tasks = list(view.tasks)[: rows if is_by_task else columns]
    names = view.model_names[: columns if is_by_task else rows]
    cells = []
    for task in tasks:
        models = [view.tasks[task].get(name, "") for name in names]
        scores = _scores(view, metric, view.standings(task, metric), set(models))
        cells.append([scores.get(model) for model in models])
    down, across = (tasks, names) if is_by_task else (names, tasks)
    grid = cells if is_by_task else list(map(list, zip(*cells, strict=True)))
    headings = [Column(view.label(name) or "mean ± SD") for name in across]
    table = TableBlock(
        [Column(_headings(view, [metric])[0], is_text=True), Column("n"), *headings],
        [_row(view.label(key), own) for key, own in zip(down, grid, strict=True)],
        keys=down,
    )
    return replace(table, legend=_legend(view, table, [metric])) if as_marks else table


def _by_metric(view: View, metrics: Sequence[str]) -> TableBlock:
    analysis, rows = view.analysis, []
    for metric, name in zip(metrics, _headings(view, metrics), strict=True):
        decimals, row = analysis.decimals[metric], view.over_units(analysis.models[0], metric)
        cells: list[Cell] = [name, 0, _ABSENT, "", "", ""]
        if row and (own := view.standing(analysis.models[0], metric)):
            ends = (view.over_items(analysis.models[0], metric) or row).interval
            interval = Span(ends, decimals) if ends else ""
            cells[1:4] = own.n, Score(own.mean, own.sd, decimals), interval
            cells[4:] = Number(row.min, decimals), Number(row.max, decimals)
        rows.append(cells)
    columns = [Column("", is_text=True), Column("n"), Column("mean ± SD")]
    columns += [Column("95% interval", spare=True), Column("min"), Column("max")]
    if analysis.counts.trials == 1:
        columns[2:] = [Column("score"), *columns[3 : 3 + analysis.counts_items]]
    return TableBlock(columns, [row[: len(columns)] for row in rows], keys=metrics)


def _headings(view: View, metrics: Sequence[str]) -> list[str]:
    words = list(map(view.analysis.words, metrics))
    labels = short_names(words, max(view.name_width, 24))
    return [heading(view, metric, labels[own]) for metric, own in zip(metrics, words, strict=True)]


def _row(label: str, cells: Sequence[tuple[int, Score] | None]) -> list[Cell]:
    sizes = [cell[0] for cell in cells if cell] or [0]
    n = sizes[0] if len(set(sizes)) == 1 else count_span(min(sizes), max(sizes))
    return [label, n, *(cell[1] if cell else _ABSENT for cell in cells)]


def _scores(
    view: View, metric: str, found: Standings, models: set[str]
) -> dict[str, tuple[int, Score]]:
    score = marked(view, metric, {standing.mark for standing in found.models})
    decimals = view.analysis.decimals[metric]
    if len(view.tasks) > 1 and found.models:
        # Each task has a scale of its own.
        size = max(abs(standing.mean) for standing in found.models)
        decimals = decimals_for(size, median(standing.sd or 0 for standing in found.models))
    best = next((standing.mean for standing in found.models if standing.mark == "best"), None)

    def cell(standing: Standing) -> Score:
        mark = "best" if standing.mark == "tied" and standing.mean == best else standing.mark
        marked_score = score(standing.mean, standing.sd, decimals, mark)
        is_untested = mark in ("tied", "unplaced") and standing.n < FEWEST_TO_SETTLE
        is_untested &= view.over_items(standing.model, metric) is None
        return replace(marked_score, standing="too few") if is_untested else marked_score

    return {it.model: (it.n, cell(it)) for it in found.models if it.model in models}


def _legend(view: View, table: TableBlock, metrics: Sequence[str]) -> dict[Emphasis, str]:
    scores = [cell for row in table.records for cell in row if isinstance(cell, Score)]
    ends = [Ends.of(view.metric(metric)) for metric in metrics]
    best, better = (
        " or ".join(dict.fromkeys(getattr(own, word) for own in ends))
        for word in ("best", "better")
    )
    legend: dict[Emphasis, str] = {"strong": f"{best} mean", "tied": "cannot be told from it"}
    legend["unplaced"] = "too noisy to place"
    if any(score.standing == own.better for score in scores for own in ends):
        legend["strong"] += f", or shown to be {better} than that model"
    if baseline := view.analysis.options.baseline:
        name = view.label(baseline)
        legend = {"strong": f"{better} than {name}", "tied": f"cannot be told from {name}"}
    used = {score.emphasis for score in scores}
    if used == {"none"} and any(score.standing for score in scores):
        return legend
    return {emphasis: meaning for emphasis, meaning in legend.items() if emphasis in used}
