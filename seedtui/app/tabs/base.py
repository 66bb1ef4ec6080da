"""A tab shows a scene, and tells the screen what the user chose."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, Generic, Protocol, TypeVar

from rich.style import Style
from textual.containers import Container

from seedtui.app.background import Latest, or_error
from seedtui.app.drawing.lines import Drawing, prose
from seedtui.app.drawing.piles import PINNED, SELECTED
from seedtui.app.drawing.styles import FAINT, FLAG, HELD_OUT, PLAIN, SHIFTED
from seedtui.app.keys import Cue
from seedtui.app.widgets.long_list import LongList
from seedtui.app.widgets.pane import Pane
from seedtui.errors import SeedtuiError
from seedtui.present.browsing.opening import answer_of
from seedtui.present.browsing.scene import Scene, seed_name
from seedtui.present.charts import Chart

T = TypeVar("T")

_MOST_SCORES_TO_WAIT_FOR = 5_000


class Navigator(Protocol):
    def choose(self, **changes: Any) -> None:
        """Change the selection, and show the scene that results."""

    def show_answer(self) -> None:
        """Go to the first tab."""

    def activate(self, pane: Pane) -> None: ...

    def say(self, message: str, *, is_trouble: bool = False) -> None: ...

    def ask(
        self, label: str, value: str, advice: str, *, on_done: Callable[[str], None]
    ) -> None: ...


class Tab(Container):
    scene: Scene
    """As shown. A filter can keep it from being quite what was chosen."""
    plots = "metric"
    """The field of the Selection that `v` sets."""

    def __init__(self, navigator: Navigator) -> None:
        super().__init__()
        self.navigator = navigator
        self.last_pane: Pane | None = None

    @property
    def title(self) -> str:
        return type(self).__name__.removesuffix("Tab")

    def show(self, scene: Scene) -> None:
        raise NotImplementedError

    def cues(self) -> Sequence[Cue]:
        raise NotImplementedError

    def sentences(self) -> Sequence[str]:
        """What is in view, in words to take away."""
        return answer_of(self.scene.snapshot.view)

    def charts(self) -> Sequence[Chart]:
        """The picture in view."""
        return ()

    def plottable(self) -> list[str]:
        """What `v` offers, with the plotted one first."""
        scene = self.scene
        return list(dict.fromkeys([scene.metric, *scene.metrics, *scene.analysis.metrics]))

    def step(self, axis: str, step: int) -> bool:
        """Go to the next draw, model or task in the order of a list here, if there is one."""
        listed = next((rows for rows in self.query(LongList) if rows.lists(axis)), None)
        if listed is not None:
            listed.action_move(step)
        return listed is not None

    def step_pane(self, step: int) -> bool:
        """Go to the next pane, if the order is not simply that of those on screen."""
        return False

    def go_back(self) -> bool:
        """Step back inside the tab, if there is such a step."""
        return False

    def seed_list(self, on_open: Callable[[str], None] | None = None) -> LongList:
        return LongList(
            "seeds",
            on_move=lambda seed: self.navigator.choose(seed=seed),
            on_open=on_open,
            on_column=self.choose_metric,
        )

    def stepping(self) -> list[Cue]:
        """The keys that change the draw, the model and the task, where there are several."""
        scene = self.scene
        cues = {
            Cue("[ ]", "draw", "right_square_bracket"): scene.draws,
            Cue("m", "model"): scene.models,
            Cue("t", "task"): scene.tasks,
        }
        return [cue for cue, ids in cues.items() if len(ids) > 1]

    def choose_metric(self, column: str) -> None:
        """Other columns are passed over."""
        if column in self.scene.analysis.metrics:
            self.navigator.choose(metric=column)


class Lookup(Generic[T]):
    """A detail that is worked out when wanted: at once if that is quick, or else on a thread."""

    def __init__(self, tab: Tab, *, is_small: bool | None = None) -> None:
        """Unless `is_small` says, the work is taken to grow with the number of scores."""
        self._tab, self._is_small = tab, is_small
        self._latest: Latest[T] = Latest(tab)
        self._asked: tuple[Hashable, object] | None = None
        self._answer: T | SeedtuiError | None = None

    def get(
        self, scene: Scene, key: Hashable, work: Callable[[], T], *, at_any_step: bool = False
    ) -> T | SeedtuiError | None:
        """None until it is ready; the tab is then shown again."""
        snapshot = scene.snapshot
        question = (key, scene.analysis.options, at_any_step or snapshot.step), snapshot.loaded
        if question != self._asked:
            # While a run grows, the answer for its earlier trials stays until the next is ready.
            if self._asked is None or self._asked[0] != question[0]:
                self._answer = None
            self._asked = question
            scores = len(scene.trials.table) * len(scene.analysis.metrics)
            if scores <= _MOST_SCORES_TO_WAIT_FOR if self._is_small is None else self._is_small:
                self._answer = or_error(work)
            else:
                self._latest.request(work, lambda answer: self._answered(question, answer))
        return self._answer

    def _answered(self, question: object, answer: T | SeedtuiError) -> None:
        if question == self._asked:
            self._answer = answer
            if self._tab.display:
                self._tab.navigator.choose()


def waiting(answer: SeedtuiError | None) -> Drawing:
    """What stands in for a lookup that has no result."""
    return prose(("Working it out…", FAINT) if answer is None else (str(answer), FLAG))


def legend(scene: Scene) -> str:
    """What the marks stand for."""
    pinned, selected = scene.analysis.pinned_seed, f"{SELECTED} {seed_name(scene.seed)}"
    return selected if pinned in (None, scene.seed) else f"{selected}  {PINNED} pinned {pinned}"


def style_of(scene: Scene, metric: str) -> Style:
    pairs = scene.analysis.pairs
    if any(metric == pair.shifted for pair in pairs):
        return SHIFTED
    return HELD_OUT if not pairs or any(metric == pair.held_out for pair in pairs) else PLAIN
