"""The JSON objects and printed Python dicts in a program's output. Nothing is evaluated."""

import ast
import json
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

_MAX_LENGTH = 200_000
_START = re.compile(r"""\{\s*(?:["']|\d+:)""")
_TOKEN = re.compile(r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|[{}]""")
_OPAQUE = re.compile(r"<[^<>\n]*>")
_NAMED_NUMBERS = {"nan": float("nan"), "inf": float("inf")}


def text_and_objects(text: str) -> Iterator[str | dict[Any, Any]]:
    """The objects, and the text between them, in order."""
    end = searched = 0
    while opening := _START.search(text, searched):
        start = opening.start()
        stop = _closing(text, start)
        searched = stop or opening.end()  # What is inside a broken object is not an object.
        if stop and (found := _parsed(text[start:stop])) is not None:
            yield from (text[end:start], found)
            end = stop
    yield text[end:]


def _closing(text: str, start: int) -> int | None:
    depth = 0
    for token in _TOKEN.finditer(text, start, start + _MAX_LENGTH):
        depth += (token[0] == "{") - (token[0] == "}")
        if depth == 0:
            return token.end()
    return None


def _parsed(source: str) -> dict[Any, Any] | None:
    found = None
    with suppress(ValueError, SyntaxError, RecursionError, MemoryError):
        try:
            found = json.loads(source)
        except ValueError:
            with warnings.catch_warnings(action="ignore"):
                found = _literal(ast.parse(_OPAQUE.sub("None", source), mode="eval").body)
    return found if isinstance(found, dict) else None


def _literal(node: ast.expr | None) -> Any:
    match node:
        case ast.Dict(keys, values):
            return {str(_literal(key)): _literal(it) for key, it in zip(keys, values, strict=True)}
        case ast.Constant(value):
            return value
        case ast.Name(name):
            return _NAMED_NUMBERS.get(name)
        case ast.UnaryOp(ast.USub(), operand) if isinstance(
            number := _literal(operand), int | float
        ):
            return -number
        case ast.Call(_, [wrapped]):  # tensor(0.9, device='cuda:0'), np.float64(0.9)
            return _literal(wrapped)
        case ast.List(items) | ast.Tuple(items):
            return list(map(_literal, items))
    return None
