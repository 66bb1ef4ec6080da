"""The range sentence: a mean, and how far apart the seeds behind it lie."""

from seedtui.analysis.digits import counted, named, number
from seedtui.analysis.records import Overall


def range_sentence(overall: Overall, words: str, decimals: int, *, one_draw: bool) -> str:
    """As in "0.949 held out, 20 seeds inside 0.0190", naming the widest of several draws."""
    if overall.mean is None:
        return f"{words}: no score"
    spread = overall.widest_spread
    # The mean's last digit is dropped only where the spread leaves it no meaning.
    coarser = decimals > 2 and bool(spread and spread >= 10.0 ** (2 - decimals))
    text = f"{number(overall.mean, decimals - coarser)} {words}"
    seeds = counted(overall.widest_n, "seed")
    if spread is None:
        return f"{text}, {seeds}" + ("" if one_draw else " a draw")
    if spread == 0:
        return f"{text}, {seeds}, no variation" + ("" if one_draw else " within a draw")
    where = "" if one_draw else f"{named('draw', overall.widest_draw or '')}, the widest; "
    sd = number(overall.widest_sd, decimals)
    return f"{text}, {seeds} inside {number(spread, decimals)} ({where}SD {sd})"
