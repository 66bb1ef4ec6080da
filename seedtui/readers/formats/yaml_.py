"""YAML, as plain lists, dicts and text. Tags are ignored, so nothing is ever constructed or run."""

from typing import Any

from seedtui.errors import SeedtuiError
from seedtui.readers import limits
from seedtui.readers.blobs import Blob
from seedtui.readers.formats.base import Format
from seedtui.readers.raw import Document

_SUFFIXES = (".yaml", ".yml")
_SAFE_NESTING = 150
"""With fewer marks that open a list or a mapping, no stack can overflow."""
_VALUES_A_BYTE = 20
"""Aliases can make a few lines stand for billions of values."""


def _read(blob: Blob) -> Document:
    import yaml

    limits.check_bytes(blob.name, len(blob.data), limits.MAX_YAML_BYTES)
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    try:
        if "*" in blob.text or sum(map(blob.text.count, "[{-?:")) > _SAFE_NESTING:
            _check_size(blob, loader)
        documents = list(yaml.load_all(blob.text, loader))
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f" at line {mark.line + 1}" if mark else ""
        problem = getattr(error, "problem", None) or "it holds a character that YAML forbids"
        raise SeedtuiError(f"{blob.name} is not valid YAML{place}: {problem}. Mend it.") from None
    return Document(documents[0] if len(documents) == 1 else documents)


def _check_size(blob: Blob, loader: Any) -> None:
    """From the events alone: building a deeply nested document can overflow libyaml's stack."""
    import yaml

    most = _VALUES_A_BYTE * len(blob.data)
    total = 0
    sizes: dict[str | None, int] = {}
    opened: list[tuple[str | None, int]] = []
    for event in yaml.parse(blob.text, loader):
        total += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, total))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = total - before
        if len(opened) > limits.MAX_NESTING:
            raise limits.too_deep(blob.name)
        if total > most:
            limit = f"{_VALUES_A_BYTE} values a byte"
            raise limits.PastLimit(blob.name, limit, "Write it without aliases.")


FORMAT = Format(_SUFFIXES, lambda blob: blob.suffix in _SUFFIXES, _read)
