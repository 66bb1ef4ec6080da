"""Lists of settings: each is the run that it would have been alone."""

from pathlib import Path

import pandas as pd
import pytest

import seedtui

SMALL = ["--draws", "3", "--seeds", "6", "--training-size", "200", "--epochs", "2", "--plain"]
PATIENTS = Path(__file__).parents[2] / "examples" / "patients.csv"


def scores_of(run, metric="shifted", **where):
    return seedtui.load(run, where=where).table[metric].tolist()


def test_each_setting_scores_as_it_does_alone_and_the_run_grows(cli):
    assert (
        cli(
            "run", "thornbury", *SMALL, "--hidden", "2,5", "--shortcut", ".9,.6", "--out", "a"
        ).status
        == 0
    )
    assert (
        cli(
            "run", "thornbury", *SMALL, "--hidden", "5,3", "--shortcut", ".9,.6", "--out", "a"
        ).status
        == 0
    )
    assert cli("resume", "a", "--seeds", "7").status == 0
    cli("run", "thornbury", *SMALL, "--seeds", 7, "--hidden", 3, "--shortcut", 0.6, "--out", "b")
    both = seedtui.load("a")
    assert both.tasks == ["shortcut=0.6", "shortcut=0.9"]
    assert both.model_names == ["hidden=2", "hidden=3", "hidden=5"]
    assert scores_of("a", task="shortcut=0.6", hidden=3) == scores_of("b")
    items = both.items("hidden=3 on shortcut=0.6", "held_out", "2")
    assert (items.truth == seedtui.load("b").items("", "held_out", "2").truth).all()

    report = seedtui.analyse(both)
    assert report.aggregates.empty
    assert {len({both.task_of[it] for it in models}) for models in report.findings.models} == {1}


def test_a_table_takes_lists_for_its_network_alone(cli):
    options = {"target": "outcome", "drop": "days", "shift": "hospital=B", "draws": 1, "seeds": 2}
    frame = pd.read_csv(PATIENTS)
    seedtui.sweep_table(frame, out="a", models=["logistic"], hidden=[2, 4], epochs=2, **options)
    seedtui.sweep_table(frame, out="b", hidden=4, epochs=2, **options)
    assert seedtui.load("a").model_names == ["logistic", "net, hidden=2", "net, hidden=4"]
    assert scores_of("a", "shifted_brier", hidden=4) == scores_of("b", "shifted_brier")


@pytest.mark.parametrize(
    "wrong", ["--hidden=4,x", "--hidden=4,", "--learning-rate=.1,0", "--shortcut=0,9"]
)
def test_one_bad_value_makes_no_run(cli, wrong):
    ended = cli("run", "thornbury", wrong, "--out", "a")
    assert ended.status == 2
    assert wrong.partition("=")[0] in ended.err
    assert not Path("a").exists()
