"""Giving any row the cluster of the sampled row nearest to it: the last step of `LeafClustering`."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from .trees.grow import grow_at_random
from .trees.layout import CUT, Trees
from .trees.memory import borrow, plain
from .trees.route import Router
from .trees.threads import inlined, kernel

N_PLACING_TREES = 6
SCANNED_ROWS = 256  # tried one by one for a row with gaps, which the trees cannot route


class Clusters(NamedTuple):
    """Labelled rows, and what it takes to find the one nearest to any other row."""

    points: np.ndarray  # (n_points, n_columns) in the table's own units
    labels: np.ndarray  # (n_points,) from 0, the largest cluster first
    scale: np.ndarray  # (n_columns,) makes the columns comparable
    neighbours: np.ndarray  # (n_points, n_neighbours)
    trees: Trees  # classic isolation trees, grown until each point has its own leaf
    tenant: np.ndarray  # (n_nodes,) the point in each leaf

    @property
    def n_clusters(self) -> int:
        return int(self.labels.max()) + 1

    def assign(self, X: np.ndarray) -> np.ndarray:
        """The cluster of each row of float64 `X`, in which NaN is a gap; shape (n_rows,)."""
        return Placer(self).assign(X)


class Placer:
    """Gives a row the label on which the points in its leaves agree, or else that of the nearest point."""

    def __init__(self, clusters: Clusters) -> None:
        self.clusters, labels = clusters, clusters.labels[clusters.tenant].astype(np.int32)
        self.by_label = Router(clusters.trees, labels, len(clusters.scale))  # which needs few of the cuts

    @cached_property
    def by_point(self) -> Router:
        return Router(self.clusters.trees, self.clusters.tenant, len(self.clusters.scale))

    def assign(self, X: np.ndarray) -> np.ndarray:
        gaps = np.isnan(X)
        routed = np.nan_to_num(X) if (has_gaps := gaps.any()) else X
        first, *others = self.by_label.find_labels(routed).T
        doubts = [first != other for other in others] + ([gaps.any(axis=1)] if has_gaps else [])
        labels, doubtful = first.astype(np.int64), np.flatnonzero(np.any(doubts, axis=0))
        if len(doubtful):
            points, own_labels, scale, neighbours, *_ = self.clusters
            arrays = (
                X[doubtful],
                self.by_point.find_labels(routed[doubtful]),
                points,
                scale,
                neighbours,
                own_labels,
            )
            labels[doubtful] = _nearest_labels(*map(plain, arrays))
        return labels


def placing_trees(
    sample: np.ndarray, rng: np.random.Generator, n_jobs: int | None
) -> tuple[Trees, np.ndarray, np.ndarray]:
    """Trees with a leaf for each distinct row, the last row in each leaf, and each row's last copy."""
    trees, in_leaf_order = grow_at_random(
        sample, N_PLACING_TREES, len(sample), np.inf, len(sample), rng, n_jobs
    )
    leaves, tenant = np.flatnonzero(trees.kind != CUT), np.zeros(len(trees.kind), np.int32)
    sizes, twin = trees.size[leaves], np.empty(len(sample), np.int32)
    tenant[leaves] = np.maximum.reduceat(in_leaf_order.ravel(), sizes.cumsum() - sizes)
    twin[in_leaf_order[0]] = tenant[leaves].repeat(sizes)[: len(sample)]
    return trees, tenant, twin


@inlined
def _nearest_of(x: np.ndarray, points: np.ndarray, scale: np.ndarray, rows: np.ndarray, nearest: int) -> int:
    """The nearest to `x` of `rows` and row `nearest`, on the columns where `x` has no gap."""
    least = np.inf
    for place in range(-1, len(rows)):
        row, distance = nearest if place < 0 else rows[place], 0.0
        for column in range(len(x)):
            difference = (x[column] - points[row, column]) * scale[column]
            distance += difference * difference if difference == difference else 0.0
        if distance < least:
            nearest, least = row, distance
    return nearest


@kernel
def _nearest_labels(
    X: np.ndarray,
    candidates: np.ndarray,
    points: np.ndarray,
    scale: np.ndarray,
    neighbours: np.ndarray,
    labels: np.ndarray,
) -> np.ndarray:
    """The label of the nearest point that each row's candidates lead to."""
    X, candidates, points, scale, neighbours = borrow((X, candidates, points, scale, neighbours))
    found, scanned = np.empty(len(X), np.int64), np.arange(min(SCANNED_ROWS, len(points))).astype(np.int32)
    for row in range(len(X)):
        has_gap = False
        for column in range(X.shape[1]):
            has_gap |= np.isnan(X[row, column])
        nearest = _nearest_of(
            X[row], points, scale, scanned if has_gap else candidates[row], candidates[row, 0]
        )
        found[row] = labels[_nearest_of(X[row], points, scale, neighbours[nearest], nearest)]
    return found
