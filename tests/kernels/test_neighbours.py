"""Distances against scipy's. The weights are held to umap-learn's with the whole layout."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from seedtui_kernels.neighbours import euclidean_distances, set_distances


@pytest.mark.parametrize("columns", [1, 63, 64, 200, 2048])
@pytest.mark.parametrize("order", "CF")
def test_distances_match_scipys(columns, order):
    random = np.random.default_rng(columns)
    values = random.normal(size=(30, columns)) * (random.random((30, columns)) < 0.3)
    first, second = (np.array(it, np.float32, order=order) for it in (values[:12], values[10:]))
    np.testing.assert_allclose(euclidean_distances(first, second), cdist(first, second), rtol=1e-6)
    for metric in "jaccard", "dice":
        expected = np.nan_to_num(cdist(first != 0, second != 0, metric))
        np.testing.assert_allclose(set_distances(first, second, dice=metric == "dice"), expected)


def test_rows_of_different_widths_are_refused():
    with pytest.raises(ValueError, match="same columns"):
        euclidean_distances(np.ones((2, 3)), np.ones((2, 4)))
