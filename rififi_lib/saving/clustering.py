"""A saved `LeafClustering`."""

from typing import Any

import numpy as np

from ..leaf_clustering.estimator import LeafClustering
from ..leaf_clustering.placing import Clusters
from .checks import check_trees, expect

CLASSES = (LeafClustering, Clusters)
MIGRATIONS: dict[str, Any] = {}


def check(model: LeafClustering, n_features: int) -> None:
    clusters = model.clusters_
    n_points = len(clusters.points)
    check_trees(clusters.trees, n_features)
    expect(clusters, "points", np.float64, (n_points, n_features))
    expect(clusters, "scale", np.float64, (n_features,))
    expect(clusters, "labels", np.int64, (n_points,), below=n_points)
    expect(clusters, "neighbours", np.int32, (n_points, clusters.neighbours.shape[1]), below=n_points)
    expect(clusters, "tenant", np.int32, clusters.trees.kind.shape, below=n_points)
