"""PyOD's and scikit-learn's detectors under one convention: rows that score above a cut-off are flagged."""

from functools import cached_property
from typing import Any

import numpy as np
from sklearn.base import clone, is_outlier_detector
from sklearn.pipeline import Pipeline

from .._jit.memory import refuse_beyond_memory
from ..forest import RIFIFI
from .openmp import on_new_thread

LARGEST_SCORE = 1e150  # COF answers 1.8e308 beside duplicates, which would overflow when scaled
PROBE_ROWS = 32


def seeded_copy(estimator: Any, seed: int | None) -> Any:
    """An unfitted copy with `seed` as every `random_state` in it. None leaves them as they are."""
    copy = clone(estimator, safe=False)
    if seed is None or not hasattr(copy, "get_params"):
        return copy
    names = [name for name in copy.get_params() if name.rpartition("__")[2] == "random_state"]
    return copy.set_params(**dict.fromkeys(names, seed))


def check_detector(detector: Any) -> None:
    final = _final_step(detector)
    if isinstance(final, type) or not (
        _inherits(final, "BaseDetector")
        or (hasattr(final, "__sklearn_tags__") and is_outlier_detector(final))
    ):
        raise ValueError(
            f"detector must be an instance of a PyOD or scikit-learn outlier detector; got {detector!r}."
        )


def fits_at_once(detector: Any, n_rows: int) -> float:
    """How many fits of `n_rows` rows the free memory can hold. Refuses if that is not even one."""
    final = _final_step(detector)
    if not (_inherits(final, "COF") and final.method.lower() == "fast"):
        return np.inf
    needed = 16 * n_rows**2  # two copies of a distance matrix
    advice = 'Raise n_clusters, or use COF(method="memory") or another detector.'
    return refuse_beyond_memory(needed, f"COF on a group of {n_rows:,} rows", advice)


class FittedDetector:
    """Fits `detector` to `X`, of shape (n_rows, n_features), and keeps its `training_scores` and `cutoff`."""

    def __init__(self, detector: Any, X: np.ndarray) -> None:
        on_new_thread(detector.fit, X)
        self.detector = detector
        final = _final_step(detector)
        self._is_pyod = _inherits(final, "BaseDetector")
        # Asked to score its own training rows, a detector would count each as its own neighbour.
        if self._is_pyod:
            self.training_scores = _bounded(final.decision_scores_)
        elif hasattr(final, "negative_outlier_factor_"):
            self.training_scores = _bounded(-final.negative_outlier_factor_)
        else:
            self.training_scores = self.score(X)
        self.cutoff = float(_bounded(_pyod_cutoff(final) if self._is_pyod else -np.squeeze(final.offset_)))
        self.headroom = 1 - self.cutoff if isinstance(final, RIFIFI) else None  # its scores stop at 1
        # Company changes the top row's score most, as its copies fill the empty space around it.
        top = np.full(PROBE_ROWS // 4, self.training_scores.argmax())
        self.probe = X[np.r_[top, : min(len(X), PROBE_ROWS)]]

    def score(self, X: np.ndarray) -> np.ndarray:
        """The scores of new rows, of shape (n_rows,). Higher is more anomalous."""
        if self._is_pyod:
            return _bounded(on_new_thread(self.detector.decision_function, X))
        return _bounded(-on_new_thread(self.detector.score_samples, X))

    @cached_property
    def scores_rows_alone(self) -> bool:
        """Whether a row gets the same score alone as in a batch. Found by trying, as no detector says."""
        try:
            alone = self.score(self.probe[:1])[0]
            together = self.score(self.probe)[0]
        except Exception:  # each has its own way to fail: COF an IndexError, LOF an AttributeError, ...
            return False
        return bool(abs(alone - together) <= 1e-5 * np.abs(self.training_scores).max())


def _final_step(detector: Any) -> Any:
    return _final_step(detector[-1]) if isinstance(detector, Pipeline) else detector


def _inherits(detector: Any, pyod_class: str) -> bool:
    """`isinstance` without importing PyOD, which takes a second."""
    return any(
        cls.__name__ == pyod_class and cls.__module__.startswith("pyod.") for cls in type(detector).__mro__
    )


def _pyod_cutoff(detector: Any) -> float:
    """`threshold_`, unless the labels contradict it: a PyThresh rule states it on a scale of its own."""
    scores = np.asarray(detector.decision_scores_)
    flagged = detector.labels_ == 1
    if np.array_equal(scores > detector.threshold_, flagged):
        return float(detector.threshold_)
    return float(scores[~flagged].max())


def _bounded(scores: Any) -> np.ndarray:
    if np.isnan(scores).any():
        raise ValueError("The detector gave NaN as a score. Duplicate rows are a common cause.")
    return np.clip(scores, -LARGEST_SCORE, LARGEST_SCORE, dtype=np.float64)
