"""Two files that spell the same classes and categories differently."""

import numpy as np
import pandas as pd
import pytest

from seedtui.store import read_run


@pytest.fixture
def sweep(cli, tmp_path):
    random = np.random.default_rng(0)
    first, second = (
        pd.DataFrame(
            {
                "size": size,
                "side": np.where(size + random.normal(size=80) > 0, "left", "right"),
                "y": np.where(size > 0, "malignant", "benign"),
            }
        )
        for size in random.normal(size=(2, 80))
    )

    def run(out, respell):
        first.to_csv(tmp_path / "a.csv", index=False)
        respell(first, second).to_csv(tmp_path / "b.csv", index=False)
        options = ["--target", "y", "--positive", "malignant", "--seeds", 2, "--draws", 1]
        return cli("run", "table", "a.csv", "--shifted-data", "b.csv", *options, "--out", out)

    return run


def test_case_changes_nothing(sweep, tmp_path):
    plain = sweep("plain", lambda _, it: it)
    sweep("loud", lambda _, it: it.assign(side=it.side.str.upper(), y=it.y.str.title()))
    pd.testing.assert_frame_equal(*(read_run(tmp_path / out).table for out in ("plain", "loud")))
    assert "Used 160 of 160 rows." in plain.out


def test_a_class_that_only_the_second_file_has_is_refused(sweep):
    ended = sweep("r", lambda _, it: it.replace("malignant", "cancer"))
    assert (ended.status, "'cancer' only in --shifted-data" in ended.err) == (2, True)


def test_an_unknown_target_is_not_a_negative_one(sweep, tmp_path):
    sweep("r", lambda _, it: it.assign(y=["NA", *it.y[1:]]))
    assert any(note.startswith("Left out 1 row") for note in read_run(tmp_path / "r").notes)


def test_copies_of_shifted_rows_do_not_train(sweep):
    ended = sweep("r", lambda first, second: pd.concat([first[:30], second]))
    assert "Used 160 of 190 rows, leaving out 30 with a copy" in ended.out
    assert "never trains if a copy" in sweep("all", lambda first, _: first).err
