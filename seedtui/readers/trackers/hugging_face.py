"""The Hugging Face Trainer's `trainer_state.json`, which by default only its checkpoints hold."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from seedtui.data.endings import STOPPED_EARLY
from seedtui.data.notes import caution, remark
from seedtui.data.roles import Direction
from seedtui.data.scores import FINISHED, MISSING
from seedtui.errors import SeedtuiError
from seedtui.readers import names as column_names
from seedtui.readers.documents import flattened
from seedtui.readers.options import option
from seedtui.readers.raw import Curve, Document, RawTable
from seedtui.readers.trackers import runs
from seedtui.readers.tracking import Logged, Tracker
from seedtui.wording import quoted

_STATE = "trainer_state.json"
_COUNTERS = ("step", "epoch")
_CHECKPOINT = re.compile(r"checkpoint-(\d{1,18})")
_EVENT_FOLDER = re.compile(r"\w{3}\d\d_|\.")
_BEFORE_THE_END = caution(
    "early_checkpoint",
    "A run's last checkpoint is from before the end of its training, and so are its scores. "
    "Call trainer.save_state() to keep the whole log.",
)


def _claim(folder: Path, names: Collection[str]) -> list[str]:
    """`runs` holds the same values again, as event files."""
    if not _states(folder, names):
        return []
    ours = [name for name in names if name == _STATE or _CHECKPOINT.fullmatch(name)]
    is_copy = "runs" in names and all(map(_EVENT_FOLDER.match, runs.names_in(folder / "runs")))
    return ours + ["runs"] * is_copy


def _states(folder: Path, names: Collection[str]) -> list[Path]:
    """The newest checkpoint's state, and the one that was saved after training."""
    steps = {int(match[1]): match[0] for match in filter(None, map(_CHECKPOINT.fullmatch, names))}
    saved = (folder / steps[step] / _STATE for step in sorted(steps, reverse=True))
    newest = next(filter(runs.is_file, saved), None)
    return [*([folder / _STATE] if _STATE in names else []), *filter(None, [newest])]


def _read(folder: Path, names: Collection[str]) -> list[Logged]:
    states = {path: runs.as_mapping(runs.value_of(path)) for path in _states(folder, names)}
    path = max(states, key=lambda path: runs.numbers_in(states[path]).get("global_step", 0))
    if not isinstance(states[path].get("log_history"), list):
        raise SeedtuiError(f"{runs.shown(path)} has no log_history. Check that it is whole.")
    return [_run(states[path], runs.shown(path))]


def _recast(content: RawTable | Document, name: str) -> list[Logged] | None:
    state = runs.as_mapping(content.value) if isinstance(content, Document) else {}
    return [_run(state, name)] if isinstance(state.get("log_history"), list) else None


def _run(state: Mapping[str, Any], name: str) -> Logged:
    history = runs.as_records(state["log_history"])
    totals = [at for at, record in enumerate(history) if "train_runtime" in record]
    # What follows the totals is from `evaluate`, unless training was taken up again.
    has_totals = bool(totals) and not any("loss" in it for it in history[totals[-1] + 1 :])
    end = totals[-1] if has_totals else len(history)
    curves = runs.curves_in_records(
        (it for it in history[:end] if "train_runtime" not in it), "step"
    )
    curves.pop("learning_rate", None)  # The end of a schedule would look like a setting.
    numbers = runs.numbers_in(state)
    step, planned = numbers.get("global_step", 0), numbers.get("max_steps", 0)
    flat = runs.leaves(runs.as_mapping(state.get("stateful_callbacks")), ".", name)
    has_ended = has_totals or bool(flat.get("TrainerControl.args.should_training_stop"))
    run = Logged(
        settings=flattened(runs.as_mapping(state.get("trial_params")), name),
        curves=curves,
        facts={"max_steps": planned, STOPPED_EARLY: has_ended and step < planned},
        directions=_chosen_by(curves, numbers.get("best_metric")),
        status=FINISHED if has_ended or 0 < planned <= step else None,
    )
    # A checkpoint's state is not saved again at the end, so only a long way to go shows a death.
    saved_every = numbers.get("save_steps", 0)
    interval = saved_every if saved_every and not step % saved_every else step
    if flat and not run.status and step + interval <= planned:
        run = replace(run, status=MISSING, reason=f"no checkpoint after step {step:.0f}")
    notes = [_BEFORE_THE_END] if not run.status and step < planned else []
    for metric in run.directions:
        text = f"The Trainer chose its best checkpoint by {quoted(metric)}. For the scores there:"
        notes.append(remark("can_take_best", f"{text} {option('best', metric)}"))
    run = replace(runs.settled(run), notes=notes)
    for record in map(runs.numbers_in, history[end:]):
        run = runs.evaluated_later(run, {k: v for k, v in record.items() if k not in _COUNTERS})
    # A score from during training leads one that may be of other data.
    again = [it for it in curves if f"later_{it}" in run.scores]
    leading = {it: column_names.direction(it) for it in again if column_names.measure(it)}
    return replace(run, directions=run.directions or leading)


def _chosen_by(curves: Mapping[str, Curve], best: float | None) -> dict[str, Direction | None]:
    """The state has the best value, and neither the metric's name nor its better end."""
    for metric, (_, values) in curves.items():
        low, high = values.min(), values.max()
        if metric.startswith("eval_") and low < high and best in (low, high):
            return {metric: "lower" if best == low else "higher"}
    return {}


TRACKER = Tracker(_claim, _read, _recast)
