"""A checksum of what a function does, to notice an edited notebook cell or setting."""

import functools
import hashlib
import inspect
import re
from collections.abc import Iterator

_MAX_DEPTH = 4


def fingerprint(function: object) -> str:
    described = ascii(list(_parts(function, getattr(function, "__module__", None), _MAX_DEPTH)))
    return hashlib.sha256(re.sub(r" at 0x\w+", "", described).encode()).hexdigest()


def _parts(thing: object, module: str | None, depth: int) -> Iterator[object]:
    """Plain values, and the source of what the function calls in its own module.

    Lists are passed over: a function appends to one more often than it is set up by one.
    """
    inside: list[object] = []
    if isinstance(thing, int | float | str | None):
        yield thing
    elif isinstance(thing, dict):
        inside = [item for item in thing.items() if isinstance(item[0], str)]
    elif isinstance(thing, tuple):
        yield from (part for item in thing for part in _parts(item, module, depth))
    elif isinstance(thing, functools.partial):
        module = getattr(thing.func, "__module__", None)
        inside = [thing.func, thing.args, thing.keywords]
    elif inspect.ismethod(thing):
        inside = [thing.__func__, thing.__self__]
    elif inspect.isfunction(thing) and thing.__module__ == module:
        try:
            yield inspect.getsource(thing)
            used = inspect.getclosurevars(thing)
            inside += sorted({**used.globals, **used.nonlocals}.items())
        except (OSError, ValueError):
            yield thing.__code__.co_code, thing.__code__.co_consts
        inside += [thing.__defaults__, thing.__kwdefaults__]
    elif type(thing).__module__ in (module, "argparse", "types"):
        inside = [getattr(thing, "__dict__", None)]
    for item in inside if depth else ():
        yield from _parts(item, module, depth - 1)
