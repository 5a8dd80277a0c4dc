"""Our detectors under PyOD's conventions."""

from typing import Any

from ..base import Detector


def as_pyod(detector: Detector) -> Any:
    """Any of our detectors as a PyOD detector, for PyOD's ensembles and evaluation helpers.

    Ours follow scikit-learn, whose `decision_function` is negative for anomalies and whose `predict` gives
    them -1. The result follows PyOD: `decision_function` is `anomaly_score`, and `predict` gives anomalies 1
    and other rows 0. It is unfitted, and fits a copy of `detector`.
    """
    from .pyod_detector import PyODDetector  # here, because importing PyOD takes a second

    if not isinstance(detector, Detector):
        raise ValueError(f"as_pyod takes a detector of rififi_lib, such as RIFIFI(); got {detector!r}.")
    return PyODDetector(detector)
