import shutil
from pathlib import Path

import pytest

from seedtui.loading import load
from tests.readers.support import tree

RECORDED = Path(__file__).parent / "recorded"
NAMES = sorted(path.stem for path in RECORDED.glob("*.zip"))


@pytest.fixture
def opened(tmp_path):
    """Write files, and load their folder or one path in it."""

    def open_tree(files, inner="", **options):
        return load(tree(tmp_path / "sweep", files) / inner, **options)

    return open_tree


@pytest.fixture
def codes():
    return lambda scores: {note.code for note in scores.notes}


@pytest.fixture
def recorded(tmp_path):
    """Unpack the sweep that a real tracker wrote."""

    def unpack(name):
        shutil.unpack_archive(RECORDED / f"{name}.zip", tmp_path / name)
        return tmp_path / name / "sweep"

    return unpack
