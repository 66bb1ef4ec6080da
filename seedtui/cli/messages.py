"""Messages on stderr. They quote users' text, so they are made safe for the terminal."""

import click


def say(text: str) -> None:
    from seedtui.render.characters import in_ascii, safe, terminal_is_utf8

    shown = "\n".join(map(safe, text.split("\n")))
    click.echo(shown if terminal_is_utf8() else in_ascii(shown), err=True)
