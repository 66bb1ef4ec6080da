"""Embeddings from the layout kernel against umap-learn, called as a user would call it."""

import os
import subprocess
import sys
import warnings
from pathlib import Path

import cloudpickle
import numpy as np
import pytest
from scipy.spatial import KDTree
from sklearn.datasets import load_breast_cancer, load_diabetes, load_digits, load_iris, load_wine

from seedtui.pipelines.learning import layout, umap_library
from seedtui.pipelines.learning.splitters.cluster import Cutting
from seedtui.pipelines.learning.umap_library import Problem
from seedtui_kernels.compiling import has_feature

SEEDS = (0, 42, 2**32 - 1)


def islands(count):
    """Small ones: with five or more far apart, umap-learn does not repeat its own embedding."""
    random = np.random.default_rng(count)
    return random.normal(0, 0.005, (20 * count, 5)) + random.normal(0, 0.2, (count, 5)).repeat(
        20, 0
    )


def bits_with_loners():
    bits = np.random.default_rng(0).random((90, 30)) < 0.2
    bits[:2] = False
    return np.block([[bits, np.zeros((90, 2))], [np.zeros((2, 30)), np.eye(2)]])


CASES = {
    "diabetes": (lambda: load_diabetes().data, {}),
    "iris, with copies": (lambda: load_iris().data, {"min_dist": 0.0}),
    "cancer": (lambda: load_breast_cancer().data[:150], {"metric": "cosine", "min_dist": 1.0}),
    "digits": (lambda: load_digits().data[:150], {"metric": "manhattan", "neighbours": 4}),
    "wine": (lambda: load_wine().data, {"neighbours": 40}),
    "ties": (lambda: np.random.default_rng(0).integers(0, 3, (150, 4)), {}),
    "two islands": (lambda: islands(2), {}),
    "three islands": (lambda: islands(3), {}),
    "seven islands": (lambda: islands(7), {"metric": "manhattan"}),
    "loners": (bits_with_loners, {"metric": "jaccard"}),
    "dice": (bits_with_loners, {"metric": "dice", "neighbours": 6}),
    "only loners": (lambda: np.eye(20), {"metric": "jaccard"}),
}


def options(**changes):
    return {"neighbours": 15, "min_dist": 0.1, "metric": "euclidean", "classic": True} | changes


def directly(points, seed, neighbours, classic, **others):
    with umap_library.borrowed() as umap:
        mapper = umap.UMAP(neighbours, random_state=seed, compatibility_layout=classic, **others)
        return mapper.fit_transform(points)


@pytest.mark.parametrize("case", CASES)
def test_the_kernel_gives_umap_learns_own_bits(case):
    make, changes = CASES[case]
    points = make().astype(np.float32)
    with warnings.catch_warnings(action="error"):
        ours = layout.by_kernel(Problem(points, **options(**changes)), SEEDS)
    theirs = [directly(points, seed, **options(**changes)) for seed in SEEDS]
    np.testing.assert_array_equal(ours, theirs)


def test_where_the_eigensolver_fails_too(monkeypatch):
    from scipy.sparse import linalg

    def fail(*_, **__):
        raise linalg.ArpackNoConvergence("no", [], [])

    monkeypatch.setattr(linalg, "eigsh", fail)
    points = np.random.default_rng(99).normal(size=(50, 3)).astype(np.float32)
    ours = layout.by_kernel(Problem(points, **options()), SEEDS)
    np.testing.assert_array_equal(ours, [directly(points, seed, **options()) for seed in SEEDS])


def test_a_large_table_gets_umap_learns_bits_from_the_same_neighbours():
    """Past 10,000 points there are also fewer epochs."""
    points = np.random.default_rng(0).normal(size=(10_001, 6)).astype(np.float32)
    problem = Problem(points, **options(neighbours=4))
    nearest, apart = layout.exact_neighbours(problem)
    true_apart, true_nearest = KDTree(points).query(points, 4)
    np.testing.assert_array_equal(nearest, true_nearest)
    np.testing.assert_allclose(apart, true_apart, rtol=1e-6)
    theirs = directly(points, 42, **options(neighbours=4), precomputed_knn=(nearest, apart))
    np.testing.assert_array_equal(layout.by_kernel(problem, [42])[0], theirs)


def test_the_kernel_needs_no_import_of_umap_learn(monkeypatch):
    monkeypatch.delattr(umap_library, "borrowed")
    for points, metric in (islands(4), "euclidean"), (islands(1) > 0, "jaccard"):
        problem = Problem(points.astype(np.float32), **options(metric=metric))
        assert layout.by_kernel(problem, [0]).shape == (1, len(points), 2)


@pytest.mark.parametrize(
    ("points", "change"),
    [
        (15, {}),
        (4095, {"layout": "new"}),
        (4095, {"engine": "libraries"}),
        (4096, {"as_given": True}),
        (4096, {"recipe": 2}),
    ],
)
def test_what_the_kernel_does_not_cover_is_left_to_the_library(points, change):
    assert Cutting(engine="kernels").seeds_per_call(max(points, 16)) > 1
    assert Cutting(**{"engine": "kernels"} | change).seeds_per_call(points) == 1


ON_ANOTHER_PROCESSOR = """
import pickle, sys, types
import numba
import numpy as np
from seedtui_kernels.layout import lay_out
from tests.kernels.test_layout import A, B, problem

for name in "umap", "umap.layouts", "umap.utils":
    sys.modules[name] = types.ModuleType(name)
function, options = pickle.load(sys.stdin.buffer)
epoch = numba.jit(**options)(function)
graph, starts, states = problem(3, points=100)
ours = lay_out(graph, starts, states, a=A, b=B, epochs=200)
for places, state in zip(starts, states):
    words = state + places[:, :1].astype(float).view(np.int64)
    periods, unused = graph.epochs_per_sample, np.zeros(1, np.float32)
    due = periods / 5, periods / 5, periods.copy()
    for n in range(200):
        epoch(
            *(places, places, graph.heads, graph.tails, 100, periods, A, B, words, 1.0, 2, True),
            *(1 - max(n - 1, 0) / 200, *due, n),
            *(False, unused, unused, 0, 0, 0, 0, unused, unused, 0),  # For densMAP.
        )
print(np.array_equal(ours, starts))
"""


@pytest.mark.skipif(not has_feature("avx2"), reason="it runs code for older x86 processors")
@pytest.mark.parametrize(("processor", "features"), [("x86-64", ""), ("haswell", "+avx2,+fma")])
def test_on_other_processors_too(processor, features):
    """Only the epoch goes there, by value: to import umap-learn would compile for a minute."""
    with umap_library.borrowed() as umap:
        cloudpickle.register_pickle_by_value(umap)
        compiled = umap.layouts._nb_optimize_layout_euclidean_single_epoch
        epoch = cloudpickle.dumps((compiled.py_func, compiled.targetoptions))
        cloudpickle.unregister_pickle_by_value(umap)
    printed = subprocess.check_output(
        [sys.executable, "-c", ON_ANOTHER_PROCESSOR],
        input=epoch,
        env=os.environ | {"NUMBA_CPU_NAME": processor, "NUMBA_CPU_FEATURES": features},
        cwd=Path(__file__).parents[2],
    )
    assert printed.split() == [b"True"]
