"""The outcomes of `seedtui check`, one claim a line."""

from collections.abc import Iterator, Sequence

import click
from rich.cells import cell_len

from seedtui.claims.checking import Outcome
from seedtui.render.characters import in_ascii, safe
from seedtui.render.numbers import counted
from seedtui.render.text import WIDTH, wrapped

_INDENT = " " * 6
_WIDEST_CLAIM = 50


def as_lines(
    outcomes: Sequence[Outcome], fail_on: Sequence[str], *, colour: bool, ascii_only: bool
) -> Iterator[str]:
    def clean(text: str) -> str:
        return in_ascii(safe(text)) if ascii_only else safe(text)

    def paint(text: str, hue: str) -> str:
        return click.style(text, fg=hue, bold=True) if colour else text

    width = min(max((cell_len(clean(o.claim)) for o in outcomes), default=0), _WIDEST_CLAIM)
    explained = set()
    for outcome in outcomes:
        claim = clean(outcome.claim)
        mark = paint("FAIL", "red") if outcome.fails(fail_on) else paint("pass", "green")
        line = f"{mark}  {claim}{' ' * (width - cell_len(claim))}  actual {clean(outcome.actual)}"
        if not outcome.warning:
            yield line + "  (not settled)" * (outcome.passed and outcome.fails(fail_on))
            continue
        yield line
        # Claims about each draw of one finding share a warning, which is spelled out once.
        warning = outcome.warning.split(".")[0] if outcome.warning in explained else outcome.warning
        explained.add(outcome.warning)
        for part in wrapped(clean(f"warning: {warning}"), WIDTH - len(_INDENT)):
            yield _INDENT + part

    failed = sum(outcome.fails(fail_on) for outcome in outcomes)
    warned = sum(bool(outcome.warning) and not outcome.fails(fail_on) for outcome in outcomes)
    passed = f"{len(outcomes) - failed:,} passed" + f" ({warned:,} with a warning)" * bool(warned)
    yield ""
    yield f"{counted(len(outcomes), 'claim')}: {passed}, {failed:,} failed."
