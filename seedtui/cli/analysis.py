"""The options that `view` and `report` give to the analysis."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click


def analysis_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command `--interval` and `--margin`, and hand it one `options`."""

    @click.option(
        "--interval",
        type=click.Choice(["studentised", "percentile", "bca", "t"], case_sensitive=False),
        default="studentised",
        help="For the mean of a draw's seeds. By default the studentised bootstrap from 10 "
        "seeds, and Student's t with fewer.",
    )
    @click.option(
        "--margin",
        type=float,
        metavar="SIZE",
        help="The largest difference between two models that would not matter, in the unit of "
        "the leading metric.",
    )
    @wraps(command)
    def with_options(*args: Any, interval: Any, margin: float | None, **given: Any) -> None:
        from seedtui.analysis import Options

        command(*args, options=Options(interval=interval, margin=margin), **given)

    return with_options
