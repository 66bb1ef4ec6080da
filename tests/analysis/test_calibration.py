"""A quick, seeded version of benchmarks/calibration.py. Limits allow for its few studies."""

import pytest

from benchmarks import calibration


def most(rate, studies):
    return rate + 2.5 * (rate * (1 - rate) / studies) ** 0.5


@pytest.mark.parametrize("n", [3, 5, 10, 20, 30])
def test_the_default_interval_covers_normal_scores(n):
    assert 0.93 <= calibration.coverage("normal", n, 2_000) < 0.97


def test_no_effect_is_seldom_settled():
    settled = calibration.with_no_effect("normal", 5, 1_000)["settled"]
    assert all(0.03 < rate < most(0.05, 1_000) for rate in settled.values())


@pytest.mark.parametrize("shape", ["normal", "t(3)", "jointly t(3)"])
@pytest.mark.parametrize("draws", [5, 200])
def test_no_effect_seldom_reverses(shape, draws):
    assert max(calibration.with_no_effect(shape, draws, 100)["reverses"].values()) <= 0.06


def test_skewed_scores_are_called_clear_less_eagerly_than_by_a_plain_t():
    _, ours, by_plain_t = calibration.lopsided("skewed", 200, 100)
    assert ours < 0.2 < 0.5 < by_plain_t


def test_a_real_reversal_is_found():
    assert calibration.real_reversal_found(200) >= 0.9
