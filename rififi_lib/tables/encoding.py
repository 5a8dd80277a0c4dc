"""How a user's columns become features."""

import warnings
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.utils import check_array

from .bounds import measure
from .columns import Columns, as_one_array, is_frame, split_frame
from .features import Feature, infer_features, some_rows, with_categories
from .identifiers import could_count_rows, has_identifier_name, why_not_categories, why_not_numbers
from .partitions import is_dask
from .rows import Rows

MOST_COLUMNS = 20_000
RARE_GAPS = 0.01  # of a column's values
RARE_GAP_ROWS = 0.03  # of all rows


class ColumnWarning(UserWarning):
    """A column was left out, or read in a way that the user should check."""


class Encoding(NamedTuple):
    """What an estimator learnt about the columns of its training table."""

    names: list[str]  # of all columns; an array's are x0, x1, ...
    named: bool  # whether they came from a frame
    left_out: dict[str, str]  # the reason for each column that is not a feature
    used: np.ndarray  # (n_features,) positions of the columns that are features
    features: list[Feature]
    numeric: bool  # whether every column is a feature of numbers or booleans
    n_rows: int
    low: np.ndarray  # (n_features,) the range in all training rows
    high: np.ndarray
    n_gaps: np.ndarray  # (n_features,)
    complete: np.ndarray  # (n_features,) whether gaps are so rare that one is an anomaly
    fill: np.ndarray  # (n_features,) what a tree sees in a gap: far away if complete, else the median

    def read(self, X: Any, owner: str) -> Rows:
        """New rows, whose columns must be those of the training table."""
        values, names, index = _split(X)
        self.check_columns(names, _width(values), owner)
        if self.numeric and (numbers := as_one_array(values)) is not None:
            return Rows(numbers, self.names, index)
        return _rows(values, self.used, self.features, index)

    def check_columns(self, names: list[str] | None, n_columns: int, owner: str) -> None:
        if self.named and names is not None and names != self.names:
            raise ValueError(_describe_mismatch(self.names, names))
        if n_columns != len(self.names):
            raise ValueError(
                f"X has {n_columns} features, but {owner} is expecting {len(self.names)} features as input."
            )

    def describe(self) -> pd.DataFrame:
        """A row for each column: what it was read as, its gaps, its values, and a note."""
        table = [{"read as": "left out", "note": self.left_out.get(name)} for name in self.names]
        for place, feature, low, high, n_gaps in zip(
            self.used, self.features, self.low, self.high, self.n_gaps, strict=True
        ):
            values = " to ".join(map(feature.format, sorted({low, high}))) if n_gaps < self.n_rows else ""
            if names := feature.categories:
                values = ", ".join(map(repr, names[:5])) + (
                    f" and {len(names) - 5:,} more" if names[5:] else ""
                )
            note = "; ".join(filter(None, [feature.convention, feature.remark]))
            table[place] = {"read as": feature.kind, "gaps": f"{n_gaps:,}", "values": values, "note": note}
        index = pd.Index(self.names, name="column")
        return pd.DataFrame(table, index, ["read as", "gaps", "values", "note"]).fillna("")


def learn_encoding(X: Any, n_jobs: int | None, n_population: int | None = None) -> tuple[Encoding, Rows]:
    """Read a training table, and check every value of it. It may be a sample of `n_population` rows."""
    values, given_names, index = _split(X)
    n_columns = _width(values)
    if n_columns > MOST_COLUMNS:
        raise ValueError(f"X has {n_columns:,} columns, and the limit is {MOST_COLUMNS:,}. Is it transposed?")
    names = given_names or [f"x{column}" for column in range(n_columns)]
    if isinstance(values, np.ndarray):
        kind = "boolean" if values.dtype == bool else "number"
        features, reasons = [Feature(name, kind) for name in names], dict[int, str]()
    else:
        features, reasons = _learn_features(names, values)
    used = np.delete(np.arange(n_columns), list(reasons))
    if not len(used):
        raise ValueError(f"No column describes the rows. {_describe_columns(names, reasons, [])}")
    features = [features[place] for place in used.tolist()]
    rows = _rows(values, used, features, index)
    bounds = measure(rows, features, n_jobs)
    serial = _find_serials(rows, features, bounds, n_population or len(rows)) if given_names else {}
    if 0 < len(serial) < len(used):  # with nothing else to go by, running numbers are the data
        reasons |= {int(used[place]): reason for place, reason in serial.items()}
        features = [feature for place, feature in enumerate(features) if place not in serial]
        used, bounds = np.delete(used, list(serial)), np.delete(bounds, list(serial), axis=1)
        rows = _rows(values, used, features, index)
    if message := _describe_columns(names, reasons, features):
        warnings.warn(message, ColumnWarning, stacklevel=3)
    low, high, n_gaps = bounds[0], bounds[1], bounds[2].astype(np.int64)
    left_out = {names[place]: reasons[place] for place in sorted(reasons)}
    columns = names, given_names is not None, left_out, used, features, _all_numeric(features, n_columns)
    return Encoding(*columns, len(rows), low, high, n_gaps, *_choose_fill(rows, low, high, n_gaps)), rows


def _learn_features(names: list[str], columns: list[Any]) -> tuple[list[Feature], dict[int, str]]:
    """A feature for each column, and the reasons to leave some out."""
    features, reasons = infer_features(names, columns, {}), {}
    for place, feature in enumerate(features):
        if feature.kind == "category":
            if reason := why_not_categories(columns[place]):
                reasons[place] = reason
            else:
                features[place] = with_categories(feature, columns[place])
    return features, reasons


def _find_serials(rows: Rows, features: list[Feature], bounds: np.ndarray, n_rows: int) -> dict[int, str]:
    counts_rows = could_count_rows(bounds[0], bounds[1], n_rows).tolist()
    reasons = {
        place: why_not_numbers(feature.name, rows.column(place), counts_rows[place])
        for place, feature in enumerate(features)
        if feature.kind == "number" and (counts_rows[place] or has_identifier_name(feature.name))
    }
    return {place: reason for place, reason in reasons.items() if reason}


def _all_numeric(features: list[Feature], n_columns: int) -> bool:
    return len(features) == n_columns and all(each.kind in ("number", "boolean") for each in features)


def _choose_fill(
    rows: Rows, low: np.ndarray, high: np.ndarray, n_gaps: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Which features are complete but for a rare gap, and what stands in for each feature's gaps."""
    complete = n_gaps <= max(1, RARE_GAPS * len(rows))
    far = high + np.where(low < high, high - low, np.abs(high) + 1)
    if not n_gaps.any():
        return complete, far
    sample = rows.take(some_rows(len(rows)))
    gaps = np.isnan(sample)
    # In a wide table, gaps that are rare in every column can still touch a good part of the rows.
    if gaps[:, complete].any(axis=1).sum() > max(1, RARE_GAP_ROWS * len(sample)):
        complete = n_gaps == 0
    complete &= n_gaps < len(rows)
    median = np.sort(sample, axis=0)[((~gaps).sum(axis=0) - 1) // 2, np.arange(len(low))]
    return complete, np.where(complete, far, np.fmax(median, low))


def _split(X: Any) -> tuple[np.ndarray | list[Any], list[str] | None, pd.Index | None]:
    """A table's values, as one array of numbers or as a list of columns, its names, and its index."""
    if type(X) is np.ndarray and X.ndim == 2 and X.size and X.dtype.kind in "fiub":
        return X, None, None  # scikit-learn's checks take longer than scoring a row
    if is_dask(X) or type(X).__name__ == "LazyFrame":
        raise TypeError("This needs rows in memory. Choose some, and call compute() or collect() on them.")
    if not is_frame(X):
        return check_array(X, ensure_all_finite=False, input_name="X"), None, None
    if 0 in X.shape:
        raise ValueError(f"X has {X.shape[0]} rows and {X.shape[1]} columns; it needs at least one of each.")
    return split_frame(X)


def _width(values: np.ndarray | list[Any]) -> int:
    return len(values) if isinstance(values, list) else values.shape[1]


def _rows(values: Any, used: np.ndarray, features: list[Feature], index: pd.Index | None) -> Rows:
    names = [feature.name for feature in features]
    if isinstance(values, np.ndarray):
        if _all_numeric(features, values.shape[1]):
            return Rows(values, names, index)
        values = list(values.T)
    columns = [values[place] for place in used.tolist()]
    converters = [feature.converter(column) for feature, column in zip(features, columns, strict=True)]
    return Rows(Columns(columns, converters), names, index, columns)


def _describe_columns(names: list[str], reasons: dict[int, str], features: list[Feature]) -> str:
    notes = [f"Column {names[place]!r} is left out ({reasons[place]})." for place in sorted(reasons)]
    return " ".join(notes + [f"Column {each.name!r}: {each.remark}." for each in features if each.remark])


def _describe_mismatch(expected: list[str], given: list[str]) -> str:
    missing = [name for name in expected if name not in given]
    unknown = [name for name in given if name not in expected]
    if missing or unknown:
        return f"The columns differ from those seen in fit. Missing: {missing}. Not seen in fit: {unknown}."
    moved = [name for name, place in zip(given, expected, strict=False) if name != place]
    return f"The columns {moved} are not in the order seen in fit. Pass X[model.feature_names_in_]."
