"""Sentences stay true of ragged results, and of metrics on which lower is better."""

import numpy as np
import pandas as pd
import pytest

import seedtui
from tests.analysis.making import models, scores_of


def page_of(source, format="text", show=(), **options):
    return " ".join(seedtui.analyse(source, **options).render(format, show=show).split())


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (
            pd.DataFrame({"fold": [0, 1, 2], "auc": [0.8, 0.7, 0.75]}),
            "No seed was recorded, and cross-validation folds were treated as independent, "
            "with n = 3 folds",
        ),
        (
            scores_of(model=[*"aabbbb"], draw=[1, 1, 1, 1, 2, 2], score=range(6)),
            "n = 2 seeds for each model on each of 1 to 2 draws",
        ),
        (
            scores_of(model=[*"aaabbb"], status=["failed"] + ["finished"] * 5, score=range(6)),
            "n = 2 to 3 seeds for each model on one data set (after leaving out 1 failed trial)",
        ),
    ],
)
def test_the_methods_say_what_was_done(source, expected):
    assert expected in page_of(source, "markdown")


def test_a_reversal_on_top_of_the_page_is_explained():
    model, draw, _ = np.indices((2, 4, 6)).reshape(3, -1)
    held_out, noise = np.random.default_rng(0).normal(0.8, 0.01, (2, 48))
    shifted = noise + 0.1 * (model == draw % 2)
    page = page_of(scores_of(model=model, draw=draw, held_out=held_out, shifted=shifted))
    assert "It depends on the draw" in page.split(" ! ")[1]


def test_the_best_seed_understates_a_loss():
    page = page_of(scores_of(["loss"], loss=[1, 2, 6]), show="pinned", pinned=2)
    assert "above the mean: it undersells the model" in page
    assert "best of 3 seeds would understate loss by 2.000" in page


def test_the_best_of_n_is_for_a_model_with_the_pinned_seed():
    page = page_of(models(a=[1, 2, 3], b={5: 7, 6: 8, 7: 9, 8: 9}), show="pinned", pinned=2)
    assert "a: Reporting the best of 3 seeds" in page


def test_draws_that_differ_are_not_called_constant():
    page = page_of(scores_of(draw=[1, 1, 2, 2], score=[0.7, 0.7, 0.8, 0.8]))
    assert "no variation within a draw" in page
    assert "identical scores within a draw" in page


def test_two_seeds_are_told_the_minimum():
    assert "A verdict needs at least 3" in page_of(models(a=[1, 2], b=[11, 12.001]))


@pytest.mark.parametrize("command", ["report", "plot", "view", "check", "run cv", "run command"])
def test_help_begins_with_a_few_common_options(cli, command):
    common, *groups = cli(*command.split(), "--help").out.partition("Options:")[2].split("\n\n")
    assert common.count("\n  -") <= 12 and "--encoding" not in common
    assert all(group.partition("\n")[0].endswith(":") for group in groups) and len(groups) > 1
