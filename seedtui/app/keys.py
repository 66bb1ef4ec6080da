"""Every key, once: the bindings, the help and the command palette are all made from these."""

from typing import NamedTuple

from textual.binding import Binding, BindingType


class Key(NamedTuple):
    keys: str
    shown: str
    action: str
    words: str


class Hint(NamedTuple):
    """What the key bar shows. A click presses `key`."""

    shown: str
    words: str
    key: str = ""


def bindings(*keys: Key) -> list[BindingType]:
    """With priority, so that keys which arrive together over a slow line act in their order."""
    return [
        Binding(key.keys, key.action, key.words, key_display=key.shown, priority=True)
        for key in keys
    ]


MOVING = (
    Key("up,k", "↑ k", "move(-1)", "Move up"),
    Key("down,j", "↓ j", "move(1)", "Move down"),
    Key("left,h", "← h", "across(-1)", "Go to the column on the left"),
    Key("right,l", "→ l", "across(1)", "Go to the column on the right"),
    Key("pageup,ctrl+b,ctrl+u", "pgup ctrl+b", "page(-1)", "Go up a page"),
    Key("pagedown,ctrl+f,ctrl+d", "pgdn ctrl+f", "page(1)", "Go down a page"),
    Key("home,g", "home g", "end(-1)", "Go to the top"),
    Key("end,G", "end G", "end(1)", "Go to the bottom"),
    Key("enter", "enter", "open", "Open what is selected"),
)
SORTING = (
    Key("s", "s", "sort", "Sort by the underlined column; again to reverse"),
    Key("S", "S", "unsort", "Put the rows back in their first order"),
)
PAGE = (
    Key("slash", "/", "filter", "Filter by text, or as in: shifted < 0.76"),
    Key("tab", "tab", "pane(1)", "Go to the next pane"),
    Key("shift+tab", "shift+tab", "pane(-1)", "Go to the pane before"),
    Key("escape", "esc", "back", "Clear the filter, or go back"),
)
CHOOSING = (
    Key("right_square_bracket", "]", "step('draw', 1)", "Go to the next draw"),
    Key("left_square_bracket", "[", "step('draw', -1)", "Go to the draw before"),
    Key("right_curly_bracket", "}", "step('model', 1)", "Go to the next model"),
    Key("left_curly_bracket", "{", "step('model', -1)", "Go to the model before"),
    Key("m", "m", "choose_model", "Choose the model"),
    Key("v", "v", "choose_metric", "Choose the metric to plot"),
    Key("c", "c", "choose_metrics", "Choose the metrics to show as columns"),
)
WHAT_IF = (
    Key("x", "x", "leave_out", "Leave the selected seed or draw out, or put it back"),
    Key("X", "X", "leave_out('draw')", "Leave the current draw out, or put it back"),
    Key("u", "u", "put_back", "Put back all that was left out"),
)
TAKING_AWAY = (
    Key("y", "y", "copy_sentence", "Copy the sentence in view"),
    Key("Y", "Y", "copy_table", "Copy the table in view"),
    Key("w", "w", "save", "Save the sentence and the table to a file"),
)
SCATTER = (Key("a", "a", "choose_across", "Scatter: choose the metric that runs across"),)
HEAT_MAP = (Key("r", "r", "rescale", "Heat: shade each row by its own range, or all by one"),)
MODELS = (Key("a", "a", "choose_rival", "Models: choose the model to compare against"),)
SPLITS = (Key("f", "f", "fix_map", "Splits: draw every seed on one map, or each on its own"),)
START = (
    Key("t", "t", "sweep", "Start: run the Thornbury sweep"),
    Key("o", "o", "open_path", "Start: open a file or a folder of results"),
)
ANYWHERE = (
    Key("question_mark,f1", "?", "help", "Show the keys and what the words mean"),
    Key("ctrl+p,colon", "ctrl+p :", "palette", "Find a command by name"),
    Key("ctrl+z", "ctrl+z", "suspend_process", "Suspend, until fg in the shell"),
    Key("q,ctrl+c", "q ctrl+c", "quit", "Quit"),
)

GROUPS = {
    "Moving": (*MOVING, *PAGE[1:], Key("", "1 to 9", "", "Go to a tab")),
    "Sorting and filtering": (*SORTING, PAGE[0]),
    "Choosing": CHOOSING,
    "What if": WHAT_IF,
    "Taking away": TAKING_AWAY,
    "On one tab or screen": (*SCATTER, *HEAT_MAP, *MODELS, *SPLITS, *START),
    "Anywhere": ANYWHERE,
}

SORT = Hint("s", "sort", "s")
COLUMN = Hint("←→", "column", "right")
FILTER = Hint("/", "filter", "slash")
BACK = Hint("esc", "back", "escape")
PANE = Hint("tab", "pane", "tab")
LEAVE_OUT = Hint("x", "leave out", "x")
METRIC = Hint("v", "metric", "v")
COPY = Hint("y", "copy", "y")
SAVE = Hint("w", "save", "w")
