"""The class that `as_pyod` returns. It has a file of its own, as only it imports PyOD."""

from typing import Any, Self

import numpy as np
from pyod.models.base import BaseDetector
from sklearn.base import clone
from sklearn.utils.validation import check_is_fitted

from ..base import Detector
from ..decomposition import DecomposedDetector


class PyODDetector(BaseDetector):
    """See `as_pyod`. The detector's settings are its parameters ``detector__margin`` and so on.

    Attributes
    ----------
    detector_ : the fitted copy
    decision_scores_ : ndarray of shape (n_rows,)
        The fitted rows' scores, higher for anomalies.
    threshold_ : float
        The detector's own cut-off.
    labels_ : ndarray of shape (n_rows,)
    """

    _classes = 2  # PyOD's `predict_proba` reads this, and `_mu` and `_sigma`

    def __init__(self, detector: Detector) -> None:
        self.detector = detector

    @property
    def contamination(self) -> float:
        """The share of the fitted rows that are flagged."""
        return float(np.mean(self.labels_))

    def fit(self, X: Any, y: Any = None) -> Self:
        """Fit a copy of the detector. `y` is not used."""
        is_decomposed = isinstance(self.detector, DecomposedDetector)
        if is_decomposed and self.detector.get_params()["combine"] == "minmax":
            raise ValueError('PyOD needs one cut-off for all rows: use combine="threshold".')
        self.detector_ = clone(self.detector).fit(X)
        scores = self.detector_.training_scores_ if is_decomposed else self.detector_.anomaly_score(X)
        self.decision_scores_ = np.asarray(scores)
        self.threshold_ = -self.detector_.offset_
        self.labels_ = (self.decision_scores_ > self.threshold_).astype(int)
        self._mu = self.decision_scores_.mean()
        self._sigma = self.decision_scores_.std()
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        """Each row's score, of shape (n_rows,). Higher is more anomalous."""
        check_is_fitted(self, "detector_")
        return np.asarray(self.detector_.anomaly_score(X))
