"""Makes `recorded.zip` with the real lm-evaluation-harness and Inspect, offline, on mock models.

pip install lm-eval==0.4.13 inspect-ai==0.3.298
python tests/items/record.py
"""

import json
import os
import random
import re
import sys
import tempfile
import zipfile
from pathlib import Path

RECORDED = Path(__file__).resolve().with_name("recorded.zip")
SUMS = [(a, 3 * a % 7 + 1) for a in range(12)]

CHOICE = """
task: sums_choice
dataset_path: json
dataset_kwargs: {data_files: {test: sums.jsonl}}
test_split: test
output_type: multiple_choice
doc_to_text: "{{question}}"
doc_to_choice: choices
doc_to_target: 0
metric_list: [{metric: acc}, {metric: acc_norm}]
"""
WRITTEN = r"""
task: sums_written
dataset_path: json
dataset_kwargs: {data_files: {test: sums.jsonl}}
test_split: test
output_type: generate_until
doc_to_text: "{{question}}"
doc_to_target: "{{choices[0]}}"
generation_kwargs: {until: ["\n"]}
metric_list: [{metric: exact_match, aggregation: mean, higher_is_better: true}]
filter_list:
  - name: strict
    filter: [{function: regex, regex_pattern: '^(\d+)$'}, {function: take_first}]
  - name: flexible
    filter: [{function: regex, regex_pattern: '(\d+)'}, {function: take_first}]
"""
PERPLEXITY = """
task: sums_perplexity
dataset_path: json
dataset_kwargs: {data_files: {test: sums.jsonl}}
test_split: test
output_type: loglikelihood_rolling
doc_to_text: ""
doc_to_target: "{{question}}"
metric_list: [{metric: word_perplexity}]
"""
GROUP = """
group: sums
task: [sums_choice, sums_choice_again]
aggregate_metric_list: [{metric: acc, weight_by_size: true}]
"""


def reply(question, skill):
    total = sum(map(int, re.findall(r"\d+", question))) + (random.random() > skill)
    return random.choice([f"{total}", f"{total}", f"It is {total}"])


def harness():
    from lm_eval.__main__ import cli_evaluate
    from lm_eval.api.registry import register_model
    from lm_eval.models.dummy import DummyLM

    @register_model("adder")
    class Adder(DummyLM):
        def generate_until(self, requests, disable_tqdm=False):
            return [reply(request.arguments[0], 0.7) for request in requests]

    docs = [
        {"question": f"What is {a} + {b}?", "choices": [str(a + b), str(a + b + 90)]}
        for a, b in SUMS
    ]
    Path("sums.jsonl").write_text("\n".join(map(json.dumps, docs)))
    Path("tasks").mkdir()
    again = CHOICE.replace("sums_choice", "sums_choice_again")
    for number, task in enumerate([CHOICE, WRITTEN, PERPLEXITY, again, GROUP]):
        Path(f"tasks/{number}.yaml").write_text(task)
    runs = [("harness", name, seed, "sums_written") for name in ("small", "large") for seed in "12"]
    for folder, name, seed, tasks in [*runs, ("group", "small", "1", "sums,sums_perplexity")]:
        sys.argv = [
            *("lm_eval", "--model", "adder", "--model_args", f"pretrained={name}"),
            *("--tasks", tasks, "--include_path", "tasks", "--log_samples"),
            *("--seed", seed if name == "small" else f"1{seed}", "--output_path", folder),
        ]
        cli_evaluate()
    for folder in "harness", "group":
        for path in Path(folder).glob("*/results*"):
            saved = json.loads(path.read_text().replace(f"{Path.cwd()}/", ""))
            del saved["pretty_env_info"]  # It describes the machine.
            path.write_text(json.dumps(saved))


def inspect():
    from inspect_ai import Task, eval
    from inspect_ai.dataset import Sample
    from inspect_ai.model import ModelOutput, ModelUsage, get_model
    from inspect_ai.scorer import Score, accuracy, scorer, stderr

    @scorer(metrics=[accuracy(), stderr()])
    def graded():
        async def score(state, target):
            said = state.output.completion
            return Score(value="C" if said == target.text else "P" if target.text in said else "I")

        return score

    def model(name, skill, fails_on=None):
        def respond(messages, *_):
            if messages[0].text == fails_on:
                raise RuntimeError("the mock model refused")
            output = ModelOutput.from_content(name, reply(messages[0].text, skill))
            output.usage = ModelUsage()
            return output

        return get_model(f"mockllm/{name}", custom_outputs=respond)

    random.seed(1)
    samples = [Sample(f"What is {a} + {b}?", target=str(a + b), id=f"q{a}") for a, b in SUMS]
    runs = [
        ("epochs", model("small", 0.4), 3, "eval"),
        ("epochs", model("large", 0.9), 3, "eval"),
        ("once", model("small", 0.6), 1, "json"),
        ("errors", model("small", 0.6, samples[4].input), 2, "eval"),
    ]
    for folder, mock, epochs, log_format in runs:
        task = Task(samples, scorer=graded(), epochs=epochs, name="sums")
        settings = {"log_dir": folder, "log_format": log_format, "fail_on_error": False}
        eval(task, mock, display="none", max_samples=1, log_realtime=False, **settings)


def without_tracebacks(path):
    """They name this machine's folders."""
    with zipfile.ZipFile(path) as log:
        members = {member: log.read(member) for member in log.infolist()}
    with zipfile.ZipFile(path, "w") as log:
        for member, data in members.items():
            log.writestr(member, re.sub(rb'("traceback\w*": ?)"(\\.|[^"\\])*"', rb'\1""', data))


def pack():
    without_tracebacks(*Path("errors").iterdir())
    with zipfile.ZipFile(RECORDED, "w", zipfile.ZIP_LZMA) as archive:
        for folder in "epochs", "once", "errors", "harness", "group":
            for path in sorted(Path(folder).rglob("*.*")):
                archive.write(path)


if __name__ == "__main__":
    os.environ |= {"HF_HUB_OFFLINE": "1", "HF_DATASETS_OFFLINE": "1"}
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        inspect()
        harness()
        pack()
