"""`seedtui run umap` against the plain loop over seeds: python -m benchmarks.umap_sweep

Both start as fresh processes on the 1,017 ChEMBL molecules of the rdkit wheel, and do the same
work: descriptors, then for each seed a UMAP split and a random one, with a model fitted on each.
"""

import argparse
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

from benchmarks.timing import print_machine, print_ratio

PINNED = 42


def plain_loop(path: str, model: str, seeds: int) -> None:
    """What a careful user would write. Whatever no seed changes is outside the loop."""
    import numpy as np
    import pandas as pd
    import umap
    from rdkit import Chem
    from rdkit.Chem import Descriptors
    from sklearn.cluster import KMeans
    from sklearn.ensemble import RandomForestRegressor
    from sklearn.linear_model import Ridge
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    warnings.simplefilter("ignore")
    table = pd.read_csv(path)
    described = (Descriptors.CalcMolDescriptors(Chem.MolFromSmiles(text)) for text in table.smiles)
    features, target = pd.DataFrame(described).fillna(0).to_numpy(), table.Act.to_numpy()
    scaled = StandardScaler().fit_transform(features)
    for seed in sorted({*range(seeds), PINNED}):
        embedding = umap.UMAP(random_state=seed, compatibility_layout=True).fit_transform(scaled)
        labels = KMeans(n_clusters=2, random_state=seed, n_init=10).fit_predict(embedding)
        held_out = labels == np.bincount(labels).argmin()
        for test in (held_out, np.random.default_rng(seed).permutation(held_out)):
            learner = RandomForestRegressor(random_state=seed) if model == "rf" else Ridge()
            fitted = make_pipeline(StandardScaler(), learner).fit(features[~test], target[~test])
            print(seed, np.corrcoef(fitted.predict(features[test]), target[test])[0, 1])


def seconds(*arguments: object) -> float:
    started = time.perf_counter()
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)
    return time.perf_counter() - started


def main() -> None:
    from scripts.make_umap_sample import chembl_molecules

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=30, help="the goals are for 30")
    seeds = parser.parse_args().seeds

    print_machine()
    with tempfile.TemporaryDirectory() as scratch:
        table, run = Path(scratch, "chembl.csv"), Path(scratch, "run")
        chembl_molecules().to_csv(table, index=False)
        # Fill numba's cache on disk, so that neither side pays for what happens once an install.
        seconds("-m", "seedtui", "run", "umap", "--seeds", 1, "--out", Path(scratch, "warm"))

        sweep = ("-m", "seedtui", "run", "umap", table, "--smiles", "smiles", "--target", "Act")
        cases = (("rf", "a random forest", 1.6), ("ridge", "then adding ridge", 4))
        for model, words, goal in cases:
            call = f"plain_loop({str(table)!r}, {model!r}, {seeds})"
            plain = seconds("-c", f"from benchmarks.umap_sweep import plain_loop; {call}")
            ours = seconds(*sweep, "--models", model, "--seeds", seeds, "--out", run)
            print(f"{seeds} seeds, {words}: plain loop {plain:.1f} s, seedtui {ours:.1f} s")
            print_ratio(f"Faster than the plain loop, {words}", plain / ours, at_least=goal)


if __name__ == "__main__":
    main()
