import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib import rc_context
from scipy import stats

import seedtui
from seedtui.render.figures import write_figure
from tests.analysis.making import models

A, B = [0.70, 0.72, 0.71, 0.69, 0.73], [0.80, 0.81, 0.83, 0.78, 0.84]


def drawn_across(axes):
    return [np.ravel(line.get_xdata()).tolist() for line in axes.lines]


def test_the_ranges_hold_every_seed_the_interval_and_the_pinned_seed():
    (axes,) = seedtui.analyse(models(a=A, b=B), pinned=2).plot().axes
    assert [label.get_text() for label in axes.get_yticklabels()] == ["b", "a"]
    dots = [it.get_offsets()[:, 0].tolist() for it in axes.collections if len(it.get_offsets()) > 1]
    assert dots == [sorted(B), sorted(A)]
    interval = stats.ttest_1samp(B, 0).confidence_interval()
    assert drawn_across(axes)[:3] == [pytest.approx(it) for it in ([0.812], interval, [0.83])]


def test_a_forest_subtracts_from_the_leader():
    (axes,) = seedtui.analyse(models(a=A, b=B)).plot("forest").axes
    _, *seeds, interval, average = drawn_across(axes)
    assert axes.get_xlabel() == "b − a on score"
    assert np.ravel(seeds) == pytest.approx(np.subtract(B, A))
    assert interval == pytest.approx(stats.ttest_rel(B, A).confidence_interval())
    assert average == pytest.approx([0.102])


@pytest.mark.parametrize(
    ("arguments", "file", "opening"),
    [
        (["thornbury", "--interval", "t"], "a.pdf", b"%PDF"),
        (["thornbury", "--finding", "ratio"], "a.PNG", b"\x89PNG"),
        (["thornbury", "--kind", "scatter"], "a.svg", b"<?xml"),
        (["umap-chembl", "--kind", "split", "--pinned", "7"], "a.svg", b"<?xml"),
    ],
)
def test_each_kind_is_written(cli, tmp_path, arguments, file, opening):
    ended = cli("plot", *arguments, "-o", file)
    assert (ended.status, ended.err) == (0, "")
    assert (tmp_path / file).read_bytes().startswith(opening)


def test_names_stay_text(tmp_path):
    names = [r"$\notacommand$", "$5 or $6", "_hidden", "<b>&"]
    figure = seedtui.analyse(models(**dict.fromkeys(names, A))).plot()
    with rc_context({"svg.fonttype": "none"}):
        figure.savefig(tmp_path / "a.svg")
    assert set(names) <= {it.text for it in ElementTree.parse(tmp_path / "a.svg").iter()}


def test_the_same_results_give_the_same_file(tmp_path):
    for name in "a.svg", "b.svg":
        write_figure(seedtui.analyse(models(a=A, b=[1.7e308, -1.7e308])).plot(), tmp_path / name)
    assert (tmp_path / "a.svg").read_bytes() == (tmp_path / "b.svg").read_bytes()


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["-o", "a.gif"], ".svg, .pdf or .png"),
        (["-o", "no/a.svg", "--kind", "forest"], "Cannot write"),
        (["-o", "a.svg", "--kind", "pie"], "Choose from ranges"),
        (["-o", "a.svg", "--kind", "split"], "no map"),
        (["-o", "a.svg", "--finding", "zzz"], "Is shifted worse than held out?"),
    ],
)
def test_a_bad_request_gets_one_message_and_no_file(cli, tmp_path, arguments, expected):
    ended = cli("plot", "thornbury", *arguments)
    assert (ended.status, ended.err.count("\n"), list(tmp_path.iterdir())) == (2, 1, [])
    assert expected in ended.err


def test_the_missing_extra_is_explained_in_one_line(cli, monkeypatch):
    monkeypatch.delitem(sys.modules, "seedtui.render.figures")
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    ended = cli("plot", "thornbury", "-o", "a.svg")
    assert (ended.status, ended.err.count("\n"), "seedtui[plot]" in ended.err) == (2, 1, True)


def test_a_figure_takes_percentages_and_whole_names_and_has_no_violin_over_few_points():
    name = "A model whose name is much too long for one line of a narrow figure"
    figure = seedtui.analyse(models(a=A, b=B)).plot(percent=True, digits=1, rename={"b": name})
    figure.draw_without_rendering()
    (axes,) = figure.axes
    assert axes.get_yticklabels()[0].get_text().split() == name.split()
    assert axes.get_yticklabels()[0].get_window_extent().x0 >= 0
    assert axes.get_xlabel() == "score (%)"
    ticks = [label.get_text() for label in axes.get_xticklabels()]
    assert ticks == [f"{100 * tick:.1f}" for tick in axes.get_xticks()]
    assert len(axes.collections) == 2
    (axes,) = seedtui.analyse(models(a=A + B), interval="t").plot().axes
    assert len(axes.collections) == 2


def test_a_model_looks_the_same_in_every_panel_whichever_leads():
    figure = seedtui.analyse(Path(__file__).parents[2] / "examples" / "games.csv").plot("curves")
    (legend,) = figure.legends
    names = [text.get_text() for text in legend.get_texts()]
    sac = legend.legend_handles[names.index("sac")].get_color()
    highest = [max(axes.lines, key=lambda line: line.get_ydata()[-1]) for axes in figure.axes]
    assert [line.get_color() == sac for line in highest] == [True, True, False]
