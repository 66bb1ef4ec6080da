"""The `seedtui` command: finds the subcommand, and turns errors into messages and exit codes."""

import gc
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import click

from seedtui import __version__
from seedtui.cli.lazy import LazyGroup
from seedtui.cli.messages import ascii_option, say
from seedtui.errors import SeedtuiError
from seedtui.streams import guard_standard_streams

INTERRUPTED = 130

COMMANDS = {
    "run": ("seedtui.cli.run", "Sweep seeds and draws, and store the trials."),
    "resume": ("seedtui.cli.resume", "Finish a run, or grow it."),
    "view": ("seedtui.cli.view", "Explore a run or anyone's results."),
    "report": ("seedtui.cli.report", "Print the findings and ranges."),
    "plot": ("seedtui.cli.plot", "Draw a figure for a paper."),
    "columns": ("seedtui.cli.columns", "Show how each column is read, and why."),
    "check": ("seedtui.cli.check", "Test printed claims, or a model against a baseline."),
    "splits": ("seedtui.cli.splits", "Write each seed's train and test rows."),
    "predictions": ("seedtui.cli.predictions", "Write each trial's prediction for each row."),
}


@click.group(
    cls=LazyGroup,
    modules=COMMANDS,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, prog_name="seedtui")
@ascii_option
@click.pass_context
def seedtui(context: click.Context, ascii_only: bool) -> None:
    """See how much of a machine-learning result was luck.

    With no command, opens the explorer on ./runs and the sample runs.

    \b
    Examples:
      seedtui run thornbury
      seedtui report results.csv
    """
    if context.invoked_subcommand is None:
        from seedtui.cli.view import start

        start(context)
    elif ascii_only:
        raise click.UsageError("Put --ascii after the command.")


def main() -> None:
    gc.set_threshold(100_000)  # Imports and findings make many objects, and little garbage.
    guard_standard_streams()
    try:
        with _ctrl_c_as_itself():
            try:
                status = seedtui.main(prog_name="seedtui", standalone_mode=False)
            finally:
                sys.stdout.flush()
    except click.ClickException as error:
        error.show()
        status = error.exit_code
    except SeedtuiError as error:
        say(f"Error: {error}")
        status = 2
    except (click.Abort, KeyboardInterrupt):
        status = INTERRUPTED
    if status == INTERRUPTED and sum(not it.daemon for it in threading.enumerate()) > 1:
        os._exit(status)  # All is stored, and Python would wait for a thread that is compiling.
    gc.freeze()  # Collecting numba's objects at exit takes a third of a second.
    sys.exit(status)


@contextmanager
def _ctrl_c_as_itself() -> Iterator[None]:
    """In the middle of an import, Ctrl-C may come out as any other error, or be swallowed."""
    if signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    was_pressed, report = False, sys.unraisablehook

    def interrupt(*_: object) -> None:
        nonlocal was_pressed
        was_pressed = True
        raise KeyboardInterrupt

    def press_again(swallowed: "sys.UnraisableHookArgs") -> None:
        if swallowed.exc_type is KeyboardInterrupt:
            threading.Timer(0.02, os.kill, (os.getpid(), signal.SIGINT)).start()
        else:
            report(swallowed)

    signal.signal(signal.SIGINT, interrupt)
    sys.unraisablehook = press_again
    try:
        yield
    except Exception as error:
        if was_pressed:
            raise KeyboardInterrupt from error
        raise
    finally:
        sys.unraisablehook = report
        signal.signal(signal.SIGINT, signal.default_int_handler)
