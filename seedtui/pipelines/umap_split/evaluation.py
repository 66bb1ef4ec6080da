"""One job: a seed's split, made or read back, and each model's scores on it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from seedtui.analysis import splits
from seedtui.analysis.splits import LEFT_OUT, TEST, TRAIN
from seedtui.pipelines.base import JobResult, raise_if_stopped
from seedtui.pipelines.learning.columns import Floats, Positions, Rows
from seedtui.pipelines.learning.estimators import NETWORK, Estimator, Unfit, reason_for
from seedtui.pipelines.learning.metrics import measure
from seedtui.pipelines.learning.networks import DEFAULT_NETWORK, TrainedNetworks
from seedtui.pipelines.learning.scaling import Scaling
from seedtui.pipelines.learning.targets import Task
from seedtui.pipelines.umap_split.cutting import Cutting, Sides, objection_to, random_sides
from seedtui.pipelines.umap_split.space import Space
from seedtui.readers.wording import counted
from seedtui.trials import Arrays, Fact, Trial, TrialKey

MEASURES: dict[Task, tuple[str, ...]] = {
    "regression": ("r", "spearman", "r2", "rmse", "mae"),
    "classification": ("roc_auc", "pr_auc", "accuracy"),
}
SHIFTED, HELD_OUT = "test", "random"
"""How the names of the scores begin."""


@dataclass(frozen=True, eq=False)
class Draw:
    """The rows of one draw, in the order of the user's table."""

    number: int
    rows: Rows
    features: Floats
    target: Floats
    space: Space

    def on_side(self, sides: Sides, side: int) -> Positions:
        """In the order of their points, so that a model is as blind to row order as UMAP is."""
        order: Positions = np.lexsort((self.target, self.space.point_of_row))
        return np.compress(sides[order] == side, order)


def evaluate(
    draw: Draw, seed: int, cutting: Cutting, models: Sequence[Estimator], stored: Arrays | None
) -> JobResult:
    split = make_split(draw, seed, cutting) if stored is None else stored
    sides = split[splits.SIDE]
    facts: dict[str, Fact] = {
        splits.TRAIN_ROWS: int(np.count_nonzero(sides == TRAIN)),
        splits.TEST_ROWS: int(np.count_nonzero(sides == TEST)),
        **{name: float(split[name]) for name in splits.FACTS if name in split},
    }
    objection = objection_to(sides)
    both = {SHIFTED: sides, HELD_OUT: split[splits.RANDOM_SIDE]}
    tests = {} if objection else {name: _Test(draw, each) for name, each in both.items()}

    trials = []
    for model in models:
        key = TrialKey(model.name, draw.number, seed)
        try:
            scores = {
                f"{prefix}_{name}": value
                for prefix, test in tests.items()
                for name, value in test.score(model, seed).items()
            }
            trials.append(Trial(key, scores, facts, reason=objection))
        except Exception as error:  # One model's failure must not cost the others their split.
            trials.append(Trial(key, facts=facts, reason=reason_for(error)))

    notes = []
    if left_out := draw.rows[sides == LEFT_OUT]:
        notes.append(
            f"UMAP left {counted(len(left_out), 'row')} disconnected, and so on neither side: "
            f"{left_out}."
        )
    if any(np.isnan(value) for trial in trials for value in trial.scores.values()):
        notes.append(
            "Some scores are undefined, and count as missing: on a test side, the target or the "
            "model's predictions did not vary."
        )
    bundles = {splits.split_bundle(draw.number, seed): split} if stored is None else {}
    return JobResult(trials, bundles, notes=notes)


def make_split(draw: Draw, seed: int, cutting: Cutting) -> Arrays:
    embedding, sides = cutting.cut(draw.space, seed)
    random = random_sides(sides, draw.space.point_of_row, draw.number, seed)
    distances: Arrays = {
        name: np.array(draw.space.mean_distance(each == TEST, each == TRAIN, cutting.metric))
        for name, each in ((splits.DISTANCE, sides), (splits.RANDOM_DISTANCE, random))
        if (each == TEST).any()
    }
    return {
        splits.EMBEDDING: embedding,
        splits.SIDE: sides,
        splits.RANDOM_SIDE: random,
        **distances,
    }


class _Test:
    """The two sides of a split, scaled once for all the models."""

    def __init__(self, draw: Draw, sides: Sides) -> None:
        train, test = draw.on_side(sides, TRAIN), draw.on_side(sides, TEST)
        scaling = Scaling.fit(draw.features[train])
        self._train, self._train_target = scaling.apply(draw.features[train]), draw.target[train]
        self._test, self._test_target = scaling.apply(draw.features[test]), draw.target[test]

    def score(self, model: Estimator, seed: int) -> dict[str, float]:
        raise_if_stopped()
        if model.task == "classification" and not np.ptp(self._train_target):
            raise Unfit("every training row is of one class")
        if model.name == NETWORK:
            predicted = self._by_network(model.task, seed)
        else:
            predicted = model.fit(self._train, self._train_target, seed)(self._test)
        return measure(MEASURES[model.task], self._test_target, predicted)

    def _by_network(self, task: Task, seed: int) -> Floats:
        inputs, targets, sets = self._train[None], self._train_target[None], np.zeros(1, np.intp)
        network = TrainedNetworks(DEFAULT_NETWORK, task, inputs, targets, sets, [seed])
        if network.diverged[0]:
            raise Unfit("training diverged")
        return np.asarray(network.predict(self._test[None])[0])
