"""For every pair of rows, the share of trees in which both reach the same dense leaf."""

import numpy as np

from .._jit.memory import refuse_beyond_memory
from .._jit.threads import kernel, map_blocks
from .layout import DENSE, Trees

ROWS_PER_BLOCK = 64
TILE_ROWS = 2048  # their leaves stay in the core's own cache while a block of rows is compared with them


@kernel
def _fill(
    leaves: np.ndarray, others: np.ndarray, first: np.ndarray, place: np.ndarray, out: np.ndarray
) -> None:
    """Compare each row with the others from `first[row]` on, and write to ``out[place[row] + other]``."""
    n_trees, n_others = others.shape
    counts = np.empty(TILE_ROWS, np.uint16)
    for tile in range(0, n_others, TILE_ROWS):
        stop = min(tile + TILE_ROWS, n_others)
        for row in range(len(leaves)):
            start = min(max(tile, first[row]), stop)
            counts[: stop - start] = 0
            for tree in range(n_trees):
                leaf = leaves[row, tree]
                their_leaves = others[tree, start:stop]
                for other in range(stop - start if leaf else 0):
                    counts[other] += their_leaves[other] == leaf
            shares = out[place[row] + start : place[row] + stop]
            for other in range(stop - start):
                shares[other] = counts[other] / n_trees


def _compare(
    leaves: np.ndarray, others: np.ndarray, first: np.ndarray, place: np.ndarray, n_jobs: int | None
) -> np.ndarray:
    out = np.empty(place[-1] + len(others))
    others = np.ascontiguousarray(others.T)

    def fill(start: int, stop: int) -> None:
        _fill(leaves[start:stop], others, first[start:stop], place[start:stop], out)

    map_blocks(fill, len(leaves), ROWS_PER_BLOCK, n_jobs)
    return out


def dense_leaves(trees: Trees, leaves: np.ndarray) -> np.ndarray:
    """`leaves`, of shape (n_rows, n_trees), numbered from 1 where they are dense and 0 where they are not."""
    # Narrow numbers fill the vector units. Only trees of over 32,000 leaves need a second compilation.
    dtype = np.uint16 if np.diff(trees.start).max() < 2**16 else np.uint32
    return (leaves + 1).astype(dtype) * (trees.kind == DENSE).take(leaves + trees.start[:-1])


def shares_between(leaves: np.ndarray, others: np.ndarray, n_jobs: int | None) -> np.ndarray:
    """The index between two sets of rows, from their `dense_leaves`; shape (n_rows, n_others)."""
    rows = np.arange(len(leaves))
    return _compare(leaves, others, 0 * rows, rows * len(others), n_jobs).reshape(len(leaves), len(others))


def shares_within(leaves: np.ndarray, n_jobs: int | None) -> np.ndarray:
    """The index for each pair once, in the order of scipy's `pdist`."""
    first = np.arange(1, len(leaves) + 1)
    return _compare(leaves, leaves, first, (len(leaves) - first).cumsum() - len(leaves), n_jobs)


def refuse_too_many_pairs(n_rows: int, n_others: int, n_trees: int) -> None:
    """Refuse a matrix of float64 that the free memory cannot hold, with a tenth to spare."""
    matrix = 8 * n_rows * n_others
    leaves = 16 * (n_rows + n_others) * n_trees
    refuse_beyond_memory(
        int(1.1 * (matrix + leaves)),
        f"Comparing {n_rows:,} rows with {n_others:,}",
        "Use fewer rows, or LeafClustering, which needs no such matrix.",
    )
