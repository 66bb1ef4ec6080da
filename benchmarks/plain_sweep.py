"""The loop over seeds that a careful user would write: the peer of `seedtui run umap`.

Whatever no seed changes is outside the loop. It prints its CPU seconds so far after each seed.
"""

import sys
import time
import warnings

import numpy as np
import pandas as pd
from rdkit import Chem, rdBase
from rdkit.Chem import Descriptors, rdFingerprintGenerator


def read_molecules(path: str, smiles: str, target: str, representation: str):
    """Features and targets. Rows with no molecule or no target are left out."""
    table = pd.read_csv(path).dropna(subset=[smiles, target])
    with rdBase.BlockLogs():
        molecules = table[smiles].map(Chem.MolFromSmiles).dropna()
        if representation == "morgan":
            morgan = rdFingerprintGenerator.GetMorganGenerator(2, fpSize=2048)
            features = np.array([morgan.GetFingerprintAsNumPy(each) for each in molecules])
        else:
            features = pd.DataFrame(map(Descriptors.CalcMolDescriptors, molecules)).to_numpy()
    features = np.nan_to_num(features.astype(float)).clip(-1e30, 1e30)
    return features, table[target][molecules.index].to_numpy()


def sweep(path: str, smiles: str, column: str, representation: str, seeds: str) -> None:
    import umap
    from sklearn.cluster import KMeans
    from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
    from sklearn.metrics import pairwise_distances, roc_auc_score
    from sklearn.preprocessing import StandardScaler

    warnings.simplefilter("ignore")
    features, target = read_molecules(path, smiles, column, representation)
    if representation == "morgan":
        seen, metric = pairwise_distances(features > 0, metric="jaccard"), "precomputed"
    else:
        features = seen = StandardScaler().fit_transform(features)
        metric = "euclidean"
    scores = []
    for seed in range(int(seeds)):
        mapper = umap.UMAP(metric=metric, random_state=seed, compatibility_layout=True)
        embedding = mapper.fit_transform(seen)
        labels = KMeans(n_clusters=2, random_state=seed, n_init=10).fit_predict(embedding)
        held_out = labels == np.bincount(labels).argmin()
        for test in (held_out, np.random.default_rng(seed).permutation(held_out)):
            train = features[~test], target[~test]
            if len(set(target)) == 2:
                fitted = RandomForestClassifier(random_state=seed).fit(*train)
                risks = fitted.predict_proba(features[test])[:, 1]
                scores.append(roc_auc_score(target[test], risks))
            else:
                fitted = RandomForestRegressor(random_state=seed).fit(*train)
                scores.append(np.corrcoef(fitted.predict(features[test]), target[test])[0, 1])
        print(time.process_time(), seed, *scores[-2:], flush=True)


if __name__ == "__main__":
    sweep(*sys.argv[1:])
