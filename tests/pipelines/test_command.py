import io
import json
import sys
from contextlib import suppress

import psutil
import pytest

from seedtui.store import read_run
from tests.runner.processes import is_gone, wait_until


@pytest.fixture
def sweep(cli, tmp_path):
    """Sweep a script, which finds `seed`, `os` and `sys` defined."""

    def run(script, *options, arguments=()):
        prelude = "import os, sys\nseed = int(os.environ['SEEDTUI_SEED'])\n"
        (tmp_path / "train.py").write_text(prelude + script)
        program = [sys.executable, "-S", "train.py", *arguments]
        return cli("run", "command", "--seeds", 4, "--out", "r", *options, "--", *program)

    return run


@pytest.fixture
def table(tmp_path):
    return lambda: read_run(tmp_path / "r").table


def test_placeholders_environment_and_kept_output(sweep, table, tmp_path):
    script = """
names = ["SEED", "DRAW", "MODEL", "OUT"]
assert sys.argv[1:5] == [os.environ["SEEDTUI_" + name] for name in names]
assert sys.argv[5] == '{"a": $HOME; *}'
open(sys.argv[4] + "/model.txt", "w").write(sys.argv[3])
print(f"held_out={seed}\\nshifted={sys.argv[2]}\\nepoch=3\\nseconds=1.5\\nseed={seed}")
"""
    models = ["$(touch x) {seed}", "../B"]
    arguments = ["{seed}", "{draw}", "{model}", "{out}", '{"a": $HOME; *}']
    options = ["--seeds", 2, "--draws", 2, "--model", models[0], "--model", models[1], "--jobs", 2]
    assert sweep(script, *options, arguments=arguments).status == 0
    scores = read_run(tmp_path / "r")
    assert [metric.name for metric in scores.roles.metrics] == ["held_out", "shifted"]
    assert len(scores.roles.pairs) == 1
    assert table().held_out.tolist() == [0, 1] * 4
    assert table().shifted.tolist() == [1, 1, 2, 2] * 2
    kept = [path.read_text() for path in tmp_path.glob("r/outputs/*/draw-*/seed-*/model.txt")]
    assert sorted(kept) == sorted(models * 4)
    assert len(list(tmp_path.glob("r/outputs/*/*/*/stdout.txt"))) == 8
    assert str(tmp_path) not in (tmp_path / "r/run.json").read_text()


def test_the_report_quotes_a_crashs_last_line_as_text(sweep):
    script = "if seed % 2: raise ValueError('\\x1b[2Jout of [/]memory')\nprint(f'acc={seed}')"
    page = " ".join(sweep(script).out.split())
    assert "exit status 1" in page and "output ends: ValueError" in page
    assert "out of [/]memory" in page and "\x1b" not in page


def test_each_way_to_fail_has_its_reason_and_the_sweep_goes_on(sweep, table):
    script = """
import time
if seed == 1: print("acc=0.5"); raise ValueError("out of memory")
if seed == 2: time.sleep(600)
if seed == 3: sys.exit()
if seed == 4: os.abort()
print("acc=nan" if seed == 5 else "acc=0.9")
"""
    assert sweep(script, "--seeds", 7, "--timeout", 3).status == 0
    reasons = [
        "",
        "exit status 1",
        "timed out after 3 s",
        "no scores",
        "killed by",
        "every score",
        "",
    ]
    assert [
        found[: len(start)] for found, start in zip(table().reason, reasons, strict=True)
    ] == reasons
    assert table().acc.count() == 2
    assert table().log[1].endswith("ValueError: out of memory")


def test_it_gives_up_early_and_retries_once_mended(sweep, table, tmp_path):
    ended = sweep("import torchh", "--seeds", 6)
    assert (ended.status, "No module named 'torchh'" in ended.err) == (1, True)
    assert table().status.tolist() == ["failed"] * 3 + ["missing"] * 3

    assert sweep("print(f'acc={seed}')", "--seeds", 6).status == 0
    assert table().status.tolist() == ["failed"] * 3 + ["finished"] * 3
    assert sweep("print(f'acc={seed}')", "--retry-failed", "--timeout", 99).status == 0
    assert table().acc.tolist() == [0, 1, 2, 3, 4, 5]
    assert read_run(tmp_path / "r").notes == ()


def test_retrying_gets_past_seeds_that_always_fail(sweep, table):
    for _ in range(2):
        sweep("print(f'acc={1 / (seed > 2)}')", "--seeds", 6, "--retry-failed")
    assert table().status.tolist() == ["failed"] * 3 + ["finished"] * 3


def test_a_moved_run_does_not_execute_in_the_wrong_folder(sweep, cli, tmp_path):
    sweep("print(f'acc={seed}')")
    (tmp_path / "deeper").mkdir()
    ended = cli("resume", (tmp_path / "r").rename(tmp_path / "deeper/r"), "--yes")
    assert (ended.status, "train.py changed" in ended.err) == (2, True)


def test_a_timeout_also_ends_a_child_in_a_session_of_its_own(sweep, tmp_path):
    script = """
import subprocess
child = subprocess.Popen(["sleep", "600"], start_new_session=True)
open("child", "w").write(str(child.pid))
child.wait()
"""
    sweep(script, "--seeds", 1, "--timeout", 3)
    with suppress(psutil.NoSuchProcess):
        child = psutil.Process(int((tmp_path / "child").read_text()))
        wait_until(lambda: is_gone(child), seconds=30)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("{out}/s.json", '{"acc": SEED, "history": [1, 2]}'),
        ("s{seed}.csv", "epoch;acc\\n1;9,5\\n2;SEED,0"),
        ("s.csv", "step,train_loss,acc\\n1,,9\\n2,,SEED\\n2,0.3,"),
        ("s.csv", "step,metric,value\\n1,acc,SEED\\n1,loss,0.3"),
        ("s.csv", ",acc\\n0,SEED"),
        ("s.json", '{"acc": "SEED00%"}'),
        ("s.yaml", "acc: SEED"),
    ],
)
def test_scores_from_a_file(sweep, table, name, content):
    script = f"open(sys.argv[1], 'w').write('{content}'.replace('SEED', str(seed)))"
    sweep(script, "--scores", name, arguments=[name])
    assert table().acc.tolist() == [0, 1, 2, 3]


def test_one_trial_never_gets_the_scores_file_of_another(sweep, table):
    script = "if seed != 2: open('s.txt', 'w').write(f'acc = {seed}')"
    refused = sweep(script, "--scores", "s.txt", "--jobs", 2)
    assert (refused.status, "would overwrite s.txt" in refused.err) == (2, True)
    sweep(script, "--scores", "s.txt")
    assert table().status.tolist() == ["finished", "finished", "failed", "finished"]


def test_a_program_that_ignores_its_seed_is_pointed_out(sweep):
    assert "ignores its seed" in " ".join(sweep("print('acc=0.9')").out.split())


@pytest.mark.parametrize(
    ("score", "verdict"), [("seed", "Reproducible: seed 0"), ("os.getpid()", "Not reproducible")]
)
def test_repeat_check(sweep, tmp_path, score, verdict):
    assert verdict in sweep(f"print('acc =', {score})", "--repeat-check").out
    first = json.loads((tmp_path / "r/trials.jsonl").read_text().splitlines()[0])
    kept = (tmp_path / "r/outputs/draw-1/seed-0/stdout.txt").read_text()
    assert kept == f"acc = {first['scores']['acc']:.0f}\n"


@pytest.mark.parametrize(
    ("program", "words"),
    [
        (["no-such-program"], "PATH"),
        (["python train.py"], "No shell"),
        (["echo", "{model}"], "--model"),
    ],
)
def test_a_command_that_cannot_work_makes_no_run(cli, tmp_path, program, words):
    ended = cli("run", "command", "--", *program)
    assert (ended.status, words in ended.err, list(tmp_path.iterdir())) == (2, True, [])


def test_resume_shows_the_command_and_asks_first(sweep, cli, table, tmp_path, monkeypatch):
    sweep("print(f'acc={seed}')", arguments=["\x1b[2K"])
    (tmp_path / "r/trials.jsonl").write_text("")
    monkeypatch.chdir(tmp_path / "r")

    monkeypatch.setattr(sys, "stdin", io.StringIO(""))
    declined = cli("resume", ".")
    assert (declined.status, "train.py '\\x1b[2K'" in declined.err) == (2, True)
    assert set(table().status) == {"missing"}

    monkeypatch.setattr(sys, "stdin", io.StringIO("y\n"))
    assert cli("resume", ".").status == 0
    assert table().acc.tolist() == [0, 1, 2, 3]


def test_tasks_and_parameters_fill_the_command_and_grow(cli, table, tmp_path):
    def run(*options):
        program = [
            "sh",
            "-c",
            'echo "acc={lr}{seed} n=${#SEEDTUI_TASK}{depth} task={task}" # {other}',
        ]
        grid = ["--seeds", 2, "--model", "net", "--param", "depth=3", "--out", "r"]
        return cli("run", "command", *grid, *options, "--", *program)

    first = ["--task", "esol", "--param", "lr=0.1", "--param", "lr=0.2"]
    listed = run(*first, "--dry-run").out.splitlines()
    assert listed[-1] == """sh -c 'echo "acc=0.21 n=${#SEEDTUI_TASK}3 task=esol" # {other}'"""
    assert (len(listed), list(tmp_path.iterdir())) == (4, [])
    run(*first)
    more = ["--task", "../hiv", "--param", "lr=0.1, 0.3"]
    assert len(run(*more, "--dry-run").out.splitlines()) == 8
    assert run(*more).status == 0

    last = table().iloc[-1]
    assert (len(table()), last.model) == (12, "net, depth=3, lr=0.3 on esol")
    assert (last.family, last.settings, last.acc, last.n) == ("net", "depth=3, lr=0.3", 0.31, 43)
    assert len(list(tmp_path.glob("r/outputs/*/*/draw-1/seed-*/stdout.txt"))) == 12
    assert "params is" in run("--task", "esol").err
    assert "its tasks are named" in run("--param", "lr=0.1").err


@pytest.mark.parametrize("param", ["lr", "lr=", "lr=1,,2", "seed=1", "Out=1", "a b=1", "=1"])
def test_a_parameter_that_cannot_work_makes_no_run(cli, tmp_path, param):
    ended = cli("run", "command", "--param", param, "--", "true")
    assert (ended.status, list(tmp_path.iterdir())) == (2, [])


@pytest.mark.parametrize("stream", ["stdout", "stderr"])
def test_the_curves_that_a_program_logs_are_kept(sweep, tmp_path, stream):
    script = f"""
for step in range(1, 101 if seed else 51):
    print(f"step={{step}} loss={{seed + 1 / step}} val_acc={{step / 200}}", file=sys.{stream})
assert seed != 2
print('{{"val_acc": 0.9}}')
"""
    sweep(script, "--seeds", 3)
    with (tmp_path / "r/curves.f64").open("ab") as cut_off:
        cut_off.write(b"abc")
    sweep(script, "--seeds", 4)
    scores = read_run(tmp_path / "r")
    assert [metric.name for metric in scores.roles.metrics] == ["val_acc"]
    assert (scores.table.val_acc.dropna().tolist(), scores.step_name) == ([0.9] * 3, "step")
    assert scores.curves["loss"].at(10).tolist() == [0.1, 1.1, 2.1, 3.1]
    assert scores.curves["val_acc"].last_steps.tolist() == [50, 100, 100, 100]
    assert (tmp_path / "r/curves.f64").stat().st_size == 8 * (700 + 250 + 1)

    (tmp_path / "r/curves.f64").write_bytes(bytes(80))
    scores = read_run(tmp_path / "r")
    assert (scores.curves, [note.code for note in scores.notes]) == ({}, ["curves_lost"])
    assert scores.table.val_acc.count() == 3


def test_the_test_score_leads_whatever_is_printed_first(sweep, tmp_path):
    script = """
is_b = os.environ["SEEDTUI_MODEL"] == "b"
for epoch in 1, 2, 3:
    print(f"Epoch {epoch}/3 | train loss {1 / epoch:.2f} | val acc 0.{epoch}")
print(f"Best val acc: {0.8 + is_b / 20 + seed / 1000}")
print(f"Test loss: 0.5{seed}, Test accuracy: {75 - 5 * is_b + seed % (2 + is_b) / 10}%")
"""
    assert "a is best on Test accuracy" in sweep(script, "--model", "a", "--model", "b").out
    assert read_run(tmp_path / "r").curves["val acc"].of(0)[1].tolist() == [0.1, 0.2, 0.3]


@pytest.mark.parametrize("models", [[], ["--model", "net"]])
def test_variants_add_their_arguments_and_grow(cli, sweep, table, models):
    def run(*variants):
        options = [word for variant in variants for word in ("--variant", variant)]
        return sweep("print(f'acc={len(sys.argv)}')", "--seeds", 1, *models, *options)

    run("no-dropout=--no-dropout")
    assert run("wide=--name 'a b; c' -s {seed}").status == 0
    assert "the variant wide is" in run("wide=--other").err
    assert "Write it as" in run("--no-dropout").err and "closing quot" in run("a='").err
    assert "and for no-dropout, --no-dropout" in cli("resume", "r", "--yes", "--seeds", 2).err
    names = [f"net, variant={it}" if models else it for it in ("base", "no-dropout", "wide")]
    assert table().groupby("model").acc.agg(list).to_dict() == dict(
        zip(names, ([1, 1], [2, 2], [5, 5]), strict=True)
    )


def test_resume_grows_a_run_from_its_own_seeds(cli, table):
    cli("run", "command", "--seeds", "5,6,42", "--out", "r", "--", "echo", "acc={seed}{draw}")
    assert "already has 3 seeds" in cli("resume", "r", "--yes", "--seeds", 2).err
    cli("resume", "r", "--yes", "--seeds", 4)
    cli("resume", "r", "--yes", "--seeds", "1,", "--draws", 2)
    assert sorted(table().acc) == [11, 12, 51, 52, 61, 62, 71, 72, 421, 422]


def test_resume_does_not_grow_a_planned_run(cli):
    models = ["--model", "a", "--model", "b", "--until-settled"]
    cli("run", "command", *models, "--seeds", 6, "--out", "r", "--", "echo", "acc={seed}")
    assert "stops early by a plan" in cli("resume", "r", "--yes", "--seeds", 9).err


def test_a_sweep_that_repeats_a_stored_one_says_so_first(cli, tmp_path):
    def said(*options):
        return cli("run", "command", *options, "--", "sh", "t.sh", "{seed}").err.splitlines()[0]

    (tmp_path / "t.sh").write_text("echo acc=0.$1")
    said("--seeds", 2, "--out", "runs/old")
    assert "repeats" not in said("--seeds", "7,")
    assert "repeats runs/old, which already holds 2 of its 3 trials" in said("--seeds", 3)
    assert "repeats" not in said("--seeds", 3, "--out", "runs/old")
    (tmp_path / "t.sh").write_text("echo acc=0.5$1")
    assert "repeats" not in said("--seeds", 3)
