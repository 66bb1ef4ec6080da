"""A `run-ID.wandb` file: all that a run sent to W&B, and all that an offline run leaves.

Field numbers are those of `wandb_internal.proto`.
"""

import json
import struct
import zlib
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from seedtui.errors import SeedtuiError
from seedtui.readers import limits
from seedtui.readers.raw import Curve
from seedtui.readers.trackers.protobuf import Spans
from seedtui.readers.trackers.runs import leaves, numbers_in

_MAGIC, _FILE_HEADER, _BLOCK = b":W&B", 7, 32_768
_CHUNK = struct.Struct("<IHB")
"""A checksum, a length and a kind. A record that crosses blocks is cut into several chunks."""
_WHOLE, _LAST = 1, 4

_HISTORY, _SUMMARY, _CONFIG, _METRIC, _RUN, _EXIT = 2, 3, 5, 12, 17, 18
_RUN_CONFIG, _RUN_GROUP, _RUN_NAME = 4, 6, 8
_METRIC_NAME, _METRIC_GLOB, _METRIC_SUMMARY, _METRIC_GOAL = 1, 2, 7, 8
_AGGREGATES = {1: "min", 2: "max", 3: "mean", 4: "best", 5: "last", 8: "first"}
_MAXIMISE = 2
_ITEM_KEY, _ITEM_NESTED_KEY, _ITEM_JSON = 1, 2, 16


@dataclass
class WandbLog:
    config: dict[str, Any] = field(default_factory=dict)
    summary: dict[str, Any] = field(default_factory=dict)
    """What the run set there itself, and did not log again afterwards."""
    curves: dict[str, Curve] = field(default_factory=dict)
    aggregates: dict[str, list[str]] = field(default_factory=dict)
    """From `define_metric`: how the summary takes each name or pattern, such as by its `max`."""
    name: str = ""
    group: str = ""
    exit_code: int | None = None
    is_damaged: bool = False


def read(data: bytes, name: str) -> WandbLog:
    if data[: len(_MAGIC)] != _MAGIC[: len(data)]:
        raise SeedtuiError(f"{name} was not written by W&B. Copy it again.")
    records, is_damaged = _records(data)
    log, started = WandbLog(is_damaged=is_damaged), records.field(_RUN)
    log.name = "".join(started.field(_RUN_NAME).texts()[-1:])
    log.group = "".join(started.field(_RUN_GROUP).texts()[-1:])
    log.aggregates = _aggregates(records.field(_METRIC))
    for code in records.field(_EXIT).integer(1).tolist():
        log.exit_code = code
    for config in started.field(_RUN_CONFIG), records.field(_CONFIG):
        log.config |= {key: _parsed(text) for key, text, _ in _items(config.field(1))}

    history = records.field(_HISTORY)
    items, numbered = history.field(1), history.field(2)
    steps = np.arange(len(history))
    steps[history.holding(numbered)] = numbered.integer(1)
    points: dict[str, list[tuple[int, float]]] = defaultdict(list)
    logged_at, found = {}, _items(items)
    for (key, text, place), step in zip(found, steps[history.holding(items)].tolist(), strict=True):
        logged_at[key] = place
        try:
            points[key].append((step, float(text)))
        except ValueError:
            for inner, value in numbers_of_item(key, _parsed(text), name).items():
                points[inner].append((step, value))
    last = {key: (text, at) for key, text, at in _items(records.field(_SUMMARY).field(1))}
    media = tuple(
        key.removesuffix("_type") for key in (*logged_at, *last) if key.endswith("._type")
    )
    kept = {key: held for key, held in points.items() if held and not key.startswith(media)}
    limits.check_shape(name, 1, len(kept))
    log.curves = {key: Curve(*np.array(pairs).T) for key, pairs in kept.items()}

    for key, (text, place) in last.items():
        if place > logged_at.get(key, 0) and not key.startswith(media):
            log.summary[key] = _parsed(text)
    for deleted, _, place in _items(records.field(_SUMMARY).field(2)):
        for held in log.summary, log.curves:
            for key in [it for it in held if f"{it}.".startswith(f"{deleted}.")]:
                if place > max(logged_at.get(key, 0), last.get(key, (b"", 0))[1]):
                    del held[key]
    return log


def _aggregates(metrics: Spans) -> dict[str, list[str]]:
    found = {}
    for metric in (metrics[at : at + 1] for at in range(len(metrics))):
        name = "".join([*metric.field(_METRIC_NAME).texts(), *metric.field(_METRIC_GLOB).texts()])
        summary = metric.field(_METRIC_SUMMARY)
        best = "max" if metric.integer(_METRIC_GOAL)[0] == _MAXIMISE else "min"
        if asked := [it for number, it in _AGGREGATES.items() if summary.integer(number).any()]:
            found[name] = [best if it == "best" else it for it in asked]
    return found


def numbers_of_item(key: str, value: Any, name: str) -> dict[str, float]:
    """Images, tables and histograms are objects with a `_type`, whose numbers are only sizes."""
    flat = leaves({key: value}, ".", name)
    media = tuple(inner.removesuffix("_type") for inner in flat if inner.endswith("._type"))
    not_finite = {k: float(v) for k, v in flat.items() if v in ("NaN", "Infinity", "-Infinity")}
    return {k: v for k, v in numbers_in(flat | not_finite).items() if not k.startswith(media)}


def _records(data: bytes) -> tuple[Spans, bool]:
    """The whole records, and whether a damaged one ended them. A cut one is being written."""
    chunks: list[bytes] = []
    stops, size, at, is_damaged = [0], 0, _FILE_HEADER, False
    while at + _CHUNK.size <= len(data):
        if (room := _BLOCK - at % _BLOCK) < _CHUNK.size:
            at += room
            continue
        checksum, length, kind = _CHUNK.unpack_from(data, at)
        start, at = at + _CHUNK.size, at + _CHUNK.size + length
        if zlib.crc32(data[start - 1 : at]) != checksum:
            is_damaged = at <= len(data.rstrip(b"\0"))
            break
        chunks.append(data[start:at])
        size += length
        if kind in (_WHOLE, _LAST):
            stops.append(size)
    ends = np.array(stops)
    return Spans(b"".join(chunks), ends[:-1], ends[1:]), is_damaged


def _items(items: Spans) -> list[tuple[str, bytes, int]]:
    """Each one's dotted key, its JSON, and its place in the file."""
    keys, texts = [""] * len(items), [b""] * len(items)
    for parts in items.field(_ITEM_KEY), items.field(_ITEM_NESTED_KEY):
        for item, part in zip(items.holding(parts).tolist(), parts.texts(), strict=True):
            keys[item] = f"{keys[item]}.{part}" if keys[item] else part
    values = items.field(_ITEM_JSON)
    for item, text in zip(items.holding(values).tolist(), values.contents(), strict=True):
        texts[item] = text
    return list(zip(keys, texts, items.starts.tolist(), strict=True))


def _parsed(text: bytes) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    return None
