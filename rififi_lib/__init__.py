"""Clusters, anomalies and the reason for each, from an isolation forest that leaves dense regions whole."""

from .context import ContextualDetector
from .decomposition import DecomposedDetector
from .forest import RIFIFI
from .inseparability import InseparabilityClustering
from .leaf_clustering import LeafClustering
from .saving import load, save

__all__ = [
    "RIFIFI",
    "ContextualDetector",
    "DecomposedDetector",
    "InseparabilityClustering",
    "LeafClustering",
    "load",
    "save",
]
