"""Steadiness against numpy and scipy, and the page of settings and of runs opened together."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import seedtui
from benchmarks.calibration.studies import as_models
from seedtui.analysis import analyse

SMALL = ["run", "thornbury", "--seeds", "8", "--training-size", "1000", "--epochs", "8", "--plain"]


def steadiness(values):
    return [it for it in analyse(as_models(values)).findings if it.kind == "steadiness"]


def test_it_is_the_geometric_mean_of_the_draws_ratios():
    values = np.random.default_rng(0).normal(size=(2, 1, 6, 12))
    values[1] /= 4
    (found,) = steadiness(values)
    first, second = values[:, 0].std(axis=-1, ddof=1)
    assert found.models == ("1", "0")
    assert found.effects.estimate == pytest.approx(second / first)
    assert found.estimate == pytest.approx(stats.gmean(second / first))
    plain = stats.ttest_1samp(np.log(second / first), 0).confidence_interval()
    assert (
        found.interval[0]
        <= np.exp(plain.low) + 1e-9
        < np.exp(plain.high)
        <= found.interval[1] + 1e-9
    )
    assert found.verdict == "holds"


def test_one_wild_seed_is_named_with_the_ratio_without_it():
    values = np.random.default_rng(1).normal(size=(2, 1, 2, 10))
    values[1, 0, 0, 3] = 40
    effects = steadiness(values)[0].effects
    first, second = np.delete(values[:, 0, 0], 3, axis=1).std(axis=1, ddof=1)
    assert (effects.hangs_on[0], effects.without[0]) == ("3", pytest.approx(second / first))


def test_fewer_seeds_do_not_pass_for_steadier():
    values = np.random.default_rng(2).normal(size=(2, 60, 60, 20))
    values[1, ..., 3:] = np.nan
    assert np.mean([it.alone().is_settled for it in steadiness(values)]) < 0.15


def test_a_claim_may_name_the_models_in_either_order(cli):
    rng = np.random.default_rng(3)
    rows = [
        (model, draw, seed, 0.8 + sd * rng.normal())
        for model, sd in (("old", 0.02), ("new", 0.002), ("fixed", 0))
        for draw in range(5)
        for seed in range(10)
    ]
    pd.DataFrame(rows, columns=["model", "draw", "seed", "accuracy"]).to_csv("r.csv", index=False)
    claims = {
        "steadiness(new, old) < 0.2": 0,
        "steadiness(old, new) > 5": 0,
        "steadiness(old, new) < 1": 1,
        "steadiness(old, old) < 1": 2,
    }
    assert {it: cli("check", "r.csv", "--claim", it).status for it in claims} == claims
    assert "new is steadier than old on accuracy" in cli("report", "r.csv").out
    kinds = seedtui.analyse("r.csv").findings.query("kind == 'steadiness'")
    assert kinds.models.tolist() == [("old", "new")]


def test_runs_opened_together_name_what_differs(cli):
    cli(*SMALL, "--learning-rate", "0.3", "--out", "before")
    cli(*SMALL, "--learning-rate", "0.02", "--out", "after")
    cli(*SMALL, "--learning-rate", "0.3", "--shortcut", "0.6", "--out", "other")
    page = " ".join(cli("report", "before", "after").out.split())
    assert "They differ in learning rate (0.3 and 0.02)" in page
    sd = seedtui.load("before").table.groupby("draw", observed=True).shifted.std().mean()
    assert f"before {sd:.4f}" in page.partition("shifted over seeds")[2]

    tasks = seedtui.analyse(seedtui.load("before", "other"))
    assert tasks.scores.tasks == ["before", "other"]
    assert tasks.aggregates.empty
    assert "difference" not in set(tasks.findings.kind)


def test_a_list_leads_with_settings_by_findings(cli):
    page = cli(*SMALL, "--hidden", "2,12", "--learning-rate", "0.3,0.02", "--out", "a").out
    lines = page.splitlines()
    assert len(lines) <= 50
    assert lines[3].split()[:3] == ["hidden", "learning_rate", "gap"]
    assert [line.split()[:2] for line in lines[4:8]] == [
        [h, r] for h in ("2", "12") for r in ("0.02", "0.3")
    ]
    report = seedtui.analyse("a")
    for record in report.to_dict()["across_settings"]:
        own = report.findings[report.findings.metrics == tuple(record["metrics"])]
        effects = own.query("kind == @record['kind']").estimate - (record["kind"] == "spread_ratio")
        assert record["sign_changes"] == (effects.min() < 0 < effects.max())
    flags = sum(it["sign_changes"] for it in report.to_dict()["across_settings"])
    assert " ".join(page.split()).count("The sign changes across settings") == flags > 0
