"""`seedtui view`, and `seedtui` on its own."""

import gc
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING, Any

import click

from seedtui.cli.analysis import analysis_options
from seedtui.cli.help import OPENING_RESULTS, GroupedCommand
from seedtui.cli.inputs import load_with_progress, source_options
from seedtui.cli.messages import ascii_option

if TYPE_CHECKING:
    from seedtui.analysis import Options
    from seedtui.loading import Source


def _import_explorer() -> None:
    """Imports make no garbage, and searching them for it takes a fifth of the start."""
    from seedtui.app.terminal import can_draw

    if can_draw():
        gc.disable()
        try:
            import_module("seedtui.app.launch")
        finally:
            gc.freeze()
            gc.enable()


class _Exploring(GroupedCommand):
    def invoke(self, ctx: click.Context) -> Any:
        _import_explorer()
        return super().invoke(ctx)


@click.command(cls=_Exploring, groups=OPENING_RESULTS)
@ascii_option
@analysis_options
@source_options
def view(source: "Source", options: "Options", ascii_only: bool) -> None:
    """Explore a run, a sample run or anyone's results, and follow them as they are written.

    Press ? for the keys. When piped, it prints the report.

    \b
    Examples:
      seedtui view thornbury
      seedtui view results/ --held-out val_acc --shifted 'ood_*'
    """
    from seedtui.app.terminal import can_draw, has_keyboard

    if can_draw() and (has_keyboard() or _trade_pipe_for_keyboard(source)):
        from seedtui.app.launch import open_results

        open_results(source, options, ascii_only=ascii_only)
    else:
        from seedtui.cli.report import print_report

        print_report(load_with_progress(source), options, ascii_only=ascii_only)


def start(context: click.Context) -> None:
    """The start screen, or without a terminal the same list in print."""
    from seedtui.app.terminal import can_draw, has_keyboard, needs_ascii

    ascii_only = bool(context.params.get("ascii_only")) or needs_ascii()
    if can_draw() and has_keyboard():
        _import_explorer()
        from seedtui.app.launch import open_start

        open_start(ascii_only=ascii_only)
        return
    from seedtui.app.catalogue import digest, known_runs
    from seedtui.render.characters import in_ascii, safe

    for run in known_runs():
        found = digest(run)
        name = run.name + " (sample)" * run.is_sample
        details = filter(None, [found.size, found.headline, found.flags_in_words])
        text = "\n  ".join(map(safe, [name, *details]))
        click.echo(in_ascii(text) if ascii_only else text)
    click.echo(f"\nOpen one with `{context.command_path} view NAME`, or see --help.")


def _trade_pipe_for_keyboard(source: "Source") -> bool:
    """Results may be piped in. A source remembers them, so read them before the pipe is gone."""
    from seedtui.app.terminal import take_keyboard
    from seedtui.data.doubts import Unanswered
    from seedtui.loading import STDIN

    if not {STDIN, "/dev/stdin"} & {str(path) for path in source.paths}:
        return False
    with suppress(Unanswered):
        source.load()
    return take_keyboard()
