import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics

from seedtui.data.stored_items import expanded
from seedtui.item_scores import item_scores
from seedtui.measures import MEASURES, compact
from seedtui.store import read_run

ROOT = Path(__file__).parents[2]
FROZEN = ROOT / "tests/store/format_1"

OF_NUMBERS = {
    "r": lambda *both: stats.pearsonr(*both)[0],
    "spearman": lambda *both: stats.spearmanr(*both)[0],
    "r2": metrics.r2_score,
    "rmse": metrics.root_mean_squared_error,
    "mae": metrics.mean_absolute_error,
}
OF_TWO_CLASSES = {
    "roc_auc": metrics.roc_auc_score,
    "pr_auc": metrics.average_precision_score,
    "accuracy": lambda truth, chance: metrics.accuracy_score(truth, chance > 0.5),
    "brier": metrics.brier_score_loss,
}
OF_MORE_CLASSES = OF_TWO_CLASSES | {
    "roc_auc": lambda *both: metrics.roc_auc_score(*both, multi_class="ovr"),
    "accuracy": lambda truth, chances: metrics.accuracy_score(truth, chances.argmax(axis=1)),
}


@given(st.integers(0, 999), st.integers(9, 40), st.sampled_from([0, 2, 3]))
def test_each_measure_is_the_librarys_with_ties_too(seed, rows, classes):
    random = np.random.default_rng(seed)
    truth = random.permutation(rows) % (classes or 7)
    counts = random.integers(1, 6, (2, rows, 3))
    chances = counts / counts.sum(axis=2, keepdims=True)
    predicted = chances if classes == 3 else chances[:, :, 0]
    for name, theirs in {0: OF_NUMBERS, 2: OF_TWO_CLASSES, 3: OF_MORE_CLASSES}[classes].items():
        ours = MEASURES[name].compute(truth.astype(float), predicted)
        assert ours == pytest.approx([theirs(truth, each) for each in predicted], abs=1e-12), name


def test_a_score_that_is_undefined_is_nan_and_spoils_no_other_trial():
    varied, level = np.arange(6.0), np.full(6, 0.1)
    for name in ("r", "spearman", "r2", "roc_auc", "pr_auc"):
        assert np.isnan(MEASURES[name].compute(np.ones(6), varied[None])).all()
    for name in ("r", "spearman"):
        both = MEASURES[name].compute(varied * 1e-200, np.stack([level, varied]))
        assert both == pytest.approx([np.nan, 1], nan_ok=True)


def test_two_bytes_keep_a_probability_and_its_order_at_both_ends():
    chances = np.array([0, 1e-12, 1e-11, 0.04, 0.5, 0.5001, 0.97, 1 - 1e-9, 1 - 1e-10, 1])
    stored = compact(chances, are_probabilities=True)
    assert stored.itemsize == 2
    assert expanded(stored) == pytest.approx(chances, abs=2e-4)
    assert (np.diff(expanded(stored)) > 0).all()


def rescored(run):
    scores = read_run(run)
    trials = scores.table[(scores.table.draw == "2") & (scores.table.model == scores.models[0])]
    found = set()
    for metric, rows in scores.design.scored_rows.items():
        if items := scores.items(scores.models[0], metric, "2"):
            assert len(items) == rows.count
            again = item_scores(items).mean(axis=1)
            assert again == pytest.approx(trials[metric].to_numpy(), rel=1e-3)
            found.add(metric)
    return found


@pytest.mark.parametrize("pipeline", ["thornbury", "table"])
def test_packed_answers_give_accuracy_and_nothing_else(pipeline):
    assert rescored(FROZEN / pipeline) == {"held_out", "shifted"}


@pytest.mark.parametrize("target", ["outcome", "heart_rate"])
def test_stored_predictions_give_every_score_again(cli, tmp_path, target):
    table = ROOT / "examples/patients.csv"
    options = f"--target {target} --shift hospital=B --seeds 2 --draws 2 --epochs 2 --out run"
    assert cli("run", "table", table, *options.split()).status == 0
    run = tmp_path / "run"
    assert rescored(run) == {metric.name for metric in read_run(run).roles.metrics}


@pytest.mark.parametrize("pipeline", ["thornbury", "table", "umap"])
def test_a_format_1_run_has_the_design_that_its_pipeline_gives(cli, tmp_path, pipeline):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    run = shutil.copytree(FROZEN / pipeline, tmp_path / (FROZEN / pipeline).relative_to(ROOT))
    assert cli("resume", run).status == 0
    assert '"format": 2' in (run / "run.json").read_text()
    assert read_run(run).design == read_run(FROZEN / pipeline).design
