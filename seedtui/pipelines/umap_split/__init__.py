"""Embed with UMAP, cut with KMeans, hold one cluster out: over many seeds instead of one."""

from seedtui.pipelines.umap_split.cutting import Cutting
from seedtui.pipelines.umap_split.dataset import UmapRequest
from seedtui.pipelines.umap_split.pipeline import UmapPipeline

__all__ = ["Cutting", "UmapPipeline", "UmapRequest"]
