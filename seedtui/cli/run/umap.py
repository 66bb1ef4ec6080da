"""`seedtui run umap`."""

from typing import Any

import click

from seedtui.cli.help import SWEEPING, GroupedCommand
from seedtui.cli.run.common import Launch, ids_option
from seedtui.cli.run.learning import learning_options, warn_and_sweep
from seedtui.data.ids import MAX_SEED


@click.command(
    cls=GroupedCommand,
    groups={"The map": "--neighbors --min-dist --metric --layout --as-given", **SWEEPING},
)
@click.argument("table", required=False)
@ids_option("seeds", None, first=0, help="One split for each seed; 30 if unset.")
@ids_option("draws", None, first=1, help="Repeat it all on random 80% subsets.")
@click.option(
    "--pinned",
    type=click.IntRange(0, MAX_SEED),
    metavar="SEED",
    help="The seed you would have reported. It runs beside the sweep. [default: 42]",
)
@click.option("--clusters", default=2, metavar="K", show_default=True, help="Clusters of KMeans.")
@click.option(
    "--test-fraction",
    default=0.2,
    metavar="SHARE",
    show_default=True,
    help="Hold out the cluster nearest to this share of the rows.",
)
@click.option(
    "--neighbours",
    "--neighbors",
    default=15,
    metavar="N",
    show_default=True,
    help="UMAP's n_neighbors.",
)
@click.option("--min-dist", default=0.1, metavar="D", show_default=True, help="UMAP's min_dist.")
@click.option(
    "--metric",
    metavar="NAME",
    help="UMAP's metric. [default: euclidean; jaccard for fingerprints]",
)
@click.option(
    "--layout",
    type=click.Choice(["classic", "new"]),
    default="classic",
    show_default=True,
    help="That of umap-learn 0.5, or the one added in 0.6.",
)
@click.option(
    "--as-given",
    is_flag=True,
    help="Do not standardise, deduplicate or sort the rows for UMAP, and keep salts.",
)
@learning_options("rf, and ridge or logistic")
def umap(launch: Launch, table: str | None, **options: Any) -> None:
    """Split TABLE with UMAP and KMeans for each seed, and score models on every split.

    Each seed also scores a random split of the same sizes. With no TABLE, it runs on
    scikit-learn's diabetes data.

    \b
    Example:
      seedtui run umap molecules.csv --smiles smiles --target pIC50 --models rf,ridge
    """
    warn_and_sweep("umap", launch, table, options)
