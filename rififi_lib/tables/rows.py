"""A table seen as float64 features, converted a block at a time so that large input is never copied whole."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from .._jit.memory import flatten
from .._jit.threads import kernel, map_blocks
from .columns import Columns

Result = TypeVar("Result")

LARGEST_VALUE = 1e300  # leaves room to add and subtract values without overflow
BLOCK_VALUES = 2**18


@kernel
def _count_unusable(
    values: np.ndarray, strides: tuple[int, int], n_rows: int, n_columns: int
) -> tuple[int, int]:
    """The gaps, and the values that are too large."""
    n_runs, length = (n_columns, n_rows) if strides[1] > 1 else (1, n_rows * n_columns)
    n_gaps = n_infinite = 0
    for run in range(n_runs):
        for place in range(np.uint64(run * strides[1]), np.uint64(run * strides[1] + length)):
            n_gaps, n_infinite = (
                n_gaps + np.isnan(values[place]),
                n_infinite + (abs(values[place]) > LARGEST_VALUE),
            )
    return n_gaps, n_infinite


@dataclass(slots=True)
class Rows:
    """The rows of one table. A gap is NaN."""

    values: np.ndarray | Columns
    names: list[str]  # of the features
    index: pd.Index | None = None
    cells: list[Any] | None = None  # each feature's column as the user gave it, unless `values` is that

    def __len__(self) -> int:
        return len(self.values)

    def block(self, start: int, stop: int) -> np.ndarray:
        """Consecutive rows: a view if the table already holds float64."""
        return self.values[start:stop].astype(np.float64, copy=False)

    def take(self, rows: np.ndarray | slice, n_jobs: int | None = None) -> np.ndarray:
        """Some rows in C order: a copy, unless they are a slice of such an array."""
        if isinstance(self.values, Columns):
            return self.values.take(np.r_[rows], n_jobs)
        return np.ascontiguousarray(self.values[rows], dtype=np.float64)

    def column(self, feature: int, rows: slice = slice(None)) -> np.ndarray:
        """One feature of consecutive rows."""
        values = self.values
        column = values.column(feature, rows) if isinstance(values, Columns) else values[rows, feature]
        return column.astype(np.float64, copy=False)

    def cell(self, row: int, feature: int) -> Any:
        """A value as the user gave it, which alone tells what an unseen category is called."""
        return self.block(row, row + 1)[0, feature] if self.cells is None else self.cells[feature][row]

    def as_array(self) -> np.ndarray | None:
        """The whole table, if it is C-ordered float64 already."""
        values = self.values
        if isinstance(values, Columns) or values.dtype != np.float64:
            return None
        return values if values.flags.c_contiguous and values.flags.aligned else None

    def map(self, work: Callable[[int, int], Result], n_jobs: int | None) -> list[Result]:
        """Call `work(start, stop)` on blocks small enough for the cache and many enough for the threads."""
        block_size = min(len(self) // 4, BLOCK_VALUES // len(self.names))
        return map_blocks(work, len(self), max(1, round(block_size / 512)) * 512, n_jobs)

    def checked(self, start: int, stop: int) -> np.ndarray:
        """A block with its gaps. Infinite values are refused."""
        self._check(block := self.block(start, stop))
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
