"""The rows on which the seeds of one draw give different answers, held-out beside shifted."""

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from seedtui.analysis.disagreement import disagreement_in
from seedtui.analysis.records import Disagreement
from seedtui.app import keys
from seedtui.app.drawing.lines import prose
from seedtui.app.keys import Cue
from seedtui.app.tabs.base import Lookup, Navigator, Tab, waiting
from seedtui.app.widgets.long_list import LongList
from seedtui.app.widgets.pane import Picture
from seedtui.data.arrays import SIDES
from seedtui.present.browsing.listings import Listing
from seedtui.present.browsing.rows import contested_listing
from seedtui.present.browsing.scene import Scene
from seedtui.present.phrases import disagreement_sentence


class RowsTab(Tab):
    def __init__(self, navigator: Navigator) -> None:
        super().__init__(navigator)
        self._panes = {side: (Picture(), LongList()) for side in SIDES}
        self._lookup: Lookup[tuple[Disagreement, ...]] = Lookup(self, is_small=False)
        self._found: dict[str, Disagreement] = {}

    def compose(self) -> ComposeResult:
        yield Horizontal(*(Vertical(*panes) for panes in self._panes.values()))

    def show(self, scene: Scene) -> None:
        self.scene = scene = scene.of_a_seeded_model()
        place = scene.model, scene.draw
        found = self._lookup.get(
            scene, place, lambda: tuple(disagreement_in(scene.analysis, *place))
        )
        self._found = {side.side: side for side in found} if isinstance(found, tuple) else {}
        for side, (words, rows) in self._panes.items():
            own = self._found.get(side)
            lacking = "This needs the stored predictions of two or more seeds."
            sentence = prose(disagreement_sentence(own) if own else lacking)
            title = scene.titled(side.replace("_", "-").capitalize())
            words.show(title, sentence if isinstance(found, tuple) else waiting(found))
            rows.show("The most contested rows", contested_listing(own) if own else Listing())

    def cues(self) -> Sequence[Cue]:
        return [*self.stepping(), Cue("tab", "side"), keys.SORT, keys.FILTER, keys.COPY, keys.SAVE]

    def sentences(self) -> Sequence[str]:
        return [disagreement_sentence(side) for side in self._found.values()]
