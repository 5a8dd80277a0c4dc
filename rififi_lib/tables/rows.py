"""A table seen as float64 features, converted a block at a time so that large input is never copied whole."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from .._jit.memory import flatten
from .._jit.threads import kernel, map_blocks
from .cells import as_floats
from .features import Feature

Result = TypeVar("Result")

LARGEST_VALUE = 1e300  # leaves room to add and subtract values without overflow
BLOCK_VALUES = 2**18
LINE_VALUES = 8  # in a cache line
TAKEN_ROWS = 4096  # at a time


@kernel
def _count_unusable(
    values: np.ndarray, strides: tuple[int, int], n_rows: int, n_columns: int
) -> tuple[int, int]:
    """The gaps, and the values that are too large."""
    n_runs = n_columns if strides[1] > 1 else 1
    length = n_rows if strides[1] > 1 else n_rows * n_columns
    n_gaps = n_infinite = 0
    for run in range(n_runs):
        for place in range(np.uint64(run * strides[1]), np.uint64(run * strides[1] + length)):
            n_gaps += np.isnan(values[place])
            n_infinite += abs(values[place]) > LARGEST_VALUE
    return n_gaps, n_infinite


def _join(columns: list[Any], rows: np.ndarray | slice) -> np.ndarray:
    """Some rows of the columns, in Fortran order."""
    # Columns that lie a power of two apart evict each other from the cache, and are copied six times slower.
    parts = [np.zeros(LINE_VALUES)] * (2 * len(columns))
    parts[::2] = [each[rows] if type(each) is np.ndarray else as_floats(each[rows]) for each in columns]
    return np.concatenate(parts, dtype=np.float64).reshape(len(columns), -1)[:, :-LINE_VALUES].T


@dataclass(slots=True)
class Rows:
    """The rows of one table. A gap is NaN."""

    values: np.ndarray | list[Any]  # one array, or a column of numbers for each feature
    names: list[str]  # of the features
    index: pd.Index | None = None
    cells: list[Any] | None = None  # each feature's column as the user gave it, unless all hold numbers

    def __len__(self) -> int:
        return len(self.values[0] if isinstance(self.values, list) else self.values)

    def block(self, start: int, stop: int) -> np.ndarray:
        """Consecutive rows: a view if the table already holds float64."""
        if isinstance(self.values, list):
            return _join(self.values, slice(start, stop))
        return self.values[start:stop].astype(np.float64, copy=False)

    def take(self, rows: np.ndarray | slice, n_jobs: int | None = None) -> np.ndarray:
        """Some rows in C order: a copy, unless they are a slice of such an array."""
        if not isinstance(self.values, list):
            return np.ascontiguousarray(self.values[rows], dtype=np.float64)
        columns = self.values
        places = np.arange(*rows.indices(len(self))) if isinstance(rows, slice) else rows
        out = np.empty((len(places), len(columns)))

        def copy(start: int, stop: int) -> None:
            out[start:stop] = _join(columns, places[start:stop])

        map_blocks(copy, len(places), TAKEN_ROWS, n_jobs)
        return out

    def column(self, feature: int, rows: slice = slice(None)) -> np.ndarray:
        """One feature of consecutive rows."""
        values = self.values
        return as_floats(values[feature][rows] if isinstance(values, list) else values[rows, feature])

    def columns(self) -> list[Any]:
        """A new list of each feature's values, which are not copied."""
        return list(self.values if isinstance(self.values, list) else self.values.T)

    def subset(self, rows: np.ndarray) -> "Rows":
        """A copy of the rows at these positions, which no later edit of the table can reach."""
        index = None if self.index is None else self.index[rows]
        cells = None if self.cells is None else [column[rows] for column in self.cells]
        return Rows(self.take(rows), self.names, index, cells)

    def for_trees(self, features: list[Feature]) -> "Rows":
        """These rows with each category's position in place of its code, as a tree can only cut numbers."""
        if self.cells is None:  # nothing but numbers
            return self
        columns = self.columns()
        for place, feature in enumerate(features):
            if feature.kind == "category":
                codes = np.fmax(columns[place], -1).astype(np.intp)
                columns[place] = np.append(feature.positions, np.nan).take(codes)
        return Rows(columns, self.names, self.index, self.cells)

    def cell(self, row: int, feature: int) -> Any:
        """A value as the user gave it, which alone tells what an odd cell or an unseen category says."""
        return self.block(row, row + 1)[0, feature] if self.cells is None else self.cells[feature][row]

    def as_array(self) -> np.ndarray | None:
        """The whole table, if it is C-ordered float64 already."""
        values = self.values
        if isinstance(values, list) or values.dtype != np.float64:
            return None
        return values if values.flags.c_contiguous and values.flags.aligned else None

    def map(
        self, work: Callable[[int, int], Result], n_jobs: int | None, block_values: int = BLOCK_VALUES
    ) -> list[Result]:
        """Call `work(start, stop)` on blocks small enough for the cache and many enough for the threads."""
        block_size = min(len(self) // 4, block_values // len(self.names))
        return map_blocks(work, len(self), max(1, round(block_size / 512)) * 512, n_jobs)

    def checked(self, start: int, stop: int) -> np.ndarray:
        """A block with its gaps. Infinite values are refused."""
        block = self.block(start, stop)
        self._check(block)
        return block

    def filled(self, block: np.ndarray, fill: np.ndarray) -> np.ndarray:
        """A block with each column's `fill` in its gaps. Infinite values are refused."""
        return np.where(np.isnan(block), fill, block) if self._check(block) else block

    def _check(self, block: np.ndarray) -> int:
        """Refuse infinite values, and count the gaps."""
        n_gaps, n_infinite = _count_unusable(*flatten(block), *block.shape)
        if n_infinite:
            self.refuse_infinite(block)
        return int(n_gaps)

    def refuse_infinite(self, block: np.ndarray) -> None:
        for column in np.flatnonzero((np.abs(block) > LARGEST_VALUE).any(axis=0)):
            raise ValueError(
                f"Column {self.names[column]!r} contains infinity or a value beyond ±{LARGEST_VALUE:g}. "
                "Remove those rows, or mark the values as missing with NaN."
            )

    def like(self, results: np.ndarray, name: str) -> Any:
        """Results for these rows, under the frame's index if they came from a pandas frame."""
        if self.index is None:
            return results
        if results.ndim == 1:
            return pd.Series(results, self.index, name=name, copy=False)
        return pd.DataFrame(results, self.index, pd.RangeIndex(results.shape[1], name=name), copy=False)
