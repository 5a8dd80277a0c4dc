"""Anomalies in context: each row against the regular rows nearest to it. Ours, not published."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..base import Detector, check_integer, draw_seed
from ..distances.scaling import medians
from ..forest import RIFIFI
from ..leaf_clustering.estimator import MOST_CLUSTERS
from ..scoring import check_contamination, cutoff_for_share
from ..tables.rows import Rows
from .blame import Assessment, Explainer
from .categories import MOST_RARITY, learn_allowance, learn_rarity
from .cutoff import CORE_SHARE, learn_cutoff
from .explanations import Explanations
from .profiles import describe, learn_profiles, places
from .references import MOST_REFERENCES, Comparison, Search, compare_all
from .structure import find_references, learn_units


class ContextualDetector(Detector):
    """Clusters, anomalies and the reason for each, from one model.

    On a sample of the table, a RIFIFI forest picks the regular core that sets each column's unit, and the
    method of `LeafClustering` finds the clusters. Some hundred rows are kept as references. A row's score is
    its distance from the references nearest to it, in the spread of their cluster, plus the rarity of its
    rarest category or gap. Scores are scaled so that the automatic cut-off is 1.

    Parameters
    ----------
    n_clusters : int or None, default=None
        None finds the number. A cluster that consists mostly of anomalies is dropped in either case.
    contamination : "auto" or float in (0, 0.5], default="auto"
        The share of training rows to flag. "auto" flags rows that stand clear of the rest, and rows
        farther out than a Gaussian cluster's would be: under 1% of clean data, often 5-15% of a real table.
    random_state : int, RandomState or None, default=None
    n_jobs : int or None, default=-1
        Threads; -1 is every core that the process may use. Results do not depend on it.

    Attributes
    ----------
    labels_ : ndarray or Series of shape (n_rows,)
        Each fitted row's cluster, or -1 for an anomaly.
    n_clusters_ : int
    references_ : References
        Up to 2,048 training rows, and the columns' units.
    profiles_ : Profiles
        Each cluster's usual ranges.
    offset_ : float
        Minus the cut-off on `anomaly_score`.
    """

    _takes_category_codes = True
    allowance_: Sequence[np.ndarray] = ()  # none in a model stored before format 2

    def __init__(
        self,
        n_clusters: int | None = None,
        contamination: Any = "auto",
        random_state: Any = None,
        n_jobs: int | None = -1,
    ) -> None:
        self.n_clusters = n_clusters
        self.contamination = contamination
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit_predict(self, X: Any, y: None = None) -> Any:
        """Fit, and give -1 for each anomaly and +1 for each regular row, of shape (n_rows,)."""
        self.fit(X)
        return self._for_fitted_rows(X, np.where(self.labels_ < 0, -1, 1), "prediction")

    def predict_cluster(self, X: Any) -> Any:
        """Each row's cluster, or -1 for an anomaly, as in `labels_`; shape (n_rows,)."""
        return self._per_row(lambda rows: self._label(*self._score_and_place(rows)), X, "cluster")

    def describe_clusters(self) -> pd.DataFrame:
        """A row for each cluster: its `size`, and the `low` and `high` between which 90% of each column lies.

        A column of categories has its `commonest` instead.
        """
        self._check_fitted()
        return describe(self.profiles_, self.cluster_sizes_, self.encoding_.features)

    def explain(self, X: Any) -> Explanations:
        """Each row's score, cluster and kind, the columns to blame, and a reason for each anomaly."""
        rows = self._read(X)
        fitted = self.encoding_.features, self.references_, self.profiles_, self.overall_, -self.offset_
        explainer = Explainer(
            *fitted, assess=lambda values: self._assess(values, self._search.compare(values))
        )
        return Explanations(rows, rows.checked, explainer, self.n_jobs)

    def _check_parameters(self) -> None:
        if self.n_clusters is not None:
            check_integer("n_clusters", self.n_clusters, 1, MOST_CLUSTERS)
        check_contamination(self.contamination)

    def _fit(self, rows: Rows) -> None:
        rng = np.random.default_rng(draw_seed(self.random_state))
        features = self.encoding_.features
        self.categorical_ = [j for j, feature in enumerate(features) if feature.kind == "category"]
        self.rarity_ = [learn_rarity(features[j], len(rows)) for j in self.categorical_]
        drawn = rng.choice(len(rows), min(len(rows), MOST_REFERENCES), replace=False)
        sample = rows.take(drawn if len(rows) > 1 else drawn.repeat(2))  # its own neighbour
        ranges = self.encoding_.high - self.encoding_.low
        units = learn_units(sample, self._find_core(sample, rng), self.categorical_, ranges)
        self.references_ = find_references(sample, units, self.n_clusters, rng, self.n_jobs)
        comparison = compare_all(sample, self.references_, self.n_jobs, in_detail=False)
        self.farthest_ = learn_cutoff(comparison.distance, sample, self.references_, rng, self.n_jobs)
        self.allowance_ = self._learn_allowances(sample, comparison.distance / self.farthest_)
        self._learn_profiles(sample, self._assess(sample, comparison).score, comparison.cluster)

        scores, clusters = self._score_and_place(rows)
        self.offset_ = -1.0 if self.contamination == "auto" else -cutoff_for_share(scores, self.contamination)
        labels = self._label(scores, clusters)
        self.cluster_sizes_ = np.bincount(labels + 1, minlength=self.n_clusters_ + 1)[1:]
        self.labels_ = rows.like(labels, "cluster")

    def _find_core(self, sample: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """The rows that the forest finds most regular."""
        gaps = np.isnan(sample)
        filled = np.where(gaps, medians(sample), sample) if gaps.any() else sample
        forest = RIFIFI(random_state=rng.integers(2**31 - 1), n_jobs=self.n_jobs)
        scores = forest.fit(filled).anomaly_score(filled)
        return scores <= np.quantile(scores, CORE_SHARE)

    def _learn_allowances(self, sample: np.ndarray, distances: np.ndarray) -> list[np.ndarray]:
        def measure(values: np.ndarray) -> np.ndarray:
            return compare_all(values, self.references_, 1).distance / self.farthest_

        features = self.encoding_.features
        return [learn_allowance(features[j], j, sample, distances, measure) for j in self.categorical_]

    def _learn_profiles(self, sample: np.ndarray, scores: np.ndarray, clusters: np.ndarray) -> None:
        """Describe the clusters by their regular rows. A cluster of anomalies is dropped."""
        references, features = self.references_, self.encoding_.features
        regular = scores <= max(1, scores.min())
        n_regular = np.bincount(clusters, regular)
        kept = np.flatnonzero((2 * n_regular > np.bincount(clusters)) | (n_regular == n_regular.max()))
        members = [sample[regular & (clusters == cluster)] for cluster in kept]
        self.profiles_ = learn_profiles(members, references.units, features)
        self.overall_ = learn_profiles([sample], references.units, features)
        self.n_clusters_ = len(kept)
        clusters, dropped = np.searchsorted(kept, references.cluster), ~np.isin(references.cluster, kept)
        clusters[dropped] = self.profiles_.nearest(references.rows[dropped])
        self.references_ = references._replace(cluster=clusters, stretch=references.stretch[kept])

    @cached_property
    def _search(self) -> Search:
        return Search(self.references_)

    def _assess(self, values: np.ndarray, comparison: Comparison) -> Assessment:
        distances, gaps = comparison.distance / self.farthest_, np.isnan(values)
        if not (self.categorical_ or gaps.any()):
            return Assessment(distances, 0.0, comparison)
        rarity, allowance = MOST_RARITY * (gaps & self.encoding_.complete), np.ones(len(values))
        for j, by_rank in zip(self.categorical_, self.rarity_, strict=True):
            rarity[:, j] += by_rank[places(values[:, j])]
        for j, by_rank in zip(self.categorical_, self.allowance_, strict=False):
            allowance = np.minimum(allowance, by_rank[places(values[:, j])])
        return Assessment(allowance * distances + rarity.max(axis=1), rarity, comparison)

    def _score_and_place(self, rows: Rows) -> tuple[np.ndarray, np.ndarray]:
        scores, clusters, search = np.empty(len(rows)), np.empty(len(rows), np.int64), self._search

        def assess(start: int, stop: int) -> None:
            values = rows.checked(start, stop)
            scores[start:stop], _, comparison = self._assess(values, search.compare(values, in_detail=False))
            clusters[start:stop] = comparison.cluster

        rows.map(assess, self.n_jobs)
        return scores, clusters

    def _score(self, rows: Rows) -> np.ndarray:
        return self._score_and_place(rows)[0]

    def _label(self, scores: np.ndarray, clusters: np.ndarray) -> np.ndarray:
        return np.where(scores > -self.offset_, -1, clusters)
