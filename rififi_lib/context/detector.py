"""Anomalies in context: each row against the regular rows nearest to it. Ours, not published."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..base import Detector, draw_seed
from ..distances.gaps import fill_gaps
from ..leaf_clustering.estimator import check_n_clusters, find_clusters
from ..scoring import check_contamination, cutoff_for_share
from ..tables.calendar import learn_calendar
from ..tables.rows import Rows
from ..tables.unknown_codes import learn_unknown_codes
from .blame import Explainer
from .cutoff import learn_cutoff
from .explanations import Explanations
from .group_profiles import learn_profiles, ranges_by_column
from .group_wording import describe_groups
from .rarity import learn_rarity
from .references import choose_references
from .score import Scorer, score
from .units import learn_units, plain_points, smallest_steps, telling_columns
from .view import View

SAMPLE_VALUES = 2**17  # bounds the work of learning, within the next two limits
FEWEST_SAMPLED = 1024
MOST_SAMPLED = 8192
CLUSTERED_ROWS = 768
DESCRIBED_ROWS = 2048


class ContextualDetector(Detector):
    """Clusters, anomalies and the reason for each, from one model.

    Some hundred regular rows are kept as references. A row's score is its distance from the nearest ones,
    in the spread of their group, plus the rarity of its rarest category or gap. Scores are scaled so that the
    automatic cut-off is 1. The method of `LeafClustering` finds the clusters among regular rows, and the
    reasons set a row against its cluster.

    Parameters
    ----------
    n_clusters : int or None, default=None
        None finds the number. It changes the clusters and the reasons, and no score.
    contamination : "auto" or float in (0, 0.5], default="auto"
        The share of training rows to flag. "auto" flags the far end of the table's own tail, which is at most
        3% of the rows, and all that stands clear of it.
    random_state : int, RandomState or None, default=None
    n_jobs : int or None, default=-1
        Threads; -1 is every core that the process may use. Results do not depend on it.

    Attributes
    ----------
    labels_ : ndarray or Series of shape (n_rows,)
        Each fitted row's cluster, or -1 for an anomaly.
    n_clusters_ : int
    cluster_descriptions_ : list of str
        What sets each cluster apart from the others.
    references_ : References
        Up to 384 training rows, and the columns' units.
    profiles_ : Profiles
        Each cluster's usual ranges.
    unknown_codes_ : UnknownCodes
        Values such as -999 that are read as gaps.
    offset_ : float
        Minus the cut-off on `anomaly_score`.
    """

    _takes_category_codes = True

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
        """A row for each cluster: its `size`, a `description`, and each column's `low` and `high`.

        Nine in ten of its rows lie between these. A column of categories has its `commonest` instead.
        """
        self._check_fitted()
        features = self._scorer.view.features[: len(self.encoding_.features)]
        table: dict[tuple[str, str], Any] = {
            ("size", ""): self.cluster_sizes_,
            ("description", ""): self.cluster_descriptions_,
        }
        return pd.DataFrame(table | ranges_by_column(self.profiles_, features)).rename_axis(index="cluster")

    def explain(self, X: Any) -> Explanations:
        """Each row's score, cluster and kind, the columns to blame, and a reason for each anomaly."""
        rows = self._read(X)
        explainer = Explainer(
            scorer=self._scorer,
            distance_cutoff=self.distance_cutoff_,
            threshold=-self.offset_,
            clusters=self.reference_clusters_,
            descriptions=self.cluster_descriptions_,
            profiles=self.profiles_,
            overall=self.overall_,
        )
        return Explanations(rows, explainer, self.n_jobs)

    def __setstate__(self, state: dict[str, Any]) -> None:
        from ..saving.context_formats_1_and_2 import upgrade  # here, because saving/ is built on this class

        super().__setstate__(upgrade(state))

    def _check_parameters(self) -> None:
        check_n_clusters(self.n_clusters)
        check_contamination(self.contamination)

    def _fit(self, rows: Rows) -> None:
        rng = np.random.default_rng(draw_seed(self.random_state))
        n_sampled = int(np.clip(SAMPLE_VALUES // len(rows.names), FEWEST_SAMPLED, MOST_SAMPLED))
        drawn = rng.choice(len(rows), min(len(rows), n_sampled), replace=False)
        if len(rows) == 1:
            drawn = drawn.repeat(2)  # a lone row is its own neighbour
        sample = rows.take(drawn)
        self.rarity_ = learn_rarity(rows, sample, self.encoding_)
        view = self._learn_view(rows, sample)
        sample = view.see(sample)
        units = learn_units(sample, view.features, (self.encoding_.high - self.encoding_.low)[view.sources])
        filled = fill_gaps(sample, units)
        telling = telling_columns(filled, units)
        steps = smallest_steps(filled[:FEWEST_SAMPLED], units)[telling]
        self.references_ = choose_references(filled, units, telling, steps.min(), self.n_jobs)

        distances, rarities, closest = self._scorer.measure(rows, self.n_jobs)
        self.distance_cutoff_ = learn_cutoff(distances, steps, float(np.mean(rarities > 0)))
        scores = score(distances, rarities, self.distance_cutoff_)
        self.offset_ = -1.0 if self.contamination == "auto" else -cutoff_for_share(scores, self.contamination)

        regular = scores[drawn] <= max(1, np.median(scores[drawn]))
        self._learn_clusters(filled[regular], telling, rng)
        described = np.flatnonzero(regular)[:DESCRIBED_ROWS]
        self._describe(sample[described], self.reference_clusters_[closest[drawn[described]]])
        self.overall_ = learn_profiles([sample[:DESCRIBED_ROWS]], units, view.features)
        labels = self._label(scores, closest)
        self.cluster_sizes_ = np.bincount(labels + 1, minlength=self.n_clusters_ + 1)[1:]
        self.labels_ = rows.like(labels, "cluster")

    def _learn_view(self, rows: Rows, sample: np.ndarray) -> View:
        encoding = self.encoding_
        sample = encoding.hide_odd_cells(sample)
        self.unknown_codes_ = learn_unknown_codes(sample, encoding.features)
        self.unknown_codes_.warn(encoding.features)
        self.calendar_ = learn_calendar(rows, sample, encoding, self.unknown_codes_)
        return View(encoding, self.unknown_codes_, self.calendar_)

    def _learn_clusters(self, regular: np.ndarray, telling: np.ndarray, rng: np.random.Generator) -> None:
        """Cluster only regular rows, so that anomalies neither form a cluster nor use one up."""
        units = self.references_.units
        n_rows = max(CLUSTERED_ROWS, 4 * (self.n_clusters or 0))
        points = plain_points(regular[:n_rows], units, telling)
        found = find_clusters(points, self.n_clusters, rng, self.n_jobs)
        clusters = found.assign(plain_points(self.references_.rows, units, telling))
        kept, self.reference_clusters_ = np.unique(clusters, return_inverse=True)
        self.n_clusters_ = len(kept)

    def _describe(self, regular: np.ndarray, clusters: np.ndarray) -> None:
        """Learn each cluster's ranges and description from the sample's regular rows."""
        references = self.references_
        features = self._scorer.view.features
        members = [regular[clusters == cluster] for cluster in range(self.n_clusters_)]
        for cluster in np.flatnonzero([not len(rows) for rows in members]):
            members[cluster] = references.rows[self.reference_clusters_ == cluster]
        self.profiles_ = learn_profiles(members, references.units, features)
        self.cluster_descriptions_ = describe_groups(regular, clusters, self.profiles_, features)

    @cached_property
    def _scorer(self) -> Scorer:
        view = View(self.encoding_, self.unknown_codes_, self.calendar_)
        return Scorer(view, self.rarity_, self.references_)

    def _score_and_place(self, rows: Rows) -> tuple[np.ndarray, np.ndarray]:
        distances, rarities, closest = self._scorer.measure(rows, self.n_jobs)
        return score(distances, rarities, self.distance_cutoff_), closest

    def _score(self, rows: Rows) -> np.ndarray:
        return self._score_and_place(rows)[0]

    def _label(self, scores: np.ndarray, closest: np.ndarray) -> np.ndarray:
        return np.where(scores > -self.offset_, -1, self.reference_clusters_[closest])
