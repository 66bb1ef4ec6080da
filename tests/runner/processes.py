"""Real processes for the tests of signals and clusters."""

import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import psutil

SEEDTUI = [sys.executable, "-m", "seedtui"]


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found


def stored_lines(run):
    journal = run / "trials.jsonl"
    return journal.read_bytes().count(b"\n") if journal.exists() else 0


def is_gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@contextmanager
def started(command, folder, **options):
    """A process in a session of its own, as a terminal's job is. It is killed afterwards."""
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, **options}
    command = list(map(str, command))
    with psutil.Popen(command, cwd=folder, text=True, start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            with suppress(psutil.NoSuchProcess):
                process.kill()
