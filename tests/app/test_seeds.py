import re
from dataclasses import replace

import numpy as np
import pytest

from seedtui.loading import load
from seedtui.readers import roles_from_names
from tests.app.driving import LARGE, SMALL, exploring, scores_of


def uneven():
    """Seed 10 failed in draw 1, and draw 2 lacks seed 9."""
    return scores_of(
        roles=replace(roles_from_names(["held_out", "shifted"]), facts=("log",), pinned="2"),
        draw=[1, 1, 1, 1, 2, 2, 2, 3, 3, 3, 3],
        seed=[2, 9, 10, 100, 2, 10, 100, 2, 9, 10, 100],
        held_out=[9, 100, None, 20, 3, 2, 1, 4, 1, 3, 2],
        shifted=[-0.89, 0.7, None, 0.8, 0.1, 0.3, 0.2, 0.4, 0.3, 0.2, 0.1],
        status=["finished"] * 2 + ["failed"] + ["finished"] * 8,
        reason=[None] * 2 + ["exit status 3 [/oops]"] + [None] * 8,
        log=[None] * 2 + ["Traceback\n\x1b[31mKeyError: [b]"] + [None] * 8,
    )


async def on_seeds(user):
    await user.go_to("seeds")
    await user.press("[", "[", "[", "[", "S", "g")
    await user.see("Seeds: draw 1")


async def test_the_draws_give_the_published_table():
    async with exploring("thornbury") as user:
        await user.press("f", "enter")
        assert [row[2:6] for row in user.rows("parts")] == [
            ["0.0190", "0.0515", "2.71", "−0.89"],
            ["0.0080", "0.0380", "4.75", "+0.03"],
            ["0.0115", "0.0460", "4.00", "−0.87"],
            ["0.0030", "0.0340", "11.33", "+0.09"],
            ["0.0160", "0.0480", "3.00", "−0.75"],
        ]


@pytest.mark.parametrize("size", [SMALL, LARGE], ids=["small", "large"])
async def test_held_out_and_shifted_strips_share_a_scale(size):
    async with exploring("thornbury", size) as user:
        await on_seeds(user)
        await user.turn_to_picture("Ranges")
        for ratio in (2.71, 4.75, 4.00, 11.33, 3.00):
            brackets = [re.search("└.*┘", line) for line in user.pane("picture")]
            held_out, shifted, *_ = (len(found[0]) - 1 for found in brackets if found)
            assert held_out == pytest.approx(shifted / ratio, abs=1)
            assert "same scale" in user.text
            await user.press("]")


async def test_numbers_sort_as_numbers_with_the_failed_trial_last_both_ways():
    async with exploring(uneven()) as user:
        await on_seeds(user)
        assert user.column("seeds") == ["2", "9", "10", "100"]
        await user.press("h", "s")
        assert user.column("seeds") == ["2", "100", "9", "10"]
        await user.press("s")
        assert user.column("seeds") == ["9", "100", "2", "10"]
        await user.press("h", "s", "s")
        assert user.column("seeds") == ["100", "10", "9", "2"]
        await user.press("S")
        assert user.column("seeds") == ["2", "9", "10", "100"]


async def test_the_sort_and_the_seed_survive_a_draw_that_lacks_the_seed():
    async with exploring(uneven()) as user:
        await on_seeds(user)
        await user.press("j", "s", "]")
        assert user.column("seeds") == ["2", "100", "10"]
        await user.press("]")
        assert user.column("seeds") == ["100", "10", "9", "2"]
        assert user.selected("seeds") == "9"


async def test_the_lowest_the_highest_the_pinned_and_the_failed_are_named():
    async with exploring(uneven(), LARGE) as user:
        await on_seeds(user)
        notes = [" ".join(cell for cell in row if cell[0].isalpha()) for row in user.rows("seeds")]
        assert notes == ["pinned, lowest", "", "failed", "highest"]


async def test_a_seeds_detail_gives_its_ranks_and_why_it_failed():
    async with exploring(uneven()) as user:
        await on_seeds(user)
        await user.press("j", "j")
        await user.see("Failed: exit status 3 [/oops]")
        await user.press("enter")
        await user.see("Traceback \\x1b[31mKeyError: [b]", "1 of 3 in draw 2 3 of 4 in draw 3")
        await user.press("]")
        await user.see("seed 10 scores 0.3000 and ranks 1 of 3")


async def test_the_filter_takes_a_comparison_or_text_and_keeps_across_draws():
    async with exploring(uneven()) as user:
        await on_seeds(user)
        await user.type("/shifted < 0.25")
        assert user.column("seeds") == ["2"]
        await user.press("enter", "]")
        assert user.column("seeds") == ["2", "100"]
        await user.press("escape", "[", "/", *"fail", "enter")
        assert user.column("seeds") == ["10"]
        await user.press("/", "ctrl+u", *"speed > 1")
        await user.see("No one column is called 'speed'")
        await user.press("ctrl+u", "[", "escape")
        assert len(user.rows("seeds")) == 4


async def test_the_selected_seed_outlasts_a_filter_that_hid_it_while_being_typed():
    async with exploring("thornbury") as user:
        await user.press("enter", "enter", "S", "/", *"reliance < 0.9", "enter")
        assert (user.column("seeds")[0], user.selected("seeds")) == ("4", "8")
        await user.press("/", *" and seed > 9", "escape")
        await user.see("seed 8 ◆")


async def test_the_mouse_sorts_selects_opens_and_changes_tab():
    async with exploring("thornbury", LARGE) as user:
        await user.click("effect")
        assert user.column("parts")[:5] == ["1", "3", "5", "2", "4"]
        await user.click("effect")
        assert user.column("parts")[:5] == ["4", "2", "5", "3", "1"]
        await user.click("−0.96 to")
        await user.see("Seeds: draw 1")
        await user.click("0.9475   0.7890", times=2)
        await user.see("Seed 2: draw 1")
        await user.click("Notes")
        await user.see("Methods")
        await user.click("help")
        await user.see("Keys")


async def test_the_scrollbar_can_be_dragged():
    async with exploring("thornbury-200", LARGE) as user:
        await user.settle()
        region = user.app.screen.query_one("#parts").region
        await user.pilot.click(offset=(region.right - 1, region.bottom - 2))
        assert user.column("parts")[-2] == load("thornbury-200").draws[-1]


async def test_metrics_and_models_are_chosen_by_name():
    async with exploring("umap-chembl", LARGE) as user:
        await user.press("m", *"rid", "enter")
        await user.see("Seeds: ridge")
        await user.press("c", "tab", *"rmse", "tab", "enter")
        await user.see(lambda user: "Spearman" not in user.text)
        assert user.pane("seeds")[1].count("RMSE") == 2 and "Test r" not in user.pane("seeds")[1]


async def test_a_column_beyond_the_edge_scrolls_into_view():
    metrics = {f"acc_task_{n}": np.arange(5) * (n + 1) / 1000 for n in range(38)}
    async with exploring(scores_of(list(metrics), seed=range(5), **metrics)) as user:
        await user.go_to("seeds")
        assert "acc_task_37" not in user.pane("seeds")[1]
        await user.press(*"l" * 38, "s", "s")
        assert "acc_task_37↓" in user.pane("seeds")[1]
        assert user.column("seeds") == [*"43210"]


async def test_a_hundred_thousand_seeds_are_sorted_filtered_and_ranked():
    shifted = np.random.default_rng(0).permutation(100_000) / 1e5
    scores = scores_of(seed=range(100_000), held_out=1 - shifted / 9, shifted=shifted)
    async with exploring(scores) as user:
        await user.go_to("seeds")
        await user.press("S", "s", "G")
        assert user.selected("seeds") == str(shifted.argmax())
        await user.press("/", *"shifted<.0005", "enter", "g")
        await user.see("50 of 100,000")
        await user.press("enter")
        await user.see("ranks 100,000 of 100,000")
