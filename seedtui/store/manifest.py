"""`run.json`: what a run is, which trials it should hold, and the roles of their scores."""

import json
import os
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar, get_args

from seedtui.data.design import Axis, Design, ScoredRows, SeedIds
from seedtui.data.ids import NO_ID, format_ids, parse_ids
from seedtui.data.models import Model
from seedtui.data.notes import Note, Severity
from seedtui.data.plan import Decision, Look, Plan
from seedtui.data.roles import PAIR_KINDS, Direction, Metric, Pair, Roles
from seedtui.data.scores import RESERVED_COLUMNS
from seedtui.data.secrets import without_secrets
from seedtui.data.trials import WORKING_FOLDER, Grid, Input, NamedFile, TrialKey
from seedtui.errors import SeedtuiError
from seedtui.store.folders import MANIFEST, replacing
from seedtui.store.format_1 import upgraded

T = TypeVar("T")

FORMAT = 2
MAX_TRIALS = 5_000_000


@dataclass(frozen=True)
class Manifest:
    pipeline: str
    settings: Mapping[str, Any]
    inputs: Mapping[str, Input]
    """Their paths are relative to the run."""
    versions: Mapping[str, str]
    grid: Grid
    roles: Roles
    design: Design = field(default_factory=Design)
    notes: tuple[Note, ...] = ()
    """The pipeline's. Each sweep writes them afresh."""
    remarks: Mapping[str, Note] = field(default_factory=dict)
    """Notes on what happened in a sweep, by topic. They outlast it."""
    files: Mapping[str, NamedFile] = field(default_factory=dict)
    """By their path from the working folder."""
    changes: tuple[tuple[str, ...], ...] = ()
    """For each version of the code and data after the first, the names of what had changed."""

    @property
    def working_folder(self) -> Path:
        found = self.inputs.get(WORKING_FOLDER)
        return Path(found.path if found and found.path else ".").resolve()

    @property
    def spared(self) -> set[TrialKey]:
        return self.design.plan.spared(self.grid) if self.design.plan else set()

    def with_plan(self, plan: Plan | None) -> "Manifest":
        return replace(self, design=replace(self.design, plan=plan))


def is_same_experiment(one: Manifest, other: Manifest) -> bool:
    """Whether two runs have the same settings, and agree on each input that both record."""
    ours, theirs = (
        {name: it.checksum for name, it in run.inputs.items()}
        | {name: it.checksum for name, it in run.files.items() if it.is_read}
        for run in (one, other)
    )
    is_same_data = all(ours[name] == theirs[name] for name in ours.keys() & theirs.keys())
    return is_same_data and (one.pipeline, one.settings) == (other.pipeline, other.settings)


def write_manifest(folder: Path, manifest: Manifest) -> None:
    grid, roles, design = manifest.grid, asdict(manifest.roles), asdict(manifest.design)
    del design["pairing"]  # Only a reader says this.
    if design["plan"]:
        del design["plan"]["seeds"]  # They are the grid's.
    del roles["pinned"], roles["beside"]  # They follow from the grid.
    for metric in roles["metrics"]:
        del metric["from_percent"]  # Only imported cells are.
        if not metric["direction_is_guess"]:
            del metric["direction_is_guess"]
    content = {
        "made_by": "seedtui",
        "format": FORMAT,
        "pipeline": manifest.pipeline,
        "settings": without_secrets(manifest.settings),
        "inputs": {role: asdict(found) for role, found in manifest.inputs.items()},
        "files": {name: asdict(file) for name, file in manifest.files.items()},
        "changes": manifest.changes,
        "versions": manifest.versions,
        "tasks": grid.tasks,
        "models": grid.models,
        "model_of": {
            name: {"family": model.family, "settings": model.settings}
            for name, model in grid.model_of.items()
        },
        "draws": format_ids(grid.draws),
        "seeds": format_ids(grid.seeds),
        "pinned": grid.pinned,
        "roles": roles,
        "design": design,
        "notes": list(map(_stored_note, manifest.notes)),
        "remarks": {topic: _stored_note(note) for topic, note in manifest.remarks.items()},
    }
    with replacing(folder / MANIFEST, durable=True) as file:
        file.write(json.dumps(content, indent=2, allow_nan=False).encode() + b"\n")


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    try:
        content = _checked(json.loads(path.read_bytes()), dict)
        version = _checked(content["format"], int)
        if version <= FORMAT:
            return _parse(_with_files(upgraded(content) if version == 1 else content, folder))
    except OSError as error:
        raise damaged(path, error.strerror or "it cannot be read") from error
    except KeyError as error:
        raise damaged(path, f"it has no {error}") from error
    except (ValueError, TypeError, AttributeError, RecursionError, SeedtuiError) as error:
        raise damaged(path, str(error).rstrip(".")) from error
    raise SeedtuiError(
        f"{folder} is stored in format {version}, and this seedtui reads up to format {FORMAT}. "
        "Upgrade seedtui to open it."
    )


def damaged(path: Path, cause: str, fix: str = "Restore it from a copy") -> SeedtuiError:
    return SeedtuiError(f"{path} is damaged: {cause}. {fix}, or sweep again into a new folder.")


def _with_files(content: dict[str, Any], folder: Path) -> dict[str, Any]:
    """A manifest with no `files` lists a command's scripts among its inputs. Move them over."""
    if "files" in content or WORKING_FOLDER not in content["inputs"]:
        return content
    inputs, files = {}, {}
    working = folder.resolve() / content["inputs"][WORKING_FOLDER]["path"]
    for role, found in content["inputs"].items():
        if found.get("is_code"):
            name = os.path.relpath(folder.resolve() / found["path"], working)
            files[name] = {"checksum": found["checksum"], "is_read": True}
        else:
            inputs[role] = found
    return content | {"inputs": inputs, "files": files}


def _parse(content: dict[str, Any]) -> Manifest:
    grid = Grid(
        draws=parse_ids(_checked(content["draws"], str) + ",", first=1, what="draws"),
        seeds=parse_ids(_checked(content["seeds"], str) + ",", first=0, what="seeds"),
        models=tuple(dict.fromkeys(_each(content["models"], _text))),
        pinned=_each(content["pinned"], lambda seed: _checked(seed, int)),
        tasks=tuple(dict.fromkeys(_each(content.get("tasks", [NO_ID]), _text))),
        model_of={
            name: Model(name, _text(parts["family"]), _values(parts["settings"], _text))
            for name, parts in _checked(content.get("model_of", {}), dict).items()
        },
    )
    if not 0 < len(grid) <= MAX_TRIALS:
        raise ValueError(f"it lists {len(grid):,} trials, and a run holds 1 to {MAX_TRIALS:,}")
    return Manifest(
        pipeline=_text(content["pipeline"]),
        settings=without_secrets(_checked(content["settings"], dict)),
        inputs=_values(content["inputs"], _parse_input),
        versions=_values(content["versions"], _text),
        grid=grid,
        roles=_parse_roles(_checked(content["roles"], dict)),
        design=_parse_design(_checked(content["design"], dict), grid),
        notes=_each(content["notes"], _parse_note),
        remarks=_values(content["remarks"], _parse_note),
        files=_values(
            content.get("files", {}),
            lambda it: NamedFile(_text(it["checksum"]), _checked(it["is_read"], bool)),
        ),
        changes=_each(content.get("changes", []), lambda names: _each(names, _text)),
    )


def _stored_note(note: Note) -> dict[str, str]:
    return {"code": note.code, "severity": note.severity, "text": note}


def _parse_note(content: dict[str, Any]) -> Note:
    severity = _one_of(get_args(Severity))(content["severity"])
    return Note(_text(content["text"]), _text(content["code"]), severity)


def _parse_design(content: dict[str, Any], grid: Grid) -> Design:
    share = content["test_share"]
    if share is not None and not 0 < _checked(share, float) < 1:
        raise ValueError(f"a test share of {share} is not between 0 and 1")
    names = _each(content.get("draw_names", []), _text)
    if names and not (0 < min(grid.draws) <= max(grid.draws) <= len(names) == len(set(names))):
        raise ValueError("its draws do not each have a name of their own")
    return Design(
        seed_ids=_one_of(get_args(SeedIds))(content["seed_ids"]),
        splitter=_text(content["splitter"]),
        resplit_by=_each(content["resplit_by"], _one_of(get_args(Axis))),
        draw_names=names,
        test_share=share,
        draws_are_folds=_checked(content.get("draws_are_folds", False), bool),
        scored_rows=_values(
            content["scored_rows"],
            lambda it: ScoredRows(
                _text(it["side"]),
                _text(it["measure"]),
                it["count"] and _checked(it["count"], int),
                _checked(it["is_fixed"], bool),
            ),
        ),
        splits=_values(content["splits"], _text),
        thresholds=_values(content.get("thresholds", {}), lambda it: _checked(it, float)),
        plan=_parse_plan(content["plan"], grid) if content.get("plan") else None,
    )


def _parse_plan(content: dict[str, Any], grid: Grid) -> Plan:
    margin, model = content["margin"], _one_of(grid.models)
    plan = Plan(grid.seeds, model(content["baseline"]), _text(content["metric"]), margin)
    rival = _one_of(tuple(name for name in grid.models if name != plan.baseline))
    looks = _each(
        content["looks"],
        lambda it: Look(
            _one_of(grid.tasks)(it["task"]),
            rival(it["model"]),
            _one_of(tuple(plan.schedule))(_checked(it["seeds"], int)),
            _checked(it["level"], float),
            _one_of(get_args(Decision))(it["decision"]),
        ),
    )
    is_valid = all(0 < look.level < 1 for look in looks) and (margin is None or margin > 0)
    if not (is_valid and plan.schedule and len(grid.draws) == 1 and not grid.pinned):
        raise ValueError("its plan is not one that a sweep could have made")
    return replace(plan, looks=looks)


def _parse_input(content: dict[str, Any]) -> Input:
    path = content["path"]
    return Input(
        _text(content["checksum"]),
        None if path is None else _text(path),
        bool(content.get("is_code")),
        content.get("left_as"),
    )


def _parse_roles(content: dict[str, Any]) -> Roles:
    direction = _one_of(get_args(Direction))
    metrics = _each(
        content["metrics"],
        lambda it: Metric(
            _text(it["name"]),
            direction(it["direction"]),
            _text(it["label"]),
            direction_is_guess=_checked(it.get("direction_is_guess", False), bool),
        ),
    )
    names = tuple(metric.name for metric in metrics)
    facts = _each(content["facts"], _text)
    columns = (*RESERVED_COLUMNS, *names, *facts)
    if len(set(columns)) < len(columns):
        raise ValueError("two columns have one name")
    metric, kind = _one_of(names), _one_of(PAIR_KINDS)
    return Roles(
        metrics=metrics,
        pairs=_each(
            content["pairs"],
            lambda it: Pair(
                metric(it["held_out"]), metric(it["shifted"]), _each(it["kinds"], kind)
            ),
        ),
        reliance=_each(content["reliance"], metric),
        compare_on=_each(content["compare_on"], metric),
        facts=facts,
    )


def _checked(value: object, kind: type[T]) -> T:
    if not isinstance(value, kind):
        raise TypeError(f"{shown(value)} stands where a {kind.__name__} belongs")
    return value


def _text(value: object) -> str:
    return _checked(value, str)


def _each(values: object, parse: Callable[[Any], T]) -> tuple[T, ...]:
    return tuple(map(parse, _checked(values, list)))


def _values(values: object, parse: Callable[[Any], T]) -> dict[str, T]:
    return {name: parse(value) for name, value in _checked(values, dict).items()}


def _one_of(allowed: tuple[T, ...]) -> Callable[[Any], T]:
    def parse(value: T) -> T:
        if value not in allowed:
            raise ValueError(f"{shown(value)} is not one of {shown(allowed)}")
        return value

    return parse


def shown(value: object) -> str:
    text = "unset" if value is None else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 200 else text[:197] + "..."
