"""However ragged a study is, its report comes out whole and agrees with itself."""

import json
from dataclasses import replace

import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st

import seedtui
from seedtui.data.curves import Curves
from seedtui.data.design import Design
from tests.analysis.making import scores_of

DESIGNS = [
    Design(),
    Design("places"),
    Design("folds", resplit_by=("seed",)),
    Design(resplit_by=("draw",), test_share=0.2),
    Design(resplit_by=("draw", "seed"), test_share=0.2),
]

RATIOS = ("spread_ratio", "steadiness")


def ragged(rng):
    sizes = rng.integers(1, [5, 4, 4, 7])
    ids = np.indices(sizes).reshape(4, -1)
    ids = ids[:, np.append(True, rng.random(ids.shape[1] - 1) < rng.choice([0.5, 0.9, 1]))]
    count = ids.shape[1]
    values = (rng.random((2, count)) + ids[1] * rng.integers(3)).round(rng.choice([0, 1, 6]))
    values[rng.random(values.shape) < rng.choice([0, 0.2])] = rng.choice([np.nan, 1e308, 0])
    scores = scores_of(
        lower=["held_out", "shifted"] * rng.integers(2),
        design=DESIGNS[rng.integers(len(DESIGNS))],
        **dict(zip(("task", "model", "draw", "seed"), ids, strict=True)),
        status=rng.choice(["finished", "failed", "missing"], count, p=[0.9, 0.05, 0.05]),
        held_out=values[0],
        shifted=values[1],
    )
    lengths = rng.integers(0 if rng.random() < 0.3 else 3, 6, count)
    curves = Curves.joined([(np.arange(n) * 1.5, rng.random(n)) for n in lengths])
    scales = {task: (0.0, rng.choice([2.0, -1.0])) for task in scores.tasks if rng.random() < 0.9}
    return replace(scores, curves={"held_out": curves}, scales=scales if rng.random() < 0.5 else {})


@settings(max_examples=20)
@example(98)
@given(st.integers(0, 10**6))
def test_a_ragged_study_gets_a_whole_report(seed):
    rng = np.random.default_rng(seed)
    scores = ragged(rng)
    baseline = scores.model_names[0] if len(scores.model_names) > 1 and seed % 3 == 0 else None
    report = seedtui.analyse(scores, baseline=baseline, interval="t")
    assert len(report.render().splitlines()) <= 50
    assert " nan" not in report.render(full=True)
    for finding in json.loads(report.render("json"))["findings"]:
        if finding["verdict"] in ("holds", "on_average"):
            low, high = finding["interval"] or (None, None)
            no_effect = finding["kind"] in RATIOS
            assert finding["caveat"] or None in (low, high) or not low < no_effect < high
            assert finding["adjusted_p"] < finding["level"] <= 0.05
        elif finding["verdict"] == "unsettled" and None not in (finding["interval"] or [None]):
            low, high = finding["interval"]
            assert finding["caveat"] or low <= (finding["kind"] in RATIOS) <= high
