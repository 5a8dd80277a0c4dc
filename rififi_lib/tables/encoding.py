"""How a user's columns become features."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.utils import check_array

from .rows import Rows

MOST_COLUMNS = 20_000


class Encoding(NamedTuple):
    """What an estimator learnt about the columns of its training table."""

    names: list[str]  # of all columns; an array's are x0, x1, ...
    named: bool  # whether they came from a frame
    used: np.ndarray  # (n_features,) positions of the columns that are features
    low: np.ndarray  # (n_features,) the range in all training rows
    high: np.ndarray
    n_gaps: np.ndarray  # (n_features,)
    fill: np.ndarray  # (n_features,) what a tree sees in place of a gap

    def read(self, X: Any, owner: str) -> Rows:
        """New rows, whose columns must be those of the training table."""
        values, names, index = _split(X)
        if self.named and names is not None and names != self.names:
            raise ValueError(_describe_mismatch(self.names, names))
        if values.shape[1] != len(self.names):
            raise ValueError(
                f"X has {values.shape[1]} features, but {owner} is expecting {len(self.names)} features as input."
            )
        return Rows(values, self.names, index)


def learn_encoding(X: Any, n_jobs: int | None) -> tuple[Encoding, Rows]:
    """Read a training table once, and check every value of it."""
    values, names, index = _split(X)
    n_columns = values.shape[1]
    if n_columns > MOST_COLUMNS:
        raise ValueError(f"X has {n_columns:,} columns, and the limit is {MOST_COLUMNS:,}. Is it transposed?")
    rows = Rows(values, names or [f"x{column}" for column in range(n_columns)], index)
    bounds = np.array(rows.map(lambda start, stop: _bounds(rows.block(start, stop)), n_jobs))
    low, high = np.fmin.reduce(bounds[:, 0]), np.fmax.reduce(bounds[:, 1])
    rows.refuse_infinite(np.array([low, high]))
    low, high = np.nan_to_num(low), np.nan_to_num(high)
    n_gaps = bounds[:, 2].sum(axis=0).astype(np.int64)
    fill = (low + high) / 2
    return Encoding(rows.names, names is not None, np.arange(n_columns), low, high, n_gaps, fill), rows


def _bounds(block: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each column's lowest value, highest value and number of gaps."""
    n_columns = block.shape[1]
    # numpy reduces long rows far faster than short ones.
    wide = block.reshape(-1, 64 * n_columns) if block.flags.c_contiguous and len(block) % 64 == 0 else block
    low, high = wide.min(axis=0).reshape(-1, n_columns), wide.max(axis=0).reshape(-1, n_columns)
    if np.isnan(low).any():
        return np.fmin.reduce(block), np.fmax.reduce(block), np.isnan(block).sum(axis=0)
    return low.min(axis=0), high.max(axis=0), np.zeros(n_columns)


def _split(X: Any) -> tuple[np.ndarray, list[str] | None, pd.Index | None]:
    if type(X) is np.ndarray and X.ndim == 2 and X.size and X.dtype.kind in "fiub":
        return X, None, None  # scikit-learn's checks take longer than scoring a row
    values = check_array(X, ensure_all_finite=False, input_name="X")
    if isinstance(X, pd.DataFrame):
        return values, [str(name) for name in X.columns], X.index
    return values, None, None


def _describe_mismatch(expected: list[str], given: list[str]) -> str:
    missing = [name for name in expected if name not in given]
    unknown = [name for name in given if name not in expected]
    if missing or unknown:
        return f"The columns differ from those seen in fit. Missing: {missing}. Not seen in fit: {unknown}."
    moved = [name for name, place in zip(given, expected, strict=False) if name != place]
    return f"The columns {moved} are not in the order seen in fit. Pass X[model.feature_names_in_]."
