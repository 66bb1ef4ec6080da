"""Anyone's files to tables, and tables to Scores.

blobs -> formats -> Grid -> cells -> Table -> meaning -> Scores
         folders ----^
"""

from seedtui.readers.pairing import roles_from_names
from seedtui.readers.plain import read_table
from seedtui.readers.unclear import UnclearRoles

__all__ = ["UnclearRoles", "read_table", "roles_from_names"]
