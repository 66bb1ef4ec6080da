"""The tabs of a run. A new one is a file here and a name in `VIEWS`."""

from seedtui.app.views.base import View
from seedtui.app.views.findings import FindingsView
from seedtui.app.views.heat import HeatView
from seedtui.app.views.models import ModelsView
from seedtui.app.views.notes import NotesView
from seedtui.app.views.ranges import RangesView
from seedtui.app.views.rows import RowsView
from seedtui.app.views.scatter import ScatterView
from seedtui.app.views.seed import SeedView
from seedtui.app.views.seeds import SeedsView
from seedtui.app.views.splits import SplitsView

VIEWS: tuple[type[View], ...] = (
    FindingsView,
    SeedsView,
    RangesView,
    ScatterView,
    HeatView,
    ModelsView,
    SplitsView,
    RowsView,
    NotesView,
    SeedView,
)
