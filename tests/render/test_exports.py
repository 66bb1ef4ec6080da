import csv
import io
import json
import shutil
import subprocess
from html import unescape
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt
from scipy import stats

import seedtui
from tests.analysis.making import models, scores_of

NAMES = [
    "=1+1",
    "a|b",
    "50%_x",
    "*b* <i> `c`",
    "[x](y)",
    "\\input{z}",
    "$x^2$ #1 &amp;",
    "准é",
    "1. a",
]


@pytest.fixture(scope="module")
def awkward():
    return seedtui.analyse(models(**{name: [-i, 1, 2, 4 + i] for i, name in enumerate(NAMES)}))


def test_json_is_strict_and_keeps_its_promised_fields(cli):
    report = json.loads(cli("report", "thornbury", "--format", "json").out, parse_constant=1)
    summary, finding = report["summaries"][0], report["findings"][0]
    assert report["format"] == 1
    ids = {"model": None, "draw": "1", "metric": "held_out", "n": 20, "missing": 0}
    assert summary.items() >= ids.items()
    assert (summary["mean"], summary["spread"]) == pytest.approx((0.94785, 0.019))
    assert summary["min"] < summary["interval"][0] < summary["interval"][1] < summary["max"]
    fields = {"kind": "correlation", "metrics": ["held_out", "shifted"], "models": []}
    fields |= {"across": "draws", "sign_changes": True, "verdict": "unsettled"}
    assert finding.items() >= fields.items()
    assert finding["interval"] == pytest.approx([-0.929, 0.187], abs=5e-4)
    assert finding["draws"][0]["estimate"] == pytest.approx(-0.893, abs=5e-4)
    assert {draw["interval"] for draw in report["findings"][1]["draws"]} == {None}
    assert len(report["disagreement"]) == 10


def test_json_has_the_splits():
    (draw,) = seedtui.analyse("umap-chembl").to_dict()["splits"]["draws"]
    assert len(draw["splits"]) == 30


def test_csv_reads_back_to_the_same_scores(cli):
    text = cli("report", "thornbury", "--format", "csv").out
    table = pd.read_csv(io.StringIO(text), converters={"shifted": float})
    assert list(table) == ["draw", "seed", "status", "held_out", "shifted", "reliance"]
    assert table.shifted.tolist() == seedtui.load("thornbury").table.shifted.tolist()


@pytest.mark.parametrize("left_out", [[], [3]])
def test_csv_has_the_means_of_the_report_and_no_pinned_seed(left_out):
    report = seedtui.analyse("umap-chembl", without_seeds=left_out)
    table = pd.read_csv(io.StringIO(report.render("csv")))
    assert set(table.seed) == set(range(30)) - set(left_out)
    summaries = [row for row in report.to_dict()["summaries"] if row["metric"] == "test_r"]
    means = {row["model"]: row["mean"] for row in summaries}
    assert table.groupby("model").test_r.mean().to_dict() == pytest.approx(means)


@pytest.mark.parametrize("format", ["text", "markdown", "latex"])
def test_the_sd_is_the_same_everywhere(format):
    assert "0.1102" in seedtui.analyse(scores_of(score=[0.10, 0.12, 0.30])).render(format)


@pytest.mark.parametrize("format", ["markdown", "latex"])
def test_documents_state_their_methods(cli, format):
    text = cli("report", "thornbury", "--format", format).out
    assert "seed was varied, with n = 20 seeds on each of 5 draws" in text
    assert "is the standard deviation" in text


@pytest.mark.parametrize(
    ("interval", "ending"),
    [
        ("t", "n − 1); intervals are 95% confidence intervals by Student's t."),
        ("bca", "is by BCa bootstrap, and that of a gap or a difference by Student's t."),
    ],
)
def test_the_methods_name_each_interval_once(interval, ending):
    scores = models(a=[1, 2, 4, 7, 8, 9], b=[2, 2, 6, 8, 11, 9])
    assert ending in seedtui.analyse(scores, interval=interval).render("markdown", show="ranges")


def test_csv_holds_no_formula_and_keeps_negative_numbers(awkward):
    rows = list(csv.DictReader(io.StringIO(awkward.render("csv"))))
    assert {row["model"] for row in rows} == {"'=1+1", *NAMES[1:]}
    assert "-1.0" in {row["score"] for row in rows}


def test_names_survive_a_markdown_parser(awkward):
    html = MarkdownIt("commonmark").enable("table").render(awkward.render("markdown", full=True))
    assert not any(tag in html for tag in ("<i>", "<em>", "<a ", "<ol"))
    assert all(f">{name}</td>" in unescape(html) for name in NAMES)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex with booktabs")
def test_latex_compiles(awkward, tmp_path):
    body = awkward.render("latex") + seedtui.analyse("thornbury").render("latex", show="all")
    wide = models(**{f"{name} on a data set": [10.1, 22.2, i] for i, name in enumerate("abc")})
    body += seedtui.analyse(wide, margin=100).render("latex", show="all")
    many = scores_of(model=[*"aaabbb"], **{f"metric_{i}": np.arange(6) * i for i in range(12)})
    for report in awkward, seedtui.analyse(many), seedtui.analyse("thornbury"):
        body += report.render("latex", table=True)
    opening = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (tmp_path / "a.tex").write_text(f"{opening}\n{body}\\end{{document}}\n", encoding="ascii")
    command = [
        "pdflatex",
        "-no-shell-escape",
        "-interaction=nonstopmode",
        "-halt-on-error",
        "a.tex",
    ]
    ended = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert ended.returncode == 0, ended.stdout[-1000:]
    assert "Overfull \\hbox" not in ended.stdout


THREE = {"a": [7, 8, 9, 8.5], "b": [8, 7, 8.5, 8], "c": [1, 2, 3, 2]}


@pytest.mark.parametrize(
    ("format", "best", "tied"),
    [
        ("text", "8.125 ± 0.854 *", "7.875 ± 0.629 †"),
        ("markdown", "**8.125 ± 0.854**", "7.875 ± 0.629 †"),
        ("latex", r"\textbf{8.125 \ensuremath{\pm} 0.854}", r"0.629\rlap{$^\dagger$}"),
    ],
)
def test_the_table_marks_the_best_and_its_ties_and_says_what_it_holds(format, best, tied):
    table = " ".join(seedtui.analyse(models(**THREE)).render(format, table=True).split())
    assert best in table
    assert tied in table
    assert "standard deviation over n = 4 seeds" in table
    assert "leads" not in table


def test_the_table_as_data_has_whole_numbers():
    report = seedtui.analyse(models(**THREE))
    rows = json.loads(report.render("json", table=True))["rows"]
    assert [row["score sd"] for row in rows] == pytest.approx(np.std([*THREE.values()], 1, ddof=1))
    frame = pd.read_csv(io.StringIO(report.render("csv", table=True)))
    assert frame["score standing"].tolist() == ["may be best", "may be best", "behind"]


def test_a_model_on_a_task_keeps_its_released_name_beside_its_parts():
    report = seedtui.analyse(scores_of(task=[*"xxxxyyyy"], model=[*"aabb"] * 2, score=range(8)))
    parts = {"model": "a on x", "task": "x", "model_name": "a", "family": "a"}
    data = report.to_dict()
    frames = report.summaries, report.over_draws, pd.read_csv(io.StringIO(report.render("csv")))
    records = data["summaries"][0], data["rankings"][0]["places"][1], *(f.iloc[0] for f in frames)
    assert [{name: record[name] for name in parts} for record in records] == [parts] * 5
    finding = next(it for it in data["findings"] if it["task"] == "y")
    assert (finding["models"], finding["model_names"]) == (["a on y", "b on y"], ["a", "b"])


def test_the_public_report_gives_frames():
    report = seedtui.analyse(seedtui.analyse("thornbury"), without_seeds=[8])
    assert set(report.summaries.n) == {19}
    assert set(report.summaries.method) == {"studentised"}
    assert (len(report.findings), len(report.effects), len(report.over_draws)) == (5, 25, 3)
    assert report._repr_markdown_().startswith("## thornbury")
    with pytest.raises(seedtui.SeedtuiError, match="no draw '9'"):
        seedtui.analyse(report, without_draws=[9])


def test_a_papers_table_has_the_digits_percentages_and_names_that_were_asked_for(cli, tmp_path):
    rows = {"model": ["a, lr=0.1"] * 3 + ["b"] * 3, "seed": [1, 2, 3] * 2}
    rows |= {"acc": [0.8, 0.81, 0.82, 0.5, 0.52, 0.54], "loss": [0.2, 0.21, 0.22, 0.7, 0.8, 0.9]}
    pd.DataFrame(rows).to_csv(tmp_path / "r.csv", index=False)
    asked = "--percent", "--digits", "1", "--rename", "a, lr=0.1=Ours, k=2", "--rename", "acc=Top-1"
    table = cli("report", "r.csv", "--table", "--format", "markdown", *asked).out
    assert "|  | Top-1 ↑ (%) | loss ↓ |" in table
    assert "| Ours, k=2 | **81.0 ± 1.0** | **0.210 ± 0.010** |" in table
    assert "paired t" in table
    for wrong, fix in [
        (["--table", "--rename", "c=d"], "'a, lr=0.1'; 'b'"),
        (["--table", "--rename", "b=a, lr=0.1"], "would give two the name"),
        (["--table", "--percent", "--metric", "loss"], "needs a share"),
        (["--digits", "2"], "Add --table"),
    ]:
        ended = cli("report", "r.csv", *wrong)
        assert (ended.status, fix in ended.err) == (2, True)


def test_a_wide_table_is_one_float_with_a_label_and_the_split():
    table = seedtui.analyse("umap-chembl").render("latex", table=True)
    assert (table.count(r"\begin{table}"), table.count(r"\begin{tabular}") > 1) == (1, True)
    assert r"\label{tab:umap-chembl-" in table
    assert "UMAP and KMeans split" in table


def test_a_table_of_tasks_ends_with_the_normalised_iqm():
    examples = Path(__file__).parents[2] / "examples"
    scores = seedtui.load(examples / "games.csv", normalise=str(examples / "games_scales.csv"))
    runs = scores.table.astype({"task": str}).merge(pd.read_csv(examples / "games_scales.csv"))
    scaled = (runs["return"] - runs.low) / (runs.high - runs.low)
    iqms = scaled.groupby(runs.model_name, observed=True).agg(stats.trim_mean, 0.25)
    row = "| IQM, normalised | **{sac:.3f}** | {ppo:.3f} | {dqn:.3f} |".format(**iqms)
    assert row in seedtui.analyse(scores).render("markdown", table=True)
