"""Independent draws, with scores of several shapes."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy import stats

from benchmarks.calibration.studies import KINDS, as_pairs, batches, print_table, rates
from seedtui.analysis import Options, analyse, refine
from seedtui.analysis.options import METHODS
from seedtui.data.roles import Metric, Roles
from seedtui.data.scores import Scores

Shape = Callable[[np.random.Generator, tuple[int, ...]], np.ndarray]
COLLAPSES = 0.05


def _jointly_heavy(rng: np.random.Generator, size: tuple[int, ...]) -> np.ndarray:
    """The two scores of a trial, along the first axis, are uncorrelated but stray together."""
    return rng.normal(size=size) / np.sqrt(rng.chisquare(3, size[1:]) / 3)


SHAPES: dict[str, Shape] = {
    "normal": lambda rng, size: rng.normal(size=size),
    "t(3)": lambda rng, size: rng.standard_t(3, size),
    "jointly t(3)": _jointly_heavy,
    "skewed": lambda rng, size: 1 - rng.exponential(size=size),
    "collapsing": lambda rng, size: (
        rng.normal(size=size) - 20 * ((rng.random(size) < COLLAPSES) - COLLAPSES)
    ),
}
"""Each has a mean of 0."""


def coverage(shape: str, n: int, studies: int, method: str = "studentised") -> float:
    values = SHAPES[shape](np.random.default_rng(n), (studies, n))
    return _covered(values, "score", 0, method)


def coverage_near_a_bound(n: int, studies: int) -> float:
    """Of accuracies whose mean is 0.97."""
    return _covered(np.random.default_rng(n).beta(32, 1, (studies, n)), "accuracy", 32 / 33)


def _covered(values: np.ndarray, name: str, truth: float, method: str = "studentised") -> float:
    draws, seeds = np.indices(values.shape).reshape(2, -1)
    rows = pd.DataFrame({"draw": draws, "seed": seeds, name: values.ravel()})
    report = analyse(Scores.build(rows, Roles((Metric(name),))), Options(interval=method))
    found = refine(report).summaries.frame
    return float(((found.low <= truth) & (found.high >= truth)).mean())


def with_no_effect(shape: str, draws: int, studies: int) -> dict[str, dict[str, float]]:
    return rates(lambda rng, count: SHAPES[shape](rng, (2, count, draws, 20)), studies)


def lopsided(shape: str, draws: int, studies: int, gap: float = 0) -> tuple[float, float, float]:
    """With only one side awkward: how often the gap is settled, how often some draw is clearly
    on one side, and how often a plain paired t would call some draw so."""

    def make(rng: np.random.Generator, count: int) -> np.ndarray:
        size = count, draws, 20
        return np.stack([SHAPES[shape](rng, size) + gap, rng.normal(0, 0.3, size)])

    settled, clear, by_plain_t = [], [], []
    for values in batches(make, studies):
        gaps = [it.alone() for it in analyse(as_pairs(values)).findings if it.kind == "gap"]
        settled += [it.is_settled for it in gaps]
        clear += [it.effects.clear.any() for it in gaps]
        one_sided_p = stats.ttest_rel(*values, axis=-1).pvalue / 2
        by_plain_t += list((one_sided_p <= 0.05 / draws).any(axis=-1))
    return float(np.mean(settled)), float(np.mean(clear)), float(np.mean(by_plain_t))


def real_reversal_found(studies: int) -> float:
    def make(rng: np.random.Generator, count: int) -> np.ndarray:
        r = np.array([0.8, 0.8, -0.8, -0.8, -0.8])[:, np.newaxis]
        first, noise = rng.normal(size=(2, count, 5, 20))
        return np.stack([first, r * first + np.sqrt(1 - r**2) * noise])

    return rates(make, studies)["reverses"]["correlation"]


def _case(shape: str, draws: int) -> str:
    return f"{shape}, {draws} draws"


def main(studies: int) -> None:
    sizes = (3, 5, 10, 20, 30)
    cases = [(shape, "studentised") for shape in ("normal", "skewed", "collapsing")]
    cases += [("normal", method) for method in METHODS[1:]]
    print_table(
        "Coverage of the 95% interval for a mean",
        ["Scores, method", *(f"n = {n}" for n in sizes)],
        {
            f"{shape}, {'default' if method == 'studentised' else method}": [
                coverage(shape, n, 2 * studies, method) for n in sizes
            ]
            for shape, method in cases
        }
        | {"accuracy near 1, default": [coverage_near_a_bound(n, 2 * studies) for n in sizes]},
    )
    counts = {5: studies, 200: studies * 3 // 10}
    null = {
        _case(shape, draws): with_no_effect(shape, draws, counts[draws])
        for shape in list(SHAPES)[1:]
        for draws in (5, 200)
    }
    print_table(
        "No true effect, yet settled",
        ["Scores", *(f"`{kind}`" for kind in KINDS)],
        {name: found["settled"].values() for name, found in null.items()},
    )
    most = max(rate for found in null.values() for rate in found["reverses"].values())
    print(
        f"\nAt most {most:.1%} got `reverses`. A real one: {real_reversal_found(studies // 5):.1%}."
    )
    print_table(
        "Only one side has the awkward shape",
        ["Scores", "False", "Power", "Some draw is clear", "The same, by a plain paired t"],
        {
            _case(shape, draws): [false, lopsided(shape, draws, count // 5, gap=1.5)[0], *clear]
            for shape in ("skewed", "collapsing")
            for draws, count in counts.items()
            for false, *clear in [lopsided(shape, draws, count)]
        },
    )
