"""What a user may choose about an analysis."""

import math
from dataclasses import dataclass, replace
from typing import Literal, get_args

import pandas as pd

from seedtui.data.arrays import TEST_ROWS, TRAIN_ROWS
from seedtui.data.design import Pairing
from seedtui.data.ids import natural_key
from seedtui.data.scores import DRAW, MODEL, SEED, Scores
from seedtui.errors import SeedtuiError
from seedtui.wording import listed, named

Method = Literal["studentised", "percentile", "bca", "t"]
METHODS: tuple[Method, ...] = get_args(Method)


@dataclass(frozen=True)
class Options:
    interval: Method = "studentised"
    """For the mean of one draw's seeds. Student's t stands in where a bootstrap cannot serve."""

    margin: float | None = None
    """The largest difference between two models that would not matter, on the leading metric."""

    pinned: str | None = None
    """Takes the place of the pinned seed that the scores name."""

    baseline: str | None = None
    """The name of the model that every other meets, as model − baseline."""

    pairing: Pairing | None = None
    test_share: float | None = None
    """These two correct the design. A share of 0 says that no two trials share their data."""

    without_seeds: frozenset[str] = frozenset()
    without_draws: frozenset[str] = frozenset()
    without_tasks: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        if self.interval not in METHODS:
            raise SeedtuiError(
                f"There is no interval called {self.interval!r}. Choose from {', '.join(METHODS)}."
            )
        if self.margin is not None and not 0 < self.margin < math.inf:
            raise SeedtuiError(
                f"The margin must be a number above 0, in the scores' own unit, not {self.margin}."
            )
        if self.pairing not in (None, *get_args(Pairing)):
            raise SeedtuiError(f"--pairing is paired or unpaired, not {self.pairing!r}.")
        if self.test_share is not None and not 0 <= self.test_share < 1:
            raise SeedtuiError(
                f"--test-share must lie between 0 and 1, not at {self.test_share:g}. "
                "For five folds it is 0.2, and for draws of fresh data 0."
            )

    @property
    def what_if(self) -> str:
        """As in "without seeds 3 and 8 and draw 2". Empty when nothing is left out."""
        chosen = {
            "seed": self.without_seeds,
            "draw": self.without_draws,
            "task": self.without_tasks,
        }
        parts = [named(noun, *sorted(ids, key=natural_key)) for noun, ids in chosen.items() if ids]
        return f"without {listed(parts)}" if parts else ""

    def for_scores(self, scores: Scores) -> "Options":
        """With the baseline's full name, and what a sweep's plan fixed beforehand."""
        baseline, margin = self.baseline, self.margin
        plan, names = scores.design.plan, scores.model_names
        if plan and plan.baseline in names and len(names) > 1:
            baseline, margin = baseline or plan.baseline, margin or plan.margin
        return replace(self, baseline=baseline and _model_called(baseline, scores), margin=margin)

    def with_design(self, scores: Scores) -> Scores:
        """The scores, with their design as the user or the splits' own sizes correct it."""
        design, table = scores.design, scores.table
        if self.pairing:
            design = replace(design, pairing=self.pairing)
        if self.test_share == 0:
            design = replace(design, resplit_by=(), test_share=None)
        elif self.test_share:
            axes = design.resplit_by or (("draw",) if len(scores.draws) > 1 else ("seed",))
            design = replace(design, resplit_by=axes, test_share=self.test_share)
        elif design.splitter and {TEST_ROWS, TRAIN_ROWS} <= set(scores.roles.facts):
            tested, trained = (pd.to_numeric(table[side]).sum() for side in (TEST_ROWS, TRAIN_ROWS))
            if tested and trained:
                design = replace(design, test_share=float(tested / (tested + trained)))
        return scores if design == scores.design else replace(scores, design=design)

    def kept(self, scores: Scores, table: pd.DataFrame) -> pd.DataFrame:
        """The rows of a table of the scores that no what-if leaves out."""
        if not self.what_if:
            return table
        models = [model for model, task in scores.task_of.items() if task in self.without_tasks]
        left_out = table[SEED].isin(self.without_seeds) | table[DRAW].isin(self.without_draws)
        return table[~(left_out | table[MODEL].isin(models))]


def _model_called(wanted: str, scores: Scores) -> str:
    """By its name, or by a family or a setting that only it has."""
    models = {scores.model_of[id_].name: scores.model_of[id_] for id_ in scores.models}
    if wanted in models:
        return wanted
    found = [name for name, model in models.items() if model.answers_to(wanted)]
    if len(found) == 1:
        return found[0]
    if len(models) < 2:
        raise SeedtuiError("--baseline needs two models or more, and these results have one.")
    raise SeedtuiError(
        f"--baseline {wanted!r} names {'several models' if found else 'no model'}. "
        f"Choose from {listed([repr(name) for name in found or models], 12)}."
    )
