"""What a report learns from a table, and keeps in model.npz for the next one."""

import warnings
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..context.detector import ContextualDetector
from ..saving.archive import load_with, save_with
from ..tables.cells import some_rows
from ..tables.encoding import ColumnWarning, TypedTable
from ..values.checker import MOST_COLUMNS, ValueChecker

SAMPLE_ROWS = 2000
SAMPLE_VALUES = 2**21


class Models(NamedTuple):
    """Both estimators, which share one encoding."""

    detector: ContextualDetector
    checker: ValueChecker | None  # None if the table is too wide for one, or the detector was saved alone
    sample: np.ndarray  # (n_sampled, n_features) fitted rows, to compare a later table with
    is_saved: bool = False  # whether they were fitted on another table


def fit_models(X: TypedTable, clusters: int | None, contamination: Any, seed: int) -> Models:
    detector = _fit(ContextualDetector(clusters, contamination, random_state=seed), X)
    size = min(SAMPLE_ROWS, SAMPLE_VALUES // len(X.encoding.features))
    checker = fit_checker(X, seed) if len(X.encoding.features) <= MOST_COLUMNS else None
    return Models(detector, checker, X.rows.take(some_rows(len(X.rows), size)))


def fit_checker(X: TypedTable, seed: int) -> ValueChecker:
    return _fit(ValueChecker(random_state=seed), X)


def _fit(estimator: Any, X: TypedTable) -> Any:
    with warnings.catch_warnings(action="ignore", category=ColumnWarning):  # the findings say the same
        return estimator.fit(X)


def save_models(models: Models, path: Path) -> None:
    """The detector is the file's model, which is what `rififi_lib.load` gives."""
    save_with(models.detector, {"checker": models.checker, "sample": models.sample}, path)


def load_models(path: str | Path) -> Models:
    detector, companions = load_with(path)
    if not isinstance(detector, ContextualDetector):
        raise ValueError(f"--model takes a report's model.npz, and {path} is a {type(detector).__name__}.")
    names = [feature.name for feature in detector.encoding_.features]
    sample = companions.get("sample", detector.references_.rows[:, : len(names)])
    checker = companions.get("checker")
    if np.shape(sample)[1:] != (len(names),) or not _has_features(checker, names):
        raise ValueError(f"{path} is damaged: its parts do not have the same columns.")
    if checker:
        checker.encoding_ = detector.encoding_  # the same object, so that a table is read once for both
    return Models(detector, checker, sample, is_saved=True)


def _has_features(checker: Any, names: list[str]) -> bool:
    if not isinstance(checker, ValueChecker):
        return checker is None
    return [feature.name for feature in checker.encoding_.features] == names
