"""One job: make or take some splits, fit each model on them, and score it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from seedtui.data.arrays import (
    guessing_fact,
    moved_array,
    predictions_array,
    task_bundle,
    values_array,
)
from seedtui.data.notes import caution, remark
from seedtui.data.roles import Metric
from seedtui.data.scores import LOG
from seedtui.data.trials import Arrays, Fact, Trial, TrialKey
from seedtui.measures import MEASURES, accuracy, answers, compact
from seedtui.pipelines.base import JobResult
from seedtui.pipelines.learning.columns import Floats
from seedtui.pipelines.learning.estimators import Unfit, reason_for
from seedtui.pipelines.learning.study import (
    Cutter,
    Fit,
    Learner,
    Place,
    Predicted,
    Scored,
    Study,
    TrialFits,
)

_MOST_MOVES_KEPT = 20
"""Each flipped input costs another copy of the held-out predictions."""

_UNDEFINED = remark(
    "undefined_scores",
    "Some scores are undefined, and count as missing: the truth or the predictions did not vary.",
)
_ONE_CLASS = caution(
    "one_class",
    "Some test rows are all of one class, and so have no AUC. Test more rows at a time (in `run "
    "cv`, with fewer --folds), or judge by the Brier score.",
)


@dataclass(frozen=True)
class Scorecard:
    """What is measured of each trial, and what it is called."""

    sides: Mapping[str, str]
    """Each with the words that start its metrics' labels."""
    measures: Sequence[str]
    """The most important first."""
    plain: str | None = None
    """The measure whose metrics are called by their side alone."""
    against_guessing: str | None = None
    counts_probability: bool = False
    """Whether reliance is also measured as the move in probability."""
    keeps_values: bool = False
    keeps_answers: bool = False

    def name(self, side: str, measure: str) -> str:
        return side if measure == self.plain else f"{side}_{measure}"

    @property
    def metrics(self) -> Iterator[Metric]:
        for name in self.measures:
            for side, words in self.sides.items():
                measure = MEASURES[name]
                yield Metric(self.name(side, name), measure.direction, f"{words} {measure.label}")

    @property
    def facts(self) -> list[str]:
        measure = self.against_guessing
        return [guessing_fact(self.name(side, measure)) for side in self.sides if measure]


def reliance_on(column: str, *, in_probability: bool = False) -> Metric:
    if in_probability:
        label = f"reliance on {column} (probability)"
        return Metric(f"reliance_{column}_probability", "neither", label)
    return Metric(f"reliance_{column}", "neither", f"reliance on {column}")


def run_trials(
    study: Study,
    cutter: Cutter,
    known: Mapping[Place, Arrays],
    keys: Sequence[TrialKey],
    learners: Mapping[str, Learner],
    card: Scorecard,
) -> JobResult:
    splits = cutter(list(dict.fromkeys((key.draw, key.seed) for key in keys)), known)
    objections = {split: split.objection or _objection(study, split) for split in splits.values()}
    trials = {}
    for model, learner in learners.items():
        own = {key: splits[key.draw, key.seed] for key in keys if key.model == model}
        lessons = [(f, key.seed) for key, it in own.items() if not objections[it] for f in it.fits]
        done = dict(zip(lessons, learner.predict(study, lessons), strict=True))
        for key, split in own.items():
            try:
                if objection := objections[split]:
                    raise Unfit(objection)
                predicted = [_checked(done[fit, key.seed], fit) for fit in split.fits]
                trials[key] = _trial(key, study, split, predicted, card)
            except Exception as error:  # One model's failure must not cost the others their split.
                log = {LOG: error.log} if isinstance(error, Unfit) and error.log else {}
                trials[key] = Trial(key, facts={**split.facts, **log}, reason=reason_for(error))

    notes = [note for split in objections for note in split.notes]
    if any(np.isnan(value) for trial in trials.values() for value in trial.scores.values()):
        tested = (rows for split in objections for fit in split.fits for rows in fit.tests.values())
        has_one_class = study.classes and not all(
            np.ptp(study.truth[rows]) for rows in tested if len(rows)
        )
        notes.append(_ONE_CLASS if has_one_class else _UNDEFINED)
    bundles = {
        task_bundle(keys[0].task, name): arrays
        for split in objections
        for name, arrays in split.bundles.items()
    }
    return JobResult([trials[key] for key in keys], bundles, notes=notes)


def _objection(study: Study, split: TrialFits) -> str | None:
    if study.classes and not all(np.ptp(study.truth[fit.train]) for fit in split.fits):
        return "every training row is of one class: choose a split that leaves both in training"
    return None


def _checked(outcome: Predicted | Exception, fit: Fit) -> Predicted:
    if isinstance(outcome, Exception):
        raise outcome
    for scored, values in outcome.items():
        if len(values) != len(fit.tests[scored.side]) or not np.isfinite(values).all():
            raise Unfit("the model did not predict one finite number for each row")
    return outcome


def _trial(
    key: TrialKey, study: Study, split: TrialFits, outcomes: Sequence[Predicted], card: Scorecard
) -> Trial:
    scores: dict[str, float] = {}
    facts: dict[str, Fact] = dict(split.facts)
    arrays: dict[str, NDArray[Any]] = {}
    for fit, predicted in zip(split.fits, outcomes, strict=True):
        trained_on = study.truth[fit.train]
        for side, rows in fit.tests.items():
            truth, values = study.truth[rows], predicted[Scored(side)]
            scores |= {
                card.name(side, it): _score(it, truth, values, study) for it in card.measures
            }
            if measure := card.against_guessing:
                guess = np.broadcast_to(_guess(trained_on, study.classes), values.shape)
                if np.isfinite(score := _score(measure, truth, guess, study)):
                    facts[guessing_fact(card.name(side, measure))] = score
            if card.keeps_values:
                arrays[values_array(side)] = compact(values, are_probabilities=study.classes > 0)
            if card.keeps_answers:
                arrays[predictions_array(side)] = np.packbits(answers(values, study.threshold))
        scores |= _reliance(predicted, trained_on, study, card)
        if card.keeps_values and study.classes == 2 and len(study.flips) <= _MOST_MOVES_KEPT:
            arrays |= {
                moved_array(reliance_on(it.flip).name): compact(after, are_probabilities=True)
                for it, after in predicted.items()
                if it.flip is not None
            }
    return Trial(key, scores, facts, arrays)


def _score(measure: str, truth: Floats, predicted: Floats, study: Study) -> float:
    if measure == "accuracy":
        return float(accuracy(truth, predicted[None], study.threshold)[0])
    return float(MEASURES[measure].compute(truth, predicted[None])[0])


def _guess(truth: Floats, classes: int) -> Floats:
    """The prediction that knows only the training rows' truth."""
    if classes > 2:
        return np.bincount(truth.astype(np.intp), minlength=classes) / len(truth)
    return np.asarray(truth.mean())


def _reliance(
    predicted: Predicted, trained_on: Floats, study: Study, card: Scorecard
) -> dict[str, float]:
    scores = {}
    for scored, after in predicted.items():
        if scored.flip is None:
            continue
        before = predicted[Scored(scored.side)]
        # What one class gains the others lose, so the sum over classes counts each move twice.
        move = np.abs(before - after).sum() / len(before) / before.ndim
        name = reliance_on(scored.flip).name
        if study.classes:
            first, second = answers(np.stack([before, after]), study.threshold)
            scores[name] = float(np.mean(first != second))
        elif spread := trained_on.std():
            scores[name] = float(move / spread)
        if card.counts_probability:
            scores[reliance_on(scored.flip, in_probability=True).name] = float(move)
    return scores
