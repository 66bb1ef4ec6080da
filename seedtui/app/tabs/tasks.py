"""One metric over all tasks: a grid of tasks by models, a forest plot, and performance profiles."""

from collections.abc import Sequence
from functools import partial

from textual.app import ComposeResult

from seedtui.app import keys
from seedtui.app.drawing.lines import prose
from seedtui.app.drawing.planes import traces
from seedtui.app.drawing.styles import FAINT, STRONG
from seedtui.app.keys import Cue
from seedtui.app.tabs.base import Navigator, PicturesTab
from seedtui.app.tabs.findings import ForestList
from seedtui.app.widgets.long_list import LongList
from seedtui.app.widgets.pane import Picture
from seedtui.data.scores import TASK
from seedtui.present.browsing.opening import caption
from seedtui.present.browsing.scene import Scene
from seedtui.present.browsing.tasks import lead_over_tasks, over_tasks, tasks_listing
from seedtui.present.charts import Chart, Traces
from seedtui.present.forest import forest
from seedtui.present.sentences import sentence_of
from seedtui.present.tasks import overall_answer, profile_traces

_GRID, _FOREST, _PROFILES = "grid", "forest plot", "profiles"
_NO_PROFILES = (
    "Profiles need the tasks on one scale. Give --normalise FILE, with task, low and high."
)


class TasksTab(PicturesTab):
    pictures = _GRID, _FOREST, _PROFILES

    def __init__(self, navigator: Navigator) -> None:
        super().__init__(navigator)
        self._words, self._profiles = Picture("answer", is_ruled=False), Picture("profiles")
        self._grid = LongList(
            "tasks",
            on_move=lambda task: navigator.choose(task=task),
            on_open=self._open,
        )
        self._forest = ForestList(self)

    def compose(self) -> ComposeResult:
        yield from (self._words, self._grid, self._forest, self._profiles)

    def show(self, scene: Scene) -> None:
        self.scene, shown, lead = scene, self.picture(), lead_over_tasks(scene)
        self._words.show("", prose(*((sentence, STRONG) for sentence in self.sentences())))
        self._grid.display = shown == _GRID
        self._forest.display = shown == _FOREST and lead is not None
        self._profiles.display = not (self._grid.display or self._forest.display)
        if shown == _GRID:
            listing = tasks_listing(scene.snapshot, scene.metric)
            self._grid.show(caption(scene.snapshot.view), listing, scene.task)
            self.scene = scene.choosing(task=self._grid.key or scene.task)
        elif shown == _FOREST and lead:
            self.scene = self._forest.show_finding(scene.choosing(task=scene.task), lead)
        elif isinstance(chart := next(iter(self.charts()), None), Traces):
            self._profiles.show(
                "Profiles: the share of runs above each score", partial(traces, chart, None)
            )
        else:
            why = _NO_PROFILES if shown == _PROFILES else "No two models are compared on this."
            self._profiles.show("", prose((why, FAINT)))

    def cues(self) -> Sequence[Cue]:
        cues = [Cue("p", self.picture(1))]
        cues += [keys.LEAVE_OUT, Cue("enter", "this task")] * (self.subject() is not None)
        cues += [Cue("m", "model")] * (self.picture() == _FOREST and len(self.scene.models) > 2)
        return [*cues, keys.SAVE, keys.METRIC, *[keys.SORT, keys.FILTER] * bool(self.subject())]

    def sentences(self) -> Sequence[str]:
        snapshot, found = self.scene.snapshot, over_tasks(self.scene)
        if self.picture() == _FOREST and (lead := lead_over_tasks(self.scene)):
            return [snapshot.view.shortened(sentence_of(snapshot.findings[lead]))]
        return [overall_answer(snapshot.view, found)] if found else []

    def charts(self) -> Sequence[Chart]:
        snapshot, found, lead = (
            self.scene.snapshot,
            over_tasks(self.scene),
            lead_over_tasks(self.scene),
        )
        if self.picture() == _FOREST:
            return [forest(snapshot.view, snapshot.findings[lead])] if lead else []
        if self.picture() == _PROFILES and found and found.profiles:
            return [profile_traces(snapshot.view, found)]
        return []

    def subject(self) -> str | None:
        return None if self._profiles.display else TASK

    def _open(self, task: str) -> None:
        self.navigator.go_to("Models" if len(self.scene.models) > 1 else "Seeds", task=task)
