"""`LeafClustering`: clusters of any shape, and their number."""

from .estimator import LeafClustering, find_clusters
from .placing import Clusters

__all__ = ["Clusters", "LeafClustering", "find_clusters"]
