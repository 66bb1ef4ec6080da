"""UMAP embeddings for many seeds: from the layout kernel wherever that gives umap-learn's own."""

import contextlib
import functools
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

from seedtui.pipelines.base import raise_if_stopped
from seedtui.pipelines.learning import umap_library
from seedtui.pipelines.learning.request import Engine
from seedtui.pipelines.learning.splitters.space import Points
from seedtui.pipelines.learning.umap_library import Problem, borrowed, has_one_graph
from seedtui_kernels.compiling import build_identity
from seedtui_kernels.layout import LANES, Graph, lay_out

_EPOCHS = 500
_AXES = 2
_SPAN = 10.0


def seeds_per_call(points: int, *, neighbours: int, classic: bool, engine: Engine) -> int:
    """How many seeds `embed` does in the time of one."""
    return LANES if engine == "kernels" and classic and has_one_graph(points, neighbours) else 1


def embed(
    points: Points,
    seeds: Sequence[int],
    *,
    neighbours: int,
    min_dist: float,
    metric: str,
    classic: bool,
    engine: Engine,
) -> Points:
    """As (seeds, points, 2). A point that is disconnected from all others is NaN."""
    problem = Problem(points, neighbours, min_dist, metric, classic)
    if seeds_per_call(len(points), neighbours=neighbours, classic=classic, engine=engine) > 1:
        with borrowed():
            is_exact = kernel_is_exact()
        if is_exact:
            return _by_kernel(problem, seeds)
    return _by_library(problem, seeds)


@functools.cache
def kernel_is_exact() -> bool:
    """Whether it gives umap-learn's bits here, which rests on its version and on the processor.

    One bit's difference in any move is as good as another seed, so two small tables settle it.
    """
    versions = [version(name) for name in ("umap-learn", "llvmlite", "numpy", "scipy")]
    identity = repr((versions, build_identity())).encode() + Path(__file__).read_bytes()
    passed = (
        user_cache_path("seedtui") / f"exact-layout-{hashlib.sha256(identity).hexdigest()[:32]}"
    )
    with contextlib.suppress(OSError):
        if passed.exists():
            return True

    cloud = np.random.default_rng(0).normal(size=(60, 4)).astype(np.float32)
    islands = cloud + 50 * np.eye(3, 4, dtype=np.float32).repeat(20, axis=0)
    for points in cloud, islands:
        problem, seeds = Problem(points, 6, 0.1, "euclidean", classic=True), (1, 42)
        try:
            if not np.array_equal(_by_kernel(problem, seeds), _by_library(problem, seeds)):
                return False
        except (AttributeError, TypeError, ValueError):  # Its parts are no longer as we call them.
            return False
    with contextlib.suppress(OSError):  # With nowhere to write, each process checks.
        passed.parent.mkdir(parents=True, exist_ok=True)
        passed.touch()
    return True


def _by_library(problem: Problem, seeds: Sequence[int]) -> Points:
    embeddings = []
    for seed in seeds:
        raise_if_stopped()
        embeddings.append(umap_library.fit(problem, seed).embedding_)
    return np.array(embeddings, np.float32)


def _by_kernel(problem: Problem, seeds: Sequence[int]) -> Points:
    with borrowed() as umap:
        shared = _shared_by_seeds(problem)
        if shared.is_alone.all():
            return np.full((len(seeds), len(problem.points), _AXES), np.nan, np.float32)
        starts, states = zip(*(_start(problem, shared, seed) for seed in seeds), strict=True)
        periods = umap.utils.make_epochs_per_sample(shared.edges.data, _EPOCHS)
        a, b = umap.umap_.find_ab_params(1.0, problem.min_dist)
    graph = Graph(shared.edges.row, shared.edges.col, periods)
    embeddings = lay_out(
        graph,
        np.array(starts),
        np.array(states),
        a=a,
        b=b,
        epochs=_EPOCHS,
        between_calls=raise_if_stopped,
    )
    embeddings[:, shared.is_alone] = np.nan
    return embeddings


@dataclass(frozen=True, eq=False)
class _Shared:
    edges: Any
    """A sparse matrix of the weights that are strong enough ever to be due."""
    is_alone: NDArray[np.bool_]
    spectral: NDArray[np.floating] | None
    """None if it depends on the seed: where the graph has many parts, or the solver fails."""


@functools.lru_cache(maxsize=2)
def _shared_by_seeds(problem: Problem) -> _Shared:
    whole = umap_library.fit(problem, 0, graph_only=True).graph_
    is_alone = np.asarray(whole.sum(axis=1)).ravel() == 0
    edges = whole.tocoo(copy=True)
    if is_alone.all():
        return _Shared(edges, is_alone, None)
    edges.sum_duplicates()
    edges.data[edges.data < edges.data.max() / float(_EPOCHS)] = 0
    edges.eliminate_zeros()
    used, skipped = np.random.RandomState(0), np.random.RandomState(0)
    spectral = _spectral(problem, edges, used)
    _skip_spectral(problem, skipped)
    return _Shared(edges, is_alone, spectral if used.rand() == skipped.rand() else None)


def _start(problem: Problem, shared: _Shared, seed: int) -> tuple[Points, NDArray[np.int64]]:
    """The first positions and the sampler's state, drawn in the order that umap-learn draws."""
    random = np.random.RandomState(seed)
    if (spectral := shared.spectral) is None:
        raise_if_stopped()
        spectral = _spectral(problem, shared.edges, random)
    else:
        _skip_spectral(problem, random)
    with borrowed() as umap:
        noisy = umap.umap_.noisy_scale_coords(spectral, random)
        state = random.randint(umap.umap_.INT32_MIN, umap.umap_.INT32_MAX, 3).astype(np.int64)
    return _SPAN * (noisy - noisy.min(axis=0)) / np.ptp(noisy, axis=0), state


def _spectral(problem: Problem, edges: Any, random: np.random.RandomState) -> Any:
    with borrowed() as umap:
        metric = umap.distances.named_distances[problem.metric]
        return umap.spectral.spectral_layout(problem.points.copy(), edges, _AXES, random, metric)


def _skip_spectral(problem: Problem, random: np.random.RandomState) -> None:
    """umap-learn draws a first guess for a solver that it does not use."""
    random.normal(size=(len(problem.points), _AXES + 1))
