"""A frame's columns, read where they lie.

`read_csv` keeps each column in its own array. Joining them would copy the table, and slicing each one for
each block of rows would take longer than scoring, so a kernel reads them by their addresses.
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
import pandas as pd
import pyarrow as pa

from .._jit.memory import pointer
from .._jit.threads import inlined, kernel, map_blocks

SMALL_TABLE = 2**22  # values; up to here, converting a column whole is quicker than a block at a time
FEW_VALUES = 2**14
TAKEN_VALUES = 2**17  # by one thread at a time
OTHER, FLOATS, INTEGERS = range(3)
PLAIN_TYPES = {np.dtype(np.float64): FLOATS, np.dtype(np.int64): INTEGERS}
ARROW_NUMBERS = (pa.float64(), pa.int64())


def is_frame(X: Any) -> bool:
    """Whether `X` is a pandas or polars frame or an Arrow table."""
    return hasattr(X, "__arrow_c_stream__") and hasattr(X, "columns")


def split_frame(X: Any) -> tuple[np.ndarray | list[Any], list[str], pd.Index | None]:
    """A frame's values, as a view of one array of numbers or else as columns; its names; and its index."""
    if not isinstance(X, pd.DataFrame):
        table = X.to_arrow() if hasattr(X, "to_arrow") else X
        return [_from_arrow(column) for column in table.columns], table.column_names, None
    # pandas has no public way to tell if `to_numpy` copies, nor to get a column without building a Series.
    first = next(X._iter_column_arrays()) if X._mgr.nblocks == 1 else None
    is_one_array = isinstance(first, np.ndarray) and first.dtype.kind in "fiub"
    values = X.to_numpy() if is_one_array else list(map(_unwrapped, X._iter_column_arrays()))
    return values, list(map(str, X.columns.tolist())), X.index


def holds_numbers(column: Any) -> bool:
    """Whether a column is a plain array of numbers or booleans, which needs no converter."""
    return type(column) is np.ndarray and column.dtype.kind in "fiub"


def as_one_array(values: np.ndarray | list[Any]) -> np.ndarray | None:
    """The values, if they are one array, or columns of numbers so short that joining them is quickest."""
    if isinstance(values, np.ndarray):
        return values
    if len(values) * len(values[0]) <= FEW_VALUES and all(map(holds_numbers, values)):
        return np.array(values, np.float64).T
    return None


def _unwrapped(column: Any) -> Any:
    """A view of the numbers in a nullable or Arrow column that has no gaps; any other column as it is."""
    if isinstance(column, np.ndarray) or column.dtype.kind not in "fi":
        return column
    if isinstance(column, pd.arrays.ArrowExtensionArray):
        return _from_arrow(column.__arrow_array__())
    return column if column.isna().any() else column.to_numpy()


def _from_arrow(column: Any) -> Any:
    if column.num_chunks == 1 and not column.null_count and column.type in ARROW_NUMBERS:
        return column.chunk(0).to_numpy()
    return pd.arrays.ArrowExtensionArray(column)


def seconds(values: Any) -> np.ndarray:
    """Dates as seconds since 1970 in UTC, or durations as seconds."""
    times = pd.DatetimeIndex(values) if values.dtype.kind == "M" else pd.TimedeltaIndex(values)
    ticks = np.timedelta64(1, "s") / np.timedelta64(1, times.unit)
    return np.where(times.isna(), np.nan, times.asi8 / ticks)


@inlined
def _read(kind: int, address: int) -> float:
    if kind == FLOATS:
        return float(numba.carray(pointer(address), 1, np.float64)[0])
    return float(numba.carray(pointer(address), 1, np.int64)[0])


@kernel
def _copy_range(layout: np.ndarray, first: int, n_rows: int, out: np.ndarray) -> None:
    """Consecutive rows, into `out` of shape (n_columns, at least n_rows)."""
    for column in range(len(layout)):
        kind, address = layout[column]
        for row in range(n_rows if kind else 0):
            out[column, row] = _read(kind, address + 8 * (first + row))


@kernel
def _copy_rows(layout: np.ndarray, rows: np.ndarray, out: np.ndarray) -> None:
    """Any rows, into `out` of shape (n_rows, n_columns), a cache line of columns at a time."""
    for first in range(0, len(layout), 8):
        for place, row in enumerate(rows):
            for column in range(np.uint64(first), np.uint64(min(first + 8, len(layout)))):
                if layout[column, 0]:
                    out[place, column] = _read(layout[column, 0], layout[column, 1] + 8 * row)


class Columns:
    """Columns that are indexed by rows like one float64 array. Each has a converter, or None for numbers."""

    def __init__(self, arrays: list[Any], converters: list[Callable[[Any], np.ndarray] | None]) -> None:
        self.shape = len(arrays[0]), len(arrays)
        self.arrays, self.lazy, layout = list(arrays), {}, []
        for place, (array, convert) in enumerate(zip(arrays, converters, strict=True)):
            if convert and self.shape[0] * self.shape[1] <= SMALL_TABLE:
                array, convert = np.array(convert(array), np.float64), None
                self.arrays[place] = array  # an address does not keep its array alive
            plain_type = OTHER if convert or array.strides != (8,) else PLAIN_TYPES.get(array.dtype, OTHER)
            layout.append((plain_type, pa.py_buffer(array).address if plain_type else 0))
            if not plain_type:
                self.lazy[place] = convert or np.asarray
        self.layout = np.array(layout, np.int64)

    def __reduce__(self) -> tuple[type, tuple]:
        """A copy must take the addresses of its own arrays."""
        return Columns, (self.arrays, [self.lazy.get(place) for place in range(self.shape[1])])

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, rows: slice) -> np.ndarray:
        start, stop, _ = rows.indices(len(self))
        out = np.empty((self.shape[1], stop - start + 8))  # a little apart, columns do not evict each other
        _copy_range(self.layout, start, stop - start, out)
        return self._with_converted(out.T[: stop - start], rows)

    def take(self, rows: np.ndarray, n_jobs: int | None) -> np.ndarray:
        if len(rows) and not 0 <= np.min(rows) <= np.max(rows) < len(self):
            raise IndexError(f"Rows are numbered from 0 to {len(self) - 1}.")
        rows, out = np.array(rows, np.int64), np.empty((len(rows), self.shape[1]))

        def copy(start: int, stop: int) -> None:
            _copy_rows(self.layout, rows[start:stop], out[start:stop])

        map_blocks(copy, len(rows), max(1024, TAKEN_VALUES // self.shape[1]), n_jobs)
        return self._with_converted(out, rows)

    def column(self, place: int, rows: slice | np.ndarray) -> np.ndarray:
        return self.lazy.get(place, np.asarray)(self.arrays[place][rows])

    def _with_converted(self, out: np.ndarray, rows: slice | np.ndarray) -> np.ndarray:
        for place in self.lazy:
            out[:, place] = self.column(place, rows)
        return out
