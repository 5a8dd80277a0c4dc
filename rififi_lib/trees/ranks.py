"""Values as their ranks among a column's thresholds.

A value is below a threshold exactly when its rank is below that threshold's. Ranks are small integers, so
four times as many fit in a vector register as float64 values do, and no precision is lost.
"""

from typing import Any, NamedTuple

import numpy as np

from .._jit.lanes import count_bits, load
from .._jit.memory import aligned_empty
from .._jit.threads import inlined, kernel

TILE_ROWS = 1024  # enough to keep the vector units busy, and few enough to stay in the core's own cache
BATCH_ROWS = 128  # of a tile, whose labels fit in the vector registers
FAN_BITS = 3
FAN = 2**FAN_BITS  # thresholds that one vector step compares


class Ladder(NamedTuple):
    """For each column a search tree, level by level: ..., every 64th threshold, every 8th, and all."""

    counts: np.ndarray  # (n_columns,) of thresholds
    rungs: np.ndarray  # all levels of all columns, each padded with NaN to a multiple of FAN


@inlined
def _top_shift(count: int) -> int:
    """A level holds every threshold whose rank is a multiple of 2**shift."""
    shift = 0
    while count >> shift >= FAN:
        shift += FAN_BITS
    return shift


@inlined
def _level_size(count: int, shift: int) -> int:
    return ((count >> shift) // FAN + 1) * FAN


@kernel
def _lay_out(ordered: np.ndarray, counts: np.ndarray) -> np.ndarray:
    rungs = aligned_empty(2 * (len(ordered) + FAN * len(counts)), ordered.dtype)
    level = 0  # where the next one begins in `rungs`
    first = 0  # where the column begins in `ordered`
    for count in counts:
        for shift in range(_top_shift(count), -1, -FAN_BITS):
            for place in range(_level_size(count, shift)):
                rank = (place + 1) << shift
                rungs[level + place] = ordered[first + rank - 1] if rank <= count else np.nan
            level += _level_size(count, shift)
        first += count
    return rungs[:level]


def build_ladder(columns: np.ndarray, thresholds: np.ndarray, n_columns: int) -> tuple[Ladder, np.ndarray]:
    """The ladder of some `thresholds` on `columns`, and each threshold's own rank."""
    order = np.argsort(thresholds)
    order = order[np.argsort(columns[order].astype(np.uint16), kind="stable")]  # 16 bits sort by radix
    counts = np.bincount(columns, minlength=n_columns)
    ranks = np.empty(len(order), np.int32)
    ranks[order] = np.arange(1, len(order) + 1) - (counts.cumsum() - counts).repeat(counts)
    return Ladder(counts, _lay_out(thresholds[order], counts)), ranks


@kernel
def rank(values: np.ndarray, strides: tuple[int, int], n_rows: int, ladder: Ladder, dtype: Any) -> np.ndarray:
    """How many of its column's thresholds each value reaches; shape (n_tiles, n_columns, rows of a tile)."""
    counts, rungs = ladder
    row_step, column_step = strides
    # Whole batches and one more cache line, so that columns do not evict each other.
    width = -(-min(n_rows, TILE_ROWS) // BATCH_ROWS) * BATCH_ROWS + 32
    shape = (n_rows + TILE_ROWS - 1) // TILE_ROWS, len(counts), width
    ranks = aligned_empty(shape[0] * shape[1] * width, dtype).reshape(shape)
    group = TILE_ROWS  # rows whose values stay in the cache while all their columns are read
    while row_step > 1 and group > 32 and group * len(counts) > 1024:
        group //= 2
    for first in range(0, n_rows, group):
        tile, offset = np.uint64(first // TILE_ROWS), np.uint64(first % TILE_ROWS)
        rows = range(np.uint64(min(group, n_rows - first)))  # unsigned, to skip wrap-around checks
        step = np.uint64(row_step)
        level = 0
        for column in range(len(counts)):
            start = np.uint64(first * row_step + column * column_step)
            shift = _top_shift(counts[column])
            top = load(rungs, level, FAN)
            for row in rows:
                ranks[tile, column, offset + row] = count_bits(top <= values[start + row * step])
            level += FAN
            while shift:
                for row in rows:
                    passed = FAN * ranks[tile, column, offset + row]
                    reached = load(rungs, level + passed, FAN) <= values[start + row * step]
                    ranks[tile, column, offset + row] = passed + count_bits(reached)
                shift -= FAN_BITS
                level += _level_size(counts[column], shift)
    return ranks
