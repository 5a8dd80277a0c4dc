"""pandas, polars and Arrow tables as one array, or as a list of NumPy and pandas arrays."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from sklearn.utils import check_array

FEW_ROWS = 2**14  # up to here, pandas copies a column in less time than it takes to hand it over
MOST_COPIED_VALUES = 2**24


@dataclass(slots=True)
class Source:
    """A table as it was given."""

    values: np.ndarray | list[Any]  # one array of numbers, or the columns
    names: list[str] | None = None
    index: pd.Index | None = None

    @property
    def n_columns(self) -> int:
        return len(self.values) if isinstance(self.values, list) else self.values.shape[1]


def split_table(X: Any) -> Source:
    """Large tables are not copied."""
    if type(X) is np.ndarray and X.ndim == 2 and X.size and X.dtype.kind in "fiub":
        return Source(X)  # scikit-learn's checks take longer than scoring a row
    if is_dask(X) or type(X).__name__ == "LazyFrame":
        raise TypeError("This needs rows in memory. Choose some, and call compute() or collect() on them.")
    if not (hasattr(X, "__arrow_c_stream__") and hasattr(X, "columns")):
        if np.ma.is_masked(X):
            X = np.ma.filled(X.astype(np.float64), np.nan)
        return Source(check_array(X, ensure_all_finite=False, input_name="X"))
    if 0 in X.shape:
        raise ValueError(f"X has {X.shape[0]} rows and {X.shape[1]} columns; it needs at least one of each.")
    if isinstance(X, pd.DataFrame):
        return Source(_from_pandas(X), list(map(str, X.columns.tolist())), X.index)
    table = pa.table(X.to_arrow() if hasattr(X, "to_arrow") else X)
    return Source([from_arrow(column) for column in table.columns], table.column_names)


def is_dask(X: Any) -> bool:
    return hasattr(type(X), "__dask_graph__")  # a frame is slow to deny an attribute


def holds_numbers(column: Any) -> bool:
    """Whether a column's type is one of numbers or booleans, which need no reading."""
    return column.dtype.kind in "fiub"


def _from_pandas(X: pd.DataFrame) -> np.ndarray | list[Any]:
    dtypes = set(X.dtypes.tolist())
    if all(isinstance(dtype, np.dtype) and dtype.kind in "fiu" for dtype in dtypes):
        is_small = len(X) <= FEW_ROWS and X.size <= MOST_COPIED_VALUES
        if is_small or _is_one_array(X):
            return X.to_numpy()
    return [_unwrapped(column) for _, column in X.items()]


def _is_one_array(X: pd.DataFrame) -> bool:
    """Whether `to_numpy` makes no copy."""
    head = X.iloc[:1]
    return np.may_share_memory(head.to_numpy(), head.to_numpy())


def _unwrapped(column: pd.Series) -> Any:
    dtype = column.dtype
    if isinstance(dtype, np.dtype) and dtype.kind not in "Mm":
        return column.values
    if isinstance(dtype, pd.ArrowDtype):
        return from_arrow(pa.chunked_array(pa.array(column)))
    return column.to_numpy() if holds_numbers(column) and not column.hasnans else column.array


def from_arrow(column: pa.ChunkedArray) -> Any:
    """An Arrow column as a NumPy or pandas array."""
    kind = column.type
    if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_boolean(kind):
        is_whole = column.num_chunks == 1 and not column.null_count
        return np.asarray(column.chunk(0)) if is_whole else pd.arrays.ArrowExtensionArray(column)
    if pa.types.is_dictionary(kind):  # pandas does not take every type of code and of category
        parts = [pd.Series(from_arrow(pa.chunked_array([part.dictionary]))) for part in column.chunks]
        codes = [np.asarray(part.indices.cast("int64").fill_null(-1)) for part in column.chunks]
        return pd.Categorical(pd.concat(map(pd.Series.reindex, parts, codes)))
    if pa.types.is_string_view(kind):
        column = column.cast(pa.large_string())
    return _unwrapped(column.to_pandas())
