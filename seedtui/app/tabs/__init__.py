"""The tabs, and the results that each suits. A tab's module is imported when it is first opened."""

from collections.abc import Callable
from importlib import import_module
from typing import NamedTuple

from seedtui.app.tabs.base import Navigator, Tab
from seedtui.present.browsing.snapshot import Snapshot


class _Known(NamedTuple):
    digit: str
    """The same on every input."""
    module: str
    suits: Callable[[Snapshot], object]


def _has_scores(snapshot: Snapshot) -> bool:
    return bool(snapshot.analysis.metrics and len(snapshot.trials.table))


_TABS = {
    "Workbench": _Known("1", "workbench", lambda it: it.analysis.printed is None),
    "Review": _Known("1", "notes", lambda it: it.analysis.printed is not None),
    "Notes": _Known("2", "notes", lambda it: it.analysis.printed is None),
    "Curves": _Known("3", "curves", lambda it: _has_scores(it) and it.loaded.curves),
    "Items": _Known("4", "items", lambda it: _has_scores(it) and it.loaded.has_items),
    "Splits": _Known("5", "splits", lambda it: _has_scores(it) and it.loaded.design.splitter),
}

DIGITS = {tab.digit: title for title, tab in reversed(_TABS.items())}


def titles_for(snapshot: Snapshot) -> dict[str, str]:
    """Of the tabs that suit the results, by their digits."""
    return {tab.digit: title for title, tab in _TABS.items() if tab.suits(snapshot)}


def new_tab(title: str, navigator: Navigator) -> Tab:
    tab: Tab = getattr(import_module(f"{__name__}.{_TABS[title].module}"), f"{title}Tab")(navigator)
    return tab
