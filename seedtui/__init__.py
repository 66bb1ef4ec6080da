"""See how much of a machine-learning result was luck.

The public API is loaded on first use, so that importing the package costs nothing.
"""

from importlib import import_module

# Under `python -m`, importing typing here could run a file of that name in the working folder.
TYPE_CHECKING = False

__version__ = "0.1.0"

__all__ = [
    "Report",
    "Scores",
    "SeedtuiError",
    "UmapSplit",
    "analyse",
    "explore",
    "load",
    "sweep",
    "sweep_table",
]

_HOMES = {
    "Report": "seedtui.reporting",
    "Scores": "seedtui.data.scores",
    "SeedtuiError": "seedtui.errors",
    "UmapSplit": "seedtui.pipelines.learning.umap_split",
    "analyse": "seedtui.reporting",
    "explore": "seedtui.app",
    "load": "seedtui.loading",
    "sweep": "seedtui.sweeping",
    "sweep_table": "seedtui.table_sweeps",
}

if TYPE_CHECKING:
    from seedtui.app import explore
    from seedtui.data.scores import Scores
    from seedtui.errors import SeedtuiError
    from seedtui.loading import load
    from seedtui.pipelines.learning.umap_split import UmapSplit
    from seedtui.reporting import Report, analyse
    from seedtui.sweeping import sweep
    from seedtui.table_sweeps import sweep_table
else:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'seedtui' has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
