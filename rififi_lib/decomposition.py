"""Duari and Kumar's decomposition: split the rows into groups, then look for outliers inside each."""

import time
from functools import cache
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from joblib import Parallel, delayed
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from threadpoolctl import ThreadpoolController

from ._jit.blas import single_threaded_blas
from ._jit.threads import map_blocks, n_threads
from .base import Detector, check_integer, check_number, draw_seed
from .detectors.fitted import FittedDetector, check_detector, fits_at_once, seeded_copy
from .detectors.openmp import on_new_thread
from .tables.rows import Rows

BLOCK_VALUES = 2**22  # large, because a call to a detector can cost milliseconds however few the rows
SECONDS_WORTH_PROCESSES = 3.0
VALUES_WORTH_THREADS = 2**21  # on fewer, k-means' threads wait for each other longer than they work


class DecomposedDetector(Detector):
    """Partition the rows, and fit a copy of a detector to each group.

    A row that is ordinary for the table as a whole can stand out among its own group. A very small group is
    an *outlier cluster*: it gets no detector, and its rows are flagged and ranked above all other rows.

    Parameters
    ----------
    detector : PyOD or scikit-learn outlier detector, or a Pipeline ending in one, default PyOD's IForest
        It decides what is flagged in each group: PyOD's defaults always flag a tenth.
    n_clusters : int, default 3
        K for k-means, on the features as they are, so it depends on their units. 1 means no decomposition.
    partitioner : object with `fit` and `predict`, optional
        Replaces k-means. `n_clusters` is then ignored.
    outlier_cluster_share : float, default 0.02
        A group with at most this share of the rows is an outlier cluster. So is a row alone in its group,
        if another group has more. 0 turns both rules off.
    combine : {"threshold", "minmax"}, default "threshold"
        How groups' scores are made comparable in `training_scores_`. "threshold" puts each group's cut-off at
        0 and its median row at about -1, so that flagged rows are those above 0. "minmax" is the authors'
        way: each group spans 0 to 1. The same rows are flagged either way, and new rows are always scored
        the first way. A sole group keeps its detector's scores.
    random_state : int, RandomState or None
        If given, seeds the partitioner and every copy of the detector.
    n_jobs : int or None, default -1
        Threads for k-means on a large table, and processes for groups that are slow to fit. Results do not
        depend on it.

    Attributes
    ----------
    groups_ : ndarray of shape (n_rows,)
        Each fitted row's group.
    training_scores_ : ndarray of shape (n_rows,)
        The fitted rows' scores, higher for outliers. Use these, not `anomaly_score` on the same rows.
    training_outliers_ : boolean ndarray of shape (n_rows,)
    outlier_clusters_ : list of int
    detectors_ : dict
        The fitted detector of each other group.
    partitioner_ : object
    """

    def __init__(
        self,
        detector: Any = None,
        n_clusters: int = 3,
        partitioner: Any = None,
        outlier_cluster_share: float = 0.02,
        combine: str = "threshold",
        random_state: Any = None,
        n_jobs: int | None = -1,
    ) -> None:
        self.detector = detector
        self.n_clusters = n_clusters
        self.partitioner = partitioner
        self.outlier_cluster_share = outlier_cluster_share
        self.combine = combine
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit_predict(self, X: Any, y: None = None) -> Any:
        """Fit, and return -1 for each outlier and +1 for each other row. Works with every detector."""
        self.fit(X)
        return self._for_fitted_rows(X, np.where(self.training_outliers_, -1, 1), "prediction")

    def decision_function(self, X: Any) -> Any:
        """How far each row is below its group's cut-off: negative for outliers."""
        return self._per_row(lambda rows: -self._score(rows, from_cutoff=True), X, "decision_function")

    def predict(self, X: Any) -> Any:
        """-1 for each outlier and +1 for each other row, as its own group's detector decides."""
        return self._per_row(
            lambda rows: np.where(self._score(rows, from_cutoff=True) > 0, -1, 1), X, "prediction"
        )

    def combined_scores(self, combine: str) -> np.ndarray:
        """What `training_scores_` would be with another `combine`, without fitting again."""
        self._check_fitted()
        _check_combine(combine)
        return self._learn_scale(combine).apply(self._raw_scores, self.groups_)

    def _check_parameters(self) -> None:
        check_integer("n_clusters", self.n_clusters, 1)
        check_number("outlier_cluster_share", self.outlier_cluster_share, 0, 0.5)
        _check_combine(self.combine)
        if self.detector is not None:
            check_detector(self.detector)
        is_partitioner = hasattr(self.partitioner, "fit") and hasattr(self.partitioner, "predict")
        if self.partitioner is not None and (isinstance(self.partitioner, type) or not is_partitioner):
            raise ValueError(f"partitioner must be an object with fit and predict; got {self.partitioner!r}.")

    def _fit(self, rows: Rows) -> None:
        seed = self.random_state
        if not (seed is None or isinstance(seed, Integral)):
            seed = draw_seed(seed)
        X = rows.take(slice(0, len(rows)), self.n_jobs)
        if self.encoding_.n_gaps.any():
            X = rows.filled(X, self.encoding_.fill)

        self.groups_ = self._partition(X, seed)
        members = _members(self.groups_)
        self._occupied = np.array(list(members))
        self.outlier_clusters_ = self._find_outlier_clusters(members, len(X))
        members = {group: members[group] for group in members if group not in self.outlier_clusters_}
        self._fitted = self._fit_groups(X, members, seed)
        self.detectors_ = {group: self._fitted[group].detector for group in members}
        # One copy speaks for all. Among duplicates its scores could be mere rounding, so take varied rows.
        self._witness = max(self._fitted.values(), key=lambda fitted: np.ptp(fitted.probe, axis=0).max())
        self._scale = self._learn_scale("threshold")  # only on it does one cut-off serve every group
        self.offset_ = -self._fitted[self._occupied[0]].cutoff if len(self._occupied) == 1 else 0.0

        self._raw_scores = np.zeros(len(X))
        self.training_outliers_ = np.ones(len(X), bool)
        for group, places in members.items():
            fitted = self._fitted[group]
            self._raw_scores[places] = fitted.training_scores
            self.training_outliers_[places] = fitted.training_scores > fitted.cutoff
        self.training_scores_ = self.combined_scores(self.combine)

    def _partition(self, X: np.ndarray, seed: int | None) -> np.ndarray:
        default = KMeans(min(self.n_clusters, len(X)))
        self.partitioner_ = seeded_copy(default if self.partitioner is None else self.partitioner, seed)
        threads = n_threads(self.n_jobs) if X.size > VALUES_WORTH_THREADS else 1

        def fit() -> None:
            with single_threaded_blas(), _openmp().limit(limits=threads):
                self.partitioner_.fit(X)

        on_new_thread(fit)
        return self.partitioner_.labels_ if isinstance(self.partitioner_, KMeans) else self._route(X)

    def _route(self, X: np.ndarray) -> np.ndarray:
        if not isinstance(self.partitioner_, KMeans):
            return np.asarray(on_new_thread(self.partitioner_.predict, X))
        # KMeans.predict expands the square, which loses every digit on columns like timestamps.
        centres = self.partitioner_.cluster_centers_[self._occupied]

        def nearest(start: int, stop: int) -> np.ndarray:
            return cdist(X[start:stop], centres, "sqeuclidean").argmin(axis=1)

        return self._occupied[np.concatenate(map_blocks(nearest, len(X), 2**14, self.n_jobs))]

    def _find_outlier_clusters(self, members: dict[int, np.ndarray], n_rows: int) -> list[int]:
        share = self.outlier_cluster_share
        if share > 0 and len(members) < n_rows:
            share = max(share, 1 / n_rows)  # or, in under 50 rows, a far row would get its own detector
        small = [group for group, places in members.items() if len(places) / n_rows <= share]
        if len(small) == len(members):
            raise ValueError(
                f"Each of the {len(small)} groups holds at most {share * 100:g}% of the rows, so every row "
                "would be an outlier. Ask for fewer groups, or lower outlier_cluster_share."
            )
        return small

    def _fit_groups(
        self, X: np.ndarray, members: dict[int, np.ndarray], seed: int | None
    ) -> dict[int, FittedDetector]:
        """Fit the smallest group here; its time tells whether the others are worth starting processes for.

        Threads will not do: most detectors hold the GIL, and scikit-learn's swap the global warning filters.
        """
        detector = _default_detector() if self.detector is None else self.detector
        groups = sorted(members, key=lambda group: -len(members[group]))
        memory_allows = fits_at_once(detector, len(members[groups[0]]))
        smallest = groups.pop()

        start = time.perf_counter()
        fitted = {smallest: _fit_group(detector, X.take(members[smallest], axis=0), seed)}
        is_slow = (time.perf_counter() - start) * len(groups) > SECONDS_WORTH_PROCESSES
        n_processes = int(min(n_threads(self.n_jobs), len(groups), memory_allows)) if is_slow else 1

        jobs = (delayed(_fit_group)(detector, X.take(members[group], axis=0), seed) for group in groups)
        return fitted | dict(zip(groups, Parallel(n_processes)(jobs), strict=True))

    def _learn_scale(self, combine: str) -> "Scale":
        origins = {}
        units = {}
        top = 0.0
        for group, fitted in self._fitted.items():
            scores = fitted.training_scores
            if len(self._occupied) == 1:  # nothing to combine, and arithmetic could round scores into ties
                origins[group] = 0.0
                below = above = 1.0
            elif combine == "minmax":
                origins[group] = scores.min()
                below = above = np.ptp(scores) or 1.0
            else:
                origins[group] = fitted.cutoff
                below = _spread(scores - fitted.cutoff) or 1.0
                above = fitted.headroom or below  # so that a row at its detector's ceiling leads every group
            units[group] = (below, above)
            top = max(top, (scores.max() - origins[group]) / above)
        return Scale(origins, units, 2 * top + 1)  # adding 1 alone would be lost on a huge score

    def _score(self, rows: Rows, from_cutoff: bool = False) -> np.ndarray:
        if not self._witness.scores_rows_alone:
            raise ValueError(
                f"{type(self._witness.detector).__name__} cannot score a new row apart from the rest of its "
                "batch. Fit on all rows and read training_scores_ and training_outliers_, or use a "
                "detector that can, such as RIFIFI, IForest, KNN or LOF (with novelty=True)."
            )
        scale = self._scale
        if from_cutoff:
            scale = scale._replace(origins={group: fitted.cutoff for group, fitted in self._fitted.items()})

        def score(start: int, stop: int) -> np.ndarray:
            X = rows.filled(rows.take(slice(start, stop), self.n_jobs), self.encoding_.fill)
            groups = self._route(X)
            raw_scores = np.zeros(len(X))
            for group, places in _members(groups).items():
                if group in self._fitted:  # a group that had no training rows is an outlier cluster too
                    raw_scores[places] = self._fitted[group].score(X.take(places, axis=0))
            return scale.apply(raw_scores, groups)

        return np.concatenate(map_blocks(score, len(rows), BLOCK_VALUES // self.n_features_in_, n_jobs=1))


class Scale(NamedTuple):
    """Puts the scores of different groups' detectors on one scale, fixed by the training rows."""

    origins: dict[int, float]  # for each group that has a detector
    units: dict[int, tuple[float, float]]  # below and above the origin
    outlier_cluster_score: float

    def apply(self, raw_scores: np.ndarray, groups: np.ndarray) -> np.ndarray:
        scores = np.full(len(groups), self.outlier_cluster_score)
        for group, origin in self.origins.items():
            places = np.flatnonzero(groups == group)
            margins = raw_scores[places] - origin
            scores[places] = margins / np.where(margins <= 0, *self.units[group])
        return scores


def _check_combine(combine: str) -> None:
    if combine not in ("threshold", "minmax"):
        raise ValueError(f'combine must be "threshold" or "minmax"; got {combine!r}.')


def _spread(margins: np.ndarray) -> float:
    """How far the median row is below the cut-off, given each score minus the cut-off.

    A cut-off near the median would blow the scores up, so half the interquartile range is the floor. Where
    duplicates make both zero, the mean distance stands in.
    """
    low, median, high = np.sort(margins)[np.array([1, 2, 3]) * len(margins) // 4]
    return max(-median, (high - low) / 2) or np.abs(margins).mean()


def _members(groups: np.ndarray) -> dict[int, np.ndarray]:
    """The positions of each group's rows."""
    return {group: np.flatnonzero(groups == group) for group in np.unique(groups).tolist()}


def _fit_group(detector: Any, X: np.ndarray, seed: int | None) -> FittedDetector:
    try:
        return FittedDetector(seeded_copy(detector, seed), X)
    except (ValueError, TypeError, IndexError, ZeroDivisionError) as error:
        raise ValueError(
            f"{type(detector).__name__} failed on a group of {len(X):,} rows: {error}\nIf the group is too "
            "small for it, lower n_clusters or the detector's n_neighbors, or raise outlier_cluster_share."
        ) from error


def _default_detector() -> Any:
    from pyod.models.iforest import IForest  # here, because importing PyOD takes a second

    return IForest()


@cache
def _openmp() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="openmp")  # finding the libraries takes milliseconds
