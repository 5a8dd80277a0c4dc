"""RIFIFI: an isolation forest that refuses to cut through dense regions."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_random_state

from .base import Detector, check_integer, check_number
from .scoring import automatic_cutoff, check_contamination, cutoff_for_share, score_from_leaf_sizes
from .tables.rows import Rows
from .trees.density_test import Rule
from .trees.grow import grow_forest
from .trees.layout import CUT, KIND_NAMES, Fences
from .trees.pairs import dense_leaves, refuse_too_many_pairs, shares_between
from .trees.random_draws import draw_subsamples
from .trees.route import Router, leaf_router

MOST_TREES = 10_000
MOST_SAMPLED_ROWS = 10**8  # over all trees
CUTOFF_ROWS = 1024  # enough for a median, so that fitting need not score every row


class RIFIFI(Detector):
    """The revised isolation forest of Yepmo, Smits, Lesot and Pivert (2024).

    A cut is refused when many rows lie near it, so leaves are isolated rows or pieces of clusters. A row is
    anomalous when its leaves are small.

    Parameters
    ----------
    n_estimators : int, default=100
        t, the number of trees.
    max_samples : int, default=256
        Ψ, the rows drawn for each tree without replacement; all rows if there are fewer.
    margin : float or array of shape (n_columns,), default=0.05
        α, the width of the band around a cut, as a share of the column's range in the tree's subsample.
    density_threshold : float, default=0.5
        η. A cut in a node of N rows is accepted if its band holds at most η·α·N of them. Infinity grows
        classic isolation trees.
    max_depth : int, default=8
        h, the depth at which a node becomes a leaf.
    range_tolerance : float or None, default=0.25
        A row beyond a subsample's range by more than this share of it counts as isolated in that tree. This
        rule is ours; None gives the published score.
    contamination : "auto" or float in (0, 0.5], default="auto"
        The share of training rows to flag. "auto" flags rows whose leaves are far smaller than most rows':
        see `scoring.automatic_cutoff`.
    random_state : int, RandomState or None, default=None
    n_jobs : int or None, default=-1
        Threads; -1 is every core that the process may use. Results do not depend on it.

    Attributes
    ----------
    trees_ : Trees
        The nodes of all trees, as arrays.
    max_samples_ : int
        The effective Ψ.
    offset_ : float
        Minus the cut-off on `anomaly_score`.
    """

    def __init__(
        self,
        n_estimators: int = 100,
        max_samples: int = 256,
        margin: Any = 0.05,
        density_threshold: float = 0.5,
        max_depth: int = 8,
        range_tolerance: float | None = 0.25,
        contamination: Any = "auto",
        random_state: Any = None,
        n_jobs: int | None = -1,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_samples = max_samples
        self.margin = margin
        self.density_threshold = density_threshold
        self.max_depth = max_depth
        self.range_tolerance = range_tolerance
        self.contamination = contamination
        self.random_state = random_state
        self.n_jobs = n_jobs

    def apply(self, X: Any) -> Any:
        """The leaf that each row reaches in each tree, as numbered in `leaves`; shape (n_rows, n_trees)."""
        return self._per_row(self._apply, X, "tree")

    def inseparability(self, X: Any, Y: Any = None) -> Any:
        """For each row of `X` and each of `Y`, the share of trees in which both reach the same dense leaf.

        `Y` defaults to `X`. The shape is (n_rows of X, n_rows of Y), and frames keep their indices. A row's
        index with itself is below 1 unless it reaches a dense leaf in every tree.
        """
        tables = [self._read(X)] if Y is None else [self._read(X), self._read(Y)]
        refuse_too_many_pairs(len(tables[0]), len(tables[-1]), len(self.trees_.start) - 1)
        leaves = [dense_leaves(self.trees_, self._apply(rows)) for rows in tables]
        shares = shares_between(leaves[0], leaves[-1], self.n_jobs)
        if tables[0].index is None:
            return shares
        return pd.DataFrame(shares, tables[0].index, tables[-1].index, copy=False)

    def leaves(self) -> pd.DataFrame:
        """A row for each leaf: its `tree`, its number `leaf`, and its `kind`, `size` and `depth`."""
        self._check_fitted()
        trees = self.trees_
        nodes = np.flatnonzero(trees.kind != CUT)
        tree = np.searchsorted(trees.start, nodes, side="right") - 1
        return pd.DataFrame(
            {
                "tree": tree,
                "leaf": nodes - trees.start[tree],
                "kind": pd.Categorical.from_codes(trees.kind[nodes] - 1, KIND_NAMES[1:]),
                "size": trees.size[nodes],
                "depth": trees.depth[nodes],
            }
        )

    def _check_parameters(self) -> None:
        check_integer("n_estimators", self.n_estimators, 1, MOST_TREES)
        check_integer("max_samples", self.max_samples, 2)
        check_integer("max_depth", self.max_depth, 1, 10**6)
        check_number("density_threshold", self.density_threshold, 0)
        if self.range_tolerance is not None:
            check_number("range_tolerance", self.range_tolerance, 0, 10**6)
        check_contamination(self.contamination)

    def _fit(self, rows: Rows) -> None:
        rule = Rule(self._margins(), float(self.density_threshold), int(self.max_depth))
        states = check_random_state(self.random_state).randint(2**64, size=(self.n_estimators, 1), dtype="u8")
        sample, subsamples = self._gather(rows, self._draw(len(rows), states))
        self.max_samples_ = subsamples.shape[1]
        self.trees_, low, high = grow_forest(sample, subsamples, states, rule, self.n_jobs)
        self.fences_ = self._build_fences(low, high)
        if self.contamination == "auto":
            some_rows = subsamples[: max(1, CUTOFF_ROWS // self.max_samples_)].ravel()
            scores = self._score(Rows(sample[some_rows], rows.names))
            self.offset_ = -automatic_cutoff(scores, len(rows))
        else:
            self.offset_ = -cutoff_for_share(self._score(rows), self.contamination)

    def _margins(self) -> np.ndarray:
        margin = np.asarray(self.margin)
        n_columns = self.n_features_in_
        if margin.dtype.kind not in "fi" or not np.all((margin > 0) & (margin <= 1)):
            raise ValueError(f"margin must be a share of the range, in (0, 1]; got {self.margin!r}.")
        if margin.shape not in [(), (n_columns,)]:
            raise ValueError(f"margin must be one number, or one for each of the {n_columns} columns.")
        return np.full(n_columns, margin, np.float64)[self.encoding_.used]

    def _draw(self, n_rows: int, states: np.ndarray) -> np.ndarray:
        n_samples = min(int(self.max_samples), n_rows)
        if n_samples * len(states) > MOST_SAMPLED_ROWS:
            raise ValueError(f"n_estimators × max_samples must be at most {MOST_SAMPLED_ROWS:,}.")
        if n_rows == 1:  # a lone row would be isolated, and score as high as any row unlike it
            return np.zeros((len(states), 2), np.int64)
        return draw_subsamples(n_rows, n_samples, states)

    def _gather(self, rows: Rows, subsamples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """An array that holds the sampled rows with their gaps filled, and the subsamples as rows of it."""
        whole = rows.as_array()
        has_gaps = self.encoding_.n_gaps.any()
        if whole is not None and not has_gaps:
            return whole, subsamples
        wanted, places = np.unique(subsamples, return_inverse=True)
        sample = rows.take(wanted, self.n_jobs)
        return rows.filled(sample, self.encoding_.fill) if has_gaps else sample, places

    def _build_fences(self, low: np.ndarray, high: np.ndarray) -> Fences:
        # In a subsample of sparse 0/1 data most columns are constant, and every rare 1 would be far.
        constant = low == high
        low, high = np.where(constant, self.encoding_.low, low), np.where(constant, self.encoding_.high, high)
        slack = np.inf if self.range_tolerance is None else self.range_tolerance * (high - low)
        low, high = np.ascontiguousarray((low - slack).T), np.ascontiguousarray((high + slack).T)
        return Fences(low, high, low.max(axis=1), high.min(axis=1))

    @cached_property
    def _size_router(self) -> Router:
        return Router(self.trees_, self.trees_.size, len(self.fences_.low), self.fences_)

    @cached_property
    def _leaf_router(self) -> Router:
        return leaf_router(self.trees_, len(self.fences_.low))

    def _score(self, rows: Rows) -> np.ndarray:
        scores = np.empty(len(rows))
        router = self._size_router
        n_trees = len(self.trees_.start) - 1

        def score(start: int, stop: int) -> None:
            block = rows.filled(rows.block(start, stop), self.encoding_.fill)
            totals = router.total_labels(block)
            scores[start:stop] = score_from_leaf_sizes(totals, n_trees, self.max_samples_)

        rows.map(score, self.n_jobs)
        return scores

    def _apply(self, rows: Rows) -> np.ndarray:
        leaves = np.empty((len(rows), len(self.trees_.start) - 1), np.int32)
        router = self._leaf_router

        def find(start: int, stop: int) -> None:
            block = rows.filled(rows.block(start, stop), self.encoding_.fill)
            router.find_labels(block, leaves[start:stop])

        rows.map(find, self.n_jobs)
        return leaves
