"""Sending rows down the trees, a small tile of rows at a time.

Every comparison is made in float64, so the leaves are exactly those of a plain descent.
"""

import numpy as np

from .layout import CUT, Fences, Trees
from .threads import kernel, read_only

TILE_ROWS = 512  # enough to keep the vector units busy
TILE_VALUES = 2**16  # few enough to stay in the core's own cache
ROWS_PER_STEP = 11  # a sweep compares about this many rows in the time a walk moves one


@kernel
def _new_tile(n_rows: int, n_columns: int) -> tuple[np.ndarray, int]:
    """Room for some rows, column by column, and how many rows that is."""
    tile_rows = min(n_rows, TILE_ROWS, max(64, TILE_VALUES // n_columns // 64 * 64))
    # Columns start on a cache line, an odd number of lines apart so that they do not evict each other.
    width = ((tile_rows + 7) // 8 | 1) * 8 if tile_rows >= 8 else tile_rows
    space = np.empty(n_columns * width + 8)
    start = 8 - np.int64(space.ctypes.data) % 64 // 8
    return space[start : start + n_columns * width].reshape(n_columns, width), max(tile_rows, 1)


@kernel
def _load(values: np.ndarray, strides: tuple[int, int], first: int, n_rows: int, tile: np.ndarray) -> None:
    """Copy rows into the tile, reading them in the order in which they lie in memory."""
    row_step, column_step = strides
    if row_step == 1:
        for column in range(len(tile)):
            source = values[first + column * column_step :]
            for row in range(n_rows):
                tile[column, row] = source[row]
    else:
        for row in range(n_rows):
            source = values[(first + row) * row_step :]
            for column in range(len(tile)):
                tile[column, row] = source[column]


@kernel
def _sweep(tile: np.ndarray, n_rows: int, trees: Trees, root: int, end: int, leaf: np.ndarray) -> None:
    """Apply each cut in turn to all rows. A row holds the leftmost leaf that it can still reach."""
    for row in range(n_rows):
        leaf[row] = trees.leftmost[root]
    for node in range(root, end):
        if trees.kind[node] == CUT:
            column, threshold = trees.column[node], trees.threshold[node]
            left, right = trees.leftmost[node], trees.leftmost[root + trees.right[node]]
            for row in range(n_rows):
                leaf[row] = right if (leaf[row] == left) & (tile[column, row] >= threshold) else leaf[row]


@kernel
def _walk(tile: np.ndarray, n_rows: int, trees: Trees, root: int, end: int, leaf: np.ndarray) -> None:
    """Move all rows down one level at a time, until none moves."""
    column, threshold, right = trees.column[root:end], trees.threshold[root:end], trees.right[root:end]
    for row in range(n_rows):
        leaf[row] = 0
    moved = True
    while moved:
        moved = False
        for row in range(n_rows):
            node = leaf[row]
            # Arithmetic, because a branch here would be mispredicted half of the time.
            goes_right = np.uint32(tile[column[node], row] >= threshold[node])
            leaf[row] = node + np.uint32(1) + goes_right * (right[node] - node - np.uint32(1))
            moved |= leaf[row] != node


@kernel
def _descend(tile: np.ndarray, n_rows: int, trees: Trees, tree: int, leaf: np.ndarray) -> None:
    """A sweep costs a little for each cut, and a walk more for each level: take the cheaper."""
    root, end = trees.start[tree], trees.start[tree + 1]
    n_cuts = (end - root) // 2
    n_levels = 2 * np.log2(n_cuts + 1.0) + 1
    if n_cuts * (n_rows + 64) < ROWS_PER_STEP * n_levels * n_rows:
        _sweep(tile, n_rows, trees, root, end, leaf)
    else:
        _walk(tile, n_rows, trees, root, end, leaf)


@kernel
def _mark_far(tile: np.ndarray, n_rows: int, fences: Fences, far: np.ndarray, far_rows: np.ndarray) -> int:
    """Note the trees in which each row is far, list the rows that are far in some, and count those."""
    listed = np.zeros(n_rows, np.bool_)
    n_far = 0
    for column in range(len(tile)):
        inner_low, inner_high = fences.inner_low[column], fences.inner_high[column]
        n_outside = 0
        for row in range(n_rows):
            n_outside += (tile[column, row] < inner_low) | (tile[column, row] > inner_high)
        for row in range(n_rows if n_outside else 0):
            x = tile[column, row]
            if (x < inner_low) | (x > inner_high):
                for tree in range(far.shape[1]):
                    beyond = (x < fences.low[column, tree]) | (x > fences.high[column, tree])
                    far[row, tree] = beyond | (far[row, tree] & listed[row])
                far_rows[n_far] = row
                n_far += not listed[row]
                listed[row] = True
    return n_far


@kernel
def _total_leaf_sizes(
    values: np.ndarray, strides: tuple[int, int], n_rows: int, trees: Trees, fences: Fences
) -> np.ndarray:
    n_columns, n_trees = fences.low.shape
    totals = np.zeros(n_rows, np.int64)
    tile, tile_rows = _new_tile(n_rows, n_columns)
    leaf = np.empty(tile_rows, np.uint32)
    far, far_rows = np.empty((tile_rows, n_trees), np.bool_), np.empty(tile_rows + 1, np.uint32)
    for first in range(0, n_rows, tile_rows):
        total = totals[first : first + tile_rows]
        _load(values, strides, first, len(total), tile)
        n_far = _mark_far(tile, len(total), fences, far, far_rows)
        for tree in range(n_trees):
            _descend(tile, len(total), trees, tree, leaf)
            size = trees.size[trees.start[tree] :]
            for row in range(len(total)):
                total[row] += size[leaf[row]]
            for place in range(n_far):
                far_row = far_rows[place]
                total[far_row] -= far[far_row, tree] * (size[leaf[far_row]] - 1)
    return totals


@kernel
def _find_leaves(
    values: np.ndarray, strides: tuple[int, int], n_columns: int, trees: Trees, leaves: np.ndarray
) -> None:
    tile, tile_rows = _new_tile(len(leaves), n_columns)
    leaf = np.empty(tile_rows, np.uint32)
    for first in range(0, len(leaves), tile_rows):
        found = leaves[first : first + tile_rows]
        _load(values, strides, first, len(found), tile)
        for tree in range(leaves.shape[1]):
            _descend(tile, len(found), trees, tree, leaf)
            for row in range(len(found)):
                found[row, tree] = leaf[row]


def _flatten(X: np.ndarray) -> tuple[np.ndarray, tuple[int, int]]:
    """The memory under `X` and its strides, so that one compiled kernel serves C and Fortran order."""
    row_step, column_step = X.strides[0] // 8, X.strides[1] // 8
    if X.flags.c_contiguous or row_step != 1 or column_step < 1 or not X.flags.aligned:
        return read_only(np.require(X, requirements="CA").reshape(-1)), (X.shape[1], 1)
    extent = len(X) + (X.shape[1] - 1) * column_step
    return np.lib.stride_tricks.as_strided(X, (extent,), (8,), writeable=False), (1, column_step)


def total_leaf_sizes(X: np.ndarray, trees: Trees, fences: Fences) -> np.ndarray:
    """For each row of finite float64 `X`, the sum over trees of its leaf's size, or of 1 where it is far."""
    return _total_leaf_sizes(*_flatten(X), len(X), trees, fences)


def find_leaves(X: np.ndarray, trees: Trees, leaves: np.ndarray) -> None:
    """Fill int32 `leaves`, of shape (n_rows, n_trees), with the node where each row of `X` ends."""
    _find_leaves(*_flatten(X), X.shape[1], trees, leaves)
