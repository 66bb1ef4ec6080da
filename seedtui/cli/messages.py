"""Talking to a terminal that may have only ASCII, in words that may quote users' text."""

import click

ascii_option = click.option(
    "--ascii",
    "ascii_only",
    is_flag=True,
    help="Use only ASCII. [default: when the locale is not UTF-8]",
)


def say(text: str) -> None:
    from seedtui.render.characters import in_ascii, safe, terminal_is_utf8

    shown = "\n".join(map(safe, text.split("\n")))
    click.echo(shown if terminal_is_utf8() else in_ascii(shown), err=True)
