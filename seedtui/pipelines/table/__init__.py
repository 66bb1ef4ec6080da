"""Seeds and draws on the user's own table, with some of its rows as the shifted set."""

from seedtui.pipelines.table.pipeline import TablePipeline
from seedtui.pipelines.table.reading import TableRequest, parse_shift

__all__ = ["TablePipeline", "TableRequest", "parse_shift"]
