"""Imitations, for the odd cases that the recorded sweeps do not hold."""

import sqlite3
import struct
from contextlib import closing
from types import SimpleNamespace

from tensorboardX.proto.event_pb2 import Event
from tensorboardX.record_writer import RecordWriter

EVENT_FILE = "events.out.tfevents.1700000000.host"


def scalar(tag, value, step, form="simple"):
    event = Event(wall_time=1.7e9, step=step)
    held = event.summary.value.add(tag=tag)
    if form == "simple":
        held.simple_value = value
        return event
    held.metadata.plugin_data.plugin_name = "scalars"
    held.tensor.dtype = 2 if form == "double" else 1
    if form == "content":
        held.tensor.tensor_shape.SetInParent()
        held.tensor.tensor_content = struct.pack("<f", value)
    else:
        (held.tensor.double_val if form == "double" else held.tensor.float_val).append(value)
    return event


def curve(tag, values, first=0, form="simple"):
    return [scalar(tag, value, step, form) for step, value in enumerate(values, first)]


def event_file(events):
    written = []
    writer = SimpleNamespace(_writer=SimpleNamespace(write=written.append))
    for event in (Event(wall_time=1.7e9, file_version="brain.Event:2"), *events):
        RecordWriter.write(writer, event.SerializeToString())
    return b"".join(written)


def mlflow_run(number, params, metrics=(), status="FINISHED", parent=None, stage="active", name=""):
    """Each of `metrics` is a name, a value, a step and perhaps a data set."""
    return SimpleNamespace(
        id=f"{number:031x}a",
        number=number,
        name=name,
        params=params,
        metrics=[(*metric, None)[:4] for metric in metrics],
        status=status,
        parent=None if parent is None else f"{parent:031x}a",
        stage=stage,
    )


def mlflow_files(runs):
    files = {
        "mlruns/0/meta.yaml": "experiment_id: '0'\nname: Default\n",
        "mlruns/71/meta.yaml": "experiment_id: '71'\nname: demo\n",
        "mlruns/71/models/m-1/meta.yaml": "experiment_id: '71'\nmodel_id: m-1\nstatus: 2\n",
        "mlruns/71/models/m-1/metrics/acc": "1700000000000 0.01 0 abc\n",
        "mlruns/71/models/m-1/params/depth": "3",
    }
    for run in runs:
        folder = f"mlruns/71/{run.id}"
        status = ["RUNNING", "SCHEDULED", "FINISHED", "FAILED", "KILLED"].index(run.status) + 1
        files[f"{folder}/meta.yaml"] = (
            f"experiment_id: '71'\nlifecycle_stage: {run.stage}\nrun_name: '{run.name}'\n"
            f"start_time: {run.number}\nstatus: {status}\n"
        )
        files |= {f"{folder}/params/{key}": str(value) for key, value in run.params.items()}
        files |= {f"{folder}/tags/mlflow.parentRunId": run.parent} if run.parent else {}
        for time, (key, value, step, data_set) in enumerate(run.metrics):
            line = f"{time} {value} {step}{f' {data_set} 520f5f72' if data_set else ''}\n"
            files[f"{folder}/metrics/{key}"] = files.get(f"{folder}/metrics/{key}", "") + line
    return files


_MLFLOW_TABLES = """
    CREATE TABLE experiments (experiment_id, name, lifecycle_stage);
    CREATE TABLE runs (run_uuid, name, status, start_time, lifecycle_stage, experiment_id);
    CREATE TABLE params (key, value, run_uuid);
    CREATE TABLE tags (key, value, run_uuid);
    CREATE TABLE metrics (key, value, timestamp, run_uuid, step, is_nan);
    CREATE TABLE logged_model_metrics
        (metric_name, metric_value, metric_timestamp_ms, run_id, metric_step, dataset_name);
    INSERT INTO experiments VALUES (0, 'Default', 'active'), (1, 'demo', 'active');
"""


def add_mlflow_runs(database, runs):
    def insert(table, *cells):
        database.execute(f"INSERT INTO {table} VALUES ({','.join('?' * len(cells))})", cells)

    for run in runs:
        insert("runs", run.id, run.name, run.status, run.number, run.stage, 1)
        for key, value in run.params.items():
            insert("params", key, str(value), run.id)
        if run.parent:
            insert("tags", "mlflow.parentRunId", run.parent, run.id)
        for time, (key, value, step, data_set) in enumerate(run.metrics):
            insert(
                "metrics", key, value if value == value else 0, time, run.id, step, value != value
            )
            if data_set:
                insert("logged_model_metrics", key, value, time, run.id, step, data_set)


def mlflow_database(runs):
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript(f"PRAGMA page_size = 512; {_MLFLOW_TABLES}")
        add_mlflow_runs(database, runs)
        database.commit()
        artifacts = {f"mlruns/1/{run.id}/artifacts/results.json": {"acc": 1} for run in runs}
        return {"mlflow.db": database.serialize(), **artifacts}


def yolo_run(name, model, seed, scores):
    header = "epoch,time,train/box_loss,metrics/mAP50(B),metrics/mAP50-95(B),val/box_loss,lr/pg0"
    rows = [
        f"{at},{at * 9.5},{1 / at},{it + 0.2},{it},{2 / at},0.01" for at, it in enumerate(scores, 1)
    ]
    return {
        f"detect/{name}/results.csv": "\n".join([header, *rows, ""]),
        f"detect/{name}/args.yaml": f"task: detect\nmode: train\nmodel: {model}\ndata: pets.yaml\n"
        f"name: {name}\nseed: {seed}\nsave_dir: /w/runs/detect/{name}\n",
    }


def harness_results(model, seed, scores, groups=None):
    seeds = dict.fromkeys(["random_seed", "numpy_seed", "torch_seed", "fewshot_seed"], seed)
    return {
        "results": {
            task: {"alias": task, "sample_len": 30, "acc,none": acc, "acc_stderr,none": 0.01}
            for task, acc in scores.items()
        },
        "group_subtasks": groups or {task: [] for task in scores},
        "versions": dict.fromkeys(scores, 1.0),
        "n-shot": {task: len(task) for task in scores},
        "higher_is_better": {task: {"acc": True} for task in scores},
        "config": {"model": "hf", "model_args": f"pretrained={model},device=cuda:{seed}", **seeds},
        "model_name": model,
    }


def monitor(episodes, start=1700000000.0):
    rows = [",".join(map(str, episode)) for episode in episodes]
    return "\r\n".join([f'#{{"t_start": {start}, "env_id": "CartPole-v1"}}\nr,l,t', *rows, ""])
