"""What an analysis assumed, left out or cannot see."""

from collections.abc import Iterator, Sequence

import pandas as pd
from scipy import special

from seedtui.analysis import comparisons
from seedtui.analysis.digits import percent
from seedtui.analysis.finding import Finding
from seedtui.analysis.layout import Layout
from seedtui.analysis.metric_pairs import MOST_MODELS
from seedtui.analysis.multiplicity import MOST_FOR_ALL_PAIRS, MOST_RIVALS
from seedtui.analysis.options import Options
from seedtui.analysis.student import ALPHA
from seedtui.data.design import ASSUMED_TEST_SHARE, Axis
from seedtui.data.notes import Note, caution, remark
from seedtui.data.scores import FAILED, MISSING, MODEL, SEED, STATUS
from seedtui.wording import counted, listed


def remarks(
    layout: Layout, trials: pd.DataFrame, findings: Sequence[Finding], options: Options
) -> Iterator[Note]:
    compared = [finding.comparison for finding in findings if finding.comparison]
    yield from _guesses(layout, findings)
    yield from _assumed_share(layout)
    if options.what_if:
        yield remark("what_if", f"What if: computed {options.what_if}.")
    if seeds := comparisons.unpartnered(compared):
        yield remark(
            "unpartnered",
            f"Left out of paired comparisons where only one of the models has a score: {seeds}.",
        )
    if compared and not layout.design.pairing:
        yield from _why_unpaired(layout)
    yield from _limits(layout, options)
    if options.margin and compared:
        yield from _reach_of_margin(layout)
    if layout.design.seed_ids != "folds" and (trials[STATUS] == FAILED).any():
        yield from _rate_of_failure(trials)


def failure_rate(failed: int, n: int) -> tuple[float, float]:
    """Clopper and Pearson's interval."""
    high = special.betaincinv(failed + 1, n - failed, 1 - ALPHA / 2) if failed < n else 1
    return float(special.betaincinv(failed, n - failed + 1, ALPHA / 2)), float(high)


def _rate_of_failure(trials: pd.DataFrame) -> Iterator[Note]:
    """Of the model whose seeds failed most often."""
    tried = trials[[MODEL, SEED]].assign(failed=trials[STATUS] == FAILED)[trials[STATUS] != MISSING]
    seeds = tried.groupby([MODEL, SEED], observed=True)["failed"].any()
    models = seeds.groupby(level=MODEL, observed=True).agg(["sum", "size", "mean"])
    worst = models.sort_values("mean", ascending=False, kind="stable")
    failed, n = int(worst["sum"].iloc[0]), int(worst["size"].iloc[0])
    low, high = map(percent, failure_rate(failed, n))
    of_model = f" of {worst.index[0]}" if len(models) > 1 else ""
    text = (
        f"{failed:,} of {counted(n, 'seed')}{of_model} failed: the rate could be {low} to {high}."
    )
    yield remark("failure_rate", text)


def _why_unpaired(layout: Layout) -> Iterator[Note]:
    design = layout.design
    if len(set(design.splits.values())) > 1:
        yield caution(
            "other_splits",
            "The runs were tested on different splits, so they are not paired. To share the "
            "splits, sweep one again with --splits-from RUN.",
        )
    elif design.seed_ids in ("places", "repeats") and layout.cells.sizes.max() > 1:
        yield remark(
            "unpaired",
            "No seed was recorded, so the models' runs are not paired. If they share their seeds "
            "in order, add --pairing paired.",
        )


def _assumed_share(layout: Layout) -> Iterator[Note]:
    design = layout.design
    axis: Axis = "draw" if len(layout.draws) > 1 else "seed"
    if axis in design.resplit_by and design.test_share is None:
        yield remark(
            "assumed_share",
            f"The {'draw' if axis == 'draw' else design.repeat}s are taken for splits of one data "
            f"set that test on {percent(ASSUMED_TEST_SHARE)} of it. To correct that, open the "
            "results with --test-share SHARE, or 0 if each has fresh data.",
        )


def _guesses(layout: Layout, findings: Sequence[Finding]) -> Iterator[Note]:
    judged = {finding.metrics[0] for finding in findings}
    guessed = [m.name for m in layout.roles.metrics if m.direction_is_guess and m.name in judged]
    if guessed:
        yield remark(
            "guessed_direction",
            f"Which end of {listed(guessed, 3)} is wanted is unknown, so the higher leads. "
            "Say it with --higher-is-better or --lower-is-better METRIC.",
        )


def _reach_of_margin(layout: Layout) -> Iterator[Note]:
    reached = comparisons.in_leading_unit(layout)
    if others := [name for name in layout.compared_on if name not in reached]:
        yield remark(
            "reach_of_margin",
            f"The margin applies to {listed(reached)}, and not to {listed(others)}, whose unit "
            "may differ. To apply it to another metric, choose that one with --metric.",
        )


def _limits(layout: Layout, options: Options) -> Iterator[Note]:
    if len(layout.models) > MOST_MODELS and layout.roles.pairs:
        yield remark(
            "many_models",
            f"Held-out and shifted scores are set against each other for the first {MOST_MODELS} "
            f"of {len(layout.models):,} models. Choose others with --where.",
        )
    most = max(map(len, layout.tasks.values()), default=0)
    if options.baseline is not None:
        if most > comparisons.MOST_FOR_BASELINE + 1:
            yield remark(
                "many_rivals",
                f"The baseline meets only the first {comparisons.MOST_FOR_BASELINE} models. "
                "Each p allows for them all.",
            )
    elif most > MOST_FOR_ALL_PAIRS and layout.cells.rows > len(layout.models):
        yield remark(
            "many_rivals",
            f"With more than {MOST_FOR_ALL_PAIRS} models, only the leader is compared, "
            f"with up to {MOST_RIVALS} others. Its p allows for every pair.",
        )
