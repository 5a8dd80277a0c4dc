"""Clusters of any shape, from the leaves that neighbouring rows share. The method is ours, not published."""

from functools import cached_property
from typing import Any

import numpy as np
from sklearn.base import ClusterMixin

from ..base import TableEstimator, check_integer, draw_seed
from ..distances.gaps import fill_gaps
from ..distances.scaling import robust_units
from ..tables.rows import Rows
from .choosing_k import merges_to_undo
from .design import DESIGN, Design
from .links import link
from .merging import merge
from .placing import Clusters, Placer, placing_trees
from .points import column_scales, to_points, without_repeats

SAMPLE_ROWS = 4096
MOST_CLUSTERS = 1000


class LeafClustering(ClusterMixin, TableEstimator):
    """Clusters of any shape, with their number given or found.

    In a sample of the table, each row is linked to its neighbours, the more strongly the more often a RIFIFI
    forest leaves the two in one leaf. Groups merge along the strongest links, and stay apart where a
    narrow neck or a valley lies between them. Every row then joins the cluster of a sampled row near
    it, so time and memory grow in line with the rows. The columns' units do not matter.

    Parameters
    ----------
    n_clusters : int or None, default=None
        None finds the number, which is 1 for a table without clusters.
    random_state : int, RandomState or None, default=None
    n_jobs : int or None, default=-1
        Threads; -1 is every core that the process may use. Results do not depend on it.

    Attributes
    ----------
    labels_ : ndarray of shape (n_rows,)
        Each fitted row's cluster, the same as `predict` gives it. No row is left out as noise.
    n_clusters_ : int
    clusters_ : Clusters
        The sampled rows and their labels.
    """

    def __init__(
        self, n_clusters: int | None = None, random_state: Any = None, n_jobs: int | None = -1
    ) -> None:
        self.n_clusters = n_clusters
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit_predict(self, X: Any, y: None = None) -> Any:
        """Fit, and return each row's cluster in the kind of container that `X` came in."""
        self.fit(X)
        return self._for_fitted_rows(X, self.labels_, "cluster")

    def predict(self, X: Any) -> Any:
        """Each row's cluster, of shape (n_rows,). A row with gaps is placed by its other columns."""
        return self._per_row(self._assign, X, "cluster")

    def _check_parameters(self) -> None:
        check_n_clusters(self.n_clusters)

    def _fit(self, rows: Rows) -> None:
        rng = np.random.default_rng(draw_seed(self.random_state))
        sample = rows.take(rng.choice(len(rows), min(len(rows), SAMPLE_ROWS), replace=False))
        if np.isnan(sample).any():
            sample = fill_gaps(sample, robust_units(sample))
        self.clusters_ = find_clusters(sample, self.n_clusters, rng, self.n_jobs)
        self.n_clusters_ = self.clusters_.n_clusters
        self.labels_ = self._assign(rows)

    @cached_property
    def _placer(self) -> Placer:
        return Placer(self.clusters_)

    def _assign(self, rows: Rows) -> np.ndarray:
        labels = np.empty(len(rows), np.int64)
        placer = self._placer

        def assign(start: int, stop: int) -> None:
            labels[start:stop] = placer.assign(rows.checked(start, stop))

        rows.map(assign, self.n_jobs)
        return labels


def check_n_clusters(n_clusters: int | None) -> None:
    if n_clusters is not None:
        check_integer("n_clusters", n_clusters, 1, MOST_CLUSTERS)


def find_clusters(
    sample: np.ndarray,
    n_clusters: int | None,
    rng: np.random.Generator,
    n_jobs: int | None = None,
    design: Design = DESIGN,
) -> Clusters:
    """Cluster a finite `sample` of shape (n_rows, n_columns). Of a long one, some rows are drawn."""
    check_n_clusters(n_clusters)
    sample = sample[rng.permutation(len(sample))[:SAMPLE_ROWS]]
    if (sample == sample[0]).all():
        sample = sample[[0, 0]]  # a row needs a neighbour, and more copies would only slow the merging
    sample = without_repeats(np.ascontiguousarray(sample, np.float64), 2 * design.smallest)

    centre, scale = column_scales(sample)
    points = to_points(sample, centre, scale, rng)
    links = link(points, design, rng, n_jobs)
    hierarchy = merge(points, links, design)
    undone = hierarchy.last_merges(n_clusters) if n_clusters else merges_to_undo(hierarchy, links, design)
    trees, tenant, twin = placing_trees(sample, rng, n_jobs)
    labels = _number_by_size(hierarchy.cut(undone)[twin])  # equal rows must share a label

    clusters = Clusters(sample, labels, scale, links.neighbours, trees, tenant)
    if n_clusters in (None, clusters.n_clusters):
        return clusters
    distinct = sample[np.unique(twin)]  # a cluster was lost, because it held only some of a row's copies
    if len(distinct) < n_clusters:
        raise ValueError(
            f"n_clusters={n_clusters} is more than the distinct rows drawn (n_samples={len(distinct)}). "
            f"Ask for at most {len(distinct)}, or leave n_clusters=None."
        )
    return find_clusters(distinct, n_clusters, rng, n_jobs, design)


def _number_by_size(groups: np.ndarray) -> np.ndarray:
    largest_first = np.argsort(-np.bincount(groups), kind="stable")
    return np.argsort(largest_first)[groups]
