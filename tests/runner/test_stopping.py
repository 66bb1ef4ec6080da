"""Sweeps that stop early, and the reports that keep to their plan."""

import json
import random

import numpy as np
import pytest
from scipy import stats

import seedtui
from benchmarks.stopping import simulate
from seedtui.analysis import analyse
from seedtui.store import read_run

EFFECTS = {"base": 0, "far": 30, "near": 1.3, "same": 0}


def score(seed, model, task="t", draw=1):
    luck = random.Random(seed).gauss(0, 5)
    noise = random.Random(f"{seed}{model}{task}").gauss(0, 1)
    return {"acc": luck + noise + EFFECTS[model] * (task == "t"), "loss": -noise}


@pytest.fixture
def run(tmp_path):
    def sweep(function=score, **options):
        options = {"models": list(EFFECTS), "baseline": "base", "until_settled": True, **options}
        seedtui.sweep(function, out=tmp_path / "r", **options)
        return read_run(tmp_path / "r")

    return sweep


def against_baseline(scores, metric="acc"):
    found = analyse(scores).findings
    return {f.models[0]: f for f in found if f.comparison and f.metrics == (metric,)}


def sizes(scores):
    return scores.table.groupby("model", observed=True).size().to_dict()


def test_false_verdicts_are_rare_and_a_large_effect_is_cheap():
    assert 0.03 < simulate(0, 2000).any_differs <= 0.06
    assert simulate(0, 1000, rivals=3).any_differs <= 0.06
    assert simulate(2, 300).first_seeds <= 12


def test_a_decided_model_stops_and_the_report_gives_its_look(run):
    scores = run()
    plan, used, findings = scores.design.plan, sizes(scores), against_baseline(scores)
    assert (used["far"], used["same"], used["base"]) == (5, 20, 20)
    assert 5 < used["near"] < 20
    assert set(scores.table.status) == {"finished"}
    assert plan.look_at("far").level == 0.002 / 3
    assert plan.look_at("same").level == 0.034
    for model, finding in findings.items():
        look = plan.look_at(model)
        pairs = [
            [score(seed, name)["acc"] for seed in range(used[model])] for name in (model, "base")
        ]
        expected = stats.ttest_rel(*pairs).confidence_interval(1 - look.level)
        np.testing.assert_allclose(finding.interval, expected)
        assert finding.is_settled == (model != "same") == (look.decision == "differs")

    report = analyse(scores)
    notes = {note.code: note for note in (*report.notes, *report.cautions)}
    assert f"saved {80 - sum(used.values())} of 80 trials" in notes["stopped_early"]
    assert not notes.keys() & {"incomplete", "unpartnered"}


def test_it_stops_inside_the_margin(run):
    scores = run(models=["base", "same"], baseline=None, margin=2)
    assert sizes(scores) == {"base": 10, "same": 10}
    assert against_baseline(scores)["same"].matters == "no"


def test_each_task_stops_by_itself_and_a_task_can_be_added(run):
    run(models=["base", "far"], tasks=["t"])
    scores = run(models=["base", "far"], tasks=["u"])
    assert sizes(scores) == {"base on t": 5, "far on t": 5, "base on u": 20, "far on u": 20}


def test_the_chosen_metric_decides_and_leads(run):
    with pytest.raises(seedtui.SeedtuiError, match=r"no score 'los'.*acc, loss"):
        run(models=["base", "far"], metric="los")
    scores = run(models=["base", "far"], metric="loss")
    assert (sizes(scores)["far"], analyse(scores).metrics[0]) == (20, "loss")


@pytest.mark.parametrize(("scatter", "seeds"), [(100, 20), (0, 5)])
def test_equal_differences_settle_only_what_the_scatter_cannot_explain(run, scatter, seeds):
    scores = run(lambda seed, model: scatter * seed + EFFECTS[model], models=["base", "far"])
    assert sizes(scores)["far"] == seeds
    assert analyse(scores).findings[0].is_settled == (scatter == 0)


@pytest.mark.parametrize("calls", [8, 20, 33])
def test_an_interrupted_run_decides_nothing_between_looks_and_resumes(run, tmp_path, calls):
    left = [calls]

    def interrupted(seed, model):
        left[0] -= 1
        if left[0] == -1:
            raise KeyboardInterrupt
        return score(seed, model)

    with pytest.raises(KeyboardInterrupt):
        run(interrupted)
    partial = read_run(tmp_path / "r")
    settled = [model for model, finding in against_baseline(partial).items() if finding.is_settled]
    assert (settled, partial.notes[0].code) == (["far"] * (calls >= 20), "incomplete")

    resumed = run(interrupted)
    (tmp_path / "r").rename(tmp_path / "resumed")
    assert (resumed.design.plan, sizes(resumed)) == (run().design.plan, sizes(run()))


def test_failed_trials_are_left_out_until_they_are_retried(run):
    broken = [0, 1, 2]

    def flaky(seed, model):
        return 1 / 0 if model == "far" and seed in broken else score(seed, model)

    assert run(flaky, models=["base", "far"]).design.plan.look_at("far").seeds == 10
    broken.clear()
    scores = run(flaky, models=["base", "far"], retry_failed=True, accept_changes=True)
    assert (scores.design.plan.look_at("far").seeds, sizes(scores)["far"]) == (5, 10)
    assert len(against_baseline(scores)["far"].signs) == 5


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"seeds": 40}, "planned list of seeds"),
        ({"margin": 1}, "planned margin"),
        ({"metric": "loss"}, "planned metric"),
        ({"baseline": "far"}, "planned baseline"),
        ({"models": ["base", "near"]}, "planned list of models"),
        ({"until_settled": False, "baseline": None}, "begun with --until-settled"),
        ({"until_settled": False}, "Add --until-settled"),
        ({"seeds": 4}, "fewer than 5"),
        ({"draws": 2}, "one draw"),
        ({"models": ["base"]}, "Name two"),
        ({"baseline": "bse"}, "names no model"),
        ({"baseline": None, "models": list(EFFECTS)}, "as --baseline"),
    ],
)
def test_a_plan_must_be_sound_and_cannot_change(run, change, words):
    run(models=["base", "far"])
    with pytest.raises(seedtui.SeedtuiError, match=words):
        run(**{"models": ["base", "far"], **change})


def test_resume_and_report_keep_to_a_commands_plan(cli, tmp_path):
    program = ["sh", "-c", "echo acc={lr}$(( {seed} * {seed} * ${SEEDTUI_LR#0.} % 7 ))"]
    plan = ["--param", "lr=0.1,0.9", "--until-settled", "--baseline", "0.9"]
    assert "saved 30" in cli("run", "command", *plan, "--out", "r", "--", *program).err
    journal = tmp_path / "r/trials.jsonl"
    whole = journal.read_text()
    journal.write_text("".join(whole.splitlines(keepends=True)[:3]))
    assert cli("resume", "r", "--yes").status == 0
    assert journal.read_text() == whole
    (finding,) = json.loads(cli("report", "r", "--format", "json").out)["findings"]
    assert finding["models"] == ["lr=0.1", "lr=0.9"]
    assert "99.8% interval" in finding["sentence"]
