"""The tabs of one set of results, which share a choice of model, draw, seed and metric."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Container
from textual.dom import DOMNode
from textual.worker import Worker, WorkerError

from seedtui.app import keys
from seedtui.app.keys import Cue, Key
from seedtui.app.screens.chooser import Chooser, Offer
from seedtui.app.screens.full_screen import FullScreen
from seedtui.app.tabs import DIGITS, new_tab, titles_for
from seedtui.app.tabs.base import Tab
from seedtui.app.widgets.bars import Banner, TabBar
from seedtui.app.widgets.pane import Pane, Picture
from seedtui.data.scores import DRAW, MODEL, TASK
from seedtui.present.browsing.findings import flags_phrase
from seedtui.present.browsing.opening import size_phrase
from seedtui.present.browsing.scene import Scene, Selection
from seedtui.present.browsing.snapshot import Snapshot

_DIGITS = {digit: Key(digit, f"tab('{digit}')", digit) for digit in DIGITS}


class Browser(FullScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = keys.bindings(*keys.CHOOSING, *_DIGITS.values())

    def __init__(self) -> None:
        super().__init__()
        self.banner, self._tab_bar = Banner(), TabBar()
        self._tab_called = cache(lambda title: new_tab(title, self))
        self._stage = Container()
        self._mounting: Worker[None] | None = None
        self.snapshot: Snapshot | None = None
        self.tab: Tab | None = None
        self._selection = Selection()

    def body(self) -> ComposeResult:
        yield self._tab_bar
        yield self.banner
        yield self._stage

    @property
    def titles(self) -> dict[str, str]:
        """Of the tabs on offer, by their digits."""
        return titles_for(self.snapshot) if self.snapshot else {}

    @property
    def is_live(self) -> bool:
        """Whether a sweep of our own is filling it, and the banner counts its trials."""
        return False

    def cues(self) -> Sequence[Cue]:
        return self.tab.cues() if self.tab else []

    def commands(self) -> list[tuple[Key, DOMNode]]:
        tabs = [_DIGITS[at]._replace(words=f"Show the tab {it}") for at, it in self.titles.items()]
        return [*((key, self) for key in tabs), *super().commands()]

    async def ready(self) -> None:
        if self._mounting is not None:
            with suppress(WorkerError):
                await self._mounting.wait()

    def take(self, snapshot: Snapshot) -> None:
        """Show new numbers, leaving every cursor where it is."""
        self.snapshot, analysis = snapshot, snapshot.analysis
        title = analysis.scores.title or "Results"
        counts = size_phrase(analysis, is_live=self.is_live)
        self.title_bar.show(title, counts, flags_phrase(analysis))
        if self.tab is not None and self.tab.title in self.titles.values():
            self.choose()
        elif self._mounting is None:
            self.show_answer()

    def choose(self, **changes: Any) -> None:
        changes |= {"has_chosen_model": True} if MODEL in changes else {}
        self._selection = replace(self._selection, **changes)
        if self.tab and self.tab.is_attached and self.snapshot:  # Not while the app closes.
            self.tab.show(Scene(self.snapshot, self._selection))
            if self.snapshot.whole.analysis.counts.finished:
                self._hold_still(self.tab.scene)
            self._tab_bar.show(self.titles, self.tab.title)
            if not self.is_asking and self.focused not in self.panes():
                self._focus_first()
            self.show_cues()

    def show_answer(self) -> None:
        self.action_tab("1")

    def go_back(self) -> None:
        if self.tab and self.tab.title != self.titles["1"]:
            self.show_answer()
        elif not (self.tab and self.tab.go_back()):
            self.leave()

    def leave(self) -> None:
        """What escape does when there is nowhere left to go back to."""

    def on_resize(self) -> None:
        self.call_after_refresh(self.choose)

    def action_tab(self, digit: str) -> None:
        if digit in self.titles:
            self._switch(self._tab_called(self.titles[digit]))
        elif self.snapshot:
            self.say(f"These results have no {DIGITS[digit].lower()}.")

    def action_pane(self, step: int) -> None:
        if not (self.tab and self.tab.step_pane(step)):
            super().action_pane(step)

    def action_step(self, what: str, step: int) -> None:
        if self.tab and not self.tab.step(what, step):
            ids, current = _on_offer(self.tab.scene, what)
            if current in ids:
                self.choose(**{what: ids[max(min(ids.index(current) + step, len(ids) - 1), 0)]})

    def action_choose(self, what: str) -> None:
        ids, current = _on_offer(self.tab.scene, what) if self.tab else ([], "")
        if len(ids) < 2:
            self.say(f"There is only one {what}.")
            return
        offers, title = [Offer(id_, id_) for id_ in ids], f"Which {what}?"
        self.app.push_screen(
            Chooser(title, offers, lambda one: self.choose(**{what: one[0]}), at=current)
        )

    def action_choose_metric(self) -> None:
        if self.tab and (scene := self.tab.scene).metrics:
            names, field = self.tab.plottable(), self.tab.plots
            offers = [Offer(name, scene.words(name)) for name in names]
            title = "Which metric to plot?"
            self.app.push_screen(Chooser(title, offers, lambda one: self.choose(**{field: one[0]})))

    def action_choose_metrics(self) -> None:
        def take(metrics: list[str]) -> None:
            self.choose(
                metrics=tuple(metrics), metric=scene.metric if scene.metric in metrics else None
            )

        if self.tab and (scene := self.tab.scene).metrics:
            title, offers = "Which metrics to show?", metrics_on_offer(scene)
            self.app.push_screen(Chooser(title, offers, take, ticked=scene.metrics))

    def _hold_still(self, shown: Scene) -> None:
        """What was only the default is now selected, since new trials may change the default."""
        chosen = Scene(shown.snapshot, self._selection)
        held = {
            "task": chosen.task,
            "model": chosen.name,
            "metric": chosen.metric,
            "draw": shown.draw,
            "seed": shown.seed,
        }
        unset: dict[str, Any] = {
            name: id_ for name, id_ in held.items() if getattr(self._selection, name) is None
        }
        self._selection = replace(self._selection, **unset)

    def _switch(self, tab: Tab) -> None:
        """A tab is mounted when it is first wanted: all of them would delay the first numbers."""

        async def mount() -> None:
            await self._stage.mount(tab)
            self._mounting = None
            if tab.is_mounted and tab.is_attached:  # Not if the app closed meanwhile.
                self._switch(tab)

        if not tab.is_mounted:
            self._mounting = self._mounting or self.run_worker(mount())
            return
        with self.app.batch_update():
            if self.tab is not None:
                self.tab.last_pane = self.focused if isinstance(self.focused, Pane) else None
                self.tab.display = False
            self.tab, tab.display = tab, True
            self.choose()

    def _focus_first(self) -> None:
        panes = self.panes()
        pictures_last = sorted(panes, key=lambda pane: isinstance(pane, Picture))
        wanted = [self.tab.last_pane if self.tab else None, *pictures_last]
        self.activate(next((pane for pane in wanted if pane in panes), None))


def _on_offer(scene: Scene, axis: str) -> tuple[list[str], str]:
    """The ids along an axis, and the chosen one."""
    if axis == DRAW:
        return scene.draws, scene.draw
    return (scene.tasks, scene.task) if axis == TASK else (list(scene.models), scene.name)


def metrics_on_offer(scene: Scene) -> list[Offer]:
    metrics = dict.fromkeys([*scene.metrics, *scene.snapshot.whole.analysis.metrics])
    return [Offer(metric, scene.words(metric)) for metric in metrics]
