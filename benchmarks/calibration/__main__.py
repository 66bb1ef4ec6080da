import argparse
from pathlib import Path

from benchmarks import calibration
from benchmarks.calibration import designs, items, pages, remedies, shapes, sweeps, tasks

PARTS = {
    "pages": pages,
    "designs": designs,
    "sweeps": sweeps,
    "shapes": shapes,
    "tasks": tasks,
    "items": items,
    "remedies": remedies,
}

parser = argparse.ArgumentParser(description=calibration.__doc__)
parser.add_argument("--only", choices=PARTS)
parser.add_argument("--studies", type=int, default=1_000, help="slow rows take a share of these")
parser.add_argument("--results", type=Path, help="one model's real scores: 40 seeds, 15 metrics")
parser.add_argument(
    "--table", nargs=argparse.REMAINDER, default=[], help="a real table, and `run table`'s options"
)
given = parser.parse_args()
if given.results:
    pages.print_cases("Real seeds", pages.real_cases(given.results), given.studies * 3 // 5)
elif given.table:
    sweeps.print_real(given.table, given.studies)
else:
    for name in [given.only] if given.only else PARTS:
        PARTS[name].main(given.studies)
