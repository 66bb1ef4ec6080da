"""The one place that calls umap-learn."""

import functools
import multiprocessing
import threading
from types import ModuleType

import numpy as np
from numpy.typing import NDArray

from seedtui.pipelines.learning.estimators import quietly
from seedtui.pipelines.umap_split.space import Points, Space

BACKEND = "pynndescent"

_EXACT_BELOW = 4096
"""With fewer rows, umap-learn finds exact neighbours, which no seed changes."""

# Its kernels are parallel, and numba may abort when two threads enter those at once.
_one_at_a_time = threading.Lock()


def embed(
    space: Space, seed: int, *, neighbours: int, min_dist: float, metric: str, classic: bool
) -> Points:
    """Each point in two dimensions, or NaN if it is disconnected from all others."""
    with _one_at_a_time, quietly():
        reuse = neighbours < len(space.points) < _EXACT_BELOW
        known = _exact_neighbours(space, metric, neighbours) if reuse else (None, None)
        mapper = _umap().UMAP(
            n_components=2,
            random_state=seed,
            n_neighbors=neighbours,
            min_dist=min_dist,
            metric=metric,
            compatibility_layout=classic,
            nearest_neighbor_backend=BACKEND,
            precomputed_knn=known,
            n_jobs=1,
        )
        # A copy, because a shared array may be read-only, and numba would compile again for that.
        return np.asarray(mapper.fit_transform(space.points.copy()), np.float32)


@functools.lru_cache(maxsize=2)
def _exact_neighbours(space: Space, metric: str, count: int) -> tuple[NDArray[np.int32], Points]:
    """Found as `UMAP.fit` finds them, ties included, so that the embedding is the same."""
    measures = _umap().distances
    distances = measures.numba_aware_pairwise_distances(
        space.points.copy(), metric=measures.named_distances[metric]
    )
    nearest = np.argsort(distances, axis=1, kind="stable")[:, :count].astype(np.int32)
    return nearest, np.take_along_axis(distances, nearest, axis=1)


@functools.cache
def _umap() -> ModuleType:
    from seedtui.pipelines.umap_split.caches import forgiving_caches

    with forgiving_caches():
        import umap
    if multiprocessing.parent_process() is not None:
        # Its hidden progress bar would make a semaphore, reported as leaked when a worker ends.
        umap.layouts.tqdm.set_lock(threading.RLock())
    module: ModuleType = umap
    return module
