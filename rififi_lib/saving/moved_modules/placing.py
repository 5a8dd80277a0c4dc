"""Where pickles of formats 1 and 2 look for this class."""

from rififi_lib.leaf_clustering.placing import Clusters

__all__ = ["Clusters"]
