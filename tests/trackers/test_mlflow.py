import math
import sqlite3
from contextlib import closing

import pandas as pd
import pytest

from seedtui.errors import SeedtuiError
from seedtui.loading import load
from tests.readers.support import metrics, notes, tree, unfinished, values
from tests.trackers.writers import add_mlflow_runs, mlflow_database, mlflow_files, mlflow_run

SEEDS = [mlflow_run(seed, {"seed": seed}, [("acc", seed / 10, 0)]) for seed in (1, 2, 3)]


@pytest.fixture(params=[mlflow_files, mlflow_database])
def stored(request, opened):
    return lambda runs, **options: opened(request.param(runs), **options)


def test_statuses(stored):
    scores = stored(
        [
            *SEEDS[:2],
            mlflow_run(3, {"seed": 3}, status="FAILED"),
            mlflow_run(4, {"seed": 4}, [("acc", 0.1, 0)], status="KILLED"),
            mlflow_run(5, {"seed": 5}, [("acc", 0.1, 0)], status="RUNNING"),
            mlflow_run(6, {"seed": 6}, [("acc", 0.1, 0)], stage="deleted"),
            mlflow_run(7, {"seed": 7}, [("acc", math.nan, 0)]),
        ]
    )
    assert unfinished(scores) == {"3": "failed", "4": "failed", "5": "missing", "7": "failed"}
    assert scores.seeds == ["1", "2", "3", "4", "5", "7"]


def test_runs_without_seeds_are_repeats(stored):
    runs = [mlflow_run(1, {"lr": 0.1}, [("acc", 0.8, 0)], name="brisk-fox-12")]
    runs += [mlflow_run(2, {"lr": 0.1}, status="FAILED", name="calm-owl-7")]
    runs += [mlflow_run(3, {"lr": 0.1}, status="KILLED", name="dark-elk-310")]
    scores = stored(runs)
    assert len(scores.models) == 1
    assert sorted(scores.table["status"]) == ["failed", "failed", "finished"]


def test_a_run_name_can_say_the_model_and_the_seed(stored):
    names = ["bert_seed1", "bert_seed2", "t5_seed1", "t5_seed2"]
    runs = [mlflow_run(at, {}, [("acc", at / 10, 0)], name=it) for at, it in enumerate(names)]
    assert values(stored(runs)) == {"bert/1": 0, "bert/2": 0.1, "t5/1": 0.2, "t5/2": 0.3}


def test_children_are_the_trials_and_inherit(stored, codes):
    runs = []
    for parent, lr in (10, 0.1), (20, 0.01):
        runs.append(mlflow_run(parent, {"lr": lr}, [("acc", 0.8, 0)]))
        for seed, acc in enumerate([0.7, 0.8, 0.9], 1):
            runs.append(mlflow_run(parent + seed, {"seed": seed}, [("acc", acc, 0)], parent=parent))
    scores = stored(runs)
    assert values(scores) == {
        f"lr={lr}/{seed}": acc for lr in (0.01, 0.1) for seed, acc in enumerate([0.7, 0.8, 0.9], 1)
    }
    assert "parent_runs" in codes(scores)


def test_nested_runs_in_a_table(opened, codes):
    table = pd.DataFrame(
        [
            ("a1", 0.75, "0.1", None, None),
            ("a2", 0.7, None, "1", "a1"),
            ("a3", 0.8, None, "2", "a1"),
            ("b1", 0.5, "0.2", None, None),
            ("b2", 0.5, None, "1", "b1"),
        ],
        columns=["run_id", "metrics.acc", "params.lr", "params.seed", "tags.mlflow.parentRunId"],
    )
    for scores in load(table), opened({"runs.csv": table.to_csv()}):
        assert values(scores) == {"lr=0.1/1": 0.7, "lr=0.1/2": 0.8, "lr=0.2/1": 0.5}
        assert "parent_runs" in codes(scores)


def test_parents_in_a_circle_do_not_hang(stored):
    circle = [mlflow_run(8, {}, parent=9), mlflow_run(9, {}, parent=8)]
    child = mlflow_run(4, {"seed": 4}, [("acc", 0.4, 0)], parent=8)
    assert stored([*SEEDS, *circle, child]).seeds == ["1", "2", "3", "4"]


def test_each_metric_has_its_own_steps(stored, codes):
    def logged(seed):
        return [
            *(("val/loss", seed / step, step) for step in (4, 1, 2)),
            *(("system/cpu_utilization_percentage", 50 + seed, step) for step in range(99)),
            *(("auc", seed / part, 0) for part in (8, 5, 4)),
            ("f1", seed / 10, 0, "val"),
            ("f1", seed / 20, 0, "test"),
        ]

    scores = stored([mlflow_run(seed, {"seed": seed}, logged(seed)) for seed in (1, 2)])
    assert {name: values(scores, name)["2"] for name in metrics(scores)} == {
        "val/loss": 0.5,
        "auc": 0.5,
        "val/f1": 0.2,
        "test/f1": 0.1,
    }
    assert "system/cpu_utilization_percentage" in scores.roles.facts
    assert scores.curves["auc"].of(1)[1].tolist() == [0.25, 0.4, 0.5]
    assert "same_step" in codes(scores) and "'auc'" in notes(scores)


@pytest.mark.parametrize("inner", ["mlruns", "mlruns/71"])
def test_any_level_of_the_file_store_opens(opened, inner):
    assert values(opened(mlflow_files(SEEDS), inner)) == {"1": 0.1, "2": 0.2, "3": 0.3}


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.glob("mlflow*")}


@pytest.mark.parametrize("journal", ["delete", "wal"])
def test_a_database_is_left_as_it_was(tmp_path, journal):
    folder = tree(tmp_path / "a?b #1%", mlflow_database(SEEDS))
    with closing(sqlite3.connect(folder / "mlflow.db")) as database:
        database.execute(f"PRAGMA journal_mode = {journal}")
    before = files_in(folder)
    assert load(folder / "mlflow.db").seeds == ["1", "2", "3"]
    assert files_in(folder) == before and list(before) == ["mlflow.db"]


@pytest.mark.parametrize("journal", ["delete", "wal"])
def test_a_database_opens_while_it_is_written(tmp_path, journal):
    folder = tree(tmp_path / "live", mlflow_database(SEEDS[:1]))
    with closing(sqlite3.connect(folder / "mlflow.db")) as database:
        database.execute(f"PRAGMA journal_mode = {journal}")
        add_mlflow_runs(database, SEEDS[1:2])
        database.commit()
        copied = {name: data for name, data in files_in(folder).items() if "-shm" not in name}
        add_mlflow_runs(database, SEEDS[2:])
        assert load(folder).seeds == ["1", "2"]
        database.commit()
        assert load(folder).seeds == ["1", "2", "3"]
    assert list(files_in(folder)) == ["mlflow.db"]

    copy = tree(tmp_path / "copy", copied)
    assert load(copy).seeds == ["1", "2"]
    assert files_in(copy) == copied


def test_a_killed_writers_changes_are_rolled_back_in_a_copy(recorded, tmp_path):
    folder = recorded("mlflow_database")
    committed = values(load(folder))
    with closing(sqlite3.connect(folder / "mlflow.db")) as database:
        database.execute("PRAGMA cache_size = 1")  # So that the changes reach the file at once.
        database.execute("UPDATE metrics SET value = value + 7")
        database.execute("UPDATE tags SET value = value || zeroblob(9000)")
        left = files_in(folder)
    assert "mlflow.db-journal" in left
    assert values(load(copy := tree(tmp_path / "copy", left))) == committed
    assert files_in(copy) == left


def test_a_view_is_never_run(tmp_path):
    path = tree(tmp_path, mlflow_database(SEEDS)) / "mlflow.db"
    with closing(sqlite3.connect(path)) as database:
        database.executescript("""
            DROP TABLE params;
            CREATE VIEW params AS WITH RECURSIVE endless(key, value, run_uuid) AS
                (SELECT 1, 1, 1 UNION ALL SELECT * FROM endless) SELECT * FROM endless;
        """)
    with pytest.raises(SeedtuiError, match="no table 'params'"):
        load(path)
