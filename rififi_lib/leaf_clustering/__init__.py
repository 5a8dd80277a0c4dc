"""`LeafClustering`: clusters of any shape, and their number.

`estimator` calls the steps in order: `points`, `links`, `merging`, `choosing_k`, `placing`.
"""

from .estimator import LeafClustering, find_clusters
from .placing import Clusters

__all__ = ["Clusters", "LeafClustering", "find_clusters"]
