"""JSON and JSON Lines, whatever the file is called. Bare NaN and Infinity are allowed."""

import json
import re
from typing import Any

from seedtui.data.notes import remark
from seedtui.errors import SeedtuiError
from seedtui.readers import limits
from seedtui.readers.blobs import Blob
from seedtui.readers.formats.base import Format
from seedtui.readers.raw import Document
from seedtui.wording import quoted

_START = re.compile(r"""(?://.*\n\s*)*(?:\{\s*(?:["'}]|//|$)|\[\s*(?:[\[\]{"\d-]|NaN|null|//|$))""")
# As in `[2026-01-05 10:00:00][INFO]` and `[1, 2000] loss: 2.1`.
_START_OF_LOG = re.compile(r"""\[ *\d+[-/:]\d|(?:\[[^\[\]"\n]*+\][ \t]*+)++[^\s,/\[]""")
_BETWEEN_VALUES = re.compile(r"(?:[\s,]+|//.*)*")


def _recognises(blob: Blob) -> bool:
    if blob.suffix in (".yaml", ".yml"):
        return False
    if blob.suffix not in FORMAT.suffixes and _START_OF_LOG.match(blob.head):
        return False
    return bool(_START.match(blob.head)) or (
        blob.suffix in FORMAT.suffixes and blob.head[:1] == "{"
    )


def _read(blob: Blob) -> Document:
    limits.check_bytes(blob.name, len(blob.data), limits.MAX_DOCUMENT_BYTES)
    text = blob.text
    values: list[Any] = []
    start = _skip(text, 0)
    while start < len(text):
        try:
            value, end = _DECODER.raw_decode(text, start)
        except RecursionError:
            raise limits.too_deep(blob.name) from None
        except json.JSONDecodeError as error:
            if not values or "\n" in text[start:].rstrip() or blob.verbatim:
                raise _invalid(blob.name, error) from None
            said = f"The last line ({error.lineno}) is cut short, and was left out."
            blob.notes.append(remark("cut_short", said))
            return Document(values)
        except ValueError as error:
            raise SeedtuiError(f"{blob.name}: {str(error).split(';')[0]}. Mend the file.") from None
        values.append(value)
        start = _skip(text, end)
    return Document(values[0] if len(values) == 1 else values)


def _skip(text: str, start: int) -> int:
    gap = _BETWEEN_VALUES.match(text, start)
    return gap.end() if gap else start


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Left to itself, `json` keeps the last value of a repeated key and says nothing."""
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        for key, value in pairs:
            if mapping[key] is not value and mapping[key] != value:
                raise ValueError(f"one object gives the key {quoted(key)} two values")
    return mapping


def _invalid(name: str, error: json.JSONDecodeError) -> SeedtuiError:
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos :].strip()
    if not after or (error.msg.startswith("Unterminated") and "\n" not in after):
        cause = "it ends too early. Check that it was written in full"
    elif (before.endswith(",") and after[0] in "]}") or "trailing comma" in error.msg:
        cause = "there is a comma after the last item. Remove it"
    else:
        cause = f"{error.msg.removesuffix(' at').lower()} at {quoted(after[:20])}. Mend that line"
    return SeedtuiError(f"{name} is not valid JSON at line {error.lineno}: {cause}.")


_DECODER = json.JSONDecoder(object_pairs_hook=_without_repeats, strict=False)
FORMAT = Format((".json", ".jsonl", ".ndjson"), _recognises, _read)
