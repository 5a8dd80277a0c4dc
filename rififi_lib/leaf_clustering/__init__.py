"""`LeafClustering`: clusters of any shape, and their number.

`estimator` calls the steps in order: `points`, `links`, `merging`, `choosing_k`, `placing`.
The choice of k rests on `necks` and `valleys`, and `design` holds the tuned constants.
"""

from .estimator import LeafClustering, find_clusters
from .placing import Clusters

__all__ = ["Clusters", "LeafClustering", "find_clusters"]
