"""Finds the tokens and passwords in a command, so that no run stores them."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from seedtui.errors import SeedtuiError

_SECRET_NAME = re.compile(
    r"(PASS(WORD|WD|PHRASE)|SECRET|(^|_)(PASS|PAT|AUTH)|TOKEN"
    r"|(API|ACCESS|SECRET|PRIVATE|ACCOUNT|LICEN[CS]E)_?KEY(_ID)?)$"
)
_PLAIN_NAME = re.compile(
    r"(^|_)(USE|NO|PER|PAD|[BE]OS|UNK|SEP|CLS|MASK|START|END|STOP|SPECIAL|PLACEHOLDER|INITIALIZER"
    r"|MAX|NUM|FIRST|LAST|SECOND|SINGLE|FORWARD|BACKWARD|LOW|HIGH)_(AUTH_)?(TOKEN|PASS)$"
)
_RANDOM = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w+/=-]{20,}")
_NO_SECRET = re.compile(r"(?i)[-$<].*|\{\w+\}|true|false|none|\d{0,3}")
_VALUE = r"""(?P<value>(?<=")[^"]+|(?<=')[^']+|[^\s"';&|]+)"""
_WORD_WITH_VALUE = re.compile(r"(?:\+*|--?)(?P<name>[A-Za-z][\w.-]*)=(?P<value>\S+)")
_NAMED = (
    re.compile(rf"""(?<![\w.-])-*(?P<name>[A-Za-z][\w.-]*+)(?:=|": ?)(?=["']?{_VALUE})"""),
    re.compile(rf"""(?<!\S)--?(?P<name>[A-Za-z][\w.-]*+) +(?=["']?{_VALUE})"""),
    re.compile(rf"(?<![\w-])(?P<name>[A-Z][\w-]*+): (?={_VALUE})"),
)
_BY_SHAPE = {
    "URL_PASSWORD": re.compile(r"://[^/\s:@]*:([^/\s]+)@"),
    "BEARER_TOKEN": re.compile(r"(?i)\b(?:bearer|authorization: \w+) ([\w.~+/=-]{8,})"),
    "API_TOKEN": re.compile(
        r"(?<![\w/.-])((?:hf_|gh[opsu]_|AKIA|AIza)[A-Za-z\d]{16,}"
        r"|(?:sk-|glpat-|github_pat_|xox[bp]-)(?=[\w-]*[A-Z])[\w-]{20,})(?![\w/.])"
    ),
}
_MARK = re.compile(r"<secret:(\w+)>")


def secrets_in(arguments: Sequence[str]) -> dict[str, str]:
    """Each secret, and the environment variable from which `resume` will take it."""
    found: dict[str, str] = {}
    for before, argument in zip(("", *arguments), arguments, strict=False):
        named = [(before, argument)] if before.startswith("-") and "=" not in before else []
        if whole := _WORD_WITH_VALUE.fullmatch(argument):
            named.append((whole["name"], whole["value"]))
        named += [(it["name"], it["value"]) for form in _NAMED for it in form.finditer(argument)]
        variables = [(re.sub(r"\W", "_", name.strip("-")).upper(), value) for name, value in named]
        secrets = [pair for pair in variables if _is_secret(*pair)]
        secrets += [(name, it) for name, form in _BY_SHAPE.items() for it in form.findall(argument)]
        for name, value in secrets:
            if not _NO_SECRET.fullmatch(value) and not any(value in known for known in found):
                found[value] = f"{name}_{len(found) + 1}" if name in found.values() else name
    return found


def without_secrets(settings: Mapping[str, Any]) -> dict[str, Any]:
    """A run's settings with a mark, such as `<secret:HF_TOKEN>`, in place of each secret."""
    return _with_commands(settings, hidden)


def with_secrets(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Stored settings with each mark filled from the environment."""

    def value(mark: re.Match[str]) -> str:
        if not os.environ.get(mark[1]):
            raise SeedtuiError(
                f"This run's command holds a secret, which is not stored. Set {mark[1]} in the "
                "environment, or repeat the whole `seedtui run` command with the same --out."
            )
        return os.environ[mark[1]]

    return _with_commands(settings, lambda words: [_MARK.sub(value, word) for word in words])


def hidden(arguments: Sequence[str]) -> list[str]:
    marked = list(arguments)
    for value, name in secrets_in(arguments).items():
        alone = re.compile(rf"(?<![\w./<-]){re.escape(value)}(?![\w./>-])")
        marked = [alone.sub(f"<secret:{name}>", argument) for argument in marked]
    return marked


def _is_secret(variable: str, value: str) -> bool:
    if _SECRET_NAME.search(variable):
        return not _PLAIN_NAME.search(variable)
    return variable.endswith("KEY") and bool(_RANDOM.fullmatch(value))


def _with_commands(
    settings: Mapping[str, Any], change: Callable[[Sequence[str]], list[str]]
) -> dict[str, Any]:
    changed = dict(settings)
    if arguments := settings.get("arguments"):
        changed["arguments"] = change(arguments)
    if variants := settings.get("variants"):
        changed["variants"] = {name: change(words) for name, words in variants.items()}
    return changed
