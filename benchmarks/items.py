"""The whole report on per-item scores: `python -m benchmarks.items`.

It is timed against `pandas.read_csv` alone, and against the package `errorbars` if that is there.
"""

import importlib.util
import multiprocessing
import resource
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import seedtui
from benchmarks.timing import best_seconds, print_machine, print_ratio


def written(folder: Path, models: int, seeds: int, items: int) -> Path:
    rng = np.random.default_rng(0)
    ids = {"model": [f"model-{it}" for it in range(models)], "seed": range(seeds)}
    ids["question_id"] = range(items)
    rows = pd.MultiIndex.from_product(list(ids.values()), names=list(ids)).to_frame(index=False)
    is_right = rng.normal(size=items) + rng.normal(size=(models, seeds, items)) > 0
    path = folder / f"{models}-{seeds}-{items}.csv"
    rows.assign(correct=is_right.ravel().astype(int)).to_csv(path, index=False)
    return path


def report(path: Path) -> None:
    """The page, and the JSON with every model's disagreement."""
    found = seedtui.analyse(path)
    assert "items" in str(found)
    assert found.render("json")


def leaderboard(path: Path) -> None:
    from errorbars.io import ColumnMap, load_csv
    from errorbars.leaderboard import build_leaderboard

    build_leaderboard(load_csv(path, ColumnMap(score="correct", sample="seed")))


def megabytes(work: Callable[[Path], object], small: Path, large: Path) -> float:
    """How far the peak rises on `large`, in a new process whose imports `small` has loaded."""
    with multiprocessing.get_context("forkserver").Pool(1) as pool:
        return pool.apply(_rise_in_peak, (work, small, large))


def _rise_in_peak(work: Callable[[Path], object], small: Path, large: Path) -> float:
    peaks = []
    for path in small, large:
        work(path)
        peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
    return (peaks[1] - peaks[0]) / 1024


def main() -> None:
    print_machine()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        tiny, tenth, whole = (written(folder, 10, 10, items) for items in (100, 10_000, 100_000))
        report(tiny)
        seconds = best_seconds(
            {
                "ours": partial(report, whole),
                "pandas": partial(pd.read_csv, whole),
                "tenth": partial(report, tenth),
            },
            3,
        )
        ours, theirs = (megabytes(work, tiny, whole) for work in (report, pd.read_csv))
        print(f"10 models × 10 seeds × 100,000 items: {seconds['ours']:.2f} s, {ours:.0f} MB")
        print_ratio("  time, report / read_csv", seconds["ours"] / seconds["pandas"])
        print_ratio("  memory, report / read_csv", ours / theirs)
        print_ratio("  time, 100,000 items / 10,000", seconds["ours"] / seconds["tenth"])

        few, many = (written(folder, 2, 5, items) for items in (100_000, 1_000_000))
        seconds = best_seconds({"few": partial(report, few), "many": partial(report, many)}, 3)
        print_ratio(
            "2 models × 5 seeds: 1,000,000 items / 100,000", seconds["many"] / seconds["few"]
        )

        if importlib.util.find_spec("errorbars"):
            seconds = best_seconds(
                {"ours": partial(report, tenth), "theirs": partial(leaderboard, tenth)}, 2
            )
            print(f"10 models × 10 seeds × 10,000 items: {seconds['ours']:.2f} s")
            print_ratio("  errorbars' leaderboard / report", seconds["theirs"] / seconds["ours"])


if __name__ == "__main__":
    main()
