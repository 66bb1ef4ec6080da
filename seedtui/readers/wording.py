"""How messages and notes spell names, lists, counts and options to add."""

import shlex
from collections.abc import Iterable

from seedtui.readers.options import flag

LONGEST_QUOTE = 60


def quoted(value: object) -> str:
    """A user's text in quotes, cut short, with control characters made visible."""
    text = str(value)
    return repr(text if len(text) <= LONGEST_QUOTE else text[: LONGEST_QUOTE - 3] + "...")


def listed(items: Iterable[object], most: int = 6) -> str:
    """`a, b and c`, or `a, b and 7 more`."""
    texts = [str(item) for item in items]
    if len(texts) > most + 1:
        texts[most:] = [f"{len(texts) - most:,} more"]
    return " and ".join(filter(None, [", ".join(texts[:-1]), *texts[-1:]]))


def named(names: Iterable[object], most: int = 6) -> str:
    return listed(map(quoted, names), most)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def option(name: str, value: object) -> str:
    """An option as it can be pasted into a shell."""
    text = str(value)
    return f"{flag(name)}{'=' if text.startswith('-') else ' '}{shlex.quote(text)}"


def spelled(value: object) -> str:
    """A cell as an id: `3` for 3.0, and nothing for a blank."""
    if isinstance(value, float):
        if value != value:
            return ""
        return str(int(value)) if value.is_integer() and abs(value) < 1e16 else str(value)
    return "" if value is None else str(value)
