"""Clusters, anomalies and the reason for each, from an isolation forest that leaves dense regions whole."""

from .decomposition import DecomposedDetector
from .forest import RIFIFI
from .leaf_clustering import LeafClustering

__all__ = ["RIFIFI", "DecomposedDetector", "LeafClustering"]
