"""From a table to scores: what the UMAP and table pipelines share."""
