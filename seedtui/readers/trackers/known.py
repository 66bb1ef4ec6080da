"""Every tracker. A new one is a module here with its Tracker, and a line below."""

from collections.abc import Sequence

from seedtui.readers.raw import Document, RawTable
from seedtui.readers.trackers import (
    hugging_face,
    inspect_ai,
    keras,
    lightning,
    lm_eval,
    mlflow,
    optuna,
    ray_tune,
    scikit_learn,
    stable_baselines,
    tensorboard,
    ultralytics,
    wandb,
)
from seedtui.readers.tracking import Logged

TRACKERS = (
    mlflow.DATABASE,
    mlflow.FILES,
    wandb.TRACKER,
    ray_tune.TRACKER,
    hugging_face.TRACKER,
    ultralytics.TRACKER,
    stable_baselines.TRACKER,
    lm_eval.TRACKER,
    inspect_ai.TRACKER,
    scikit_learn.TRACKER,
    optuna.TRACKER,
    lightning.TRACKER,
    tensorboard.DOWNLOADS,
    tensorboard.EVENTS,
    keras.TRACKER,
)
"""The first claim wins, so a tool that also writes event files comes before TensorBoard."""


def recast(content: RawTable | Document, name: str) -> RawTable | Sequence[Logged] | None:
    """A parsed file as the tracker that wrote it understands it, or None if none did."""
    found = (tracker.recast(content, name) for tracker in TRACKERS)
    return next((one for one in found if one is not None), None)
