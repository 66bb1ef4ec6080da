"""Small files in, plain values out."""

import json
import math
from textwrap import dedent

import pytest

from seedtui.errors import SeedtuiError
from seedtui.loading import load


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, dict | list):
        content = json.dumps(content)
    if isinstance(content, str):
        content = dedent(content).lstrip("\n").encode()
    path.write_bytes(content)
    return path


def tree(root, files):
    """A name that ends in a slash is an empty folder."""
    for name, content in files.items():
        if name.endswith("/"):
            (root / name).mkdir(parents=True)
        else:
            write(root / name, content)
    return root


def values(scores, metric=None):
    """A metric's value in each trial, keyed by the ids that the trial has: "bert/1"."""
    table = scores.table
    cells = table[metric or scores.roles.metrics[0].name]
    return dict(zip(ids(scores), (None if math.isnan(v) else v for v in cells), strict=True))


def ids(scores):
    rows = scores.table[["model", "draw", "seed"]].astype(str).to_numpy()
    return ["/".join(filter(None, row)) for row in rows]


def unfinished(scores):
    statuses = zip(ids(scores), scores.table["status"], strict=True)
    return {trial: status for trial, status in statuses if status != "finished"}


def metrics(scores):
    return [metric.name for metric in scores.roles.metrics]


def pairs(scores):
    return [(pair.held_out, pair.shifted) for pair in scores.roles.pairs]


def notes(scores):
    return "\n".join(scores.notes)


def refusal(*sources, **options):
    with pytest.raises(SeedtuiError) as raised:
        load(*sources, **options)
    return raised.value
