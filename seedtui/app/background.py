"""Work that must keep neither the keys nor quitting waiting."""

import asyncio
import atexit
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Generic, TypeVar

from textual.dom import DOMNode

from seedtui.errors import SeedtuiError

T = TypeVar("T")


def on_a_thread(work: Callable[[], T]) -> Future[T]:
    """A daemon's, because Textual's own thread workers are waited for when the app closes."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    future.set_running_or_notify_cancel()
    threading.Thread(target=run, name="seedtui-explorer", daemon=True).start()
    return future


@atexit.register
def _keep_threads_out_of_llvm() -> None:
    """The process aborts if it tears LLVM down while a daemon is compiling. This waits one call."""
    bindings = sys.modules.get("llvmlite.binding.ffi")
    if lock := getattr(getattr(bindings, "lib", None), "_lock", None):
        lock.__enter__()


def or_error(work: Callable[[], T]) -> T | SeedtuiError:
    """An error that the user should read is a result like any other."""
    try:
        return work()
    except SeedtuiError as error:
        return error


async def in_background(work: Callable[[], T]) -> T | SeedtuiError:
    return await asyncio.wrap_future(on_a_thread(lambda: or_error(work)))


class Latest(Generic[T]):
    """Does one job at a time. A request takes the place of any that has not been answered."""

    def __init__(self, owner: DOMNode) -> None:
        self._owner = owner
        self._wanted: tuple[Callable[[], T], Callable[[T | SeedtuiError], None]] | None = None

    def request(self, work: Callable[[], T], then: Callable[[T | SeedtuiError], None]) -> None:
        is_idle, self._wanted = self._wanted is None, (work, then)
        if is_idle:
            self._owner.run_worker(self._serve())

    async def _serve(self) -> None:
        while job := self._wanted:
            result = await in_background(job[0])
            if job is self._wanted:
                self._wanted = None
                job[1](result)
                return
