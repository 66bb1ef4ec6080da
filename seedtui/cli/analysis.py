"""The options that commands give to the analysis."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

_NAMES = ("interval", "margin", "baseline", "pairing", "test_share")


def analysis_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command these options, and hand it one `options`."""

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
    @click.option(
        "--baseline", metavar="MODEL", help="Compare every model with this one, and only with it."
    )
    @click.option(
        "--pairing",
        type=click.Choice(["paired", "unpaired"]),
        help="Whether models share their seeds. By default, only real seeds and folds are paired.",
    )
    @click.option(
        "--test-share",
        type=float,
        metavar="SHARE",
        help="The draws are resplits of one data set, each testing on this share of it. "
        "0 says that each has fresh data.",
    )
    @wraps(command)
    def with_options(*args: Any, **given: Any) -> None:
        from seedtui.analysis import Options

        chosen = {name: given.pop(name) for name in _NAMES}
        command(*args, options=Options(**chosen), **given)

    return with_options


def notation_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command `digits`, `percent` and `rename`, for a paper's table or figure."""

    def renamed(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
        pairs = [text.rpartition("=")[::2] for text in given]
        if not all(old and new for old, new in pairs):
            raise click.BadParameter("write OLD=NEW, as in rf='Random forest'.")
        return dict(pairs)

    options = [
        click.option("--digits", type=int, metavar="N", help="The decimals of each score."),
        click.option("--percent", is_flag=True, help="Write shares as percentages."),
        click.option(
            "--rename",
            metavar="OLD=NEW",
            multiple=True,
            callback=renamed,
            help="What to call a model, a task or a score. Repeatable.",
        ),
    ]
    for option in reversed(options):
        command = option(command)
    return command
