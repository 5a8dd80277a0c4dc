"""Clusters, anomalies and the reason for each, from an isolation forest that leaves dense regions whole."""

from .decomposition import DecomposedDetector
from .forest import RIFIFI

__all__ = ["RIFIFI", "DecomposedDetector"]
