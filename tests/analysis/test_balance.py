"""Models that did not meet on equal terms, and other reasons for caution."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from seedtui.analysis import Options, analyse
from seedtui.data.notes import caution, remark
from seedtui.loading import load
from seedtui.present.sentences import sentence_of
from tests.analysis.making import models, scores_of


def cautions_of(scores):
    return " ".join(analyse(scores).cautions)


def failing(first, second):
    statuses = ["failed" if i < lost else "finished" for lost in (first, second) for i in range(10)]
    return scores_of(model=np.repeat([*"ab"], 10), status=statuses, score=np.arange(20) ** 1.1)


def test_only_uneven_failures_get_a_caution():
    assert "a failed in 7 of 10 trials, and b in 0 of 10" in cautions_of(failing(7, 0))
    assert "holds in every shared seed" in sentence_of(analyse(failing(3, 0)).findings[0])
    assert "uneven" not in cautions_of(failing(3, 3))


def test_a_model_that_lacks_an_easy_draw_still_ranks_first():
    report = analyse(
        scores_of(model=[*"aabbb"], draw=[1, 2, 1, 2, 3], score=[0.62, 0.72, 0.6, 0.7, 0.99])
    )
    (ranking,) = report.rankings
    assert (report.models, ranking.shared_draws) == (("a", "b"), 2)
    assert [place.mean for place in ranking.places] == pytest.approx([0.67, 0.65])
    assert report.cautions[0].startswith("a has no score in draw 3")


def test_means_that_oppose_the_paired_difference_get_a_caution():
    assert "the other on all their seeds" in cautions_of(models(a=[1, 2, 3, 19], b=[2, 3, 5]))
    assert "all their seeds" not in cautions_of(models(a=[1, 2, 3, 2], b=[2, 3, 5]))


def test_identical_models_get_a_caution():
    said = cautions_of(models(a=[1, 2, 4], b=[1, 2, 4], c=[4, 2, 1]))
    assert "The scores of a and b are identical" in said
    assert "identical" not in cautions_of(models(a=[1, 2, 4], b=[1, 2, 5]))


@pytest.mark.parametrize(
    ("second", "matters"), [("loss", None), ("shifted", "no")], ids=["unrelated", "paired"]
)
def test_a_margin_stays_in_one_unit(second, matters):
    columns = {
        "held_out": [80, 80.1, 80.3, 82, 82.2, 82.3],
        second: [0.1, 0.1, 0.1, 0.4, 0.4, 0.41],
    }
    report = analyse(scores_of(model=[*"aaabbb"], **columns), Options(margin=0.5))
    found = {f.metrics[0]: f.matters for f in report.findings if f.comparison}
    assert found == {"held_out": "yes", second: matters}
    assert any("margin applies to held_out" in note for note in report.notes) == (not matters)


def test_mixed_units_are_a_caution_and_splits_a_note():
    mixed = load(pd.DataFrame({"seed": [0, 1, 2], "acc": [0.84, 0.85, 73.0]}))
    assert "Are some in percent?" in cautions_of(mixed)
    folds = load(pd.DataFrame({"split": [0, 1, 2], "auc": [0.84, 0.85, 0.7]}))
    assert "test on 30% of it" in " ".join(analyse(folds).notes)


def test_a_note_is_a_caution_by_its_severity_and_not_by_its_words():
    notes = remark("a", "Warning: all is well."), caution("b", "All is well.")
    report = analyse(replace(scores_of(score=[1, 2, 4]), notes=notes))
    assert (report.notes[0], *report.cautions) == notes
