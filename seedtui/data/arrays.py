"""The names under which a run stores its arrays and facts, so that reading needs no pipeline."""

import hashlib

SIDES = ("held_out", "shifted")
"""The scored rows of a run whose draw sets them."""
TEST_SIDE, RANDOM_TEST_SIDE = "test", "random"
"""The scored rows of a run whose seed sets them: those of its split, and of a random one."""

TRAIN_ROWS, TEST_ROWS = "train_rows", "test_rows"
DISTANCE, RANDOM_DISTANCE = "distance", "random_distance"
FACTS = (TRAIN_ROWS, TEST_ROWS, DISTANCE, RANDOM_DISTANCE)
TRAIN_POSITIVES, TEST_POSITIVES = "train_positives", "test_positives"
SIMILARITY, RANDOM_SIMILARITY = "similarity", "random_similarity"

ROWS, ROW_NUMBERS = "rows", "row_numbers"
"""The arrays in a draw's bundle that name its rows. A split's arrays are in the same order."""
ORDER = "order"
"""The optional array in a draw's bundle that gives the order in which models see its rows.

A trial's predictions are in that order too.
"""

TABLE_BUNDLE = "table"
TRUTH, CLASSES, SMILES = "truth", "classes", "smiles"
"""In the table's bundle, beside `ROW_NUMBERS`. A class's truth is its place among the `CLASSES`."""

EMBEDDING, SIDE, RANDOM_SIDE = "embedding", "side", "random_side"
TEST_SIMILARITIES = "test_similarities"
TRAIN, TEST, LEFT_OUT = 0, 1, -1
SHIFTED_ROW = 2
"""A side only where the draw sets the rows. There `TEST` is the held-out side."""
SIDED_ROWS = "sided-rows"
"""The bundle of such a run's `ROWS`, `ROW_NUMBERS` and `TRUTH`."""


def task_bundle(task: str, bundle: str) -> str:
    """What a task's own bundle is stored as. A task's name may not be fit for a file's."""
    return f"{bundle}.{hashlib.sha256(ascii(task).encode()).hexdigest()[:8]}" if task else bundle


def sides_bundle(draw: int | str) -> str:
    """The `SIDE` of each of the `SIDED_ROWS`, in a draw that no seed changes."""
    return f"sides-{draw}"


def split_bundle(draw: int | str, seed: int | str) -> str:
    return f"split-{draw}-{seed}"


def predictions_array(side: str) -> str:
    """The trial array of a classifier's answers on one side: `np.packbits(answers)`."""
    return f"{side}_predictions"


def values_array(side: str) -> str:
    """The trial array of one side's probabilities or predicted values; see `measures.compact`."""
    return f"{side}_values"


def moved_array(reliance: str) -> str:
    """The trial array of held-out probabilities once the input of a reliance metric has moved."""
    return task_bundle(reliance, "moved_values")


def labels_array(side: str) -> str:
    """The array in a draw's bundle that holds one side's truth: booleans for two classes."""
    return f"{side}_labels"


def groups_array(side: str) -> str:
    """The optional array in a draw's bundle that numbers each row's group, such as its patient."""
    return f"{side}_groups"


def row_ids_array(side: str) -> str:
    """The optional array in a draw's bundle that names one side's rows, as strings."""
    return f"{side}_rows"


def row_numbers_array(side: str) -> str:
    """The optional array in a draw's bundle that gives one side's places in their file."""
    return f"{side}_row_numbers"


def draw_bundle(draw: int | str) -> str:
    return f"draw-{draw}"


def guessing_fact(metric: str) -> str:
    """The fact that holds what always guessing would score on a metric whose best is 1."""
    return f"guessing_{metric}"
