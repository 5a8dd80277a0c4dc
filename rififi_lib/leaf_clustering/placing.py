"""Step 5 of `LeafClustering`: give any row the cluster of a sampled row near it."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..distances.candidates import nearest_candidates
from ..distances.nearest import Search
from ..distances.scaling import Units, medians, uncapped
from ..trees.grow import grow_at_random
from ..trees.layout import CUT, Trees
from ..trees.route import Router

N_PLACING_TREES = 6
SCANNED_ROWS = 256  # all tried for a row with gaps, which the trees cannot route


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
        X = np.asarray(X, np.float64)
        if X.shape[1:] != self.scale.shape:
            raise ValueError(f"X must have shape (n_rows, {len(self.scale)}); got {X.shape}.")
        return Placer(self).assign(X)


class Placer:
    """Gives a row the label on which the points in its leaves agree, or else that of the nearest point."""

    def __init__(self, clusters: Clusters) -> None:
        self.clusters = clusters
        self.n_clusters = clusters.n_clusters
        self.n_columns = len(clusters.scale)

    def assign(self, X: np.ndarray) -> np.ndarray:
        if self.n_clusters == 1:
            return np.zeros(len(X), np.int64)
        gaps = np.isnan(X)
        if not gaps.any():
            return self._by_leaves(X)
        has_gap = gaps.any(axis=1)
        labels = np.empty(len(X), np.int64)
        labels[~has_gap] = self._by_leaves(X[~has_gap])
        labels[has_gap] = self._by_scan(X[has_gap])
        return labels

    def _by_leaves(self, X: np.ndarray) -> np.ndarray:
        first, *others = self._to_label.find_labels(X).T
        labels = first.astype(np.int64)
        doubtful = np.flatnonzero(np.any(first != others, axis=0))
        if len(doubtful):
            X = X[doubtful]
            labels[doubtful] = self._by_distance(X, self._to_point.find_labels(X))
        return labels

    def _by_scan(self, X: np.ndarray) -> np.ndarray:
        """The candidates for a row with gaps are one from the first tree and the nearest scanned point."""
        routed = self._to_point.find_labels(np.nan_to_num(X), np.empty((len(X), 1), np.int32))
        scanned = self._scan.find(self._units.measure(X), 1).closest
        return self._by_distance(X, np.column_stack([routed, scanned]))

    def _by_distance(self, X: np.ndarray, candidates: np.ndarray) -> np.ndarray:
        """The label of the nearest point among each row's nearest candidate and that one's neighbours."""
        points, labels, scale, neighbours, *_ = self.clusters
        nearest = nearest_candidates(X, points, scale, candidates)
        unsure = np.flatnonzero(self._on_border[nearest])
        around = np.column_stack([nearest[unsure], neighbours[nearest[unsure]]])
        nearest[unsure] = nearest_candidates(X[unsure], points, scale, around)
        return labels[nearest]

    @cached_property
    def _to_label(self) -> Router:
        """Quicker than `_to_point`, as it makes only the cuts that part different labels."""
        labels = self.clusters.labels[self.clusters.tenant]
        return Router(self.clusters.trees, labels.astype(np.int32), self.n_columns)

    @cached_property
    def _to_point(self) -> Router:
        return Router(self.clusters.trees, self.clusters.tenant, self.n_columns)

    @cached_property
    def _on_border(self) -> np.ndarray:
        labels = self.clusters.labels
        return (labels[self.clusters.neighbours] != labels[:, None]).any(axis=1)

    @cached_property
    def _units(self) -> Units:
        with np.errstate(divide="ignore", over="ignore"):  # a constant column has a scale of 0
            return uncapped(medians(self.clusters.points[:SCANNED_ROWS]), 1 / self.clusters.scale)

    @cached_property
    def _scan(self) -> Search:
        return Search(self._units.measure(self.clusters.points[:SCANNED_ROWS]), squared=True)


def placing_trees(
    sample: np.ndarray, rng: np.random.Generator, n_jobs: int | None
) -> tuple[Trees, np.ndarray, np.ndarray]:
    """Trees with a leaf for each distinct row, the last row in each leaf, and each row's last copy."""
    trees, in_leaf_order = grow_at_random(
        sample, N_PLACING_TREES, len(sample), np.inf, len(sample), rng, n_jobs
    )
    leaves = np.flatnonzero(trees.kind != CUT)
    sizes = trees.size[leaves]
    tenant = np.zeros(len(trees.kind), np.int32)
    tenant[leaves] = np.maximum.reduceat(in_leaf_order.ravel(), sizes.cumsum() - sizes)
    twin = np.empty(len(sample), np.int32)
    twin[in_leaf_order[0]] = tenant[leaves].repeat(sizes)[: len(sample)]  # as the first tree has them
    return trees, tenant, twin
