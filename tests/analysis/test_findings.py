import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import seedtui
from seedtui.analysis import Options, analyse, refine
from seedtui.data.roles import PAIR_KINDS
from seedtui.present.sentences import needed_sentence, remarks_on, sentence_of
from tests.analysis.making import found, models, paired, scores_of

TWINS = {
    "gap": lambda h, s: h.mean() - s.mean(),
    "spread_ratio": lambda h, s: np.ptp(s) / np.ptp(h),
    "correlation": lambda h, s: stats.pearsonr(h, s).statistic,
    "selection": lambda h, s: s[h == h.max()].mean() - s.mean(),
}


@pytest.fixture(scope="module")
def thornbury():
    return analyse(seedtui.load("thornbury"))


def test_thornbury_gives_the_reference_findings(thornbury):
    def rounded(f):
        return [round(value, f.decimals) for value in (f.estimate, *f.interval)]

    assert [(f.kind, f.sign_changes, f.verdict, rounded(f)) for f in thornbury.findings] == [
        ("correlation", True, "unsettled", [-0.62, -0.93, 0.19]),
        ("selection", True, "unsettled", [0.0005, -0.0164, 0.0174]),
        ("gap", False, "holds", [0.1847, 0.1701, 0.1993]),
        ("spread_ratio", False, "holds", [4.45, 2.2, 9.02]),
        ("correlation", False, "holds", [-0.99, -1.0, -0.98]),
    ]
    assert "negative in 3 draws of 5" in sentence_of(thornbury.findings[0])
    assert "−0.75: Spearman's is +0.32" in remarks_on(thornbury.findings[0])[0]
    assert "underspecified" in sentence_of(thornbury.findings[3])


def test_two_hundred_draws_show_that_the_correlation_reverses():
    finding = found(seedtui.load("thornbury-200"), "correlation")
    assert (finding.verdict, finding.tally.losses) == ("reverses", 168)
    assert (finding.estimate, *finding.interval) == pytest.approx((-0.5, -0.566, -0.428), abs=0.001)


@given(st.integers(0, 10_000), st.sampled_from(PAIR_KINDS))
def test_effects_and_leaving_a_seed_out_match_plain_loops(seed, kind):
    rng = np.random.default_rng(seed)
    held_out, shifted = rng.normal(size=(2, 3, 9))
    held_out = np.round(held_out * 4)
    held_out[0, 0] = shifted[1, 2] = np.nan
    scores = paired(held_out, shifted)
    finding = found(scores, kind)
    effects = finding.effects
    for draw, (h, s) in enumerate(zip(held_out, shifted, strict=True)):
        seeds = np.flatnonzero(~np.isnan(h + s))
        effect = TWINS[kind](h[seeds], s[seeds])
        assert effects.estimate[draw] == pytest.approx(effect)
        others = [seeds[seeds != one] for one in seeds]
        without = np.array([TWINS[kind](h[kept], s[kept]) for kept in others])
        if kind == "spread_ratio":
            side = np.sign(effect - 1)
            hangs = ((without / effect) ** side <= 0.5) | (side * (without - 1) <= 0)
        else:
            hangs = without / effect <= 0.5
        assert (effects.hangs_on[draw] is not None) == hangs.any()
        if hangs.any():
            place = seeds.tolist().index(int(effects.hangs_on[draw]))
            assert effects.without[draw] == pytest.approx(without[place])
        if kind == "correlation":
            expected = stats.spearmanr(h[seeds], s[seeds]).statistic
            assert effects.details["spearman"][draw] == pytest.approx(expected)
            ends = stats.pearsonr(h[seeds], s[seeds]).confidence_interval()
            assert (effects.low[draw], effects.high[draw]) == pytest.approx(ends)
    if finding.hangs_on:
        again = found(scores, kind, without_seeds=frozenset([finding.hangs_on.seed]))
        assert again.estimate == pytest.approx(finding.hangs_on.without)


@pytest.mark.parametrize(
    ("gaps", "verdict", "sign_changes"),
    [
        ([5, 6, 7], "holds", False),
        ([5, 5.01], "unsettled", False),
        ([5, 6, 7, 6, 5, 0], "on_average", False),
        ([5, 6, 7, 6, 5, -0.1], "on_average", True),
        ([5, 6, 7, 6, 5, -5], "reverses", True),
        ([0.1, -0.1, 0.2], "unsettled", True),
        ([5, np.nan, np.nan], "one_draw", False),
        ([np.nan, np.nan], "undefined", False),
    ],
)
def test_each_verdict(gaps, verdict, sign_changes):
    held_out = np.add.outer(gaps, [-1, 1, -0.5, 0.5, 0, 0])
    finding = found(paired(held_out, np.zeros_like(held_out)), "gap")
    assert (finding.verdict, finding.sign_changes) == (verdict, sign_changes)


def test_four_seeds_are_never_clearly_on_one_side():
    held_out = np.add.outer([5, -5, 5], [0, 0.01, 0.02, 0.03])
    assert found(paired(held_out, np.zeros((3, 4))), "gap").verdict == "unsettled"


def test_constant_scores_leave_all_but_the_gap_undefined():
    report = analyse(paired([0.949] * 20, [0.765] * 20))
    undefined = {f.kind for f in report.findings if f.verdict == "undefined" and f.estimate is None}
    assert undefined == {"spread_ratio", "correlation", "selection"}
    assert "no variation" in sentence_of(report.findings[-1])


def test_a_constant_held_out_score_gives_the_ratio_a_sign_and_no_number():
    alone = found(paired([0.9] * 3, [0.7, 0.72, 0.75]), "spread_ratio")
    assert alone.estimate is None
    assert "only the shifted score varies" in sentence_of(alone)
    held_out = [[1, 1, 1], [1, 2, 3], [1, 2, 3], [1, 2, 3]]
    shifted = [[0, 1, 2], [0, 1, 8], [0, 1, 9], [0, 1, 10]]
    among = found(paired(held_out, shifted, seed=range(12)), "spread_ratio")
    assert (among.verdict, among.tally.wins) == ("holds", 4)
    assert among.estimate == pytest.approx(stats.gmean([4, 4.5, 5]))


def test_seeds_on_a_line_do_not_swamp_the_other_draws():
    held_out, shifted = np.random.default_rng(3).normal(size=(2, 5, 3))
    shifted[0] = 0.3 * held_out[0] + 0.1
    finding = found(paired(held_out, shifted), "correlation")
    z = np.arctanh(finding.effects.estimate[1:])
    assert finding.estimate == pytest.approx(np.tanh((z.sum() + np.abs(z).max()) / 5))
    assert found(paired(held_out, -2 * held_out), "correlation").estimate == -1


def test_scores_that_overflow_leave_a_gap_undefined():
    finding = found(paired([1.7e308, -1.7e308], [-1.7e308, 1.7e308]), "gap")
    assert (finding.verdict, "too large" in sentence_of(finding)) == ("undefined", True)
    huge = np.array([[1.7e308] * 2, [1.6e308] * 2, [1, 2], [3, 5]])
    sentence = sentence_of(found(paired(huge, -huge), "gap"))
    assert "leaving out 2 draws in which the scores are too large" in sentence


def test_floating_point_error_is_a_tie():
    finding = found(paired([0.1 + 0.2] * 5, [0.3] * 5), "gap")
    assert (finding.estimate, finding.tally, finding.verdict) == (0, (0, 5, 0), "unsettled")


def test_on_one_draw_a_gap_is_judged_across_seeds_and_never_flagged():
    held_out = [5, 6, 7, 6, 5, 7, 6, -1]
    finding = found(paired(held_out, [0] * 8), "gap")
    assert (finding.across, finding.verdict, finding.sign_changes) == ("seeds", "on_average", False)
    assert finding.interval == pytest.approx(stats.ttest_1samp(held_out, 0).confidence_interval())


def test_lower_is_better_changes_the_best_seed_and_not_the_sign():
    finding = found(paired([1, 2, 3], [4, 5, 9], lower=("held_out", "shifted")), "selection")
    assert finding.estimate == -2
    assert "helps" in sentence_of(finding)


def test_a_diverged_seed_is_named_with_the_exact_correlation_without_it():
    held_out, shifted = [1, 2, 3, 4, 5, 1e12], [5, 3, 4, 2, 1, 1e12]
    hangs_on = found(paired(held_out, shifted), "correlation").hangs_on
    assert (hangs_on.seed, hangs_on.without) == ("5", pytest.approx(-0.9))


def test_the_seeds_needed_to_find_the_margin_give_the_power_stated():
    gains = np.array([1.0, -0.6, 1.8, -0.2, 0.5])
    n = found(models(a=gains, b=0 * gains), "difference", margin=0.4).needed.count
    noncentrality = 0.4 / gains.std(ddof=1) * n**0.5
    assert 0.79 < stats.nct.sf(stats.t.ppf(0.975, n - 1), n - 1, noncentrality) < 0.83


def test_without_a_margin_the_seeds_needed_are_an_order_of_magnitude():
    finding = found(models(a=[1.0, -0.6, 1.8, -0.2, 0.5], b=[0] * 5), "difference")
    assert (finding.needed.count, "order of 100 seeds" in needed_sentence(finding)) == (100, True)
    assert "Choose how many before you run them, or use --until-settled" in needed_sentence(finding)


NORMAL = np.random.default_rng(0).normal(0.8, 0.01, (2, 3, 30))


@pytest.mark.parametrize(
    ("scores", "words"),
    [
        (paired(NORMAL[0] * 100, NORMAL[1]), "scales"),
        (paired(*NORMAL[:, [0, 1, 0]]), "identical in draws 1 and 3"),
        (scores_of(score=[*NORMAL[0, 0], 0.1]), "seed 30 has 0.1000"),
        (scores_of(score=np.tile(NORMAL[0, 0, :4], 2)), "only 4 differ"),
        (scores_of(model=["a", "b"], score=[1, 2]), "no seeds were varied"),
    ],
)
def test_cautions(scores, words):
    (caution,) = analyse(scores).cautions
    assert words in caution


def test_ordinary_scores_get_no_caution():
    assert analyse(paired(*NORMAL)).cautions == ()
    assert analyse(scores_of(score=stats.expon.ppf(np.linspace(0.01, 0.99, 99)))).cautions == ()
    assert analyse(paired(*np.round(NORMAL * 70) / 70)).cautions == ()


def test_leaving_draws_out_recomputes_and_says_so(thornbury):
    report = analyse(thornbury.scores, Options(without_draws=frozenset(["2", "4"])))
    correlation = next(f for f in report.findings if f.key == thornbury.findings[0].key)
    assert (correlation.verdict, correlation.sign_changes) == ("holds", False)
    assert "What if: computed without draws 2 and 4." in report.notes
    nothing = refine(analyse(thornbury.scores, Options(without_draws=frozenset(thornbury.draws))))
    assert (nothing.findings, nothing.counts.trials) == ((), 0)


def test_disagreement_matches_the_unpacked_predictions(thornbury):
    ours = refine(thornbury, ["disagreement"]).disagreement[1]
    arrays, trials = thornbury.scores.arrays, [("", "1", str(seed)) for seed in range(1, 21)]
    answers = np.unpackbits(arrays.of_trials("shifted_predictions", trials), axis=1)
    labels = arrays.bundle("draw-1")["shifted_labels"]
    apart = (answers[:, None] != answers).mean(axis=-1)[np.triu_indices(20, 1)]
    assert (ours.side, ours.mean, ours.highest) == ("shifted", apart.mean(), apart.max())
    assert ours.contested == np.mean(np.ptp(answers, axis=0))
    assert ours.accuracy == pytest.approx(thornbury.summaries.get("", "1", "shifted").mean)
    right = (answers == labels).sum(axis=0)
    assert ours.majority_accuracy == pytest.approx(np.mean(right > 10) + np.mean(right == 10) / 2)
    row = ours.most_contested[0]
    assert answers[:, int(row.row) - 1].sum() == row.positive_votes == 10
    correct = answers == labels
    error = np.hypot(stats.sem(correct.mean(axis=0)), stats.sem(correct.mean(axis=1)))
    assert np.ptp(ours.joint_interval) == pytest.approx(2 * 1.96 * error, rel=0.1)
