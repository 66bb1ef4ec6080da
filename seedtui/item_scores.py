"""Any measure of predictions as a score for each item, so that one rule can count the items' luck.

An item's score is the measure plus the item's influence on it. Their mean is the measure itself,
and their variance over the count is its sampling variance: for AUC, DeLong's.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from seedtui.data.items import Items
from seedtui.measures import MEASURES, Floats, ranks

_Influence = Callable[[Floats, Floats], Floats]
"""From the truth and one seed's predictions to how far each item pulls the measure."""


@np.errstate(all="ignore")
def item_scores(items: Items) -> Floats:
    """As (seeds, items). NaN where a seed lacks an item, or its measure is undefined."""
    if not items.measure:
        return items.values
    truth, known = items.truth, items.known
    if items.measure == "accuracy":
        return np.where(known, items.answers == truth, np.nan)
    predicted = items.answers if items.measure == "f1" else items.values
    scores = np.full(known.shape, np.nan)
    for seed, has in enumerate(known):
        if has.any():
            scores[seed, has] = _of_seed(items.measure, truth[has], predicted[seed, has])
    return scores


def _of_seed(measure: str, truth: Floats, predicted: Floats) -> Floats:
    if predicted.ndim == 1:
        pulls = _INFLUENCES[measure](truth, predicted)
    else:
        classes = np.arange(predicted.shape[1]) if measure == "brier" else np.unique(truth)
        each = [_INFLUENCES[measure]((truth == it) * 1.0, predicted[:, int(it)]) for it in classes]
        pulls = np.sum(each, axis=0) / (1 if measure == "brier" else len(classes))
    whole = MEASURES[measure].compute(truth, predicted[None])[0]
    return np.asarray(whole + pulls - pulls.mean())


def _above(values: Floats, weights: NDArray[np.floating], ties: float) -> Floats:
    """For each value, the weight of those above it, and this share of the weight of its equals."""
    _, level = np.unique(values, return_inverse=True)
    of_level = np.bincount(level, weights)
    return np.asarray((of_level.sum() - of_level.cumsum() + ties * of_level)[level])


def _roc_auc(truth: Floats, risks: Floats) -> Floats:
    share = truth.mean()
    beaten = _above(-risks, 1 - truth, 0.5) / (1 - truth).sum()
    beaten_by = _above(risks, truth, 0.5) / truth.sum()
    auc = (beaten * truth).sum() / truth.sum()
    return np.asarray(
        truth * (beaten - auc) / share + (1 - truth) * (beaten_by - auc) / (1 - share)
    )


def _pr_auc(truth: Floats, risks: Floats) -> Floats:
    called = _above(risks, np.ones(len(truth)), 1)
    precision = _above(risks, truth, 1) / called
    own = truth * (precision - (precision * truth).sum() / truth.sum())
    # An item also changes the precision at every positive that is no higher.
    hits, usual = (_above(-risks, truth * part / called, 1) for part in (1, precision))
    return np.asarray((own + truth * hits - usual) / truth.mean())


def _f1(truth: Floats, given: Floats) -> Floats:
    hits, called = 2 * truth * given, truth + given
    return np.asarray((hits - hits.sum() / called.sum() * called) / called.mean())


def _standard(values: Floats) -> Floats:
    return np.asarray((values - values.mean()) / values.std())


def _pearson(truth: Floats, predicted: Floats) -> Floats:
    x, y = _standard(truth), _standard(predicted)
    return np.asarray(x * y - np.mean(x * y) * (x**2 + y**2) / 2)


def _spearman(truth: Floats, predicted: Floats) -> Floats:
    first, second = ranks(truth), ranks(predicted)
    pulls = _pearson(first, second)
    # An item also raises the rank of every item above it.
    for own, other in (first, second), (second, first):
        x, y = _standard(own), _standard(other)
        pulls += _above(own, (y - np.mean(x * y) * x) / own.std(), 0.5)
    return pulls


def _squared(truth: Floats, predicted: Floats) -> Floats:
    return (truth - predicted) ** 2


def _rmse(truth: Floats, predicted: Floats) -> Floats:
    errors = _squared(truth, predicted)
    return np.asarray(errors / (2 * np.sqrt(errors.mean()) or 1))


def _r2(truth: Floats, predicted: Floats) -> Floats:
    errors = _squared(truth, predicted)
    return np.asarray((errors.mean() * _standard(truth) ** 2 - errors) / truth.var())


_INFLUENCES: dict[str, _Influence] = {
    "r": _pearson,
    "spearman": _spearman,
    "r2": _r2,
    "rmse": _rmse,
    "mae": lambda truth, predicted: np.abs(truth - predicted),
    "roc_auc": _roc_auc,
    "pr_auc": _pr_auc,
    "f1": _f1,
    "brier": _squared,
}
