"""What to know before trusting the numbers: cautions, assumptions and methods."""

from collections.abc import Sequence

from textual.app import ComposeResult

from seedtui.app import keys
from seedtui.app.drawing.styles import FLAG, TITLE
from seedtui.app.keys import Hint
from seedtui.app.scene import Scene
from seedtui.app.snapshot import Snapshot
from seedtui.app.views.base import Navigator, Paragraph, View, prose
from seedtui.app.widgets.pane import Picture
from seedtui.render.phrases import methods_sentence


class NotesView(View):
    TITLE = "Notes"

    def __init__(self, navigator: Navigator) -> None:
        super().__init__(navigator)
        self._notes = Picture("notes")
        self._notes.always_active = True

    @staticmethod
    def suits(snapshot: Snapshot) -> bool:
        return True

    def compose(self) -> ComposeResult:
        yield self._notes

    def show(self, scene: Scene) -> None:
        self.scene = scene
        paragraphs: list[Paragraph] = []
        for heading, sentences in self._sections().items():
            paragraphs += [(heading, FLAG if heading == "Cautions" else TITLE)] * bool(sentences)
            paragraphs += [part for sentence in sentences for part in (sentence, "")]
        self._notes.show("", prose(*paragraphs[:-1]))

    def hints(self) -> Sequence[Hint]:
        return [Hint("↑↓", "scroll", "down"), keys.COPY, keys.SAVE]

    def sentences(self) -> Sequence[str]:
        return [sentence for section in self._sections().values() for sentence in section]

    def _sections(self) -> dict[str, Sequence[str]]:
        report = self.scene.report
        return {
            "Headline": [report.headline],
            "Cautions": report.cautions,
            "By chance alone": [report.chance.sentence] if report.chance else [],
            "Assumed, skipped or left out": report.notes,
            "Methods": [methods_sentence(report)],
        }
