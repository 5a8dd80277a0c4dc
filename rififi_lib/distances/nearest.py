"""The search for each row's nearest reference rows, by measuring its distance to all of them.

The kernel sorts out *keys*: float32 distances whose last bits are replaced by the reference's number. No two
keys are equal, and floats that are not negative are ordered as their bits are.
"""

from typing import Any, NamedTuple

import numpy as np

from .._jit.lanes import as_integers, load, store
from .._jit.memory import aligned, aligned_empty, plain
from .._jit.selection import STEP, WIDTH, ZEROS, close, count_up_to, keep_between, limit_for
from .._jit.threads import inlined, kernel, map_blocks

LEAST_NUMBER_BITS = 11  # up to 2,048 references, what counts as a tie does not depend on their number
NO_KEY = 2**31 - 1
NO_KEYS = np.full(WIDTH, NO_KEY, np.int32)
ROWS_PER_PASS = 8  # share one reading of the references, which in a wide table do not fit in the cache


class Neighbours(NamedTuple):
    """What a search found for each row. A column in which the row has a gap adds nothing to a distance."""

    rows: np.ndarray  # (n_rows, k) the numbers of the nearest references, in ascending order
    distances: np.ndarray  # (n_rows, k) to each of them
    differences: np.ndarray  # (n_rows, n_columns) each column's part in the mean distance
    closest: np.ndarray  # (n_rows,) the nearest reference of all, which may equal the row


class _Layout(NamedTuple):
    """The references as float32, laid out for vector steps."""

    caps: np.ndarray  # (n_columns,)
    squared: bool
    number_mask: int  # the bits of a key that hold the reference's number
    numbers: np.ndarray  # (n_blocks * WIDTH,) NO_KEY past the last reference
    blocks: np.ndarray  # (n_blocks, n_columns, WIDTH)
    rows: np.ndarray  # (n_blocks * WIDTH, n_columns rounded up to STEP)


class Search:
    """Some hundred or thousand reference points, whose gaps count as 0. All values are within ±1e30.

    A distance is the sum of the differences in all columns, each held to its column's cap. With `squared`
    it is the sum of their squares, which orders rows as the Euclidean distance does. Distances that agree to
    about three digits count as tied, and the earlier reference wins.
    """

    def __init__(self, references: np.ndarray, caps: Any = np.inf, squared: bool = False) -> None:
        self.n_references, self.n_columns = references.shape
        n_blocks = -(-self.n_references // WIDTH)
        n_steps = -(-self.n_columns // STEP)
        rows = np.zeros((n_blocks * WIDTH, n_steps * STEP), np.float32)
        np.copyto(rows[: self.n_references, : self.n_columns], references, where=~np.isnan(references))
        blocks = rows[:, : self.n_columns].reshape(n_blocks, WIDTH, -1).swapaxes(1, 2)
        numbers = np.arange(len(rows), dtype=np.int32)
        numbers[self.n_references :] = NO_KEY
        number_mask = 2 ** max(LEAST_NUMBER_BITS, (self.n_references - 1).bit_length()) - 1
        caps = np.full(self.n_columns, caps, np.float32)
        self._layout = _Layout(caps, squared, number_mask, aligned(numbers), aligned(blocks), aligned(rows))

    def find(self, points: np.ndarray, k: int, n_jobs: int | None = None) -> Neighbours:
        """The k nearest references to each point, but for one that equals it: the point itself."""
        points = plain(np.asarray(points, np.float32))
        if points.shape[1:] != (self.n_columns,):
            raise ValueError(f"points must have shape (n_rows, {self.n_columns}); got {points.shape}.")
        if not 0 < k < self.n_references:
            raise ValueError(f"k must be at least 1, and below the {self.n_references} references; got {k}.")
        found = Neighbours(
            rows=np.empty((len(points), k), np.int32),
            distances=np.empty((len(points), k), np.float32),
            differences=np.empty(points.shape, np.float32),
            closest=np.empty(len(points), np.int64),
        )

        def find_some(start: int, stop: int) -> None:
            part = Neighbours(*(array[start:stop] for array in found))
            _find(points[start:stop], self._layout, part)

        block_size = max(128, 2**24 // self._layout.blocks.size)
        map_blocks(find_some, len(points), block_size, n_jobs)
        return found


@inlined
def _read_row(points: np.ndarray, row: int, layout: _Layout, point: np.ndarray, caps: np.ndarray) -> bool:
    """Copy a point and the caps, with 0 in both for a gap. Says whether any cap is finite."""
    is_capped = False
    for column in range(len(layout.caps)):
        value = points[row, column]
        cap = layout.caps[column]
        point[column] = np.float32(0) if np.isnan(value) else value
        caps[column] = np.float32(0) if np.isnan(value) else cap
        is_capped |= np.isnan(value) | (cap < np.inf)
    return is_capped


@inlined
def _part(apart: Any, cap: Any, squared: bool) -> Any:
    """A column's part in a distance, for several references or columns at once."""
    return min(apart * apart, cap * cap) if squared else min(abs(apart), cap)


@inlined
def _measure_block(
    point: Any, caps: Any, blocks: np.ndarray, block: int, squared: bool, is_plain: bool
) -> Any:
    n_columns = blocks.shape[1]
    total = load(ZEROS, 0, WIDTH)
    for column in range(n_columns):
        theirs = load(blocks, (block * n_columns + column) * WIDTH, WIDTH)
        if is_plain:  # the compiler makes a loop for each case, and this one has a step fewer
            total += abs(theirs - point[column])
        else:
            total += _part(theirs - point[column], caps[column], squared)
    return total


@inlined
def _choose(distances: np.ndarray, k: int, layout: _Layout, keys: np.ndarray) -> int:
    """Leave the keys of the k nearest references at the front of `keys`, and return the very lowest key."""
    n_keys = len(distances)
    lowest = load(NO_KEYS, 0, WIDTH)  # in each lane
    for first in range(0, n_keys, WIDTH):
        rounded = as_integers(load(distances, first, WIDTH)) & ~layout.number_mask
        some = rounded | load(layout.numbers, first, WIDTH)
        store(keys, first, some)
        lowest = min(lowest, some)
    close(keys, n_keys)
    is_a_reference = min(lowest) <= layout.number_mask  # at distance zero
    n_wanted = k + is_a_reference
    limit = min(max(lowest), NO_KEY - 1)  # admits a key from every lane: a quick first cut
    if n_wanted > WIDTH and count_up_to(keys, n_keys, limit) < n_wanted:
        limit = NO_KEY - 1
    n_keys = keep_between(keys, n_keys, 0, limit)
    limit = limit_for(n_wanted, keys, n_keys, min(lowest), limit)
    keep_between(keys, n_keys, min(lowest) + is_a_reference, limit)
    return int(min(lowest))


@inlined
def _sum_parts(point: Any, caps: Any, layout: _Layout, neighbours: np.ndarray, sums: np.ndarray) -> None:
    """Each column's parts in the distances to the `neighbours`, added up."""
    width = layout.rows.shape[1]
    for first in range(0, width, STEP):
        total = load(ZEROS, 0, STEP)
        ours = load(point, first, STEP)
        cap = load(caps, first, STEP)
        for neighbour in neighbours:
            total += _part(load(layout.rows, neighbour * width + first, STEP) - ours, cap, layout.squared)
        store(sums, first, total)


@inlined
def _report(row: int, point: Any, caps: Any, distances: Any, layout: _Layout, found: Any, space: Any) -> None:
    keys, sums = space
    k = found.rows.shape[1]
    found.closest[row] = _choose(distances, k, layout, keys) & layout.number_mask
    for rank in range(k):
        neighbour = np.uint32(keys[rank] & layout.number_mask)
        found.rows[row, rank] = neighbour
        found.distances[row, rank] = distances[neighbour]
    _sum_parts(point, caps, layout, found.rows[row], sums)
    for column in range(found.differences.shape[1]):
        found.differences[row, column] = sums[column] * np.float32(1 / k)


@inlined
def _rows_of_zeros(length: int) -> np.ndarray:
    rows = aligned_empty(ROWS_PER_PASS * length, np.float32)
    rows[:] = 0
    return rows.reshape(ROWS_PER_PASS, length)


@kernel
def _find(values: np.ndarray, layout: _Layout, found: Neighbours) -> None:
    n_places, width = layout.rows.shape
    points = _rows_of_zeros(width)
    caps = _rows_of_zeros(width)
    distances = _rows_of_zeros(n_places)
    keys = aligned_empty(n_places + WIDTH, np.int32)
    sums = aligned_empty(width, np.float32)
    for start in range(0, len(values), ROWS_PER_PASS):
        n_rows = min(ROWS_PER_PASS, len(values) - start)
        is_plain = not layout.squared
        for row in range(n_rows):
            is_plain &= not _read_row(values, start + row, layout, points[row], caps[row])
        for block in range(len(layout.blocks)):
            for row in range(n_rows):
                some = _measure_block(points[row], caps[row], layout.blocks, block, layout.squared, is_plain)
                store(distances[row], block * WIDTH, some)
        for row in range(n_rows):
            _report(start + row, points[row], caps[row], distances[row], layout, found, (keys, sums))
