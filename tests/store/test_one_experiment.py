"""A run never mixes two versions of code or data in silence, and loses or exposes nothing."""

import json
import random
import shutil
import signal
import string
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import seedtui
from seedtui.data.secrets import hidden, with_secrets, without_secrets
from seedtui.store import read_run

TOKEN = "q7" * 12


@pytest.fixture
def write(cli, tmp_path):
    def one(name, text):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)

    return one


@pytest.fixture
def sweep(cli):
    def run(seeds, command, *options):
        return cli("run", "command", "--out", "r", "--seeds", seeds, *options, "--", *command)

    return run


def shell(script):
    return ["sh", "-c", script]


def trials():
    return read_run(Path("r")).table


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("cfg/big.yaml", ["cfg/{model}.yaml"]),
        ("data.csv", ["data.csv"]),
        ("fold 1.bin", ["fold {draw}.bin"]),
        ("m/config.yaml", ["m/config.yaml", "--data=d/config.yaml"]),
    ],
)
def test_a_changed_file_is_refused_until_accepted(cli, sweep, write, name, arguments):
    write("t.sh", 'echo acc=$(cat "$1")$SEEDTUI_SEED')
    write("d/config.yaml", "x")
    write(name, "0.9")
    command = ["sh", "t.sh", *arguments]
    sweep(2, command, "--model", "big")
    write(name, "0.5")
    for ended in sweep(4, command, "--model", "big"), cli("resume", "r", "--yes", "--seeds", 4):
        assert (ended.status, f"Error: {name} changed" in ended.err) == (2, True)
    assert len(trials()) == 2

    page = " ".join(cli("resume", "r", "--yes", "--seeds", 4, "--accept-changes").out.split())
    assert "Version 1: 2 trials (seeds 0-1)" in page
    assert f"Version 2, after {name} changed: 2 trials (seeds 2-3)" in page
    assert sweep(5, command, "--model", "big").status == 0
    assert trials().acc.tolist() == [0.9, 0.91, 0.52, 0.53, 0.54]
    assert trials().input_version.tolist() == [1, 1, 2, 2, 2]


@pytest.mark.parametrize("start", [["train.py"], ["-m", "train"]])
def test_a_module_that_the_script_imports_counts(sweep, write, start):
    write("train.py", "import os\nfrom net import layers\nprint('acc =', layers.RATE)")
    write("net/layers.py", "from .rates import RATE")
    write("net/rates.py", "RATE = 0.1")
    sweep(1, [sys.executable, "-S", *start])
    write("plots.py", "# Nothing imports this.")
    assert sweep(1, [sys.executable, "-S", *start]).status == 0
    write("net/rates.py", "RATE = 0.2")
    assert "Error: net/rates.py changed" in sweep(2, [sys.executable, "-S", *start]).err


@pytest.mark.parametrize("name", ["v.sh", "v.csv"])
@pytest.mark.parametrize("during", [0, 2])
def test_an_edit_during_the_sweep_stops_it(sweep, write, name, during):
    write(name, "echo acc=0.9$SEEDTUI_SEED")
    edit = f"if [ {{seed}} = {during} ]; then echo echo acc=0.5 > {name}; fi"
    ended = sweep(5, shell(f"sh {name}; {edit}"))
    assert (ended.status, f"{name} changed during the sweep" in ended.err) == (2, True)
    assert (trials().get("acc", pd.Series()).dropna() >= 0.9).all()
    assert sweep(5, shell(f"sh {name}; {edit}"), "--accept-changes").status == 0


@pytest.mark.parametrize("jobs", [1, 2])
def test_files_that_the_program_writes_are_no_change(sweep, write, jobs):
    for name in "last.yaml", "train.log", "0.pt":
        write(name, "from a try by hand")
    script = "echo {seed} > last.yaml; echo x >> train.log; echo $$ > {seed}.pt; echo acc=0.{seed}"
    assert sweep(4, shell(script), "--jobs", jobs).status == 0
    Path("0.pt").unlink()
    assert sweep(6, shell(script), "--jobs", jobs).status == 0


def test_the_config_of_a_model_that_never_finished_may_be_mended(sweep, write):
    write("a.cfg", "echo acc=0.$1")
    write("b.cfg", "exit 1")
    options = [["sh", "{model}.cfg", "{seed}"], "--model", "a", "--model", "b", "--retry-failed"]
    sweep(2, *options)
    write("b.cfg", "echo acc=0.5$1")
    assert sweep(2, *options).status == 0
    assert (trials().acc.count(), read_run(Path("r")).notes) == (4, ())


def test_a_script_recorded_among_the_inputs_is_still_checked(sweep, write):
    write("src/t.sh", "echo acc=0.$1")
    sweep(2, ["sh", "src/t.sh", "{seed}"])
    stored = json.loads(Path("r/run.json").read_text())
    checksum = stored.pop("files")["src/t.sh"]["checksum"]
    stored["inputs"]["t.sh"] = {"checksum": checksum, "path": "../src/t.sh", "is_code": True}
    for text, status in ("echo acc=0.5$1", 2), ("echo acc=0.$1", 0):
        write("r/run.json", json.dumps(stored))
        write("src/t.sh", text)
        assert sweep(3, ["sh", "src/t.sh", "{seed}"]).status == status


STUDY = """
import numpy as np
from helpers import scale
WIDTHS, X, calls = [64, 32], np.ones(3), {"count": 0}
class Net:
    def score(self): return 0.5
def score(seed):
    import lazy
    calls["count"] += 1
    offset = float(open("offset.txt").read())
    return scale(seed) + sum(X[i] for i in range(2)) + WIDTHS[0] + Net().score() + offset
"""


@pytest.mark.parametrize(
    ("name", "old", "new", "blamed"),
    [
        ("study.py", "+ offset", "- offset", "The function .*changed"),
        ("study.py", "[64, 32]", "[128, 32]", "data or classes"),
        ("study.py", "ones(3)", "zeros(3)", "data or classes"),
        ("study.py", "return 0.5", "return 0.25", "data or classes"),
        ("deep.py", "2", "30", "deep.py"),
        ("lazy.py", "1", "20", "lazy.py"),
        ("offset.txt", "1", "2", "offset.txt"),
    ],
)
def test_what_a_function_uses_counts(write, monkeypatch, tmp_path, name, old, new, blamed):
    def imported():
        for module in "study", "helpers", "deep", "lazy":
            sys.modules.pop(module, None)
        return __import__("study").score

    monkeypatch.syspath_prepend(tmp_path)
    write("study.py", STUDY)
    write("helpers.py", "import deep\ndef scale(x): return x * deep.FACTOR")
    write("deep.py", "FACTOR = 2")
    write("lazy.py", "A = 1")
    write("offset.txt", "1")
    score = imported()
    seedtui.sweep(score, 2, out="r")
    seedtui.sweep(score, 3, out="r")  # It has counted its calls meanwhile.
    write("study.py", STUDY + "def unused(): pass")
    seedtui.sweep(imported(), 4, out="r")

    write(name, Path(name).read_text().replace(old, new))
    with pytest.raises(seedtui.SeedtuiError, match=blamed):
        seedtui.sweep(imported(), 5, out="r")
    report = seedtui.sweep(imported(), 5, out="r", accept_changes=True)
    assert report.trials.input_version.tolist() == [1, 1, 1, 1, 2]


def test_a_model_of_ones_own_counts_with_what_it_imports(cli, write):
    rows = np.random.default_rng(0).normal(size=(40, 2))
    pd.DataFrame(rows, columns=["x", "y"]).to_csv("t.csv", index=False)
    maker = "from sklearn.linear_model import Ridge\nfrom knobs import ALPHA\n"
    write("own_ridge.py", maker + "def make(): return Ridge(ALPHA)")
    write("knobs.py", "ALPHA = 1")
    command = ["run", "cv", "t.csv", "--target", "y", "--models", "own_ridge:make", "--folds", 2]
    assert cli(*command, "--seeds", 1, "--jobs", 1, "--out", "r").status == 0
    assert "Add --seeds instead" in cli("resume", "r", "--draws", 3).err
    write("knobs.py", "ALPHA = 100")
    assert "Error: knobs.py changed" in cli("resume", "r", "--yes", "--seeds", 2).err


def test_descriptors_that_only_the_run_knows_are_not_trained_on(cli, monkeypatch):
    from rdkit.Chem import Descriptors

    chains = [end + "C" * n for n in range(1, 11) for end in ("O", "N", "Cl")]
    pd.DataFrame({"smiles": chains, "y": np.arange(30) % 7 / 7}).to_csv("t.csv", index=False)
    options = ["--smiles", "smiles", "--target", "y", "--features", "MolWt,TPSA", "--folds", 2]
    cli("run", "cv", "t.csv", *options, "--models", "ridge", "--seeds", 2, "--out", "r")
    shutil.copytree("r", "whole")
    Path("r/trials.jsonl").write_text("")
    older = [it for it in Descriptors.descList if not it[0].startswith("Chi")]
    monkeypatch.setattr(Descriptors, "descList", older)
    assert cli("resume", "r").status == 0
    pd.testing.assert_frame_equal(trials(), read_run(Path("whole")).table)


def test_each_attempt_starts_empty_and_earlier_ones_are_kept(sweep):
    for weights in "first", "second":
        sweep(2, shell(f"echo {weights} > {{out}}/model.pt"))
    ended = sweep(2, shell("test ! -e {out}/model.pt && echo acc=0.{seed}"), "--repeat-check")
    assert (ended.status, "kept in r/earlier" in ended.err) == (0, True)
    kept = sorted(Path("r/earlier/draw-1/seed-0").glob("*/model.pt"))
    assert [path.read_text() for path in kept] == ["first\n", "second\n"]
    assert Path("r/outputs/draw-1/seed-0/stdout.txt").exists()


def test_a_secret_reaches_the_program_and_no_file_of_the_run(cli, sweep, monkeypatch):
    script = 'echo "using $HF_TOKEN" >&2; test {seed} != 1 && echo acc=0.${#HF_TOKEN}'
    sweep(2, ["env", f"HF_TOKEN={TOKEN}", *shell(script)])
    assert sweep(3, ["env", f"HF_TOKEN={TOKEN[::-1]}", *shell(script)]).status == 0
    monkeypatch.delenv("HF_TOKEN", raising=False)
    assert "Set HF_TOKEN" in cli("resume", "r", "--yes").err
    monkeypatch.setenv("HF_TOKEN", TOKEN)
    assert TOKEN not in cli("resume", "r", "--yes", "--seeds", 4).err
    assert trials().acc.dropna().tolist() == [0.24] * 3
    assert not any(TOKEN[1:] in it.read_text() for it in Path("r").rglob("*") if it.is_file())


@pytest.mark.parametrize(
    "words",
    [
        ["env", "AWS_SECRET_ACCESS_KEY=@"],
        ["env", "WANDB_KEY=@"],
        ["--api-key", "@"],
        ["--hf_token=@"],
        ["+db.password=@"],
        ["sh", "-c", "export OPENAI_API_KEY='@' && python t.py --password @"],
        ["--db", "postgres://me:@@db/runs"],
        ["-H", "Authorization: Bearer @"],
        ["--config", '{"apiKey": "@"}'],
    ],
)
def test_secrets_are_hidden_and_come_back(words, monkeypatch):
    pick = random.Random(0)
    for _ in range(20):
        secret = "a1" + "".join(pick.choices(string.ascii_letters + string.digits + "_-", k=20))
        typed = {"arguments": [word.replace("@", secret, 1 + ("@@" not in word)) for word in words]}
        stored = without_secrets(typed)
        assert secret not in str(stored) and without_secrets(stored) == stored
        monkeypatch.setenv(str(stored).partition("<secret:")[2].partition(">")[0], secret)
        assert with_secrets(stored) == typed


def test_settings_are_not_taken_for_secrets():
    words = "--max-tokens 512 --pad-token [PAD] --tokenizer bert --key acc --label_key=target"
    more = "--use_auth_token train.py --token $TOKEN --api-key {seed} --second-pass beam sk-learn"
    assert hidden(f"{words} {more}".split()) == f"{words} {more}".split()


@pytest.mark.parametrize(
    "request_to_stop",
    [
        "trap 'exit 0' TERM; kill -TERM 0",
        "trap 'exit 1' INT; kill -INT 0",
        "trap 'exit 0' TERM; kill -TERM $$",
        "kill -TERM $$",
        "exit 143",
    ],
)
def test_a_program_that_was_told_to_stop_is_run_again(cli, sweep, request_to_stop):
    stop = f"if [ {{seed}}$e = 12 ] && [ ! -e {{out}}/../go ]; then {request_to_stop}; fi"
    ended = sweep(
        4,
        shell(f"for e in 1 2 3 4 5 6 7 8 9; do echo epoch=$e acc=0.$e$SEEDTUI_SEED; {stop}; done"),
    )
    assert "over 3 seeds" in ended.out
    Path("r/outputs/draw-1/go").touch()
    assert cli("resume", "r", "--yes").status == 0
    assert trials().acc.tolist() == [0.9, 0.91, 0.92, 0.93]
    assert [path.name for path in Path("r/earlier/draw-1").iterdir()] == ["seed-1"]


def test_a_function_that_catches_ctrl_c_has_not_finished(tmp_path):
    def train(seed):
        try:
            if seed == 1:
                signal.raise_signal(signal.SIGINT)
        except KeyboardInterrupt:
            return 0.1
        return 0.9

    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        seedtui.sweep(train, 3, out=tmp_path)
    signal.signal(signal.SIGINT, usual)
    assert read_run(tmp_path).table.status.tolist() == ["finished", "missing", "missing"]
