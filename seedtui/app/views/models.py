"""The models ranked on one metric, and the selected one against another, seed by seed."""

from collections.abc import Sequence
from functools import partial
from typing import ClassVar

import pandas as pd
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal

from seedtui.analysis import Finding
from seedtui.analysis.digits import number
from seedtui.analysis.lookups import seed_differences
from seedtui.app import keys
from seedtui.app.drawing.axis import Axis, extent
from seedtui.app.drawing.lines import Line, ink
from seedtui.app.drawing.piles import histogram, strip
from seedtui.app.drawing.styles import FLAG, HELD_OUT, STRONG
from seedtui.app.keys import Hint
from seedtui.app.scene import Scene
from seedtui.app.screens.chooser import Chooser, Offer
from seedtui.app.snapshot import Snapshot
from seedtui.app.tables.models import models_table, ranking_of
from seedtui.app.views.base import Lookup, Navigator, Paragraph, View, prose, waiting
from seedtui.app.widgets.long_list import LongList
from seedtui.app.widgets.pane import Picture
from seedtui.app.widgets.region import Drawing
from seedtui.app.wording import remarks_on
from seedtui.render.phrases import ranking_sentence

_ROOM_FOR_BOTH = 26


class ModelsView(View):
    TITLE = "Models"
    BINDINGS: ClassVar[list[BindingType]] = keys.bindings(*keys.MODELS)

    def __init__(self, navigator: Navigator) -> None:
        super().__init__(navigator)
        self._models = LongList(
            "models",
            on_move=lambda model: navigator.choose(model=model),
            on_open=lambda model: navigator.go_to("Seeds", model=model),
        )
        self._picture, self._words = Picture("differences"), Picture("words")
        self._differences: Lookup[pd.DataFrame] = Lookup(self)
        self._rival: str | None = None
        self._sentences: list[str] = []

    @staticmethod
    def suits(snapshot: Snapshot) -> bool:
        return bool(snapshot.report.metrics) and len(snapshot.trials.models) > 1

    def compose(self) -> ComposeResult:
        yield self._models
        yield Horizontal(self._picture, self._words)

    def show(self, scene: Scene) -> None:
        report, metric = scene.report, scene.metric
        over = "seeds" if report.one_draw else "draws"
        title = f"Models on {scene.words(metric)}" + f", over {over}" * report.seeds_varied
        self._models.show(title, models_table(scene.snapshot, metric), scene.model)
        self.scene = scene = scene.choosing(model=self._models.key or scene.model)
        rival, ranking = self._rival_in(scene), ranking_of(report, metric, scene.model)
        is_repeated = report.seeds_varied or not report.one_draw
        finding = _difference(scene, rival) if is_repeated else None
        self.set_class(not is_repeated, "-one-trial-each")
        self._sentences = [finding.sentence] if finding else []
        self._sentences += [ranking_sentence(report, ranking)] if ranking else []

        paragraphs: list[Paragraph] = []
        if finding:
            paragraphs += [("The sign changes.", FLAG)] * finding.sign_changes
            paragraphs += [(finding.sentence, STRONG), *remarks_on(finding), ""]
        elif not is_repeated:
            paragraphs += [
                (scene.model, STRONG),
                "With one trial each, luck could set this order.",
                "",
            ]
        elif rival:
            paragraphs += [f"The report does not compare {scene.model} with {rival} on this.", ""]
        self._words.show("", prose(*paragraphs, *self._sentences[bool(finding) :]))
        if finding and finding.comparison and finding.comparison.paired and report.seeds_varied:
            self._picture.show("Paired differences", self._paired(scene, finding))
        else:
            models = [scene.model, *filter(None, [rival])]
            self._picture.show("Every trial", partial(_side_by_side, scene, models))

    def hints(self) -> Sequence[Hint]:
        against, opens = Hint("a", "against", "a"), Hint("enter", "its seeds", "enter")
        return [Hint("↑↓", "model", "down"), against, keys.METRIC, opens, keys.SORT, keys.FILTER]

    def sentences(self) -> Sequence[str]:
        return self._sentences

    def action_choose_rival(self) -> None:
        def take(chosen: list[str]) -> None:
            self._rival = chosen[0]
            self.navigator.choose()

        if offers := [Offer(model, model) for model in _rivals(self.scene)]:
            title, rival = f"Compare {self.scene.model} against", self._rival_in(self.scene)
            self.app.push_screen(Chooser(title, offers, take, at=rival))

    def _rival_in(self, scene: Scene) -> str | None:
        """The chosen one, or else the best with which the report compares this model."""
        rivals = _rivals(scene)
        if self._rival in rivals:
            return self._rival
        return next((r for r in rivals if _difference(scene, r)), next(iter(rivals), None))

    def _paired(self, scene: Scene, finding: Finding) -> Drawing:
        report = scene.report
        pairs = self._differences.get(scene, finding.key, lambda: seed_differences(report, finding))
        if not isinstance(pairs, pd.DataFrame):
            return waiting(pairs)
        values = pairs["difference"].to_numpy(float)
        labels = finding.title, "seeds" if report.one_draw else "trials, of all draws"

        def draw(width: int, height: int) -> list[Line]:
            below = height // 2 if height >= _ROOM_FOR_BOTH else 0
            lines = histogram(values, (width, height - below), labels, None)
            if below:
                lines += [[], *_side_by_side(scene, list(finding.models), width, below - 1)]
            return lines

        return draw


def _rivals(scene: Scene) -> list[str]:
    """The other models of the same task, the best first."""
    ranking = ranking_of(scene.report, scene.metric, scene.model)
    models = [place.model for place in ranking.places] if ranking else scene.models
    return [model for model in models if model != scene.model]


def _difference(scene: Scene, rival: str | None) -> Finding | None:
    pair, findings = (scene.model, rival or ""), scene.snapshot.findings
    either = (
        findings.get(("difference", (scene.metric,), models)) for models in (pair, pair[::-1])
    )
    return next(filter(None, either), None)


def _side_by_side(scene: Scene, models: list[str], width: int, height: int) -> list[Line]:
    """Every trial of each model, on one axis."""
    trials, decimals = scene.trials, scene.report.decimals[scene.metric]
    rows = [trials.of(model) for model in models]
    values = [trials.numbers[scene.metric][own][~scene.snapshot.unused[own]] for own in rows]
    ends = extent(*values)
    label = max((len(number(end, decimals)) for end in ends or ()), default=0)
    axis = Axis.over(ends, width - 2 * (label + 1))
    size = width, min(max(height // 2 - 1, 2), 8)
    return [
        line
        for model, own in zip(models, values, strict=True)
        for line in ([ink(model, STRONG)], *strip(own, axis, size, decimals, HELD_OUT))
    ]
