"""The keys, and what the words on the screen mean."""

from collections.abc import Mapping, Sequence

from textual.app import ComposeResult
from textual.containers import Container

from seedtui.app import keys
from seedtui.app.drawing.lines import Drawing, Line, cells_in, fit, ink, wrap
from seedtui.app.drawing.styles import ACCENT, STRONG
from seedtui.app.keys import Cue
from seedtui.app.screens.full_screen import FullScreen
from seedtui.app.widgets.pane import Picture

_MOVING = {
    "↑ ↓ ← →": "Move between rows and columns; k j h l do the same",
    "pgup pgdn": "Move by a page; also ctrl+b ctrl+f. g and G go to the ends",
    "enter  esc": "Go on to the next pane; clear the filter or go back",
    "digits  tab": "Go to a tab; go round the panes",
}
WORDS = {
    "Scores": {
        "spread": "Highest minus lowest score among one draw's seeds. It grows with their number.",
        "ratio": "The shifted spread over the held-out spread.",
        "reliance": "How many predictions flip when a single input is changed, as a share.",
        "underspecified": "Seeds that look alike held out part ways when shifted: the ratio holds "
        "above 1, so the held-out score cannot tell you which model you got.",
        "held out": "A score on data like the training data.",
        "shifted": "A score on data from somewhere else.",
        "seed": "The number that should not matter. It sets weights, order or a split.",
        "draw": "A fresh or resampled set of data, on which every seed is run.",
        "task": "A data set, game or environment. Different tasks' scores are never compared.",
        "IQM": "The mean of the middle half of all runs on all tasks, on one scale.",
        "may be best": "These seeds or draws cannot tell it from the model with the best mean.",
        "trial": "One model on one draw with one seed.",
        "pinned": "The seed that you would have reported.",
    },
    "Findings": {
        "effect": "What a finding measures in one draw. The line through it is its 95% interval.",
        "!": "The sign changes: one draw points one way and another the other. Chance does that "
        "often, so read the verdict too.",
        "hangs on": "Without this one seed, the effect halves or changes sign.",
        "gap": "Mean held-out score minus mean shifted score.",
        "selection": "What you gain when shifted by picking the seed that is best held out.",
        "Holm p": "A p-value that allows for the number of model comparisons.",
    },
    "Verdicts": {
        "holds": "The same sign in each of three or more draws, and the interval of their average "
        "excludes no effect. With one draw, gaps and differences are judged across seeds.",
        "on average": "That interval excludes no effect, but not every draw agrees.",
        "reverses": "Clearly positive in one draw and clearly negative in another.",
        "unsettled": "These draws cannot tell. More might.",
        "one draw": "Seen in a single draw, so it is not yet a finding.",
        "undefined": "No draw has an effect: the scores are constant, or the seeds too few.",
    },
    "Marks": {
        "◆ P": "The selected seed, and the pinned one. In a forest plot, ◆ is the average.",
        "● 3": "One seed, and three in the same place.",
        "░ ×": "Around a curve, its 95% interval. On it, where a seed diverged.",
        "▼ ▲": "The lowest and the highest score of a column.",
    },
}


class HelpScreen(FullScreen[None]):
    def __init__(self) -> None:
        super().__init__()
        self._keys, self._words = Picture("keys"), Picture("glossary")

    def body(self) -> ComposeResult:
        yield Container(self._keys, self._words)

    def cues(self) -> Sequence[Cue]:
        return [Cue("↑↓", "scroll", "down"), Cue("tab", "keys or words"), keys.BACK]

    def on_mount(self) -> None:
        self.title_bar.show("Help", "The mouse works too: click, double-click, and scroll.")
        groups = {
            name: [(key.shown, key.words) for key in own] for name, own in keys.GROUPS.items()
        }
        self._keys.show("Keys", _glossary({"Moving": list(_MOVING.items()), **groups}))
        self._words.show(
            "Words", _glossary({name: list(own.items()) for name, own in WORDS.items()})
        )
        self.activate(self._keys)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "filter"

    def go_back(self) -> None:
        self.dismiss()


def _glossary(groups: Mapping[str, Sequence[tuple[str, str]]]) -> Drawing:
    def draw(width: int, height: int) -> list[Line]:
        lines: list[Line] = []
        margin = max(cells_in(term) for entries in groups.values() for term, _ in entries) + 2
        for heading, entries in groups.items():
            lines += [[], [ink(heading, STRONG)]]
            for term, meaning in entries:
                for at, line in enumerate(wrap(meaning, width - margin)):
                    lines.append([*fit([] if at else [ink(term, ACCENT)], margin), *line])
        return lines[1:]

    return draw
