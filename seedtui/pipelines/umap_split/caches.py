"""umap-learn asks numba to cache, which fails on a read-only install or a truncated file."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

from numba.core import caching, dispatcher
from numba.np.ufunc import ufuncbuilder


@contextlib.contextmanager
def forgiving_caches() -> Iterator[None]:
    """For functions defined in this block, a cache that cannot be used costs only time."""
    dispatcher.FunctionCache = ufuncbuilder.FunctionCache = _cache_for
    try:
        yield
    finally:
        dispatcher.FunctionCache = ufuncbuilder.FunctionCache = caching.FunctionCache


def _cache_for(function: Callable[..., Any]) -> Any:
    try:
        return _ForgivingCache(function)
    except RuntimeError:  # No writable folder.
        return caching.NullCache()


class _ForgivingCache(caching.FunctionCache):  # type: ignore[misc]
    def load_overload(self, *key: Any) -> Any:
        try:
            return super().load_overload(*key)
        except Exception:  # Unpickling a damaged file can raise anything.
            with contextlib.suppress(OSError):
                self.flush()
            return None

    def save_overload(self, *entry: Any) -> None:
        with contextlib.suppress(Exception):
            super().save_overload(*entry)
