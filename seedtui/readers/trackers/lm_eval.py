"""lm-evaluation-harness: one file holds one model's scores on several tasks.

With `--log_samples`, a file beside it for each task holds the scores of each question.
"""

import io
import json
import math
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from seedtui.data.items import HeldItems, item_error_fact
from seedtui.data.notes import remark
from seedtui.data.roles import Direction
from seedtui.data.scores import ITEM_LINK
from seedtui.readers.documents import flattened
from seedtui.readers.items.logged import described, logged_items
from seedtui.readers.raw import Document, RawTable
from seedtui.readers.trackers import runs
from seedtui.readers.tracking import Logged, Tracker
from seedtui.wording import all_quoted

_SAMPLES = re.compile(r"samples_(.+)_(\d{4}-\d\d-\d\dT[\d.-]+)\.jsonl")
_RESULTS = re.compile(r".+_(\d{4}-\d\d-\d\dT[\d.-]+)\.json")
_QUESTIONS = ("question", "query", "problem", "input", "text", "prompt", "sentence", "goal", "ctx")
_OWN_NAME = re.compile(r"results(_[\dT.-]+)?")
_SEEDS = ("random_seed", "numpy_seed", "torch_seed", "fewshot_seed")
_NAMING = ("pretrained", "model", "path", "engine")
_MACHINERY = re.compile(
    r"device.*|parallelize|trust_remote_code|.*_parallel_size|gpu_memory_utilization|cache_dir"
    r"|(max_)?batch_size|token|api_key|base_url|num_concurrent|max_retries"
)
_ASSIGNMENT = re.compile(r"([^,=]+)=([^,]*)")


def _claim(folder: Path, names: Collection[str]) -> list[str]:
    """Results that have samples, and the samples. Those with no results are a table like any."""
    if not any(_SAMPLES.fullmatch(name) or _RESULTS.fullmatch(name) for name in names):
        return []
    there = runs.names_in(folder)
    has_results = any(_RESULTS.fullmatch(it) or it == "results.json" for it in there)
    dates = {found[2] for found in map(_SAMPLES.fullmatch, there) if found}
    return [name for name in names if has_results and _date(name) in dates]


def _date(name: str) -> str | None:
    found = _SAMPLES.fullmatch(name) or _RESULTS.fullmatch(name)
    return found.groups()[-1] if found else None


def _read(folder: Path, names: Collection[str]) -> Iterator[Logged]:
    there, dates = runs.names_in(folder), set(map(_date, names))
    for name in (it for it in there if _RESULTS.fullmatch(it) and _date(it) in dates):
        found = (_SAMPLES.fullmatch(it) for it in there if _date(it) == _date(name))
        samples = {it[1]: folder / it[0] for it in found if it}
        yield from _runs(runs.as_mapping(runs.value_of(folder / name)), name, samples) or ()


def _recast(content: RawTable | Document, name: str) -> list[Logged] | None:
    return (
        _runs(runs.as_mapping(content.value), name, {}) if isinstance(content, Document) else None
    )


def _runs(saved: Mapping[str, Any], name: str, samples: Mapping[str, Path]) -> list[Logged] | None:
    """One for each task or group. `samples` has each task's file."""
    if not all(isinstance(saved.get(key), dict) for key in ("results", "versions")):
        return None
    scored = {task: found for task, it in saved["results"].items() if (found := _scores(it))}
    members = runs.as_mapping(saved.get("group_subtasks"))
    parts = {task: _parts(task, members) & scored.keys() for task in scored}
    inner = set().union(*parts.values())
    groups = [task for task in scored if parts[task] and task not in inner]
    text = f"The subtasks of {all_quoted(groups, 3)} count once, in their group's score."
    model, stem = _model(saved, name), Path(name).stem
    given_name = () if _OWN_NAME.fullmatch(stem) else (stem,)
    found_runs = [
        Logged(
            (*given_name, runs.stamp(f"{name} {task}")),
            {"task": task, **model, "num_fewshot": _shots(saved, task)},
            scored[task],
            facts=_errors(saved["results"][task], scored[task])
            | {
                f"{it}/{key}": value
                for it in sorted(parts[task])
                for key, value in scored[it].items()
            },
            directions=_directions(saved, task, scored[task]),
            notes=[remark("subtasks", text)] if groups else [],
        )
        for task in scored
        if task not in inner
    ]
    for place, task in enumerate(task for task in scored if task not in inner):
        if files := {it: samples[it] for it in sorted({task, *parts[task]}) if it in samples}:
            found_runs[place] = _with_items(found_runs[place], files, is_group=bool(parts[task]))
    return found_runs or None


def _with_items(run: Logged, files: Mapping[str, Path], *, is_group: bool) -> Logged:
    """A score counts its items only if it is their mean, which a perplexity or a BLEU is not."""
    about: dict[Any, dict[str, Any]] = {}
    scores: dict[str, dict[Any, float]] = {metric: {} for metric in run.scores}
    for task, path in files.items():
        for sample in _samples(path):
            id_, doc = str(sample.get("doc_id")), runs.as_mapping(sample.get("doc"))
            id_ = f"{task}/{id_}" if is_group else id_
            if id_ not in about:
                text = next((doc[key] for key in doc if key.casefold() in _QUESTIONS), None)
                text = text or max(
                    (it for it in doc.values() if isinstance(it, str)), key=len, default=""
                )
                others = {"subtask": task, **doc} if is_group else doc
                about[id_] = described(text, sample.get("target"), others)
            for key, value in sample.items():
                metric = f"{key},{sample.get('filter', 'none')}".removesuffix(",none")
                if metric in scores and isinstance(value, int | float) and abs(value) < 1e308:
                    scores[metric][id_] = float(value)
    means = {name: own for name, own in scores.items() if own and _is_mean(run.scores[name], own)}
    notes = list(run.notes)
    if uncounted := [name for name in scores if name not in means]:
        text = f"Items do not count for {all_quoted(uncounted, 3)}: not the samples' mean."
        notes.append(remark("items_not_counted", text))
    held = {ITEM_LINK: HeldItems(next(logged_items(about, [means])))} if means else {}
    return replace(run, facts={**run.facts, **held}, notes=notes)


def _is_mean(score: float, items: Mapping[Any, float]) -> bool:
    return math.isclose(score, sum(items.values()) / len(items), rel_tol=1e-6, abs_tol=1e-9)


def _samples(path: Path) -> Iterator[dict[str, Any]]:
    """One at a time, as each holds a whole prompt. A line that is cut short is passed over."""
    for line in io.BytesIO(runs.bytes_of(path)):
        with suppress(ValueError, RecursionError):
            yield runs.as_mapping(json.loads(line))


def _scores(results: Any) -> dict[str, float]:
    """Each is named `metric,filter`. The standard errors are over questions, not over seeds."""
    numbers = runs.numbers_in(runs.as_mapping(results))
    names = [key for key in numbers if "," in key] or numbers
    return {key.removesuffix(",none"): numbers[key] for key in names if "_stderr" not in key}


def _errors(results: Mapping[str, Any], metrics: Collection[str]) -> dict[str, float]:
    """`acc_stderr,none` is that of `acc`."""
    numbers = runs.numbers_in(results).items()
    errors = {
        k.replace("_stderr", "").removesuffix(",none"): it for k, it in numbers if "_stderr" in k
    }
    return {item_error_fact(metric): errors[metric] for metric in metrics if metric in errors}


def _parts(group: str, members: Mapping[str, Any]) -> set[str]:
    """Its subtasks at every depth."""
    found, waiting = {group}, [group]
    while waiting:
        listed = members.get(waiting.pop())
        new = set(map(str, listed)) - found if isinstance(listed, list) else set()
        found |= new
        waiting += new
    return found - {group}


def _model(saved: Mapping[str, Any], name: str) -> dict[str, Any]:
    config = runs.as_mapping(saved.get("config"))
    given = config.get("model_args")
    arguments = dict(
        _ASSIGNMENT.findall(given) if isinstance(given, str) else runs.as_mapping(given)
    )
    names = [arguments.pop(key) for key in _NAMING if key in arguments]
    # `--seed` takes one number for all four, or four.
    seeds = [str(config[key]) for key in _SEEDS if key in config]
    if "seed" in arguments:
        seeds.append(str(arguments.pop("seed")))
    settings = {
        "model": next(filter(None, [*names, saved.get("model_name"), config.get("model")]), None),
        "seed": seeds[0] if len(set(seeds)) == 1 else ",".join(seeds),
        **{key: value for key, value in arguments.items() if not _MACHINERY.fullmatch(key)},
        **{key: config.get(key) for key in ("limit", "gen_kwargs")},
    }
    return flattened(
        {key: value for key, value in settings.items() if value not in (None, "")}, name
    )


def _shots(saved: Mapping[str, Any], task: str) -> int | None:
    for shots in (
        runs.as_mapping(saved.get("n-shot")).get(task),
        runs.as_mapping(saved.get("config")).get("num_fewshot"),
    ):
        if isinstance(shots, int):
            return shots
    return None


def _directions(
    saved: Mapping[str, Any], task: str, metrics: Collection[str]
) -> dict[str, Direction | None]:
    stated = runs.as_mapping(runs.as_mapping(saved.get("higher_is_better")).get(task))
    rises = {metric: stated.get(metric.partition(",")[0]) for metric in metrics}
    return {it: "higher" if up else "lower" for it, up in rises.items() if isinstance(up, bool)}


TRACKER = Tracker(claim=_claim, read=_read, recast=_recast)
