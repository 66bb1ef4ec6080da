"""A claim that could mean two things is refused, and one on unequal terms is warned of."""

import pandas as pd
import pytest


@pytest.fixture
def check(cli, tmp_path):
    def run(claim, *options, **columns):
        pd.DataFrame(columns).to_csv(tmp_path / "a.csv", index=False)
        ended = cli("check", "a.csv", "--claim", claim, *options)
        return ended.status, " ".join((ended.out + ended.err).split())

    return run


@pytest.mark.parametrize(
    ("name", "cells", "claim", "status"),
    [
        ("mape", ["80%", "90%", "120%", "70%"], "< 1%", 1),
        ("mape", ["80%", "90%", "120%", "70%"], "= 90%", 0),
        ("mape", ["80%", "90%", "120%", "70%"], "= 0.90", 0),
        ("mape", ["80%", "90%", "120%", "70%"], "< 5", 2),
        ("mape", [0.8, 0.9, 1.2, 0.7], "< 1%", 2),
        ("mape", [0.8, 0.9, 1.2, 0.7], "< 1", 0),
        ("error_pct", [0.8, 0.9, 0.6, 0.7], "= 0.75%", 0),
    ],
)
def test_a_unit_is_never_guessed(check, name, cells, claim, status):
    assert check(f"mean({name}) {claim}", seed=range(4), **{name: cells})[0] == status


TWO_MODELS = {"model": [*"aaabbb"], "seed": [0, 1, 2] * 2}
A_HIGHER, B_HIGHER = [0.9, 0.91, 0.92, 0.8, 0.81, 0.821], [0.7, 0.71, 0.72, 0.8, 0.81, 0.821]


@pytest.mark.parametrize("step", [1, -1])
def test_the_order_of_columns_decides_nothing(check, step):
    columns = TWO_MODELS | dict([("val_acc", A_HIGHER), ("test_acc", B_HIGHER)][::step])
    status, said = check("a > b", **columns)
    assert (status, "true on val_acc, and false on test_acc. Add on METRIC" in said) == (2, True)
    assert check("difference(a, b) > 0", **columns)[0] == 2
    assert check("a > b on val_acc", **columns)[0] == 0
    status, said = check("a > b", "--held-out", "val_acc", "--shifted", "test_acc", **columns)
    assert (status, "test_acc (higher is better)" in said) == (1, True)


def test_metrics_that_agree_decide_together(check):
    status, said = check("a > b", **TWO_MODELS, acc=A_HIGHER, loss=B_HIGHER)
    assert status == 0
    for expected in ("acc (higher is better)", "loss (lower is better)", "Read as: seeds"):
        assert expected in said


def test_dropped_seeds_are_named(check):
    scores = [0.8, 0.81, 0.82, 0.95, 0.96, 0.83, 0.841, 0.849]
    columns = {"model": [*"AAAAABBB"], "seed": [*range(5), *range(3)], "acc": scores}
    assert check("B > A", **columns)[0] == 1
    status, said = check("B > A", "--pairing", "paired", **columns)
    assert status == 0
    assert "seeds 3 and 4. Over all their trials, the means of acc are in the other order" in said


def test_uneven_failures_are_warned_of(check):
    columns = {"model": [*"aaaabbbb"], "seed": [*range(4)] * 2}
    columns |= {"status": ["crashed"] + ["finished"] * 7, "acc": [None, 9, 9.1, 9.3, 1, 2, 2, 2]}
    assert "warning: Failures are uneven: a failed in 1 of 4" in check("a > b", **columns)[1]


def test_names_are_offered_as_they_must_be_typed(check):
    columns = {"model": ["gnn on esol"] * 3 + ["rf on esol"] * 3, "seed": [0, 1, 2] * 2}
    _, said = check("gnn on esol > rf on esol", **columns, acc=A_HIGHER)
    assert '"gnn on esol" and "rf on esol". Type the quotation marks too' in said
    assert check('"gnn on esol" > "rf on esol"', **columns, acc=A_HIGHER)[0] == 0


@pytest.mark.parametrize(
    ("name", "options", "status", "is_guess"),
    [
        ("RTF", [], 2, False),
        ("score", [], 0, True),
        ("RTF", ["--lower-is-better", "RTF"], 1, False),
        ("RTF", ["--higher-is-better", "RTF"], 0, False),
        ("RTF ↓", [], 1, False),
        ("dice", [], 0, False),
    ],
)
def test_a_guess_at_the_better_end_is_called_one(check, name, options, status, is_guess):
    ended, said = check("a > b", *options, **TWO_MODELS, **{name: A_HIGHER})
    assert (ended, f"Which end of {name} is wanted is unknown" in said) == (status, is_guess)


def test_a_seed_that_one_draw_lacks_is_named_with_that_draw(check, cli):
    ids = pd.MultiIndex.from_product(
        [["a", "b"], [1, 2, 3], range(4)], names=["model", "draw", "seed"]
    )
    table = ids.drop([("b", 2, 3)]).to_frame(index=False)
    _, said = check("b > a", **table, acc=[(row / 23) ** 2 for row in range(23)])
    assert "for want of a partner: seed 3, in draw 2." in said
    assert "has a score: seed 3, in draw 2." in " ".join(
        cli("report", "a.csv", "--full").out.split()
    )
