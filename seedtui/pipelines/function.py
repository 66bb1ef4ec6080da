"""Sweep a Python function of a seed and a draw."""

import functools
import hashlib
import inspect
import pkgutil
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

from seedtui.errors import SeedtuiError
from seedtui.ids import NO_ID
from seedtui.pipelines.base import Context, Cost, Job, JobResult, Workers
from seedtui.pipelines.reported import as_number, trial_from
from seedtui.readers import roles_from_names
from seedtui.roles import Roles
from seedtui.trials import Grid, Input, Trial, TrialKey

Function = Callable[..., Any]

_ROLE = "The function"


@dataclass
class FunctionPipeline:
    name: ClassVar[str] = "function"

    address: str
    """`module:name`."""
    root: str | None
    """The folder that it can be imported from, if it can be."""
    given: Function | None = None

    @classmethod
    def of(cls, function: Function, *, with_models: bool) -> Self:
        _call_arguments(function, TrialKey("model" if with_models else NO_ID, 0, 0))
        named = _innermost(function)
        address = f"{named.__module__}:{named.__qualname__}"
        return cls(address, _import_root(function), function)

    @classmethod
    def restore(cls, settings: Mapping[str, Any], sources: Mapping[str, str]) -> Self:
        if _ROLE not in sources:
            raise SeedtuiError(
                f"{settings['function']} cannot be imported: it was defined in a notebook, a "
                "script or another function. Call seedtui.sweep again with the same `out`."
            )
        return cls(str(settings["function"]), str(Path(sources[_ROLE]).resolve()))

    @functools.cached_property
    def function(self) -> Function:
        """Imported on first use, which for `resume` is after the user has agreed."""
        if self.given is not None:
            return self.given
        sys.path.append(str(self.root))
        try:
            function: Function = pkgutil.resolve_name(self.address)
        except Exception as error:
            raise SeedtuiError(
                f"Cannot import {self.address} from {self.root}: {error}. "
                "Call seedtui.sweep again with the same `out`."
            ) from error
        return function

    def settings(self) -> Mapping[str, Any]:
        return {"function": self.address}

    def inputs(self) -> Mapping[str, Input]:
        return {_ROLE: Input(_fingerprint(self.function), self.root, is_code=True)}

    def libraries(self) -> Sequence[str]:
        return ()

    def roles(self, grid: Grid, metrics: Sequence[str]) -> Roles:
        return roles_from_names(metrics)

    def notes(self, grid: Grid) -> Sequence[str]:
        return ()

    def workers(self, grid: Grid) -> Workers:
        return "caller"

    def cost(self, grid: Grid) -> Cost:
        return Cost()

    def code(self, grid: Grid) -> Sequence[str]:
        return [self.address, f"imported from {self.root}"]

    def jobs(self, missing: Sequence[TrialKey], context: Context) -> Iterator[Job]:
        function = context.share(self.function)  # It may close over a whole data set.
        for key in missing:
            yield Job([key], _run_trial, (function, key))


def _run_trial(function: Function, key: TrialKey) -> JobResult:
    positional, named = _call_arguments(function, key)
    result = function(*positional, **named)
    if hasattr(result, "_asdict"):
        result = result._asdict()
    if hasattr(result, "items"):
        return JobResult([trial_from(key, dict(result.items()))])
    if as_number(result) is not None:
        return JobResult([trial_from(key, {"score": result})])
    reason = f"it returned {type(result).__name__}: return a number or a dict of scores"
    return JobResult([Trial(key, reason=reason)])


def _call_arguments(function: Function, key: TrialKey) -> tuple[list[Any], dict[str, Any]]:
    """By name where the names match, so that `def f(draw, seed)` is not called backwards."""
    values: dict[str, Any] = {"seed": key.seed, "draw": key.draw}
    if key.model != NO_ID:
        values["model"] = key.model
    if not callable(function):
        raise SeedtuiError(f"sweep needs a function of ({', '.join(values)}), not {function!r}.")
    ways: list[tuple[list[Any], dict[str, Any]]] = [([], values), ([*values.values()], {})]
    for positional, named in ways:
        try:
            inspect.signature(function).bind(*positional, **named)
        except TypeError:
            continue
        return positional, named
    raise SeedtuiError(
        f"The function must take ({', '.join(values)}), and takes {inspect.signature(function)}."
    )


def _innermost(function: Function) -> Any:
    while isinstance(function, functools.partial):
        function = function.func
    return function if hasattr(function, "__qualname__") else type(function)


def _import_root(function: Function) -> str | None:
    module = sys.modules.get(getattr(function, "__module__", "__main__"))
    file = getattr(module, "__file__", None)
    if module is None or file is None or module.__name__ == "__main__":
        return None
    if getattr(module, getattr(function, "__qualname__", ""), None) is not function:
        return None
    depth = module.__name__.count(".") + (Path(file).stem == "__init__")
    return str(Path(file).resolve().parents[depth])


def _fingerprint(function: Function) -> str:
    """Its source and the plain values that it uses, to notice an edited notebook cell."""
    parts: list[object] = []
    while isinstance(function, functools.partial):
        parts += [*function.args, *function.keywords.items()]
        function = function.func
    if inspect.isfunction(function):
        try:
            parts.append(inspect.getsource(function))
            used = inspect.getclosurevars(function)
            variables = sorted({**used.globals, **used.nonlocals}.items())
            parts += [item for item in variables if isinstance(item[1], int | float | str)]
        except (OSError, ValueError):
            parts += [function.__code__.co_code, function.__code__.co_consts]
        parts += [function.__defaults__, function.__kwdefaults__]
    return hashlib.sha256(re.sub(r" at 0x\w+", "", ascii(parts)).encode()).hexdigest()
