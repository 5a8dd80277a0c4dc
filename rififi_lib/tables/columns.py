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
from numba.extending import intrinsic

from ..trees.threads import kernel

SMALL_TABLE = 2**22  # values; up to here, converting a column whole is quicker than a block at a time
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
    first = next(X._iter_column_arrays())
    is_one_array = X._mgr.nblocks == 1 and isinstance(first, np.ndarray) and first.dtype.kind in "fiub"
    values = X.to_numpy() if is_one_array else list(map(_unwrapped, X._iter_column_arrays()))
    return values, list(map(str, X.columns.tolist())), X.index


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


def _as_pointer(_typing_context: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(numba.types.voidptr))

    return numba.types.voidptr(address), generate


_pointer: Any = intrinsic(_as_pointer)


@kernel
def _copy_range(layout: np.ndarray, first: int, out: np.ndarray) -> None:
    """Consecutive rows, into `out` of shape (n_columns, n_rows)."""
    for column in range(len(layout)):
        address, target = _pointer(layout[column, 1] + 8 * first), out[column]
        floats, integers = (
            numba.carray(address, len(target), np.float64),
            numba.carray(address, len(target), np.int64),
        )
        for row in range(len(target) if layout[column, 0] else 0):
            target[row] = floats[row] if layout[column, 0] == FLOATS else integers[row]


@kernel
def _copy_rows(layout: np.ndarray, rows: np.ndarray, out: np.ndarray) -> None:
    """Any rows, into `out` of shape (n_rows, n_columns), a cache line of columns at a time."""
    for first in range(0, len(layout), 8):
        for place in range(len(rows)):
            for column in range(first, min(first + 8, len(layout))):
                address = _pointer(layout[column, 1] + 8 * rows[place])
                if layout[column, 0] == FLOATS:
                    out[place, column] = numba.carray(address, 1, np.float64)[0]
                elif layout[column, 0] == INTEGERS:
                    out[place, column] = numba.carray(address, 1, np.int64)[0]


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
            layout.append((plain_type, array.ctypes.data if plain_type else 0))
            if not plain_type:
                self.lazy[place] = convert or np.asarray
        self.layout = np.array(layout, np.int64)

    def __reduce__(self) -> tuple[type, tuple]:
        """A copy must take the addresses of its own arrays."""
        return Columns, (self.arrays, [self.lazy.get(place) for place in range(self.shape[1])])

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, rows: slice | np.ndarray) -> np.ndarray:
        if isinstance(rows, slice):
            start, stop, _ = rows.indices(len(self))
            out = np.empty((stop - start, self.shape[1]), order="F")
            _copy_range(self.layout, start, out.T)
        else:
            if len(rows) and not 0 <= np.min(rows) <= np.max(rows) < len(self):
                raise IndexError(f"Rows are numbered from 0 to {len(self) - 1}.")
            out = np.empty((len(rows), self.shape[1]))
            _copy_rows(self.layout, np.array(rows, np.int64), out)
        for place, convert in self.lazy.items():
            out[:, place] = convert(self.arrays[place][rows])
        return out

    def column(self, place: int) -> np.ndarray:
        return self.lazy.get(place, np.asarray)(self.arrays[place])
