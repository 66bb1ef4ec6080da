"""The names under which a UMAP run stores its splits, so that reading one needs no pipeline."""

TRAIN_ROWS, TEST_ROWS = "train_rows", "test_rows"
DISTANCE, RANDOM_DISTANCE = "distance", "random_distance"
FACTS = (TRAIN_ROWS, TEST_ROWS, DISTANCE, RANDOM_DISTANCE)

ROWS, ROW_NUMBERS = "rows", "row_numbers"
"""The arrays in a draw's bundle that name its rows. A split's arrays are in the same order."""

EMBEDDING, SIDE, RANDOM_SIDE = "embedding", "side", "random_side"
TRAIN, TEST, LEFT_OUT = 0, 1, -1


def split_bundle(draw: int | str, seed: int | str) -> str:
    return f"split-{draw}-{seed}"
