"""The main screens, as text. After a change that is meant, write them again and read the diff:

SEEDTUI_WRITE_SCREENS=1 pytest tests/app/test_screens.py
"""

import os
import shutil
from pathlib import Path

import pytest

from tests.app.driving import SMALL, exploring
from tests.app.results import benchmark, training

ROOT, FOLDER = Path(__file__).parents[2], Path(__file__).with_name("screens")
ROOMY = 120, 36

# For each file: what to open, and the keys of each screen with a text that says it is complete.
TOURS = {
    "thornbury": (
        "thornbury",
        {"": "Findings", "enter": "hangs", "enter p": "by draw and seed", "f": "Scores"},
    ),
    "results": ("results.csv", {"": "Models", "G enter enter G": "crashed"}),
    "tasks": (benchmark, {"": "IQM", "enter G": "tox"}),
    "curves": (training, {"3": "Diverged", "e g pagedown": "loss at epoch"}),
}


@pytest.mark.parametrize("size", [SMALL, ROOMY], ids=["small", "large"])
@pytest.mark.parametrize("name", TOURS)
async def test_the_screens_are_as_stored(name, size):
    shutil.copy(ROOT / "examples" / "results.csv", ".")
    (source, steps), screens = TOURS[name], []
    async with exploring(source() if callable(source) else source, size) as user:
        for keys, complete in steps.items():
            await user.press(*keys.split())
            await user.see(complete)
            await user.settle()
            screens += [f"==== {keys}", *user.lines]
    text = "".join(f"{line.rstrip()}\n" for line in screens)
    stored = FOLDER / f"{name}-{size[0]}x{size[1]}.txt"
    if os.environ.get("SEEDTUI_WRITE_SCREENS"):
        stored.write_text(text, encoding="utf-8")
    assert text == stored.read_text(encoding="utf-8")
