import pytest

from seedtui.loading import load
from tests.readers.support import refusal, tree, write


@pytest.fixture
def opened(tmp_path):
    """Load text, bytes or a JSON value from a file."""

    def open_file(content, name="results.csv", **options):
        return load(write(tmp_path / name, content), **options)

    return open_file


@pytest.fixture
def refused(tmp_path):
    """The message with which a file is refused."""

    def message(content, name="results.csv", **options):
        return str(refusal(write(tmp_path / name, content), **options))

    return message


@pytest.fixture
def opened_tree(tmp_path):
    return lambda files, **options: load(tree(tmp_path / "sweep", files), **options)
