"""One task's models ranked on one metric, and the selected one against another, seed by seed."""

from collections.abc import Sequence
from functools import partial
from typing import ClassVar

import pandas as pd
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal

from seedtui.analysis import Finding
from seedtui.analysis.on_demand import seed_differences
from seedtui.app import keys
from seedtui.app.drawing.lines import Drawing, Styled, prose
from seedtui.app.drawing.piles import histogram, strips
from seedtui.app.drawing.styles import FLAG, STRONG
from seedtui.app.keys import Cue
from seedtui.app.screens.chooser import Chooser, Offer
from seedtui.app.tabs.base import Lookup, Navigator, Tab, waiting
from seedtui.app.widgets.long_list import LongList
from seedtui.app.widgets.pane import Picture
from seedtui.present.browsing.findings import finding_details
from seedtui.present.browsing.scene import Scene
from seedtui.present.browsing.summaries import models_listing, ranking_of
from seedtui.present.charting import strips_by_model
from seedtui.present.charts import Strips
from seedtui.present.phrases import ranking_sentence
from seedtui.present.sentences import sentence_of, title_of


class ModelsTab(Tab):
    BINDINGS: ClassVar[list[BindingType]] = keys.bindings(*keys.MODELS)

    def __init__(self, navigator: Navigator) -> None:
        super().__init__(navigator)
        self._models = LongList(
            "models",
            on_move=lambda name: navigator.choose(model=name),
            on_open=lambda name: navigator.go_to("Seeds", model=name),
        )
        self._picture, self._words = Picture("differences"), Picture("words")
        self._differences: Lookup[pd.DataFrame] = Lookup(self)
        self._chosen_rival: str | None = None
        self._sentences: list[str] = []

    def compose(self) -> ComposeResult:
        yield self._models
        yield Horizontal(self._picture, self._words)

    def show(self, scene: Scene) -> None:
        analysis, metric, view = scene.analysis, scene.metric, scene.snapshot.view
        title = ": ".join(filter(None, [scene.task, f"{scene.words(metric)}, over {view.unit}s"]))
        self._models.show(title, models_listing(scene.snapshot, scene.task, metric), scene.name)
        self.scene = scene = scene.choosing(model=self._models.key or scene.name)
        rival, ranking = self._rival, ranking_of(analysis, scene.task, metric)
        is_repeated = analysis.seeds_varied or not analysis.one_draw
        finding = _difference(scene, rival) if is_repeated else None
        self._sentences = [sentence_of(finding)] if finding else []
        self._sentences += [ranking_sentence(analysis, ranking)] if ranking else []

        paragraphs: list[Styled] = []
        if finding:
            paragraphs += [("The sign changes.", FLAG)] * finding.sign_changes
            paragraphs += [(view.shortened(sentence_of(finding)), STRONG)]
            paragraphs += [*map(view.shortened, finding_details(finding)), ""]
        elif not is_repeated:
            paragraphs += ["With one trial each, luck could set this order.", ""]
        elif rival:
            paragraphs += [f"The report does not compare {scene.name} with {rival} on this.", ""]
        rest = map(view.shortened, self._sentences[bool(finding) :])
        self._words.show("", prose(*paragraphs, *rest))
        if finding and finding.comparison and finding.comparison.paired and analysis.seeds_varied:
            self._picture.show("Paired differences", self._paired(scene, finding))
        else:
            self._picture.show("Every trial", partial(strips, self.charts()[0]))

    def cues(self) -> Sequence[Cue]:
        opens = Cue("enter", "its seeds")
        return [Cue("↑↓", "model", "down"), Cue("a", "against"), keys.METRIC, opens, keys.SORT]

    def sentences(self) -> Sequence[str]:
        return self._sentences

    def charts(self) -> Sequence[Strips]:
        scene = self.scene
        models = (scene.models.get(name or "") for name in (scene.name, self._rival))
        scored = [model for model in models if model in scene.analysis.models and model]
        return [strips_by_model(scene.snapshot.view, scene.metric, scored)]

    def action_choose_rival(self) -> None:
        def take(chosen: list[str]) -> None:
            self._chosen_rival = chosen[0]
            self.navigator.choose()

        if offers := [Offer(name, name) for name in self._rivals]:
            title = f"Compare {self.scene.who} against"
            self.app.push_screen(Chooser(title, offers, take, at=self._rival))

    @property
    def _rivals(self) -> list[str]:
        return [name for name in self._models.listing.keys if name != self.scene.name]

    @property
    def _rival(self) -> str | None:
        """The chosen one, or else the best with which the report compares this model."""
        if self._chosen_rival in (rivals := self._rivals):
            return self._chosen_rival
        return next((r for r in rivals if _difference(self.scene, r)), next(iter(rivals), None))

    def _paired(self, scene: Scene, finding: Finding) -> Drawing:
        analysis = scene.analysis
        pairs = self._differences.get(
            scene, finding.key, lambda: seed_differences(analysis, finding)
        )
        if not isinstance(pairs, pd.DataFrame):
            return waiting(pairs)
        title = scene.snapshot.view.shortened(title_of(finding))
        labels = title, "seeds" if analysis.one_draw else "trials, of all draws"
        return partial(histogram, pairs["difference"].to_numpy(float), labels, None, {})


def _difference(scene: Scene, rival: str | None) -> Finding | None:
    pair = scene.model, scene.models.get(rival or "", "")
    either = (scene.snapshot.finding("difference", (scene.metric,), *p) for p in (pair, pair[::-1]))
    return next(filter(None, either), None)
