"""The first screen: its lists, how they follow one another, and what if."""

import re
from pathlib import Path

import numpy as np
import pytest

from seedtui.analysis import analyse
from seedtui.data.roles import Metric, Roles
from seedtui.loading import load
from tests.app.driving import LARGE, SMALL, exploring, scores_of

EXAMPLE = Path(__file__).parents[2] / "examples" / "results.csv"
both_sizes = pytest.mark.parametrize("size", [SMALL, LARGE], ids=["small", "large"])


def on_screen(user):
    return [pane.id for pane in user.app.screen.panes()]


def numbers(cells):
    return [float(cell.replace("−", "-")) for cell in cells]


@pytest.mark.parametrize("source", [EXAMPLE, "thornbury", "umap-chembl"])
async def test_the_first_screen_begins_with_the_pages_answer(cli, source):
    answer = cli("report", source, "--interval", "t").out.split("\n\n")[1]
    answer = answer.partition("\nAveraging")[0].split()  # The explorer draws that as a picture.
    async with exploring(source, (120, 36)) as user:
        assert " ".join(answer) in " ".join(" ".join(user.pane("answer")).split())
        assert on_screen(user) == ["answer", "first", "parts", "words", "seeds", "picture"]


async def test_the_first_screen_holds_the_change_of_sign_and_the_seed_behind_it():
    async with exploring("thornbury", LARGE) as user:
        assert [row[0] == "!" for row in user.rows("first")] == [True, True, False, False, False]
        assert user.column("parts", 1)[:5] == ["−0.89", "+0.03", "−0.87", "+0.09", "−0.75"]
        assert (user.selected("parts"), user.selected("seeds")) == ("4", "8")
        assert "seed 8" in user.pane("parts")[5] and "seed 8 ◆" in "".join(user.pane("picture"))


async def test_moving_in_one_pane_moves_the_others():
    table = load("thornbury").table.set_index(["draw", "seed"])
    async with exploring("thornbury", LARGE) as user:
        await user.press("j", "j")
        means = table.groupby("draw", observed=True)[["held_out", "shifted"]].mean()
        gaps = (means.held_out - means.shifted).tolist()
        assert numbers(user.column("parts", 1)[:5]) == pytest.approx(gaps, abs=1e-4)
        await user.press("enter", "G")
        best = table.shifted["5"].nlargest(10).tolist()
        assert numbers(user.column("seeds", 2)[:10]) == pytest.approx(best)
        await user.press("enter", "G")
        assert f"◆ seed {table.shifted['5'].idxmin()}" in user.pane("picture")[0]


async def test_on_a_small_screen_the_panes_come_one_behind_the_other():
    async with exploring("thornbury") as user:
        pages = [on_screen(user)]
        for _ in range(3):
            await user.press("enter")
            pages.append(on_screen(user))
        assert [page[0] for page in pages] == ["answer", "parts", "seeds", "picture"]
        await user.see("Seed 8: draw 4")
        for page in pages[-2::-1]:
            await user.press("escape")
            assert on_screen(user) == page


@both_sizes
async def test_each_effect_lies_on_its_side_of_the_zero_line(size):
    async with exploring("thornbury", size) as user:
        await user.press("enter")
        heading, *rows = user.pane("parts")[1:8]
        zero = heading.index(" 0 ") + 1
        assert all(row[zero] in "│┼╪●" for row in rows)
        assert [row.index("●") < zero for row in rows[:5]] == [True, False, True, False, True]
        assert [row[zero] == "│" for row in rows] == [True, False, True, False, True, False]


async def test_a_ratio_is_plotted_against_one():
    async with exploring("thornbury") as user:
        await user.press("j", "j", "j", "enter")
        await user.see("average 4.45")
        heading, *rows = user.pane("parts")[1:]
        assert all(row.index("│") == heading.index(" 1 ") + 1 < row.index("●") for row in rows[:5])


async def test_x_on_the_row_that_hangs_on_a_seed_leaves_out_that_seed():
    table = load("thornbury").table
    without = analyse(load(table[table["seed"] != "8"].drop(columns=["status", "reason"])))
    (expected,) = (
        f for f in without.findings if f.key[:2] == ("correlation", ("held_out", "shifted"))
    )
    async with exploring("thornbury", LARGE) as user:
        await user.press("enter", "k", "k")
        await user.see("x without seed 8")
        await user.press("x")
        await user.see("What if: without seed 8. Sign", "u undoes it", "5 draws × 19 seeds")
        assert [row[0] for row in user.rows("seeds") if "left" in row] == ["8"]
        shown = numbers(user.column("parts", 1)[:5])
        assert shown == pytest.approx(expected.effects.estimate, abs=0.005)
        assert f"{expected.estimate:.2f} -0.62".replace("-", "−") in user.words
        await user.press("u")
        await user.see("5 draws × 20 seeds", lambda user: "What if" not in user.text)


async def test_leaving_out_the_positive_draws_removes_the_flag_and_can_be_undone():
    async with exploring("thornbury") as user:
        await user.press("enter", "X", "k", "k", "X")
        await user.see("without draws 2 and 4. Sign changes: 0 (was 2)")
        await user.settle()
        assert "change sign" not in user.lines[0]
        assert [row[0] for row in user.rows("parts") if "left" in row] == ["2", "4"]
        await user.press("X")
        await user.see("without draw 4. Sign changes: 2")


async def test_everything_can_be_left_out():
    scores = scores_of(
        draw=[1, 1, 2, 2], seed=[1, 2, 1, 2], held_out=[1, 2, 3, 5], shifted=[2, 1, 1, 4]
    )
    async with exploring(scores, LARGE) as user:
        await user.press("[", "X", "]", "X")
        await user.see("without draws 1 and 2. Sign", "No trials")
        await user.press(*["f", "j", "enter", "p", "enter", "y"] * 3, "2", "u")
        await user.see("4 trials")


async def test_models_are_listed_with_their_comparison_and_their_seeds():
    scores = scores_of(
        ["acc"], model=[*"AAABBBCCC"], seed=[1, 2, 3] * 3, acc=[1, 2, 3, 2, 4, 6, 0, 0, 1]
    )
    async with exploring(scores, LARGE) as user:
        assert user.column("first") == [*"BAC"]
        assert numbers(user.column("parts", 1)) == [3, 2, 1, 2]
        assert numbers(user.column("seeds", 1)) == [6, 4, 2]
        await user.press("G")
        assert numbers(user.column("parts", 1)[:3]) == [5, 4, 2]
        assert numbers(user.column("seeds", 1)) == [1, 0, 0]
        await user.press("f")
        assert len(user.rows("first")) == 3 and "Findings" in user.pane("first")[0]


async def test_the_column_under_the_cursor_is_the_one_compared():
    async with exploring(EXAMPLE, LARGE) as user:
        await user.press("l")
        assert "ood_acc" in user.pane("parts")[0] and "ood_acc" in user.pane("picture")[0]


@both_sizes
async def test_a_name_is_cut_only_for_want_of_room_and_keeps_what_tells_it_apart(size):
    shared = "hidden=64, layers=3, optimiser=adamw, batch=32"
    names = [f"{shared}, lr={lr}, dropout=0" for lr in (0.1, 0.01)]
    metrics = {f"acc_{n}": [6, 7, 9, 1, 3, 2] for n in range(6)}
    scores = scores_of(list(metrics), model=np.repeat(names, 3), seed=[1, 2, 3] * 2, **metrics)
    async with exploring(scores, (size[0] + 20 * (size == LARGE), size[1])) as user:
        first, second = user.pane("first")[2:4]
    assert re.search(r"lr=0\.1\b", first) and "lr=0.01" in second
    assert (names[1] in second) == (size == LARGE)


async def test_a_digit_means_one_tab_on_every_input():
    async with exploring("umap-chembl") as user:
        await user.press("3")
        await user.see("These results have no curves")
        await user.press("5")
        await user.see("adjusted Rand")
        await user.press("escape")
        await user.see("Models")


async def test_where_the_better_end_is_a_guess_nothing_is_called_better():
    scores = scores_of(
        roles=Roles((Metric("zeta", direction_is_guess=True),)),
        model=[*"AAAABBBB"], seed=[1, 2, 3, 4] * 2, zeta=[6, 7, 9, 8, 1, 3, 2, 2],
    )  # fmt: skip
    seen = ""
    async with exploring(scores, LARGE) as user:
        for key in "fpfpfpp":
            await user.press(key)
            seen += user.words
    assert "highest" in seen and not re.findall(r".{30}\b(?:best|better|worse)\b.{30}", seen)
