"""The search for each row's nearest reference rows, by the sum of capped differences.

A *key* is a float32 distance whose last bits are replaced by the reference's place, so no two are equal.
"""

from typing import Any, NamedTuple

import numpy as np

from .._jit.lanes import as_integers, first_bit, greater, lesser, load, store
from .._jit.memory import aligned, aligned_empty, borrow
from .._jit.selection import STEP, WIDTH, ZEROS, close, count_up_to, keep_between, limit_for
from .._jit.threads import inlined, kernel

FARTHEST = 1e30  # in spreads; sums of such values still fit in float32
MOST_REFERENCES = 2048
PLACE_MASK = MOST_REFERENCES - 1
NO_KEY = 2**31 - 1
NO_KEYS = np.full(WIDTH, NO_KEY, np.int32)


class Blocks(NamedTuple):
    """References in groups, each in a box. A group whose box is too far from a row is never read."""

    start: np.ndarray  # (WIDTH + 1,) each group's first block
    groups: np.ndarray  # (WIDTH,) each group's number, or NO_KEY if it is empty
    box: np.ndarray  # (n_features, 2, WIDTH) each group's lowest and highest value
    columns: np.ndarray  # (n_blocks, n_features, WIDTH)
    places: np.ndarray  # (n_blocks, WIDTH) NO_KEY where a block is not full
    rows: np.ndarray  # (n_references, n_features rounded up to STEP)


def arrange(columns: np.ndarray, cluster: np.ndarray) -> Blocks:
    """From float32 `columns` of shape (n_features, n_references). Clusters past WIDTH share a group."""
    group = np.minimum(cluster, WIDTH - 1)
    size = np.bincount(group, minlength=WIDTH)
    start = np.append(0, ((size + WIDTH - 1) // WIDTH).cumsum())
    places, box = np.full(start[-1] * WIDTH, NO_KEY, np.int32), np.zeros((len(columns), 2, WIDTH), np.float32)
    rows = np.zeros((len(group), -(-len(columns) // STEP) * STEP), np.float32)
    rows[:, : len(columns)] = columns.T
    for each in np.flatnonzero(size):
        members = places[start[each] * WIDTH :][: size[each]] = np.flatnonzero(group == each)
        own = rows[members, : len(columns)]
        box[:, 0, each], box[:, 1, each] = own.min(axis=0), own.max(axis=0)
    places, groups = places.reshape(-1, WIDTH), np.where(size, np.arange(WIDTH), NO_KEY).astype(np.int32)
    blocks = columns.take(places, axis=1, mode="clip").swapaxes(0, 1)
    return Blocks(start, groups, *map(aligned, (box, blocks, places, rows)))


@inlined
def _keys(distances: Any, places: np.ndarray, first: int) -> Any:
    return as_integers(distances) & ~PLACE_MASK | load(places, first, WIDTH)


@inlined
def _keys_of_boxes(row: np.ndarray, cap: np.ndarray, blocks: Blocks) -> Any:
    """No reference is nearer than its group's box, also after rounding, as both sums take the same steps."""
    total = load(ZEROS, 0, WIDTH)
    for j in range(len(blocks.box) if blocks.start[1] < len(blocks.places) else 0):
        low, high = load(blocks.box, 2 * j * WIDTH, WIDTH), load(blocks.box, (2 * j + 1) * WIDTH, WIDTH)
        total += min(abs(min(max(low, row[j]), high) - row[j]), cap[j])
    return _keys(total, blocks.groups, 0)


@inlined
def _keys_of_block(row: np.ndarray, cap: np.ndarray, blocks: Blocks, block: int) -> Any:
    total, n_features = load(ZEROS, 0, WIDTH), len(blocks.box)
    for j in range(n_features):
        total += min(abs(load(blocks.columns, (block * n_features + j) * WIDTH, WIDTH) - row[j]), cap[j])
    return _keys(total, blocks.places, block * WIDTH)


@inlined
def _keep_nearest(k: int, keys: np.ndarray, n_keys: int, lowest: Any, limit: int) -> tuple[int, int]:
    """Keep the k lowest keys, or all if there are fewer. Give their number and the limit that admits them.

    `lowest` is the lowest key that each lane has held, so its largest admits WIDTH keys: a quick first cut.
    """
    close(keys, n_keys)
    if k <= WIDTH or count_up_to(keys, n_keys, max(lowest)) >= k:
        limit = min(limit, max(lowest))
    n_keys = keep_between(keys, n_keys, 0, limit)
    if n_keys < k:
        return n_keys, limit
    limit = limit_for(k, keys, n_keys, min(lowest), limit)
    return keep_between(keys, n_keys, 0, limit), limit


@inlined
def _search(row: np.ndarray, cap: np.ndarray, blocks: Blocks, k: int, keys: np.ndarray) -> int:
    """Leave the keys of the k nearest references at the front of `keys`, and return the very lowest key."""
    boxes, lowest = _keys_of_boxes(row, cap, blocks), load(NO_KEYS, 0, WIDTH)
    n_keys, limit = 0, NO_KEY - 1
    unread, next_groups = boxes <= limit, 1 << (min(boxes) & PLACE_MASK)  # sets of groups, as bits
    while next_groups:  # the nearest group first, then all that can hold a reference nearer than its k-th
        group = first_bit(next_groups)
        unread, next_groups = unread ^ (1 << group), next_groups ^ (1 << group)
        for block in range(blocks.start[group], blocks.start[group + 1]):
            some = _keys_of_block(row, cap, blocks, block)
            store(keys, n_keys, some)
            lowest, n_keys = min(lowest, some), n_keys + WIDTH
        if not next_groups:
            is_a_reference = min(lowest) <= PLACE_MASK  # at distance zero
            n_keys, limit = _keep_nearest(k + is_a_reference, keys, n_keys, lowest, limit)
            next_groups = unread & (boxes <= (limit | PLACE_MASK))
    if n_keys > k:  # a reference must not be its own neighbour
        keep_between(keys, n_keys, min(lowest) + 1, limit)
    return int(min(lowest))


@inlined
def _sum_differences(
    row: np.ndarray, cap: np.ndarray, rows: np.ndarray, keys: np.ndarray, sums: np.ndarray
) -> None:
    for first in range(0, rows.shape[1], STEP):
        total, values, most = load(ZEROS, 0, STEP), load(row, first, STEP), load(cap, first, STEP)
        for key in keys:
            total += min(abs(load(rows, (key & PLACE_MASK) * rows.shape[1] + first, STEP) - values), most)
        store(sums, first, total)


@inlined
def _compare_rows(
    values: np.ndarray, strides: tuple[int, int], references: Any, blocks: Blocks, out: Any, space: Any
) -> None:
    values, references, blocks, out, space = borrow((values, references, blocks, out, space))
    (centre, spread, caps), k, (raw, row, cap, sums, keys) = references.units, references.k, space
    n_features = len(centre)
    for i in range(len(out.distance)):
        for j in range(n_features):
            raw[j] = values[np.uint64(i * strides[0] + j * strides[1])]
        for j in range(n_features):
            row[j] = lesser(greater((raw[j] - centre[j]) / spread[j], -FARTHEST), FARTHEST)
            cap[j] = np.float32(0) if np.isnan(raw[j]) else caps[j]
        cluster = out.cluster[i] = references.cluster[_search(row, cap, blocks, k, keys) & PLACE_MASK]
        _sum_differences(row, cap, blocks.rows, keys[:k], sums)
        total, largest, kept = 0.0, 0.0, min(i, len(out.differences) - 1)
        for j in range(n_features):
            difference = sums[j] * (1 / k) * references.stretch[np.uint64(cluster), j]
            difference = out.differences[kept, j] = references.usual[j] if np.isnan(raw[j]) else difference
            total, largest = total + difference, greater(difference, largest)
        out.distance[i] = total + largest
        for n in range(k):
            out.neighbours[kept, n] = keys[n] & PLACE_MASK


@kernel
def compare_rows(
    values: np.ndarray, strides: tuple[int, int], references: Any, blocks: Blocks, out: Any
) -> None:
    """Fill `out`, a `Comparison`. If it has one row of differences and neighbours, each row overwrites it."""
    floats = aligned_empty(3 * blocks.rows.shape[1], np.float32).reshape(3, -1)
    floats[:] = 0
    raw, keys = np.empty(len(blocks.box)), aligned_empty(blocks.places.size + WIDTH, np.int32)
    _compare_rows(values, strides, references, blocks, out, (raw, floats[0], floats[1], floats[2], keys))
