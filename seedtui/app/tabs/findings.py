"""The findings, and for the selected one its effect in each draw, task or seed."""

from collections.abc import Sequence
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal, Vertical

from seedtui.analysis import Finding
from seedtui.app import keys
from seedtui.app.drawing.lines import prose
from seedtui.app.drawing.planes import scatter
from seedtui.app.drawing.styles import STRONG
from seedtui.app.keys import Cue
from seedtui.app.tabs.base import Lookup, Navigator, Tab, legend, style_of
from seedtui.app.widgets.long_list import LongList
from seedtui.app.widgets.pane import Picture
from seedtui.data.scores import DRAW, SEED, TASK
from seedtui.present.browsing.findings import (
    finding_details,
    findings_listing,
    forest_listing,
)
from seedtui.present.browsing.listings import Listing
from seedtui.present.browsing.pictures import models_scatter, seeds_scatter
from seedtui.present.browsing.scene import Scene, seed_name
from seedtui.present.charts import Chart
from seedtui.present.forest import forest, unit_of
from seedtui.present.sentences import sentence_of, title_of


class ForestList(LongList):
    """A finding's forest plot, whose cursor is the chosen draw, task or seed."""

    def __init__(self, tab: Tab) -> None:
        super().__init__("forest", on_move=self._select, on_open=self._open)
        self._tab, self.unit = tab, DRAW
        self._by_seed: Lookup[Listing] = Lookup(tab)
        self._metrics: tuple[str, ...] = ()

    def show_finding(self, scene: Scene, key: str) -> Scene:
        """Gives the scene of the row under the cursor."""
        snapshot, finding = scene.snapshot, scene.snapshot.findings[key]
        self.unit, self._metrics = unit_of(finding), finding.metrics
        describe = partial(forest_listing, snapshot, key, in_detail=scene.selection.in_detail)
        listing = self._by_seed.get(scene, key, describe) if self.unit == SEED else describe()
        scene = scene.about(finding)
        chosen = getattr(scene.selection, self.unit) or self.key
        title = snapshot.view.shortened(title_of(finding))
        self.show(title, listing if isinstance(listing, Listing) else Listing(), chosen)
        if self.unit != DRAW:
            return scene.choosing(**{self.unit: self.key or chosen})
        hangs_on = dict(zip(finding.effects.draws, finding.effects.hangs_on, strict=True))
        return scene.choosing(draw=self.key, seed=hangs_on.get(self.key) or scene.selection.seed)

    def _select(self, key: str) -> None:
        self._tab.navigator.choose(**{self.unit: key})

    def _open(self, _: str) -> None:
        scene, own = self._tab.scene, self._metrics
        metrics = scene.selection.metrics
        if not set(own) <= set(scene.metrics[:3]):
            metrics = tuple(dict.fromkeys([*own, *scene.metrics]))
        place = {"task": scene.task, "model": scene.name, "draw": scene.draw, "seed": scene.seed}
        title = "Models" if self.unit == TASK else "Seeds"
        self._tab.navigator.go_to(title, **place, metric=own[-1], metrics=metrics)


class FindingsTab(Tab):
    BINDINGS: ClassVar[list[BindingType]] = keys.bindings(*keys.DETAIL)

    def __init__(self, navigator: Navigator) -> None:
        super().__init__(navigator)
        self._forest = ForestList(self)
        self._findings = LongList(
            "findings", on_move=self._select, on_open=lambda _: navigator.activate(self._forest)
        )
        # Findings change places as trials arrive, and the flagged ones must not scroll away.
        self._findings.stays_on_top = True
        self._words, self._scatter = Picture("words"), Picture("scatter")
        self._finding: Finding | None = None
        self._asked_for: str | None = None

    def compose(self) -> ComposeResult:
        yield self._findings
        yield Horizontal(Vertical(self._forest, self._words), self._scatter)

    def show(self, scene: Scene) -> None:
        self.scene, snapshot, selection = scene, scene.snapshot, scene.selection
        is_new = self._finding is None or selection.finding != self._asked_for
        self._asked_for = selection.finding
        if self._forest.is_active or snapshot.what_if or selection.finding:
            self._findings.stays_on_top = False
        listing = findings_listing(snapshot, in_detail=selection.in_detail)
        self._findings.show("Findings", listing, selection.finding)
        key = self._findings.key
        self._finding = finding = None if key is None else snapshot.findings[key]
        has_scatter = selection.in_detail and finding is not None and unit_of(finding) != TASK
        self.set_class(selection.in_detail, "-in-detail")
        self.set_class(has_scatter, "-with-scatter")
        if key is None or finding is None:
            self._forest.show("", Listing())
            self._words.show("", prose())
            return
        if is_new and (behind := _behind(finding)):
            self.navigator.choose(**behind)
            return
        self.scene = scene = self._forest.show_finding(scene, key)
        details = finding_details(finding) if selection.in_detail else []
        sentence, *details = map(snapshot.view.shortened, [sentence_of(finding), *details])
        self._words.show("", prose((sentence, STRONG), *details))
        if has_scatter:
            self._show_scatter(scene, finding)

    def cues(self) -> Sequence[Cue]:
        unit = self._forest.unit
        detail = Cue("d", "less" if self.scene.selection.in_detail else "detail")
        if self._forest.is_active:
            opens = Cue("enter", f"this {unit}")
            return [opens, detail, keys.LEAVE_OUT, keys.BACK, keys.SAVE, keys.SORT, keys.COPY]
        opens = Cue("enter", f"its {unit}s")
        return [Cue("↑↓", "finding", "down"), opens, detail, keys.SAVE, keys.COPY, keys.FILTER]

    def sentences(self) -> Sequence[str]:
        return [sentence_of(self._finding)] if self._finding else []

    def charts(self) -> Sequence[Chart]:
        return [forest(self.scene.snapshot.view, self._finding)] if self._finding else []

    def subject(self) -> str | None:
        return self._forest.unit if self._forest.is_active else None

    def enter(self) -> None:
        self.last_pane = self._forest

    def go_back(self) -> bool:
        was_inside = not self._findings.is_active
        self.navigator.activate(self._findings)
        return was_inside

    def action_detail(self) -> None:
        self.navigator.choose(in_detail=not self.scene.selection.in_detail)

    def _select(self, key: str) -> None:
        self.navigator.choose(finding=key)

    def _show_scatter(self, scene: Scene, finding: Finding) -> None:
        chart = (
            models_scatter(scene, finding)
            if finding.comparison
            else seeds_scatter(scene, *finding.metrics)
        )
        style = style_of(scene, finding.metrics[-1])
        drawing = partial(scatter, chart, style, seed_name(scene.seed))
        self._scatter.show(chart.title, drawing, legend(scene))


def _behind(finding: Finding) -> dict[str, str]:
    """The draw, the task and the seed that a finding owes most to, where it names them."""
    influence = finding.draw_hangs_on or finding.hangs_on
    named = {axis: getattr(influence, axis, None) for axis in (DRAW, TASK, SEED)}
    return {axis: id_ for axis, id_ in named.items() if id_ is not None}
