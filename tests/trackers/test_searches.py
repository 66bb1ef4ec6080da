"""lm-evaluation-harness, scikit-learn and Optuna."""

import sqlite3
from contextlib import closing

import pandas as pd
import pytest
from sklearn.datasets import load_diabetes
from sklearn.linear_model import Ridge
from sklearn.metrics import make_scorer, mean_squared_error
from sklearn.model_selection import GridSearchCV, cross_validate

from seedtui.loading import load
from tests.readers.support import metrics, values
from tests.trackers.writers import harness_results


def harness_files(scores, **more):
    return {
        f"{model}/results_2026-01-0{seed}T10-00-00.123456.json": harness_results(
            model, seed, {task: acc + shift + seed / 64 for task, acc in scores.items()}, **more
        )
        for model, shift in (("big", 0.25), ("small", 0))
        for seed in (1, 2)
    }


def test_the_harness_has_tasks(opened):
    samples = {"big/samples_piqa_2026-01-01T10-00-00.123456.jsonl": '{"doc_id": 0, "acc": 1}\n'}
    scores = opened(harness_files({"arc_easy": 0.25, "piqa": 0.5}) | samples)
    assert (scores.model_names, scores.tasks) == (["big", "small"], ["arc_easy", "piqa"])
    assert (metrics(scores), scores.seeds) == (["acc"], ["1", "2"])
    assert values(scores)["big on piqa/2"] == 0.78125


def test_each_file_of_the_harness_is_its_own_runs(opened):
    files = {}
    for at, revision in enumerate(["early", "late"]):
        saved = harness_results(f"big,revision={revision}", 1, {"piqa": at / 2})
        files[f"results_2026-01-0{at + 1}T10-00-00.json"] = saved
    assert sorted(values(opened(files)).values()) == [0, 0.5]


def test_a_group_counts_once(opened, codes):
    groups = {"mmlu": ["stem"], "stem": ["algebra"], "piqa": []}
    scores = opened(
        harness_files(dict.fromkeys(["mmlu", "stem", "algebra", "piqa"], 0.5), groups=groups)
    )
    assert scores.tasks == ["mmlu", "piqa"]
    assert "subtasks" in codes(scores) and "algebra/acc" in scores.roles.facts


def searched(scorer):
    search = GridSearchCV(
        Ridge(), {"alpha": [0.01, 10]}, scoring={"mse": scorer}, refit=False, cv=3
    )
    return pd.DataFrame(search.fit(*load_diabetes(return_X_y=True)).cv_results_)


def test_a_scorer_rises_whatever_its_name(opened):
    results = searched("neg_mean_squared_error")
    for scores in load(results), opened({"cv.csv": results.to_csv()}):
        assert metrics(scores) == ["test_mse"]
        assert scores.roles.metric("test_mse").direction == "higher"
        assert scores.design.seed_ids == "folds"
        assert values(scores)["alpha=10/2"] == pytest.approx(results["split2_test_mse"][1])


def test_an_error_that_was_not_negated_falls(codes):
    scores = load(searched(make_scorer(mean_squared_error)))
    assert scores.roles.metric("test_mse").direction == "lower"
    assert "not_negated" in codes(scores)


def test_cross_validate():
    scoring = {"mse": "neg_mean_squared_error"}
    results = cross_validate(Ridge(), *load_diabetes(return_X_y=True), scoring=scoring, cv=3)
    scores = load(pd.DataFrame(results))
    assert scores.roles.metric("test_mse").direction == "higher"
    assert list(values(scores).values()) == list(results["test_mse"])


@pytest.mark.parametrize(("name", "has_better_end"), [("value", False), ("value_loss", True)])
def test_optuna_does_not_say_which_end_is_better(opened, name, has_better_end):
    table = f"""
        ,number,{name},duration,params_lr,params_seed,system_attrs_grid_id,state
        0,0,0.2,0 days 00:00:01,0.01,2,3,COMPLETE
        1,1,0.3,0 days 00:00:02,0.1,2,1,COMPLETE
        2,2,0.4,0 days 00:00:01,0.1,1,0,COMPLETE
        3,3,,0 days 00:00:03,0.01,1,2,FAIL
    """
    scores = opened({"trials.csv": table})
    assert values(scores) == {"lr=0.01/1": None, "lr=0.01/2": 0.2, "lr=0.1/1": 0.4, "lr=0.1/2": 0.3}
    assert scores.roles.metric(name).has_better_end == has_better_end


@pytest.mark.parametrize(("said", "better"), [("MINIMIZE", "lower"), ("MAXIMIZE", "higher")])
def test_optunas_database_does(recorded, said, better):
    path = recorded("optuna") / "study.db"
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE study_directions SET direction = ?", [said])
    metric = load(path).roles.metric("value")
    assert (metric.direction, metric.has_better_end) == (better, True)
