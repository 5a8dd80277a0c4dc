"""A table seen as float64 features, converted a block at a time so that large input is never copied whole."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from ..trees.threads import map_blocks
from .columns import Columns

Result = TypeVar("Result")

LARGEST_VALUE = 1e300  # leaves room to add and subtract values without overflow
BLOCK_VALUES = 2**18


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

    def take(self, indices: np.ndarray) -> np.ndarray:
        """A C-ordered copy of some rows."""
        return np.ascontiguousarray(self.values[indices], dtype=np.float64)

    def column(self, feature: int) -> np.ndarray:
        """One feature of all rows."""
        values = self.values
        column = values.column(feature) if isinstance(values, Columns) else values[:, feature]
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
        block_size = min(len(self) // 8, BLOCK_VALUES // len(self.names))
        return map_blocks(work, len(self), max(1, block_size // 512) * 512, n_jobs)

    def filled(self, block: np.ndarray, fill: np.ndarray) -> np.ndarray:
        """A block with each column's `fill` in its gaps. Infinite values are refused."""
        if block.min() >= -LARGEST_VALUE and block.max() <= LARGEST_VALUE:
            return block
        self.refuse_infinite(block)
        return np.where(np.isnan(block), fill, block)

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
        return pd.DataFrame(results, self.index, copy=False).rename_axis(columns=name)
