"""The explorer in a pseudo-terminal: its start, keys on long runs, the cursor on long curves.

python -m benchmarks.explorer
"""

import re
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.terminal import Terminal
from benchmarks.timing import print_machine, print_ratio

SEEDTUI = [sys.executable, "-m", "seedtui"]
EMPTY_APP = """
from textual.app import App
from textual.widgets import Static

class Empty(App):
    def compose(self):
        yield Static("painted")

Empty().run()
"""
SHAPES = {"100 trials": (5, 20), "1 draw x 100,000 seeds": (1, 100_000), "5,000 x 20": (5_000, 20)}
TRIALS, STEPS = 100, 100_000
SIZE = 120, 40
PRESSES = 15


def seconds_to_show(command: list[str], wanted: str, env: dict[str, str]) -> float:
    started = time.perf_counter()
    with Terminal(command, env=env) as terminal:
        terminal.wait_for(wanted)
        return terminal.last_write - started


def start_up(folder: Path) -> None:
    ways = {
        "an empty Textual app": ([sys.executable, "-c", EMPTY_APP], "painted"),
        "thornbury": ([*SEEDTUI, "view", "thornbury"], "0.949"),
        "thornbury-200": ([*SEEDTUI, "view", "thornbury-200"], "reverses"),
        "umap-chembl": ([*SEEDTUI, "view", "umap-chembl"], "0.578"),
    }
    best = dict.fromkeys(ways, float("inf"))
    # Both sides get the bytecode that an install gives them. The first turn writes it.
    installed = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(folder / "bytecode")}
    for turn in range(6):
        for name, way in ways.items():
            cold = {"NUMBA_CACHE_DIR": str(folder / f"cache-{turn}-{name}")}
            best[name] = min(best[name], seconds_to_show(*way, installed | cold))
    empty = best.pop("an empty Textual app")
    print(f"Numbers on screen with a cold numba cache. An empty Textual app takes {empty:.2f} s.")
    for name, seconds in best.items():
        print_ratio(f"{name}, {seconds:.2f} s", seconds / empty)


def write_results(path: Path, draws: int, seeds: int) -> None:
    random = np.random.default_rng(0)
    size = draws * seeds
    columns = {
        "draw": np.repeat(np.arange(1, draws + 1), seeds),
        "seed": np.tile(np.arange(1, seeds + 1), draws),
        "held_out": random.normal(0.95, 0.004, size),
        "shifted": random.normal(0.76, 0.015, size),
        "reliance": random.uniform(0.7, 1, size),
    }
    pd.DataFrame(columns).round(5).to_csv(path, index=False)


def selected_rows(text: str) -> list[str]:
    return re.findall("▸.{0,30}", text)


def arrows(text: str) -> list[int]:
    """The direction of each list's sort, leaving out the key bar."""
    return [text.rpartition("\n")[0].count(arrow) for arrow in "↑↓"]


def milliseconds(terminal: Terminal, keys: str, effect: Callable[[str], object]) -> float:
    """The median time from a key to the write that shows its effect."""
    times = []
    for press in range(PRESSES):
        terminal.settle(0.15)
        before, started = effect(terminal.text), time.perf_counter()
        terminal.type(keys[press % len(keys)])
        terminal.wait_for(lambda text, before=before: effect(text) != before, patience=30)
        times.append(terminal.last_write - started)
    return 1000 * statistics.median(times)


def key_times(path: Path, *, has_draws: bool) -> dict[str, float]:
    """Taken as soon as the numbers are there, so while the intervals are still being computed."""
    with Terminal([*SEEDTUI, "view", str(path)], size=SIZE) as terminal:
        terminal.wait_for(" Seeds")
        terminal.wait_for(" effect ")
        times = {"next finding": milliseconds(terminal, "jk", selected_rows)}
        terminal.type("\r" if has_draws else "/holds\r\r")
        terminal.wait_for(lambda text: "esc back" in text and "average" in text)
        terminal.type("g")
        times["second list"] = milliseconds(terminal, "jk", selected_rows)
        times["sort it"] = milliseconds(terminal, "s", arrows)
        terminal.type("\rg")
        times["next seed"] = milliseconds(terminal, "j", selected_rows)
        times["sort seeds"] = milliseconds(terminal, "s", arrows)
        return times


def keys(folder: Path) -> None:
    times = {}
    for name, (draws, seeds) in SHAPES.items():
        write_results(folder / "results.csv", draws, seeds)
        times[name] = key_times(folder / "results.csv", has_draws=draws > 1)
    few = times.pop("100 trials")
    print("\nFrom a key to the screen, against 100 trials.")
    for name, own in times.items():
        for what, taken in own.items():
            both = f"{taken:>6.0f} ms against {few[what]:>3.0f} ms"
            print_ratio(f"{f'{name}: {what}':<36}{both}", taken / few[what])


def write_curves(folder: Path, length: int) -> None:
    """A log for each of 25 seeds of 4 models."""
    random, steps = np.random.default_rng(0), np.arange(1, length + 1)
    for trial in range(TRIALS):
        seed, model = divmod(trial, 4)
        values = np.linspace(0, 0.6 + model / 10, length) ** 0.3 + random.normal(0, 0.02, length)
        path = folder / f"model_{model}" / f"seed_{seed}" / "log.csv"
        path.parent.mkdir(parents=True)
        pd.DataFrame({"step": steps, "acc": values.round(5)}).to_csv(path, index=False)


def cursor_and_memory(folder: Path, length: int) -> tuple[list[float], list[int]]:
    """The times until the cursor moves and until all is judged there, and the bytes in use."""

    def step_in(title: str) -> Callable[[str], object]:
        return lambda text: re.findall(title + r".* at step ([\d,]+)(?: ─|:)", text)

    write_curves(folder, length)
    with Terminal([*SEEDTUI, "view", str(folder)], size=SIZE) as terminal:
        terminal.wait_for("3 Curves")
        terminal.type("3e")
        terminal.wait_for("to the last that all share")
        times = [milliseconds(terminal, "h", step_in(it)) for it in ("each seed", "─ acc(?!:)")]
        status = Path(f"/proc/{terminal.process.pid}/status").read_text()
    return times, [1024 * int(re.findall(rf"Vm{it}:\s*(\d+)", status)[0]) for it in ("RSS", "HWM")]


def curves(folder: Path) -> None:
    cursor_and_memory(folder / "first", 100)  # Compiling would swell the figure to subtract.
    few, bare = cursor_and_memory(folder / "short", 100)
    many, used = cursor_and_memory(folder / "long", STEPS)
    print(f"\nThe cursor on {TRIALS} curves of {STEPS:,} steps, against 100 steps.")
    for what, taken, least in zip(("cursor moves", "all is judged there"), many, few, strict=True):
        print(f"{what:<36}{taken:>6.0f} ms against {least:>3.0f} ms{taken / least:>9.2f}x")
    for when, more, less in zip(("while exploring", "at the peak"), used, bare, strict=True):
        print_ratio(f"memory added {when}, over the values'", (more - less) / (8 * TRIALS * STEPS))


if __name__ == "__main__":
    print_machine()
    with tempfile.TemporaryDirectory() as scratch:
        start_up(Path(scratch))
        keys(Path(scratch))
        curves(Path(scratch))
