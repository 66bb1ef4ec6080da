"""A view is one tab: it shows a scene, and tells the screen what the user chose."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, ClassVar, Generic, Protocol, TypeVar

from rich.style import Style
from textual.containers import Container

from seedtui.app.background import Latest, or_error
from seedtui.app.drawing.lines import Line, wrap
from seedtui.app.drawing.styles import FAINT, FLAG, PLAIN
from seedtui.app.keys import Hint
from seedtui.app.scene import Scene
from seedtui.app.snapshot import Snapshot
from seedtui.app.tables.table import Table
from seedtui.app.widgets.long_list import LongList
from seedtui.app.widgets.pane import Pane
from seedtui.app.widgets.region import Drawing
from seedtui.errors import SeedtuiError

T = TypeVar("T")

Paragraph = str | tuple[str, Style]

_MOST_SCORES_TO_WAIT_FOR = 5_000
_LONGEST_LINE = 110


class Navigator(Protocol):
    def choose(self, **changes: Any) -> None:
        """Change the choice, and show the scene that results."""

    def go_to(self, title: str, **changes: Any) -> None:
        """The same, on another view."""

    def activate(self, pane: Pane) -> None: ...


class View(Container):
    TITLE: ClassVar[str]
    IS_TAB: ClassVar[bool] = True

    scene: Scene
    """As shown. A filter can keep it from being quite what was chosen."""

    def __init__(self, navigator: Navigator) -> None:
        super().__init__()
        self.navigator = navigator
        self.last_pane: Pane | None = None

    @staticmethod
    def suits(snapshot: Snapshot) -> bool:
        """Whether there is anything to show of these results."""
        return bool(snapshot.report.metrics)

    def show(self, scene: Scene) -> None:
        raise NotImplementedError

    def hints(self) -> Sequence[Hint]:
        raise NotImplementedError

    def sentences(self) -> Sequence[str]:
        """What is in view, in words to take away."""
        return [self.scene.report.headline]

    def table(self) -> Table | None:
        """To take away, where what is in view is not a list."""
        return None

    def subject(self) -> str | None:
        """The column whose id `x` leaves out, if any."""
        return None

    def step(self, column: str, step: int) -> bool:
        """Go to the next draw or model in the order of a list here, if there is such a list."""
        listed = next((rows for rows in self.query(LongList) if rows.lists(column)), None)
        if listed is not None:
            listed.action_move(step)
        return listed is not None

    def go_back(self) -> bool:
        """Step back inside the view, if there is such a step."""
        return False

    def seed_list(self, *, chooses_metric: bool = True) -> LongList:
        return LongList(
            "seeds",
            on_move=lambda seed: self.navigator.choose(seed=seed),
            on_open=lambda seed: self.navigator.go_to("Seed", seed=seed),
            on_column=self._choose_if_metric if chooses_metric else lambda _: None,
        )

    def stepping(self) -> list[Hint]:
        """The keys that change the draw and the model, where there are several."""
        hints = [Hint("[ ]", "draw", "right_square_bracket")] * (len(self.scene.draws) > 1)
        return hints + [Hint("m", "model", "m")] * (len(self.scene.models) > 1)

    def _choose_if_metric(self, column: str) -> None:
        if column in self.scene.report.metrics:
            self.navigator.choose(metric=column)

    @property
    def is_wide(self) -> bool:
        return self.screen.has_class("-wide")


class Lookup(Generic[T]):
    """A detail that is worked out when wanted: at once if that is quick, or else on a thread."""

    def __init__(self, view: View, *, is_small: bool | None = None) -> None:
        """Unless `is_small` says, the work is taken to grow with the number of scores."""
        self._view, self._is_small = view, is_small
        self._latest: Latest[T] = Latest(view)
        self._asked: tuple[Hashable, object] | None = None
        self._answer: T | SeedtuiError | None = None

    def get(self, scene: Scene, key: Hashable, work: Callable[[], T]) -> T | SeedtuiError | None:
        """None until it is ready; the view is then shown again."""
        question = (key, scene.report.options), scene.trials
        if question != self._asked:
            # While a run grows, the answer for its earlier trials stays until the next is ready.
            if self._asked is None or self._asked[0] != question[0]:
                self._answer = None
            self._asked = question
            scores = len(scene.trials.table) * len(scene.report.metrics)
            if scores <= _MOST_SCORES_TO_WAIT_FOR if self._is_small is None else self._is_small:
                self._answer = or_error(work)
            else:
                self._latest.request(work, lambda answer: self._answered(question, answer))
        return self._answer

    def _answered(self, question: object, answer: T | SeedtuiError) -> None:
        if question == self._asked:
            self._answer = answer
            if self._view.display:
                self._view.navigator.choose()


def prose(*paragraphs: Paragraph) -> Drawing:
    """An empty paragraph is a blank line."""

    def draw(width: int, height: int) -> list[Line]:
        styled = ((p, PLAIN) if isinstance(p, str) else p for p in paragraphs)
        width = min(width, _LONGEST_LINE)
        return [line for text, style in styled for line in wrap(text, width, style)]

    return draw


def waiting(answer: SeedtuiError | None) -> Drawing:
    """What stands in for a lookup that has no result."""
    return prose(("Working it out…", FAINT) if answer is None else (str(answer), FLAG))
