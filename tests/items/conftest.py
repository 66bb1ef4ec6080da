import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="session")
def recorded(tmp_path_factory):
    """What the real tools wrote: see `record.py`."""
    folder = tmp_path_factory.mktemp("recorded")
    with zipfile.ZipFile(Path(__file__).with_name("recorded.zip")) as archive:
        archive.extractall(folder)
    return folder


@pytest.fixture
def answers():
    """Two models × 5 seeds × 60 questions. B is the better."""
    rng = np.random.default_rng(0)
    skill = np.reshape([0, 0.9], (2, 1, 1))
    is_right = skill + rng.normal(size=60) + rng.normal(size=(2, 5, 60)) > 0
    ids = {"model": ["A", "B"], "seed": range(5), "doc_id": range(60)}
    table = pd.MultiIndex.from_product(ids.values(), names=ids).to_frame(index=False)
    return table.assign(acc=is_right.ravel() * 1)


@pytest.fixture
def risks(answers):
    rng = np.random.default_rng(1)
    label = np.tile(rng.random(60) < 0.4, 10) * 1
    prob = 1 / (1 + np.exp(1 - 2 * label - rng.normal(size=600)))
    return answers.drop(columns="acc").assign(label=label, prob=prob)
