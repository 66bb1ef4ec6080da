"""Has each real tracker write a small sweep, and freezes it in `recorded/NAME.zip`.

    pip install torch tensorboard lightning wandb mlflow scikit-learn optuna "ray[tune]" \
        transformers accelerate stable-baselines3 keras
    python tests/trackers/record.py [NAME ...]

Use an environment of its own, since seedtui needs none of these. Everything runs offline. Each
archive holds `sweep/`, and `own.json` with the trials' scores as the tool itself reports them.
"""

import json
import os
import re
import socket
import sqlite3
import sys
import tempfile
import time
import zipfile
from contextlib import chdir, closing
from importlib.metadata import version
from itertools import product
from pathlib import Path
from unittest.mock import Mock, patch

os.environ |= {
    "WANDB_MODE": "offline",
    "WANDB_ERROR_REPORTING": "false",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_ALLOW_FILE_STORE": "true",
    "RAY_USAGE_STATS_ENABLED": "0",
    "HF_HUB_OFFLINE": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "DO_NOT_TRACK": "1",
    "KERAS_BACKEND": "torch",
}

RECORDED = Path(__file__).resolve().parent / "recorded"
SWEEP = Path("sweep")
GRID = list(product([0.1, 0.01], [1, 2, 3]))
RECORDERS = {}
NOT_KEPT = (".log", ".png", ".bin", ".pt", ".pth", ".safetensors")
"""Debugging logs hold paths, and pictures and weights hold no scores."""


def recorder(library):
    return lambda function: RECORDERS.setdefault(function.__name__, (library, function))


def trial(model, seed, scores):
    """`model` is a part of its name. A trial that did not finish has no scores."""
    return {"model": model, "seed": seed, "scores": {k: float(v) for k, v in scores.items()}}


def accuracies(lr, seed):
    """They peak before the end, so that the last and the best differ."""
    return [it + lr + seed / 100 for it in (0.3, 0.5, 0.7, 0.6)]


def examples(seed, count=64):
    import torch

    inputs = torch.randn(count, 4, generator=torch.Generator().manual_seed(seed))
    return inputs, (inputs[:, 0] + inputs[:, 1] * inputs[:, 2] > 0).long()


@recorder("torch")
def tensorboard():
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
    from torch.utils.tensorboard import SummaryWriter

    def last(folder, tag):
        return EventAccumulator(str(folder)).Reload().Scalars(tag)[-1].value

    for number, (lr, seed) in enumerate(GRID):
        with SummaryWriter(folder := SWEEP / f"run{number}") as writer:
            for step, accuracy in enumerate(accuracies(lr, seed)):
                writer.add_scalar("acc", accuracy, step)
                writer.add_scalar("loss", 1 - accuracy, step)
            best = {"acc": max(accuracies(lr, seed))}
            writer.add_hparams({"lr": lr, "seed": seed}, best, run_name="hp")
        scores = {"acc": last(folder / "hp", "acc"), "loss": last(folder, "loss")}
        yield trial(f"lr={lr}", seed, scores)


def lightning_sweep(logger):
    """Each trial is trained, resumed and tested, by three Trainers."""
    import lightning
    import torch
    from torch.utils.data import DataLoader, TensorDataset

    class Net(lightning.LightningModule):
        def __init__(self, lr, seed):
            super().__init__()
            self.save_hyperparameters()
            self.layer = torch.nn.Linear(4, 2)

        def training_step(self, batch):
            return torch.nn.functional.cross_entropy(self.layer(batch[0]), batch[1])

        def validation_step(self, batch):
            self.log("val_loss", self.training_step(batch))

        def test_step(self, batch):
            self.log("test_loss", self.training_step(batch))

        def configure_optimizers(self):
            return torch.optim.SGD(self.parameters(), self.hparams.lr)

    def trainer(epochs):
        quiet = dict.fromkeys(["enable_checkpointing", "enable_progress_bar"], False)
        return lightning.Trainer(
            max_epochs=epochs, logger=logger(SWEEP), accelerator="cpu", **quiet
        )

    train, val, test = (DataLoader(TensorDataset(*examples(it)), 16) for it in range(3))
    for lr, seed in GRID:
        lightning.seed_everything(seed)
        net, first = Net(lr, seed), trainer(2)
        first.fit(net, train, val)
        first.save_checkpoint("half.ckpt")
        (second := trainer(4)).fit(net, train, val, ckpt_path="half.ckpt")
        yield trial(f"lr={lr}", seed, second.callback_metrics | trainer(4).test(net, test)[0])


@recorder("lightning")
def lightning_events():
    from lightning.pytorch.loggers import TensorBoardLogger

    return lightning_sweep(TensorBoardLogger)


@recorder("lightning")
def lightning_csv():
    from lightning.pytorch.loggers import CSVLogger

    return lightning_sweep(CSVLogger)


def offline_wandb(**given):
    import wandb

    off = ["x_disable_meta", "x_disable_stats", "x_disable_machine_info", "disable_git"]
    settings = wandb.Settings(
        host="host", console="off", x_save_requirements=False, **dict.fromkeys(off, True)
    )
    SWEEP.mkdir(exist_ok=True)
    return wandb.init(dir=SWEEP, project="p", settings=settings, **given)


@recorder("wandb")
def wandb():
    kinds = [("baseline", "Adam"), ("baseline", "SGD"), ("ours", "SGD")]
    for (at, (group, target)), seed in product(enumerate(kinds), [1, 2, 3]):
        run = offline_wandb(group=group, config={"_target_": target, "seed": seed})
        run.define_metric("val_acc", summary="max")
        run.define_metric("val/*", summary="min")
        run.define_metric("reward", summary="mean")
        for it in accuracies(at / 20, seed):
            run.log({"val_acc": it, "val/loss": 1 - it, "reward": it * 10, "f1": it, "auc": it})
        run.summary["test_acc"], run.summary["recall"] = 0.5 + at / 10 + seed / 100, seed / 4
        del run.summary["recall"], run.summary["auc"]
        shown = {key: it for key, it in run.summary._as_dict().items() if key[0] != "_"}
        scores = {k: next(iter(v.values())) if isinstance(v, dict) else v for k, v in shown.items()}
        run.finish(exit_code=int(has_failed := (at, seed) == (2, 3)))
        yield trial([group, target], seed, {} if has_failed else scores)


@recorder("wandb")
def wandb_resumed():
    """Each trial fails and is resumed. It logs pictures, and records longer than a block."""
    import numpy as np
    import wandb

    for seed, steps in product([1, 2], [(0, 1), (2, 3)]):
        run = offline_wandb(id=f"abc{seed}", config={"seed": seed})
        for step in steps:
            accuracy, picture = accuracies(0, seed)[step], wandb.Image(np.zeros((4, 4), "uint8"))
            run.log(
                {"val": {"acc": accuracy}, "picture": picture, "text": "x" * 40_000}, step, True
            )
        shown = run.summary["val"]["acc"]
        run.finish(exit_code=int(step < 3))
        time.sleep(1)  # A session's folder is named after its second.
        if step == 3:
            yield trial("", seed, {"val.acc": shown})


def mlflow_sweep(uri):
    """One trial is restarted and ends sooner, one fails, and one more is deleted."""
    import mlflow

    mlflow.set_tracking_uri(uri)
    mlflow.set_experiment("sweep")
    client = mlflow.MlflowClient()
    for lr, seed in [*GRID, (0.1, 4)]:
        run = mlflow.start_run().info.run_id
        mlflow.log_params({"lr": lr, "seed": seed})
        if (lr, seed) == (0.1, 2):
            for step in range(6):
                mlflow.log_metric("val/acc", 0.1, step)
        for step, accuracy in enumerate(accuracies(lr, seed)):
            mlflow.log_metric("val/acc", accuracy, step)
        mlflow.log_metric("test_acc", lr + seed / 8)
        mlflow.end_run("FAILED" if (has_failed := (lr, seed) == (0.01, 3)) else "FINISHED")
        # MLflow shows the highest step, which after a restart is the abandoned pass's.
        history = client.get_metric_history(run, "val/acc")
        newest = max(history, key=lambda it: (it.timestamp, it.step))
        scores = client.get_run(run).data.metrics | {"val/acc": newest.value}
        if seed == 4:
            client.delete_run(run)
        else:
            yield trial(f"lr={lr}", seed, {} if has_failed else scores)


@recorder("mlflow")
def mlflow_files():
    yield from mlflow_sweep((SWEEP / "mlruns").absolute().as_uri())
    for path in SWEEP.rglob("*"):
        if path.parent.name == "tags" and path.name != "mlflow.runName":
            path.unlink()
        elif path.name == "meta.yaml":
            lines = path.read_text().replace(Path.cwd().as_uri(), "file:.").splitlines(True)
            path.write_text("".join(it for it in lines if not it.startswith("user_id")))


def in_mlflow_database(write):
    SWEEP.mkdir()
    yield from write(f"sqlite:///{SWEEP.absolute()}/mlflow.db")
    with closing(sqlite3.connect(SWEEP / "mlflow.db")) as database:
        database.executescript("""
            UPDATE experiments SET artifact_location = './mlruns';
            UPDATE runs SET artifact_uri = './mlruns', user_id = '';
            DELETE FROM tags WHERE key LIKE 'mlflow.source.%' OR key = 'mlflow.user';
            DELETE FROM datasets;
            DELETE FROM tags WHERE value LIKE '%/%/%';
            UPDATE logged_models SET artifact_location = './mlruns';
            DELETE FROM logged_model_tags;
            PRAGMA page_size = 512;
            VACUUM;
        """)


@recorder("mlflow")
def mlflow_database():
    return in_mlflow_database(mlflow_sweep)


@recorder("mlflow")
def mlflow_autolog():
    import mlflow
    from sklearn.datasets import make_classification
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import GridSearchCV, train_test_split

    def searches(uri):
        mlflow.set_tracking_uri(uri)
        mlflow.set_experiment("search")
        mlflow.sklearn.autolog(log_models=False, log_datasets=False)
        data = make_classification(120, flip_y=0.2, random_state=0)
        for seed in 1, 2, 3:
            train, test, labels, truth = train_test_split(*data, random_state=seed)
            with mlflow.start_run() as run:
                mlflow.log_param("seed", seed)
                search = GridSearchCV(LogisticRegression(), {"C": [0.01, 0.1, 10]}, cv=3)
                mlflow.log_metric(
                    "test_acc", (search.fit(train, labels).predict(test) == truth).mean()
                )
            shown = mlflow.get_run(run.info.run_id).data.metrics
            yield trial("", seed, {key: shown[key] for key in ("test_acc", "best_cv_score")})
        mlflow.sklearn.autolog(disable=True)

    return in_mlflow_database(searches)


@recorder("optuna")
def optuna():
    import optuna

    def objective(it):
        optimiser = it.suggest_categorical("optimiser", ["adam", "sgd"])
        seed = it.suggest_int("seed", 1, 4)
        it.report(seed / 2, 0)
        if (optimiser, seed) == ("sgd", 4):
            raise optuna.TrialPruned
        return float("nan") if seed == 4 else len(optimiser) + seed / 8

    SWEEP.mkdir()
    sampler = optuna.samplers.GridSampler({"optimiser": ["adam", "sgd"], "seed": [1, 2, 3, 4]})
    storage = f"sqlite:///{SWEEP}/study.db"
    study = optuna.create_study(storage=storage, sampler=sampler, direction="minimize")
    study.optimize(objective)
    for it in study.trials:
        scores = {"value": it.value} if it.state.name == "COMPLETE" else {}
        yield trial(it.params["optimiser"], it.params["seed"], scores)


@recorder("ray")
def ray_tune():
    """Ray's own Trainable and loggers, without the cluster that a Tuner would start."""
    import torch
    from ray.tune import Trainable
    from ray.tune.logger import CSVLoggerCallback, JsonLoggerCallback

    class Net(Trainable):
        def step(self):
            it = accuracies(self.config["lr"], self.config["seed"])[self.iteration]
            own = {"throughput": 900 * it, "perf": {"f1": it / 2}, "info": {"val_auc": it / 3}}
            return {"acc": torch.tensor(it), "done": self.iteration == 3, **own}

    for number, (lr, seed) in enumerate(GRID):
        folder = SWEEP / f"Net_3f2a1_{number:05}_{number}_lr={lr},seed={seed}_2026-01-05_10-00-00"
        folder.mkdir(parents=True)
        logged = Mock(config={"lr": lr, "seed": seed}, local_path=str(folder), checkpoint=None)
        loggers = JsonLoggerCallback(), CSVLoggerCallback()
        with patch("ray.util.get_node_ip_address", return_value="127.0.0.1"):
            net = Net(logged.config)
        for _ in range(4):
            result = net.train() | {"hostname": "host"}
            for logger in loggers:
                logger.log_trial_result(0, logged, result)
        for logger in loggers:
            logger.log_trial_end(logged)
        scores = {"acc": result["acc"], "perf/f1": result["perf"]["f1"]}
        yield trial(f"lr={lr}", seed, scores | {"info/val_auc": result["info"]["val_auc"]})


@recorder("transformers")
def hugging_face():
    """The test set is evaluated after training, under the default prefix. Two trials die."""
    import torch
    from transformers import Trainer, TrainerCallback, TrainingArguments, set_seed

    class Net(torch.nn.Linear):
        def forward(self, x, labels):
            logits = super().forward(x)
            return {"loss": torch.nn.functional.cross_entropy(logits, labels), "logits": logits}

    class Crash(TrainerCallback):
        def on_step_end(self, args, state, control, **_):
            if state.global_step == {4: 10, 5: 18}.get(args.seed):
                raise MemoryError

    train, val, test = ([{"x": x, "labels": y} for x, y in zip(*examples(it))] for it in range(3))  # noqa: B905
    for seed in range(1, 6):
        set_seed(seed)
        each_epoch = dict.fromkeys(["eval_strategy", "save_strategy", "logging_strategy"], "epoch")
        arguments = TrainingArguments(
            f"{SWEEP}/seed_{seed}",
            num_train_epochs=4,
            learning_rate=0.05,
            seed=seed,
            use_cpu=True,
            report_to="none",
            save_total_limit=1,
            **each_epoch,
        )
        trainer = Trainer(Net(4, 2), arguments, None, train, val, callbacks=[Crash])
        try:
            trainer.train()
        except MemoryError:
            yield trial("", seed, {})
            continue
        last = [it["eval_loss"] for it in trainer.state.log_history if "eval_loss" in it][-1]
        later = trainer.evaluate(test)["eval_loss"]
        trainer.save_state()
        yield trial("", seed, {"eval_loss": last, "later_eval_loss": later})


@recorder("stable-baselines3")
def stable_baselines():
    """Each trial goes on training in a second session, which appends to its Monitor's file."""
    import gymnasium
    from stable_baselines3 import A2C
    from stable_baselines3.common.callbacks import EvalCallback
    from stable_baselines3.common.monitor import Monitor

    for seed in 1, 2, 3:
        (folder := SWEEP / f"seed_{seed}").mkdir(parents=True)
        agent = A2C("MlpPolicy", "CartPole-v1", seed=seed)
        tester = Monitor(gymnasium.make("CartPole-v1"))
        evaluated = EvalCallback(tester, n_eval_episodes=2, eval_freq=200, log_path=str(folder))
        for steps, is_first in (600, True), (200, False):
            world = Monitor(gymnasium.make("CartPole-v1"), str(folder), override_existing=is_first)
            agent.set_env(world)
            agent.learn(steps, evaluated, reset_num_timesteps=is_first)
            world.close()
        scores = {"r": world.get_episode_rewards()[-1]}
        yield trial("", seed, scores | {"eval/mean_reward": evaluated.last_mean_reward})


@recorder("keras")
def keras():
    """Early stopping ends each trial at an epoch of its own."""
    import keras

    train, val = ([part.numpy() for part in examples(it)] for it in range(2))
    for seed in range(1, 6):
        keras.utils.set_random_seed(seed)
        (folder := SWEEP / f"seed_{seed}").mkdir(parents=True)
        net = keras.Sequential([keras.layers.Dense(16, "relu"), keras.layers.Dense(2, "softmax")])
        net.compile(keras.optimizers.Adam(0.03), "sparse_categorical_crossentropy")
        callbacks = [
            keras.callbacks.EarlyStopping(patience=3),
            keras.callbacks.CSVLogger(folder / "log.csv"),
        ]
        fitted = net.fit(*train, epochs=99, validation_data=val, callbacks=callbacks, verbose=0)
        yield trial("", seed, {name: values[-1] for name, values in fitted.history.items()})


def freeze(name):
    library, record = RECORDERS[name]
    private = [tempfile.gettempdir(), sys.prefix, str(Path.home()), socket.gethostname()]
    with (
        tempfile.TemporaryDirectory() as scratch,
        chdir(scratch),
        patch("socket.gethostname", return_value="host"),
    ):
        own = {"version": f"{library} {version(library)}", "trials": list(record())}
        paths = sorted(it for it in SWEEP.rglob("*") if it.is_file() and not it.is_symlink())
        files = {str(it): it.read_bytes() for it in paths if it.suffix not in NOT_KEPT}
    for (path, data), word in product(files.items(), private):
        if re.search(rb"(?<![a-z])%b(?![a-z])" % re.escape(word).encode(), path.encode() + data):
            raise SystemExit(f"{path} holds {word}")
    RECORDED.mkdir(exist_ok=True)
    with zipfile.ZipFile(RECORDED / f"{name}.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for path, data in (files | {"own.json": json.dumps(own, indent=1)}).items():
            archive.writestr(path, data)


if __name__ == "__main__":
    for name in sys.argv[1:] or RECORDERS:
        freeze(name)
