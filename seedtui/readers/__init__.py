"""Anyone's files to tables, and tables to Scores."""

from pathlib import Path

import pandas as pd

from seedtui.readers.pairing import roles_from_names
from seedtui.readers.unclear import UnclearRoles

__all__ = ["UnclearRoles", "read_table", "roles_from_names"]


def read_table(path: str | Path) -> pd.DataFrame:
    frame = pd.read_csv(path, sep=None, engine="python", encoding="utf-8-sig")
    return frame.map(lambda cell: cell.strip() if isinstance(cell, str) else cell)
