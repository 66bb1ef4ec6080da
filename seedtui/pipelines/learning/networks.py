"""The tanh network on anyone's table, predicting in the same terms as the other models."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from seedtui.pipelines.learning.columns import Floats, Mask, Positions
from seedtui.pipelines.learning.scaling import centre_and_scale
from seedtui.pipelines.learning.targets import Task
from seedtui.pipelines.network import NetworkSettings, train_networks

DEFAULT_NETWORK = NetworkSettings(hidden=12, epochs=30, learning_rate=0.003)


class TrainedNetworks:
    """One network for each seed, the kth trained on `inputs[sets[k]]` and `targets[sets[k]]`."""

    def __init__(
        self,
        settings: NetworkSettings,
        task: Task,
        inputs: Floats,
        targets: Floats,
        sets: Positions,
        seeds: Sequence[int],
    ) -> None:
        self._task, self._sets = task, sets
        # Set by set, so that rounding cannot depend on which sets train together.
        self._centres, self._scales = np.hstack(
            [centre_and_scale(values[:, None]) for values in targets]
        )[:, :, None]
        goals: NDArray[np.float64 | np.bool_] = (
            targets == 1 if task == "classification" else (targets - self._centres) / self._scales
        )
        self._networks = train_networks(settings, inputs, goals, sets, seeds)

    @property
    def diverged(self) -> Mask:
        return self._networks.diverged

    def predict(self, inputs: Floats) -> Floats:
        """From (sets, rows, inputs) to (networks, rows)."""
        from scipy.special import expit

        from seedtui_kernels.prediction import predict

        outputs = predict(self._networks, inputs, self._sets).astype(np.float64)
        if self._task == "classification":
            return np.asarray(expit(outputs))
        return np.asarray(outputs * self._scales[self._sets] + self._centres[self._sets])
