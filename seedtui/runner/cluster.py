"""A Dask cluster as a pool. Workers get their inputs, and give their results, over the wire."""

import functools
import logging
import pickle
import random
import sys
import threading
import time
import types
import warnings
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import nullcontext
from typing import Any, TypeVar, cast

from seedtui.errors import SeedtuiError, missing_extra
from seedtui.pipelines.base import Workers, watch_for_stop
from seedtui.pipelines.shipping import pickled_for_elsewhere
from seedtui.runner.attempt import attempt
from seedtui.runner.pools import Pool

T = TypeVar("T")

_SECONDS_TO_CONNECT = 5
_SECONDS_BETWEEN_COUNTS = 2

# They log tracebacks when a connection breaks. The sweep reports that itself, in one message.
_NOISY_LOGGERS = ("distributed", "distributed.client", "tornado", "tornado.application")

_one_at_a_time = threading.Lock()


class DaskPool(Pool):
    def __init__(self, address: str, workers: Workers, jobs: int | None) -> None:
        try:
            from distributed import Client
        except ImportError as error:
            raise missing_extra("--scheduler", "distributed", "dask") from error
        for logger in _NOISY_LOGGERS:
            logging.getLogger(logger).setLevel(logging.CRITICAL)
        try:
            self._client = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
        except (OSError, ValueError, RuntimeError) as error:
            raise SeedtuiError(
                f"No Dask scheduler answers at {address}. Check that `dask scheduler` is running "
                "and that the address is the one it prints, such as tcp://host:8786."
            ) from error
        super().__init__(self._client.get_executor(pure=False), 0)
        self._shares_process = workers == "threads"
        self.jobs_per_worker = 2 if self._shares_process else 1
        self._most = jobs
        self._counted_at = -float("inf")

    @property
    def size(self) -> int:
        """Workers come and go, as a batch system grants them."""
        if time.monotonic() - self._counted_at > _SECONDS_BETWEEN_COUNTS:
            threads = self._client.nthreads()
            self._size = sum(threads.values()) if self._shares_process else len(threads)
            self._counted_at = time.monotonic()
        return min(self._size, self._most or self._size)

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        return self._executor.submit(_attempt_on_worker, self._shares_process, function, *arguments)

    def share(self, value: T) -> T:
        # A task, not `scatter`: the scheduler keeps it, so it outlives the worker that holds it.
        # As bytes, it is opened on a worker, whose errors reach us. The scheduler's do not.
        with warnings.catch_warnings(action="ignore"):  # Dask warns of any large task.
            return cast(
                T, self._client.submit(pickle.loads, pickled_for_elsewhere(value), pure=False)
            )

    def close(self) -> None:
        self._client.close(timeout=1)


def _attempt_on_worker(shares_process: bool, function: Callable[..., Any], *arguments: Any) -> Any:
    from distributed import get_worker

    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    watch_for_stop(lambda: task.state == "cancelled")
    # Users' code seeds global generators, and UMAP's threads abort if two fits meet.
    with nullcontext() if shares_process else _one_at_a_time:
        _give_dask_its_own_generator()
        return attempt(function, *arguments)


@functools.cache
def _give_dask_its_own_generator() -> None:
    """Dask's threads draw from `random`, which would disturb a trial that has just seeded it."""
    private = types.ModuleType("random")
    generator = random.Random()
    for name in random.__all__:
        setattr(private, name, getattr(generator, name, getattr(random, name)))
    for name, module in list(sys.modules.items()):
        if name.startswith(("dask.", "distributed.", "tornado.")):
            if vars(module).get("random") is random:
                vars(module)["random"] = private
            if vars(module).get("randint") is random.randint:
                vars(module)["randint"] = generator.randint
