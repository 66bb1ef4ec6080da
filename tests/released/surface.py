"""What a program may rely on, as a set of lines. `python surface.py` prints this build's."""

import inspect
import json
from pathlib import Path

import click
from click.testing import CliRunner

import seedtui
from seedtui.cli.main import seedtui as root_command

ROOT = Path(__file__).parents[2]
RESULTS = ("thornbury", "umap-chembl", ROOT / "examples/results.csv", ROOT / "examples/games.csv")
FRAMES = ("trials", "summaries", "over_draws", "findings", "effects", "aggregates")
OF_SCORES = ("table", "notes", "models", "draws", "seeds", "title")


def flags(command=root_command, path="seedtui"):
    yield path
    for parameter in command.params:
        takes = "" if getattr(parameter, "is_flag", False) else " VALUE"
        for name in (*parameter.opts, *parameter.secondary_opts):
            if name.startswith("-"):
                yield f"{path} {name}{takes}"
                yield from (f"{path} {name} {it}" for it in getattr(parameter.type, "choices", ()))
                yield from [f"{path} {name}, repeated"] * bool(parameter.multiple)
    if isinstance(command, click.Group):
        for name in command.list_commands(None):
            yield from flags(command.get_command(None, name), f"{path} {name}")


def arguments(name, function):
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        is_positional = parameter.kind is parameter.POSITIONAL_OR_KEYWORD
        yield f"{name}({parameter.name})" + f" at {place}" * is_positional


def python_names():
    for name in seedtui.__all__:
        public = getattr(seedtui, name)
        yield f"seedtui.{name}"
        if inspect.isfunction(public) or name == "UmapSplit":
            yield from arguments(name, public)
        if name in ("Report", "UmapSplit"):
            for member, value in vars(public).items():
                if not member.startswith("_"):
                    yield f"{name}.{member}"
                    yield from arguments(f"{name}.{member}", value) if callable(value) else ()


def fields(value, path):
    yield path
    if isinstance(value, dict):
        for name, member in value.items():
            yield from fields(member, f"{path}.{name}")
    elif isinstance(value, list):
        for member in value:
            yield from fields(member, f"{path}[]")


def outputs(results):
    scales = {"normalise": ROOT / "examples/games_scales.csv"} if results == RESULTS[-1] else {}
    report, title = seedtui.analyse(seedtui.load(results, **scales), pinned=1), Path(results).name
    yield from (f"Scores.{name}" for name in OF_SCORES if hasattr(report.scores, name))
    yield from fields(json.loads(report.render("json")), "JSON")
    header = report.render("csv").partition("\n")[0].split(",")
    yield from (f"{title}: CSV column {place} is {name}" for place, name in enumerate(header))
    for frame in FRAMES:
        yield from (f"{title}: {frame}[{name}]" for name in getattr(report, frame))


def checked():
    """The JSON of a claim and of the gate."""
    gate = "--baseline", "small, lr=0.001", "--margin", "0.01"
    for arguments in ("thornbury", "--claim", "mean(held_out) = 0.949"), (str(RESULTS[2]), *gate):
        printed = CliRunner().invoke(root_command, ["check", *arguments, "--format", "json"])
        yield from fields(json.loads(printed.stdout), "check JSON")


def surface():
    reports = (line for it in RESULTS for line in outputs(it))
    return {*flags(), *python_names(), *reports, *checked()}


if __name__ == "__main__":
    print(*sorted(surface()), sep="\n")
