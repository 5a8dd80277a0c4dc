"""How far each row lies from its nearest reference rows: the compiled part of `ContextualDetector`."""

from typing import NamedTuple

import numpy as np

from .trees.threads import kernel, map_blocks, read_only

FARTHEST = 1e30  # in spreads; sums of such values still fit in float32
MOST_REFERENCES = 2048
PLACE_BITS = MOST_REFERENCES - 1


class Units(NamedTuple):
    """What makes columns comparable. Each array has shape (n_features,)."""

    centre: np.ndarray
    spread: np.ndarray
    cap: np.ndarray  # float32; the most that two values differ, which is all that differing categories do

    @property
    def is_category(self) -> np.ndarray:
        return np.isfinite(self.cap)

    def measure(self, values: np.ndarray) -> np.ndarray:
        with np.errstate(over="ignore"):
            return np.clip((values - self.centre) / self.spread, -FARTHEST, FARTHEST)


class References(NamedTuple):
    """Rows to compare with. There are more than k of them."""

    units: Units
    rows: np.ndarray  # (n_references, n_features) without gaps
    columns: np.ndarray  # the same in `units`, transposed and float32, for vector steps
    cluster: np.ndarray  # (n_references,)
    stretch: np.ndarray  # (n_clusters, n_features) large where a cluster is tight
    usual: np.ndarray  # (n_features,) the difference that a gap counts as
    k: int


class Comparison(NamedTuple):
    distance: np.ndarray  # (n_rows,)
    differences: np.ndarray  # (n_rows, n_features) from the neighbours, on average
    neighbours: np.ndarray  # (n_rows, k)
    cluster: np.ndarray  # (n_rows,) of the nearest reference


@kernel
def _find_nearest(distances: np.ndarray, k: int, found: np.ndarray) -> int:
    """Write the places of the k smallest distances, and return that of the very smallest.

    Sorting would mispredict a branch for most references. Counting those under a limit takes vector steps.
    """
    keys = distances.view(np.int32)  # floats that are not negative sort as their bits do
    low, high = np.int32(2**31 - 1), np.int32(0)
    for place in range(len(keys)):
        keys[place] = keys[place] & ~PLACE_BITS | place  # no two are equal, so some limit admits exactly k
        low, high = min(low, keys[place]), max(high, keys[place])
    nearest = low & PLACE_BITS
    if low == nearest:  # at distance zero: a reference row must not be its own neighbour
        keys[nearest] = 2**31 - 1
    count, limit = np.int32(0), high
    while count != k:
        count, limit = np.int32(0), np.int32(low + (high - low) // 2)
        for place in range(len(keys)):
            count = np.int32(count + (keys[place] <= limit))
        low, high = (low, limit) if count > k else (np.int32(limit + 1), high)
    n_found = np.uint64(0)
    for place in range(len(keys)):
        found[n_found] = place
        n_found += np.uint64(keys[place] <= limit)
    return int(nearest)


@kernel
def compare(block: np.ndarray, references: References) -> Comparison:
    """Compare each row with its k nearest references, which are found without the columns where it has gaps.

    The distance is the sum of the differences plus the largest, so that one column can stand out among many.
    """
    (centre, spread, cap), _, columns, cluster_of, stretch, usual, k = references
    distance, differences = np.empty(len(block)), np.empty(block.shape)
    neighbours, cluster = np.empty((len(block), k + 1), np.uint16), np.empty(len(block), np.int64)
    row, to_reference = np.empty(len(columns), np.float32), np.empty(columns.shape[1], np.float32)
    for i in range(len(block)):
        for r in range(len(to_reference)):
            to_reference[r] = 0
        for j in range(len(row)):
            row[j] = min(max((block[i, j] - centre[j]) / spread[j], -FARTHEST), FARTHEST)
            if not np.isnan(block[i, j]):
                value, most = row[j], cap[j]
                for r in range(len(to_reference)):
                    to_reference[r] += min(abs(value - columns[j, r]), most)
        cluster[i] = cluster_of[_find_nearest(to_reference, k, neighbours[i])]
        total = largest = 0.0
        for j in range(len(row)):
            summed = np.float32(0)
            for n in range(k):
                summed += min(abs(row[j] - columns[j, neighbours[i, n]]), cap[j])
            differences[i, j] = usual[j] if np.isnan(block[i, j]) else summed / k * stretch[cluster[i], j]
            total, largest = total + differences[i, j], max(largest, differences[i, j])
        distance[i] = total + largest
    return Comparison(distance, differences, neighbours[:, :k], cluster)


def compare_all(values: np.ndarray, references: References, n_jobs: int | None) -> Comparison:
    """`compare` on threads."""
    values = read_only(np.ascontiguousarray(values))
    parts = map_blocks(lambda start, stop: compare(values[start:stop], references), len(values), 512, n_jobs)
    return Comparison(*map(np.concatenate, zip(*parts, strict=True)))


def plain_references(rows: np.ndarray, units: Units, k: int) -> References:
    """References of one cluster, with each column's centre in their gaps."""
    rows = np.ascontiguousarray(np.where(np.isnan(rows), units.centre, rows))
    columns, ones = np.ascontiguousarray(units.measure(rows).T, np.float32), np.ones((1, rows.shape[1]))
    return References(units, rows, columns, np.zeros(len(rows), np.int64), ones, 0 * ones[0], k)
