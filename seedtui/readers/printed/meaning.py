"""Which way a printed table runs: what names its models, its tasks and its scores."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, compress
from statistics import fmean

import pandas as pd

from seedtui.data.models import Model, model_id
from seedtui.data.notes import READ_AS, Note, caution, remark
from seedtui.data.printed import Printed
from seedtui.data.roles import Metric, Roles
from seedtui.data.scores import Scores
from seedtui.errors import SeedtuiError
from seedtui.readers import names, roles_from_names
from seedtui.readers.conditions import rows_with
from seedtui.readers.names import Kind
from seedtui.readers.options import ReadOptions
from seedtui.readers.printed.cells import Cell, cell_of
from seedtui.readers.printed.columns import SECTION, PrintedColumn
from seedtui.readers.printed.tables import Typeset
from seedtui.wording import all_quoted, quoted

SCORE = "score"
"""The name of a score that the table does not name."""

_A_TRIAL = re.compile(r"(?i)(?<![a-z])(seed|run|fold|split|trial|rep)[\W_]{0,2}\d+(?![\d.]* ?%)")
_ABOUT_THE_FIGURES = re.compile(
    r"(?i)[\W_]*(?<![a-z])(mean|avg)[\W_]*(±|\()[\W_]*(std|sd|sem?|ci)\w*\.?\)*"
    r"|^mean$|^mean_|[_ ]mean$"
)
_OTHER_STATISTICS = re.compile(
    r"(?i)(?<![a-z])(median|q\d+|iqr|var|variance|^(25|50|75)%$"
    r"|p[ _-]?value|ci\d*[ _]?(lo|hi|up)\w*)(?![a-z])"
)
_A_COST = re.compile(r"(?i)(?<![a-z])((run|wall)?time|latency|memory|rank)(?![a-z])")
_LABELS = (Kind.MODEL, Kind.TASK, Kind.PART, Kind.SETTING)


def holds_summaries(table: Typeset, columns: Sequence[PrintedColumn]) -> bool:
    """False where there are also trials' own scores, which then win."""
    labels = [it for it in columns if not it.has_spread]
    if sum(bool(_A_TRIAL.search(it.name)) or it.name in ("0", "1") for it in labels) > 1:
        return False
    for column in labels:
        kind, varies = names.kind(column.name), len(set(column.texts)) > 1
        if kind is Kind.SEED or sum(map(bool, map(_A_TRIAL.search, column.texts))) > 1:
            return False
        if kind in (Kind.DRAW, Kind.REPEAT, Kind.STEP) and varies and not _are_named(columns):
            return False
    spread = [it for it in columns if it.has_spread]
    if not spread:
        return table.is_from_paper and any(it.is_numeric for it in columns)
    if all(it.is_folded for it in spread):
        # A trial may have a mean and an SD of its own, as over episodes.
        return _are_named(columns) or any(entry.n for it in spread for entry in it.entries if entry)
    rows = {
        row for it in spread for row, entry in enumerate(it.entries) if entry and entry.plus_minus
    }
    is_a_footer = len(columns[0].cells) > 2 and rows == {len(columns[0].cells) - 1}
    return not is_a_footer or (_are_named(columns) and not _is_mean(columns[0].texts[-1]))


def scores_of(
    table: Typeset, columns: list[PrintedColumn], title: str, options: ReadOptions
) -> Scores:
    columns = _narrowed(_filled_down(columns), options)
    labels = [it for it in columns if not it.is_numeric or _is_named_a_label(it, options)]
    labels = labels or [it for it in columns[:1] if not it.has_spread and len(columns) > 1]
    numeric = [it for it in columns if it.is_numeric and it not in labels]
    numeric = [it for it in numeric if it.has_spread or not _OTHER_STATISTICS.search(it.name)]
    is_turned = _models_are_columns(labels, numeric, options)
    scored = [it for it in numeric if _is_a_score(it, numeric, is_turned, options)]
    if not scored:
        raise SeedtuiError(f"{title} has no column of scores left. Check --model-col and --ignore.")
    spare = [it for it in columns if it not in scored]
    if is_turned:
        used = _telling_apart([it for it in labels if it.name != SECTION][:1], spare)
        places = [("", name, "") for name in _distinct(_spelled(used, len(scored[0].cells)))]
        read_as = f"a model in each column, and a score in each row of {_called(used)}"
    else:
        roles = _rows_as_models(labels, spare, options)
        used = [column for columns in roles.values() for column in columns]
        places = _places(roles, len(scored[0].cells))
        read_as = "; ".join(f"{role} from {_called(it)}" for role, it in roles.items() if it)
    headings = _distinct([_ABOUT_THE_FIGURES.sub("", it.name) for it in scored])

    entries, task_of, model_of = [], {}, {}
    for row, (task, name, part) in enumerate(places):
        for heading, column in zip(headings, scored, strict=True):
            model, metric = (heading, name) if is_turned else (name, f"{part} {heading}".strip())
            if entry := column.entries[row]:
                id_ = model_id(model, task)
                task_of[id_], model_of[id_] = task, Model.of(model)
                entries.append(replace(entry, model=id_, metric=metric or SCORE))

    entries = list(_with_parts_of_averages(entries))
    metrics = _roles(entries, task_of, cell_of(table.caption).text)
    scores = Scores.build(pd.DataFrame(columns=metrics.columns), metrics, title=title)
    scores = replace(scores, printed=tuple(entries), task_of=task_of, model_of=model_of)
    return scores.noting(
        remark(READ_AS, f"Read as: printed summaries; {read_as or 'one model'}."),
        *_left_out(table, scored, [it for it in spare if it not in used]),
    )


def _are_named(columns: Sequence[PrintedColumn]) -> bool:
    """Whether the columns that could name a model tell every row from the others."""
    naming = [
        it
        for at, it in enumerate(_filled_down(columns))
        if not it.has_spread
        and (
            names.kind(it.name) in _LABELS
            or it.name in ("column 1", SECTION)
            or _heads(at, columns)
        )
    ]
    rows = len(columns[0].cells)
    return len(set(_spelled(naming, rows))) == rows


def _heads(at: int, columns: Sequence[PrintedColumn]) -> bool:
    """Trackers also start with a name, which is a run's, and have many columns beside it."""
    return at == 0 and not columns[0].is_numeric and all(it.has_spread for it in columns[1:])


def _is_mean(label: str) -> bool:
    return not {"mean", "average", "avg"}.isdisjoint(names.words(label))


def _with_parts_of_averages(entries: Sequence[Printed]) -> Iterator[Printed]:
    """An average with no spread gets its model's other scores, if it is their mean."""
    spread: dict[str, list[Printed]] = {}
    for entry in entries:
        if entry.plus_minus and not _is_mean(entry.metric):
            spread.setdefault(entry.model, []).append(entry)
    for entry in entries:
        parts = spread.get(entry.model, [])
        means = [it.mean for it in parts if it.mean]
        if entry.mean and _is_mean(entry.metric) and not entry.plus_minus and len(means) > 1:
            least, most = fmean(it.least for it in means), fmean(it.most for it in means)
            if least <= entry.mean.most and entry.mean.least <= most:
                n = min(it.n or 0 for it in parts) or None
                yield replace(entry, parts=tuple(parts), n=n)
                continue
        yield entry


def _filled_down(columns: Sequence[PrintedColumn]) -> list[PrintedColumn]:
    """A label that is printed once stands for the rows below it, as far as the next."""
    words = [at for at, column in enumerate(columns) if not column.is_numeric]
    return [
        replace(it, cells=list(accumulate(it.cells, _or_above)))
        if at < max(words, default=0) and not it.has_spread
        else it
        for at, it in enumerate(columns)
    ]


def _or_above(above: Cell, cell: Cell) -> Cell:
    return cell if cell.text else above


def _narrowed(columns: list[PrintedColumn], options: ReadOptions) -> list[PrintedColumn]:
    for name, allowed in options.conditions.items():
        kept = rows_with(pd.Series(_column_called(name, columns).texts), allowed, name)
        columns = [
            replace(it, cells=[*compress(it.cells, kept)], entries=[*compress(it.entries, kept)])
            for it in columns
        ]
    return columns


def _column_called(name: str, columns: Sequence[PrintedColumn]) -> PrintedColumn:
    known = [column.name for column in columns]
    if not (found := names.matching(name, known)):
        raise SeedtuiError(f"There is no column {quoted(name)}. There are {all_quoted(known, 30)}.")
    return columns[known.index(found[0])]


def _is_named_a_label(column: PrintedColumn, options: ReadOptions) -> bool:
    given = [*options.model_col, *options.task_col]
    return any(names.matching(name, [column.name]) for name in given)


def _models_are_columns(
    labels: Sequence[PrintedColumn], numeric: Sequence[PrintedColumn], options: ReadOptions
) -> bool:
    labels = [it for it in labels if it.name != SECTION]
    if options.model_col or len(numeric) < 2 or not labels:
        return False
    if options.task_col and len(labels) == 1:
        return True
    kinds = {names.kind(it.name) for it in labels}
    across, down = [it.name for it in numeric], labels[-1].texts
    if _are_scores(across) or (Kind.MODEL in kinds and (labels[1:] or not _are_scores(down))):
        return False
    if _are_scores(down) or kinds <= {Kind.TASK, Kind.PART}:
        return True
    if any("ours" in names.words(name) for name in across):
        return True
    # Bold marks the best model of each score.
    bold = pd.DataFrame([[cell.is_bold for cell in it.cells] for it in numeric])
    return bool(bold.any(axis=0).mean() > max(0.7, bold.any(axis=1).mean()))


def _are_scores(labels: Sequence[str]) -> bool:
    measures = sum(names.direction(label) is not None for label in labels)
    return 2 * measures >= len(labels) or names.are_data_sets(labels)


def _is_a_score(
    column: PrintedColumn, numeric: Sequence[PrintedColumn], is_turned: bool, options: ReadOptions
) -> bool:
    kind = names.kind(column.name)
    if column.has_spread or any(names.matching(it, [column.name]) for it in options.metric):
        return True
    if {"↑", "↓"} & set(column.name) or _is_mean(column.name):
        return True
    if is_turned or not any(it.has_spread for it in numeric):
        return kind in (Kind.SCORE, Kind.UNKNOWN, Kind.MODEL)
    return kind is Kind.SCORE


def _rows_as_models(
    labels: Sequence[PrintedColumn], spare: Sequence[PrintedColumn], options: ReadOptions
) -> dict[str, list[PrintedColumn]]:
    """The columns that give each row's task, its model, and the start of its scores' names."""
    tasks = [_column_called(wanted, spare) for wanted in options.task_col]
    free = [it for it in labels if it not in tasks and it.name != SECTION]
    parts = [it for it in free if names.kind(it.name) is Kind.PART]
    parts = [it for it in parts if _are_scores(it.texts) or "metric" in names.words(it.name)]
    tasks = tasks or [it for it in free if names.kind(it.name) is Kind.TASK]
    models = [_column_called(name, spare) for name in options.model_col]
    free = [it for it in free if it not in (*tasks, *parts)]
    if free and not models:
        models = [max(free, key=lambda it: (names.kind(it.name) is Kind.MODEL, len(set(it.texts))))]
    used = _telling_apart([*tasks, *parts, *models], spare)
    for column in used:
        if column not in (*tasks, *parts, *models):
            # Models are compared only within a group, so what may be one is taken for one.
            is_setting = column.is_numeric or names.kind(column.name) in (Kind.MODEL, Kind.SETTING)
            follows = not models or spare.index(column) > spare.index(models[0])
            (models if is_setting and follows else tasks).append(column)
    return {"tasks": tasks, "models": models, "scores": parts}


def _places(roles: dict[str, list[PrintedColumn]], rows: int) -> list[tuple[str, str, str]]:
    places = list(zip(*(_spelled(columns, rows) for columns in roles.values()), strict=True))
    seen: Counter[tuple[str, str, str]] = Counter()
    for row, (task, model, part) in enumerate(places):
        seen[task, model, part] += 1
        places[row] = task, _numbered(model, seen[task, model, part]), part
    return places


def _telling_apart(
    chosen: list[PrintedColumn], spare: Sequence[PrintedColumn]
) -> list[PrintedColumn]:
    """Those chosen, and as many more as it takes to tell the rows apart, in the table's order."""
    rows = len(spare[0].cells) if spare else 1
    for column in sorted(spare, key=lambda it: it.is_numeric):
        if len(set(_spelled([*chosen, column], rows))) > len(set(_spelled(chosen, rows))):
            chosen = [*chosen, column]
    return [column for column in spare if column in chosen]


def _spelled(columns: Sequence[PrintedColumn], rows: int) -> list[str]:
    def spell(column: PrintedColumn, text: str) -> str:
        needs_name = column.is_numeric or len(text) == 1
        return f"{column.name}={text}" if text and needs_name and column is not columns[0] else text

    cells = ([spell(it, it.cells[row].text) for it in columns] for row in range(rows))
    return [", ".join(filter(None, dict.fromkeys(row))) for row in cells]


def _distinct(labels: Sequence[str]) -> list[str]:
    return [_numbered(label, labels[: at + 1].count(label)) for at, label in enumerate(labels)]


def _numbered(label: str, copy: int) -> str:
    return label if copy == 1 else f"{label} ({copy})".strip()


def _called(columns: Sequence[PrintedColumn]) -> str:
    return all_quoted(column.name for column in columns)


def _roles(entries: Sequence[Printed], task_of: dict[str, str], caption: str) -> Roles:
    """Where a name does not say which end is better, the bold entries do, or else the caption."""
    of_metric: dict[str, list[Printed]] = {}
    for entry in entries:
        of_metric.setdefault(entry.metric, []).append(entry)
    by_name = {metric.name: metric for metric in roles_from_names(of_metric).metrics}
    said = {names.direction(word) for word in re.findall(r"\w+ is better|\S+", caption)} - {None}
    if names.direction(re.sub(r"(?i)(standard|std\.?) err\w*", "", caption)) is None:
        said = set()

    def directed(metric: Metric) -> Metric:
        if not metric.direction_is_guess and metric.name != SCORE:
            return metric
        ends = set(_bold_ends(of_metric[metric.name], task_of))
        ends = {"lower"} if _A_COST.search(metric.name) else ends
        is_lower = ends == {"lower"} if ends else said == {"lower"}
        is_guess = len(ends or said) != 1
        return replace(
            metric, direction="lower" if is_lower else "higher", direction_is_guess=is_guess
        )

    metrics = {name: directed(by_name[name]) for name in of_metric}
    for entry in filter(lambda entry: entry.parts, entries):
        metrics[entry.metric] = metrics[entry.metric].directed_like(metrics[entry.parts[0].metric])
    return Roles(tuple(metrics.values()))


def _bold_ends(entries: Sequence[Printed], task_of: dict[str, str]) -> Iterator[str]:
    for task in set(task_of.values()):
        means = [
            (it.mean.value, it.is_bold) for it in entries if it.mean and task_of[it.model] == task
        ]
        if means and min(means)[1] != max(means)[1]:
            yield "lower" if min(means)[1] else "higher"


def _left_out(
    table: Typeset, scored: Sequence[PrintedColumn], unused: Sequence[PrintedColumn]
) -> Iterator[Note]:
    unread = [
        cell.text
        for column in scored
        for cell, entry in zip(column.cells, column.entries, strict=True)
        if entry is None and not cell.is_blank
    ]
    if unread:
        yield caution(
            "unread_cells",
            f"Left out, as no mean can be read: {all_quoted(dict.fromkeys(unread), 3)}.",
        )
    if table.skipped:
        yield caution(
            "unread_rows",
            f"Left out, as the figures do not fit the columns: {all_quoted(table.skipped, 3)}. "
            "Put - in each empty cell.",
        )
    if others := [column.name for column in unused if column.name != SECTION]:
        yield remark("not_scores", f"Not used: {all_quoted(others)}.")
