import pytest

from seedtui.loading import load
from tests.readers.support import metrics, values


def online_run(lr, seed):
    folder = f"wandb/run-2026010{seed}_1000{lr * 100:02.0f}-x{seed}y{lr * 100:.0f}/files"
    return {
        f"{folder}/config.yaml": f"wandb_version: 1\n_wandb:\n  value:\n    host: n{lr}{seed}\n"
        f"opt:\n  desc: null\n  value:\n    lr: {lr}\nseed:\n  value: {seed}\n",
        f"{folder}/wandb-metadata.json": {"os": "Linux"},
        f"{folder}/wandb-summary.json": {
            "_step": 9,
            "_wandb": {"runtime": 50 + seed},
            "epoch": 9,
            "val/acc": lr + seed / 8,
            "picture": {"_type": "image-file", "width": 28 + seed},
        },
    }


def logs_in(folder):
    return sorted(folder.rglob("*.wandb"), key=lambda path: path.parent.name)


def test_a_runs_files(opened):
    scores = opened(
        online_run(0.25, 1) | online_run(0.25, 2) | online_run(0.5, 1) | online_run(0.5, 2)
    )
    assert metrics(scores) == ["val/acc"]
    assert list(values(scores).values()) == [0.375, 0.5, 0.625, 0.75]
    assert (scores.models, scores.seeds) == (["opt.lr=0.25", "opt.lr=0.5"], ["1", "2"])


def test_what_was_deleted_or_is_a_picture_is_no_score(recorded):
    shown = {"val_acc", "val/loss", "reward", "f1", "test_acc"}
    assert set(metrics(load(recorded("wandb")))) == shown
    assert metrics(load(recorded("wandb_resumed"))) == ["val.acc"]


def test_a_resumed_run_has_one_curve(recorded):
    _, logged = load(recorded("wandb_resumed")).curves["val.acc"].of(0)
    assert logged == pytest.approx([0.31, 0.51, 0.71, 0.61])


def test_the_last_value_of_a_metric_that_is_summarised(recorded):
    assert min(filter(None, values(load(recorded("wandb"), last=1), "val_acc").values())) == 0.61


@pytest.mark.parametrize(("end", "is_damaged"), [(b"", False), (b"x" * 999, True)])
def test_a_log_with_no_exit_record_is_unfinished(recorded, codes, end, is_damaged):
    folder = recorded("wandb_resumed")
    log = logs_in(folder)[-1]
    log.write_bytes(log.read_bytes()[:-500] + end)
    scores = load(folder)
    assert values(scores) == {"1": 0.61, "2": None}
    assert ("damaged_log" in codes(scores)) == is_damaged


@pytest.mark.parametrize(("twins", "is_grouped"), [("2,2", False), ("1,3", True)])
def test_a_chart(opened, codes, twins, is_grouped):
    header = ",".join(
        f"a - b-seed{seed} - {metric}{twin}"
        for seed in (1, 2)
        for metric in ("_step", "loss")
        for twin in ("", "__MIN", "__MAX")
    )
    rows = f"0,5,0,9,9,9,9,5,0,9,8,8,8\n1,15,10,19,3,3,3,15,10,19,2,{twins}\n"
    scores = opened({"chart.csv": f"epoch,{header}\n{rows}"}, "chart.csv")
    assert metrics(scores) == ["loss"]
    assert (scores.seeds, list(values(scores).values())) == (["1", "2"], [3, 2])
    assert ("grouped_chart" in codes(scores)) == is_grouped


def test_runs_of_one_name_in_a_chart(opened):
    header = ",".join(f"{run} - acc,{run} - acc__MIN" for run in "aab")
    scores = opened({"chart.csv": f"Step,{header}\n0,0,0,0,0,0,0\n1,1,1,2,2,3,3\n"})
    assert values(scores) == {"a/1": 1, "a/2": 2, "b/1": 3}


def test_logs_gathered_in_one_folder(opened, recorded):
    folder = recorded("wandb")
    gathered = opened({log.name: log.read_bytes() for log in logs_in(folder)})
    assert values(gathered) == values(load(folder))


def test_one_unreadable_run_leaves_the_others(recorded, codes):
    folder = recorded("wandb_resumed")
    logs_in(folder)[-1].write_text("not a log")
    scores = load(folder)
    assert list(filter(None, values(scores).values())) == [0.61]
    assert len(scores.models) == 1 and "unreadable_run" in codes(scores)
