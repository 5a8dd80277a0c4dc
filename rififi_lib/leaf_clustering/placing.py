"""Giving any row the cluster of the sampled row nearest to it: the last step of `LeafClustering`."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from .._jit.lanes import greater
from .._jit.memory import borrow, plain
from .._jit.threads import inlined, kernel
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
        if (X := np.asarray(X, np.float64)).shape[1:] != self.scale.shape:
            raise ValueError(f"X must have shape (n_rows, {len(self.scale)}); got {X.shape}.")
        return Placer(self).assign(X)


class Landmarks(NamedTuple):
    """The first four fields of `Clusters`, and what speeds up the search among them."""

    points: np.ndarray
    labels: np.ndarray
    scale: np.ndarray
    neighbours: np.ndarray
    scanned: np.ndarray  # (n_columns, SCANNED_ROWS) the first points
    on_border: np.ndarray  # (n_points,) whether a neighbour has another label


class Placer:
    """Gives a row the label on which the points in its leaves agree, or else that of the nearest point."""

    def __init__(self, clusters: Clusters) -> None:
        self.clusters, self.n_clusters = clusters, clusters.n_clusters
        labels = clusters.labels[clusters.tenant].astype(np.int32)
        self.by_label = Router(clusters.trees, labels, len(clusters.scale))  # which needs few of the cuts

    @cached_property
    def by_point(self) -> Router:
        return Router(self.clusters.trees, self.clusters.tenant, len(self.clusters.scale))

    @cached_property
    def landmarks(self) -> Landmarks:
        points, labels, scale, neighbours, *_ = self.clusters
        on_border = (labels[neighbours] != labels[:, None]).any(axis=1)
        return Landmarks(*map(plain, (points, labels, scale, neighbours, points[:SCANNED_ROWS].T, on_border)))

    def assign(self, X: np.ndarray) -> np.ndarray:
        if self.n_clusters == 1:
            return np.zeros(len(X), np.int64)
        gaps = np.isnan(X)
        if not gaps.any():
            return self._by_leaves(X)
        labels, has_gap = np.empty(len(X), np.int64), gaps.any(axis=1)
        labels[~has_gap], labels[has_gap] = self._by_leaves(X[~has_gap]), self._by_scan(X[has_gap])
        return labels

    def _by_leaves(self, X: np.ndarray) -> np.ndarray:
        first, *others = self.by_label.find_labels(X).T
        labels, doubtful = first.astype(np.int64), np.flatnonzero(np.any(first != others, axis=0))
        if len(doubtful):
            X = plain(X[doubtful])
            labels[doubtful] = _nearest_labels(X, self.by_point.find_labels(X), self.landmarks)
        return labels

    def _by_scan(self, X: np.ndarray) -> np.ndarray:
        """The candidates for a row with gaps are one from the first tree and the nearest scanned point."""
        routed = self.by_point.find_labels(np.where(np.isnan(X), 0.0, X), np.empty((len(X), 1), np.int32))
        scanned = _nearest_scanned(X := plain(X), self.landmarks)
        return _nearest_labels(X, np.column_stack([routed, scanned]), self.landmarks)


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
def _squared(difference: float, scale: float) -> float:
    """A column's part in a distance. A gap has none."""
    return greater((difference * scale) ** 2, 0.0)


@inlined
def _nearest_of(x: np.ndarray, known: Landmarks, rows: np.ndarray, nearest: int) -> int:
    """The nearest to `x` of `rows` and row `nearest`."""
    least = np.inf
    for place in range(-1, len(rows)):
        row, distance = nearest if place < 0 else rows[place], 0.0
        for column in range(len(x)):
            distance += _squared(x[column] - known.points[np.uint64(row), column], known.scale[column])
        if distance < least:
            nearest, least = row, distance
    return nearest


@kernel
def _nearest_scanned(X: np.ndarray, known: Landmarks) -> np.ndarray:
    found, distances = np.empty(len(X), np.int32), np.empty(known.scanned.shape[1])
    for row in range(len(X)):
        distances[:] = 0
        for column in range(X.shape[1]):
            value, scale = X[row, column], known.scale[column]
            for point in range(len(distances)):
                distances[point] += _squared(value - known.scanned[column, point], scale)
        found[row] = distances.view(np.int64).argmin()  # as integers they sort alike, with no test for NaN
    return found


@kernel
def _nearest_labels(X: np.ndarray, candidates: np.ndarray, known: Landmarks) -> np.ndarray:
    """The label of the nearest point among each row's nearest candidate and that one's neighbours."""
    X, candidates, known = borrow((X, candidates, known))
    found = np.empty(len(X), np.int64)
    for row in range(len(X)):
        nearest = _nearest_of(X[row], known, candidates[row, 1:], candidates[row, 0])
        if known.on_border[nearest]:
            nearest = _nearest_of(X[row], known, known.neighbours[nearest], nearest)
        found[row] = known.labels[nearest]
    return found
