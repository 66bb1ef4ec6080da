"""`seedtui run umap`, as whole commands: python -m benchmarks.umap_sweep [TABLE TARGET]

Its peer is a plain loop that does the same work: features, then for each seed a UMAP split and a
random one, with a forest fitted on each. The loop uses one core, and is scaled up from the CPU time
of a few seeds. A table needs a column `smiles`; the default is the rdkit wheel's ChEMBL molecules.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.commands import peak_memory_of
from benchmarks.timing import print_machine, print_ratio
from scripts.make_umap_sample import chembl_molecules

ROOT = Path(__file__).parents[1]
CASES = ("loop", "cold", "spread")
SEEDS = 30
SPLITS = SEEDS + 1
"""A sweep adds seed 42."""


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    memory: int

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s ({self.cpu_seconds:.0f} CPU s, {self.memory / 1e6:.0f} MB)"


def cost_of(*arguments: object, **environment: str) -> Cost:
    started, before = time.perf_counter(), os.times()
    memory = peak_memory_of([sys.executable, "-m", *arguments], ROOT, **environment)
    return Cost(time.perf_counter() - started, sum(os.times()[2:4]) - sum(before[2:4]), memory)


def sweep(study: argparse.Namespace, out: Path, *options: object) -> Cost:
    return cost_of(
        *("seedtui", "run", "umap", study.table, "--smiles", "smiles", "--target", study.target),
        *("--representation", study.representation, "--seeds", SEEDS, "--out", out, *options),
    )


def beside_the_loop(study: argparse.Namespace, scratch: Path) -> None:
    ours = sweep(study, scratch / "loop", "--models", "rf")
    arguments = (study.table, "smiles", study.target, study.representation, study.loop_seeds)
    printed = subprocess.check_output(
        [sys.executable, "-m", "benchmarks.plain_sweep", *map(str, arguments)],
        cwd=ROOT,
        env=os.environ | {"OMP_NUM_THREADS": "1"},
    )
    after = [float(line.split()[0]) for line in printed.splitlines()]
    plain = after[0] + (SPLITS - 1) * np.diff(after).mean()  # The first seed also compiles.
    print(f"The plain loop would take {plain:.0f} s, and seedtui takes {ours}")
    print_ratio("Faster than the plain loop", plain / ours.seconds)


def after_an_install(scratch: Path) -> None:
    cold, warm = (
        cost_of("seedtui", "run", "umap", "--out", scratch / it, NUMBA_CACHE_DIR=f"{scratch}/numba")
        for it in ("cold", "warm")
    )
    print(f"The built-in table takes {cold} with nothing compiled, and then {warm}")
    print_ratio("The first run, over a warm one", cold.seconds / warm.seconds)


def spread_over_seeds(study: argparse.Namespace, scratch: Path) -> None:
    """From 4,096 rows the engines' neighbours differ. Ridge has no luck but the split's."""
    from scipy import stats

    import seedtui

    tables = []
    for engine in "kernels", "libraries":
        sweep(study, scratch / engine, "--models", "ridge", "--engine", engine)
        tables.append(seedtui.load(scratch / engine).table)
    for name in tables[0].filter(regex="^test_(rows|r|mae|roc_auc)$"):
        both = [table[name].astype(float) for table in tables]
        means = " and ".join(f"{it.mean():.4g} ± {it.std():.2g}" for it in both)
        welch, levene = stats.ttest_ind(*both, equal_var=False), stats.levene(*both)
        print(f"{name}: {means}; p of the mean {welch.pvalue:.2f}, of the SD {levene.pvalue:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", nargs="?", type=os.path.abspath)
    parser.add_argument("target", nargs="?", default="Act")
    parser.add_argument("--representation", default="descriptors")
    parser.add_argument("--only", choices=CASES, nargs="+", default=("loop", "cold"))
    parser.add_argument("--loop-seeds", type=int, default=3, help="at least 2")
    study = parser.parse_args()

    print_machine()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        if study.table is None:
            study.table = scratch / "chembl.csv"
            chembl_molecules().to_csv(study.table, index=False)
        # Fill numba's cache on disk, so that only the first run pays for compiling.
        cost_of("seedtui", "run", "umap", "--seeds", 1, "--out", scratch / "first")
        if "loop" in study.only:
            beside_the_loop(study, scratch)
        if "cold" in study.only:
            after_an_install(scratch)
        if "spread" in study.only:
            spread_over_seeds(study, scratch)


if __name__ == "__main__":
    main()
