"""The RIFIFI paper's clustering: set the anomalies aside, then merge the inseparable rows."""

import warnings
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.base import ClusterMixin, clone

from .base import TableEstimator, check_integer, check_number
from .forest import RIFIFI
from .tables.encoding import type_table
from .tables.rows import Rows
from .trees.pairs import dense_leaves, refuse_too_many_pairs, shares_within


class InseparabilityClustering(ClusterMixin, TableEstimator):
    """Average-linkage clustering on 1 − the inseparability index, as published by Yepmo et al. (2024).

    It compares all pairs of n rows, in 8·n² bytes. For large tables use `LeafClustering`.

    Parameters
    ----------
    n_clusters : int, default=2
        k, the number of groups at which merging stops.
    forest : RIFIFI or None, default=None
        A copy of it is fitted, and its `n_jobs` sets the threads. None is ``RIFIFI()``.
    score_threshold : float in [0, 1] or None, default=None
        Rows that score above it are anomalies. None is the forest's own cut-off; the paper uses 0.90.
    random_state : int, RandomState or None, default=None
        Replaces the forest's own, unless it is None.

    Attributes
    ----------
    labels_ : ndarray of shape (n_rows,)
        Each row's cluster, from 0, or -1 for an anomaly.
    linkage_ : ndarray of shape (n_regular_rows - 1, 4)
        The merges of the rows that are not anomalies, as scipy's `dendrogram` takes them.
    forest_ : RIFIFI
    """

    def __init__(
        self,
        n_clusters: int = 2,
        forest: RIFIFI | None = None,
        score_threshold: float | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.forest = forest
        self.score_threshold = score_threshold
        self.random_state = random_state

    def fit(self, X: Any, y: None = None) -> Self:
        """Cluster `X`, an array or frame of shape (n_rows, n_columns)."""
        self._check_parameters()
        forest = RIFIFI() if self.forest is None else clone(self.forest)
        if self.random_state is not None:
            forest.set_params(random_state=self.random_state)
        table = type_table(X, n_jobs=forest.n_jobs)
        rows = forest.fit(table)._read(table)
        cutoff = -forest.offset_ if self.score_threshold is None else self.score_threshold
        regular = np.flatnonzero(forest._score(rows) <= cutoff)
        # Each pair is held once, but scipy works on a copy.
        refuse_too_many_pairs(len(regular), len(regular), forest.n_estimators)
        self._check_distinct(rows, regular)
        leaves = dense_leaves(forest.trees_, forest._apply(rows)[regular])
        self.linkage_ = _merge(shares_within(leaves, forest.n_jobs), self.n_clusters)
        self.labels_ = np.full(len(rows), -1)
        self.labels_[regular] = cut_linkage(self.linkage_, self.n_clusters)
        self.forest_ = forest
        self.encoding_ = forest.encoding_
        return self

    def _check_parameters(self) -> None:
        check_integer("n_clusters", self.n_clusters, 1)
        if self.score_threshold is not None:
            check_number("score_threshold", self.score_threshold, 0, 1)
        if not isinstance(self.forest, RIFIFI | None):
            raise ValueError(f"forest must be a RIFIFI or None; got {self.forest!r}.")

    def _check_distinct(self, rows: Rows, regular: np.ndarray) -> None:
        n_distinct = len({row.tobytes() for row in rows.take(regular) + 0.0})  # -0.0 becomes 0.0
        if n_distinct < self.n_clusters:
            raise ValueError(
                f"n_clusters={self.n_clusters} is more than the {n_distinct} distinct regular rows "
                f"among n_samples={len(rows)}. Ask for fewer clusters, or raise score_threshold."
            )


def _merge(shares: np.ndarray, n_clusters: int) -> np.ndarray:
    merges = linkage(np.subtract(1, shares, out=shares), "average") if len(shares) else np.empty((0, 4))
    n_apart = 1 + np.sum(merges[:, 2] >= 1 - 1e-12)
    if n_apart > n_clusters > 1:
        warnings.warn(
            f"The rows fall into {n_apart:,} groups that share no dense leaf, so joining them into "
            f"{n_clusters} is arbitrary. Raise n_clusters or the forest's max_depth, or use LeafClustering.",
            stacklevel=3,
        )
    return merges


def cut_linkage(merges: np.ndarray, n_clusters: int) -> np.ndarray:
    """Each row's group, numbered in order of appearance, once scipy's `merges` stop at `n_clusters`."""
    if not len(merges):
        return np.zeros(1, int)
    # By the merges' order, not their heights: ties in height would leave fewer groups than asked.
    order = np.arange(len(merges), dtype=float)
    return pd.factorize(fcluster(merges, n_clusters, "maxclust_monocrit", monocrit=order))[0]
