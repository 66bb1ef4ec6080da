"""Many studies as the metrics of one table, so that one analysis judges them all."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from seedtui.analysis import Finding, analyse
from seedtui.analysis.student import ALPHA
from seedtui.data.design import Design
from seedtui.data.roles import PAIR_KINDS, Metric, Pair, Roles
from seedtui.data.scores import Scores

KINDS = (*PAIR_KINDS, "difference", "steadiness")
AT_ONCE = 100

Make = Callable[[np.random.Generator, int], np.ndarray]
"""Gives that many studies, with the shape (sides or models, studies, draws, seeds)."""


def batches(make: Make, studies: int) -> Iterator[np.ndarray]:
    rng = np.random.default_rng(0)
    for start in range(0, studies, AT_ONCE):
        yield make(rng, min(AT_ONCE, studies - start))


def as_models(values: np.ndarray, design: Design | None = None, **more: object) -> Scores:
    """A NaN is a trial that did not run."""
    models, draws, seeds = np.indices(values[:, 0].shape).reshape(3, -1)
    columns = {str(study): own.ravel() for study, own in enumerate(values.swapaxes(0, 1))}
    rows = pd.DataFrame({"model": models, "draw": draws, "seed": seeds, **columns})
    return Scores.build(rows, Roles(tuple(map(Metric, columns))), design=design, **more)


def as_pairs(values: np.ndarray) -> Scores:
    draws, seeds = np.indices(values.shape[2:]).reshape(2, -1)
    columns = {
        f"{side}{study}": own.ravel()
        for side, studies in zip("hs", values, strict=True)
        for study, own in enumerate(studies)
    }
    pairs = tuple(Pair(f"h{study}", f"s{study}") for study in range(values.shape[1]))
    rows = pd.DataFrame({"draw": draws, "seed": seeds, **columns})
    return Scores.build(rows, Roles(tuple(map(Metric, columns)), pairs))


def findings(values: np.ndarray) -> list[Finding]:
    """Of each study by itself, as a pair of metrics and also as two models."""
    reports = analyse(as_pairs(values)), analyse(as_models(values))
    return [finding.alone() for report in reports for finding in report.findings]


def rates(make: Make, studies: int) -> dict[str, dict[str, float]]:
    """For each kind, the share of studies that were `settled` and that got `reverses`."""
    shares = {verdict: dict.fromkeys(KINDS, 0.0) for verdict in ("settled", "reverses")}
    for values in batches(make, studies):
        for finding in findings(values):
            verdict = "settled" if finding.is_settled else finding.verdict
            if verdict in shares:
                shares[verdict][finding.kind] += 1 / studies
    return shares


def settled(make: Make, studies: int, design: Design | None = None) -> float:
    """The share of studies in which any difference between the models is settled."""
    reports = (analyse(as_models(values, design)) for values in batches(make, studies))
    # Each metric is a study of its own, and so need not allow for the others.
    found = (
        {f.metrics for f in it.findings if f.comparison and replace(f, level=ALPHA).is_settled}
        for it in reports
    )
    return sum(map(len, found)) / studies


def print_table(title: str, header: Iterable[str], rows: Mapping[str, Iterable[object]]) -> None:
    header = list(header)
    print(f"\n{title}\n\n| {' | '.join(header)} |\n|---|{'--:|' * (len(header) - 1)}")
    for name, cells in rows.items():
        shown = (f"{cell:.1%}" if isinstance(cell, float) else str(cell) for cell in cells)
        print(f"| {name} | {' | '.join(shown)} |", flush=True)
