"""What the page, the JSON, `check` and the explorer say once items count."""

import asyncio
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import seedtui
from tests.app.driving import exploring


def report(table, **options):
    found = seedtui.analyse(seedtui.load(table, **options))
    return " ".join(str(found).split()), found.to_dict()


@pytest.fixture
def lucky(answers):
    """Every seed of a model answers almost alike, and B is right on a few more questions."""
    rng = np.random.default_rng(3)
    is_right = np.repeat(rng.permuted(np.arange(60) < [[30], [36]], axis=1)[:, None], 5, axis=1)
    is_right[:, range(5), range(5)] ^= True
    return answers.assign(acc=is_right.ravel() * 1)


def test_a_lead_that_every_seed_shares_may_be_the_items_luck(lucky):
    by_seed = lucky.groupby(["model", "seed"]).acc.mean().reset_index()
    assert "B is best" in report(by_seed)[0]
    page, data = report(lucky)
    assert "these seeds and items cannot tell" in page
    assert "Add items" in page
    assert data["findings"][0]["verdict"] == "unsettled"


def test_lucky_seeds_ask_for_more_seeds(answers):
    page, _ = report(answers.assign(acc=answers.acc / 100 + (answers.index // 60 % 3) / 4))
    assert "Add seeds" in page


def test_one_seed_is_enough_and_speaks_of_checkpoints(answers):
    table = answers.query("seed == 0")
    page, data = report(table)
    assert "B is best on acc" in page
    assert "for these checkpoints on items like these" in page
    first = data["items"][0]
    assert first["standard_error"] == pytest.approx(stats.sem(table.acc[:60]))
    assert "for this checkpoint" in report(table[:60])[0]


def test_the_json_has_items_beside_the_seeds_summaries(answers):
    data = report(answers)[1]
    own = answers.query("model == 'A'").groupby("doc_id").acc
    first = data["items"][0]
    assert (first["model"], first["items"], first["seeds"], data["summaries"][0]["n"]) == (
        "A",
        60,
        5,
        5,
    )
    assert first["pass_at_k"][::4] == pytest.approx([first["mean"], own.max().mean()])
    assert first["pass_all_k"][4] == pytest.approx(own.min().mean())
    (seeds,) = (it for it in data["disagreement"] if it["model"] == "A")
    assert seeds["contested"] == (own.nunique() > 1).mean()
    assert seeds["joint_interval"] == pytest.approx(first["interval"])


def test_clusters_widen_the_interval_of_items_that_are_copies(answers):
    copies = pd.concat(
        answers.assign(doc_id=answers.doc_id + 60 * it, page=answers.doc_id) for it in range(4)
    )
    errors = [
        report(table, **options)[1]["findings"][0]["standard_error"]
        for table, options in [(answers, {}), (copies, {"cluster_col": "page"})]
    ]
    assert errors[1] == pytest.approx(errors[0], rel=0.05)


def test_a_model_gains_nothing_by_lacking_the_hard_items(answers):
    ease = answers.groupby("doc_id").acc.transform("mean")
    table = answers[(answers.model == "B") | (ease > 0.7)].iloc[1:]
    page, data = report(table)
    shared = table[table.doc_id.isin(table.doc_id[table.model == "A"])]
    means = shared.groupby(["model", "doc_id"]).acc.mean().groupby("model").mean()
    assert data["summaries"][0]["mean"] > data["summaries"][1]["mean"]
    assert data["findings"][0]["estimate"] == pytest.approx(means["A"] - means["B"])
    assert data["rankings"][0]["places"][0]["model"] == "B"
    assert f"A lacks {60 - shared.doc_id.nunique()} of 60 items" in page
    assert "Not every seed scored 1 item of A" in page


def test_the_items_luck_counts_over_all_tasks(lucky):
    table = pd.concat(lucky.assign(task=name) for name in ("arc", "piqa", "copa"))
    by_seed = table.groupby(["task", "model", "seed"]).acc.mean().reset_index()
    verdicts = [
        next(it["verdict"] for it in report(own)[1]["findings"] if it["across"] == "tasks")
        for own in (by_seed, table)
    ]
    assert verdicts == ["holds", "unsettled"]


def test_items_of_an_earlier_step_are_not_taken_for_the_last_ones(answers):
    table = pd.concat([answers.assign(step=100, acc=1 - answers.acc), answers.assign(step=200)])
    assert report(table)[1]["items"] == report(answers)[1]["items"]
    assert report(table, at=100)[1]["items"] == []


def test_the_gate_and_claims_count_the_items(cli, lucky, answers):
    lucky.to_csv("lucky.csv", index=False)
    ended = cli("check", "lucky.csv", "--baseline", "A", "--margin", 0.01)
    assert ended.status == 1
    assert "more test items would tell" in " ".join(ended.out.split())
    for name, own in answers.query("seed == 0").groupby("model"):
        own[["doc_id", "acc"]].to_csv(f"{name}.csv", index=False)
    ended = cli("check", "A.csv", "B.csv", "--baseline", "A.csv", "--margin", 0.01)
    assert (ended.status, "these checkpoints" in " ".join(ended.out.split())) == (0, True)
    answers.query("seed == 0").to_csv("one.csv", index=False)
    assert cli("check", "one.csv", "--claim", "difference(B, A) > 0.01").status == 0
    assert "crosses" in cli("check", "lucky.csv", "--claim", "difference(B, A) > 0").out


def test_a_program_reports_its_items_through_scores(cli, tmp_path, risks):
    for (model, seed), own in risks.query("seed < 2").groupby(["model", "seed"]):
        shuffled = own[["doc_id", "label", "prob"]].sample(frac=1, random_state=seed)
        shuffled.to_csv(f"{model}{seed}.csv", index=False)
    program = sys.executable, "-c", "import shutil; shutil.copy('{model}{seed}.csv', '{out}/a.csv')"
    options = "--model A --model B --seeds 0,1 --scores {out}/a.csv --out run --"
    assert cli("run", "command", *options.split(), *program).status == 0
    ran, read = (
        {
            (it["model"], it["metric"]): pytest.approx(it["interval"])
            for it in report(own)[1]["items"]
        }
        for own in (tmp_path / "run", risks.query("seed < 2"))
    )
    assert (len(ran), ran) == (10, {key: it.expected for key, it in read.items()})
    assert len(list((tmp_path / "run/arrays").glob("items-*"))) == 1


def test_the_items_tab_lists_what_one_model_gets_and_another_misses(answers):
    by_model = answers.groupby(["doc_id", "model"]).acc.mean().unstack()
    missed = by_model.index[by_model.B < by_model.A]
    table = answers.assign(question="Why is " + answers.doc_id.astype(str) + " so?")

    async def explore():
        async with exploring(seedtui.load(table)) as user:
            await user.open_tab("Items")
            await user.see("the seeds disagree", "Why is")
            await user.press("p")
            await user.see("differs from A", f"and A on {len(missed)}")
            await user.press("/")
            await user.type("difference < 0")
            await user.press("enter")
            assert sorted(map(int, user.column("items"))) == missed.tolist()

    asyncio.run(explore())


def test_a_mean_has_one_interval_wherever_it_is_shown(answers):
    found = seedtui.analyse(answers.query("model == 'A'"))
    data = found.to_dict()
    ours, of_seeds = (f"{data[it][0]['interval'][0]:.4f} to" for it in ("items", "summaries"))
    page = found.render(full=True)
    assert (page.count(ours) >= 4, of_seeds in page) == (True, False)
