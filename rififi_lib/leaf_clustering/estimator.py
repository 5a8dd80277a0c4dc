"""Clusters of any shape, from the leaves that neighbouring rows share. The method is ours, not published."""

from functools import cached_property
from typing import Any

import numpy as np
from sklearn.base import ClusterMixin

from ..base import TableEstimator, check_integer, draw_seed
from ..distances.gaps import fill_gaps
from ..distances.scaling import robust_units
from ..tables.rows import Rows
from ..trees.grow import grow_at_random
from ..trees.route import leaf_router
from .evidence import weigh_evidence
from .graph import shared_leaves
from .hierarchy import link, merge, neighbourhoods
from .merges import best_splits, cut, last_merges
from .placing import Clusters, Placer, placing_trees

SAMPLE_ROWS = 4096
MOST_CLUSTERS = 1000
N_LINKING_TREES = 64


class LeafClustering(ClusterMixin, TableEstimator):
    """Clusters of any shape, with their number given or found.

    In a sample of the table, each row is linked to its neighbours, the more strongly the more often a RIFIFI
    forest leaves the two in one leaf. Groups merge along the strongest links, and stay apart where a gap or a
    valley in the density lies between them. Every row then joins the cluster of the sampled row nearest to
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
        if self.n_clusters is not None:
            check_integer("n_clusters", self.n_clusters, 1, MOST_CLUSTERS)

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
        labels, placer = np.empty(len(rows), np.int64), self._placer

        def assign(start: int, stop: int) -> None:
            labels[start:stop] = placer.assign(rows.checked(start, stop))

        rows.map(assign, self.n_jobs)
        return labels


def find_clusters(
    sample: np.ndarray, n_clusters: int | None, rng: np.random.Generator, n_jobs: int | None = None
) -> Clusters:
    """Cluster a finite float64 `sample` of shape (n_rows, n_columns). Of a long one, some are drawn."""
    sample = np.ascontiguousarray(rng.permutation(sample) if len(sample) > 1 else sample.repeat(2, axis=0))
    sample = sample[:SAMPLE_ROWS]
    centre, scale = column_units(sample)
    points = spread_ties(_standardise(sample, centre, scale), rng)
    near = neighbourhoods(points, n_jobs)
    links = link(points, near, leaf_shares(points, near.rows, rng, n_jobs))
    merges = merge(links)
    if n_clusters is None:
        labels = cut(merges, best_splits(merges, weigh_evidence(points, near, links, merges).gains()))
    else:
        labels = cut(merges, last_merges(merges, n_clusters))

    trees, tenant, twin = placing_trees(sample, rng, n_jobs)  # equal rows must share a label
    by_size = np.argsort(-np.bincount(labels[twin]), kind="stable")
    clusters = Clusters(sample, np.argsort(by_size)[labels[twin]], scale, near.rows, trees, tenant)
    if n_clusters in (None, clusters.n_clusters):
        return clusters
    distinct = sample[np.unique(twin)]  # a cluster was lost, because it held only some of a row's copies
    if len(distinct) < n_clusters:
        raise ValueError(
            f"n_clusters={n_clusters} is more than the distinct rows drawn (n_samples={len(distinct)}). "
            f"Ask for at most {len(distinct)}, or leave n_clusters=None."
        )
    return find_clusters(distinct, n_clusters, rng, n_jobs)


def column_units(sample: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's median, and a factor that brings its range, far values aside, to 1 or less.

    A column that leaves most of its range empty, as a rare 1 or a long tail does, counts for less.
    """
    ordered = np.sort(sample, axis=0)
    tail = len(sample) // 40 + (len(sample) > 10)
    low, centre, high = ordered[[tail, len(sample) // 2, -1 - tail]]
    reach = np.where(low < high, high - low, np.inf)
    usual = np.where((low - reach <= ordered) & (ordered <= high + reach), ordered - centre, 0)
    width = np.ptp(usual, axis=0)
    scale = np.divide(1, width, out=np.zeros_like(width), where=width > 1e-300)
    # The whole range of a 0/1 column is one step, which would otherwise be the widest gap in any table.
    is_binary = ((ordered == ordered[0]) | (ordered == ordered[-1])).all(axis=0)
    return centre, scale * np.minimum(4 * (usual * scale).std(axis=0), 1) / (1 + is_binary)


def spread_ties(points: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Spread rounded values over their rounding step, or each would be a cluster. 0 and 1 stay apart."""
    steps = np.diff(np.sort(points, axis=0), axis=0)
    step = np.maximum(steps.min(axis=0, where=steps > 0, initial=1), 1e-5)
    return points + (rng.random(points.shape) - 0.5) * np.minimum(step, points.std(axis=0))


def leaf_shares(
    points: np.ndarray,
    neighbours: np.ndarray,
    rng: np.random.Generator,
    n_jobs: int | None,
    density_threshold: float = 2.0,
) -> np.ndarray:
    """The share of trees that leave each point and each of its neighbours together."""
    points = points.clip(-1, 1)  # a far value would widen the margin
    trees, _ = grow_at_random(
        points, N_LINKING_TREES, min(256, len(points) // 2), density_threshold, 12, rng, n_jobs
    )
    return shared_leaves(leaf_router(trees, points.shape[1]).find_labels(points), neighbours)


def _standardise(sample: np.ndarray, centre: np.ndarray, scale: np.ndarray) -> np.ndarray:
    with np.errstate(over="ignore"):
        return ((sample - centre) * scale).clip(-1e6, 1e6)  # squares must fit in float32
