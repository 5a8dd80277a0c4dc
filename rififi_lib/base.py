"""What the estimators share: reading tables, checking parameters, and scikit-learn's conventions."""

from collections.abc import Callable
from functools import cached_property
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, OutlierMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags, check_random_state

from ._jit.threads import n_threads
from .tables.calendar import Calendar
from .tables.conventions import Hints
from .tables.encoding import NO_HINTS, TypedTable, learn_encoding
from .tables.frames import is_dask
from .tables.later_dates import learn_dates, move_back
from .tables.partitions import draw_sample, empty_index, map_rows
from .tables.rows import Rows


def check_integer(name: str, value: Any, low: int, high: float = np.inf) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise ValueError(f"{name} must be a whole number from {low} to {high:,}; got {value!r}.")


def check_number(name: str, value: Any, low: float, high: float = np.inf) -> None:
    if isinstance(value, bool) or not isinstance(value, Real) or not low <= float(value) <= high:
        raise ValueError(f"{name} must be a number from {low} to {high}; got {value!r}.")


def draw_seed(random_state: Any) -> int:
    return check_random_state(random_state).randint(2**31 - 1)


class TableEstimator(BaseEstimator):
    """An estimator that takes arrays and frames as they come."""

    n_jobs: int | None
    _takes_category_codes = False  # otherwise it gets their positions, which trees can cut

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    @property
    def n_features_in_(self) -> int:
        return len(self.encoding_.names)

    @property
    def feature_names_in_(self) -> np.ndarray:
        if not self.encoding_.named:
            raise AttributeError("feature_names_in_ exists only after fitting on named columns.")
        return np.array(self.encoding_.names, dtype=object)

    def fit(self, X: Any, y: None = None) -> Self:
        """Learn from `X`, an array or frame of shape (n_rows, n_columns); from a sample, with Dask."""
        n_threads(self.n_jobs)  # small tables start no threads, and would let a bad n_jobs pass
        self._check_parameters()
        X, n_population = draw_sample(X) if is_dask(X) else (X, None)
        for name in filter(self._is_cache, list(vars(self))):
            delattr(self, name)
        self.encoding_, rows = learn_encoding(X, self.n_jobs, n_population)
        try:
            self._learn_dates(rows)
            self._fit(self._view(rows))
        except BaseException:
            del self.encoding_  # new columns with an earlier fit's trees must not count as fitted
            raise
        return self

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())  # a copy, as another thread may be filling a cache
        return {name: value for name, value in state.items() if not self._is_cache(name)}

    def _is_cache(self, name: str) -> bool:
        """Caches are derived from the fitted attributes for speed. They are never stored."""
        return isinstance(getattr(type(self), name, None), cached_property)

    def _check_parameters(self) -> None:
        raise NotImplementedError

    def _fit(self, rows: Rows) -> None:
        raise NotImplementedError

    def _check_fitted(self) -> None:
        if not hasattr(self, "encoding_"):  # check_is_fitted takes longer than scoring a row
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call fit first.")

    def _learn_dates(self, rows: Rows) -> None:
        """Only a detector must tell a later date from a wrong one."""

    def _view(self, rows: Rows) -> Rows:
        """The rows as `_fit` and the methods for new rows get them."""
        return rows if self._takes_category_codes else rows.for_trees(self.encoding_.features)

    def _read(self, X: Any, hints: Hints = NO_HINTS) -> Rows:
        self._check_fitted()
        return self._view(self.encoding_.read(X, type(self).__name__, hints, self.n_jobs))

    def _per_row(self, compute: Callable[[Rows], np.ndarray], X: Any, name: str) -> Any:
        """One result for each row of `X`, in the kind of container that `X` came in."""
        if is_dask(X):
            return self._per_partition(compute, X, name)
        rows = self._read(X)
        return rows.like(compute(rows), name)

    def _for_fitted_rows(self, X: Any, labels: np.ndarray, name: str) -> Any:
        """The `labels` that fitting on `X` gave, in the kind of container that `X` came in."""
        if is_dask(X):  # only a sample of it was fitted
            return self.predict(X)
        if isinstance(X, TypedTable):
            return X.rows.like(labels, name)
        return pd.Series(labels, X.index, name=name) if isinstance(X, pd.DataFrame) else labels

    def _per_partition(self, compute: Callable[[Rows], np.ndarray], X: Any, name: str) -> Any:
        self._check_fitted()
        encoding = self.encoding_
        index = empty_index(X)
        names = None if index is None else list(map(str, X.columns))
        encoding.check_columns(names, X.shape[-1], type(self).__name__)
        one_row = Rows(encoding.low[None], [feature.name for feature in encoding.features], index)
        nothing = one_row.like(compute(one_row)[:0], name)

        def on_partition(partition: Any) -> Any:
            rows = self._read(partition, Hints(is_partition=True))
            return rows.like(compute(rows), name)

        return map_rows(on_partition, X, nothing)


class Detector(OutlierMixin, TableEstimator):
    """Gives scikit-learn's methods from `_score`, higher for anomalies, and `offset_`, minus the cut-off."""

    offset_: float
    dates_: Calendar | None = None  # a detector that takes codes has its own view of dates

    def _learn_dates(self, rows: Rows) -> None:
        if not self._takes_category_codes:
            self.dates_ = learn_dates(rows, self.encoding_)

    def _view(self, rows: Rows) -> Rows:
        return super()._view(rows if self.dates_ is None else move_back(rows, self.dates_, self.encoding_))

    def _score(self, rows: Rows) -> np.ndarray:
        raise NotImplementedError

    def anomaly_score(self, X: Any) -> Any:
        """Each row's score, of shape (n_rows,). Higher is more anomalous."""
        return self._per_row(self._score, X, "anomaly_score")

    def score_samples(self, X: Any) -> Any:
        """The negative of `anomaly_score`, as scikit-learn expects."""
        return self._per_row(lambda rows: -self._score(rows), X, "score_samples")

    def decision_function(self, X: Any) -> Any:
        """The cut-off minus `anomaly_score`: negative for anomalies."""
        return self._per_row(lambda rows: -self.offset_ - self._score(rows), X, "decision_function")

    def predict(self, X: Any) -> Any:
        """-1 for each anomaly and +1 for each regular row, of shape (n_rows,)."""
        return self._per_row(lambda rows: np.where(self._score(rows) > -self.offset_, -1, 1), X, "prediction")
