"""Sending rows down the trees, a small tile of rows at a time.

Every comparison is made in float64, so the leaves are exactly those of a plain descent.
"""

import numpy as np

from .layout import CUT, Fences, Trees
from .threads import kernel, read_only

TILE_ROWS = 512  # enough to keep the vector units busy
TILE_VALUES = 2**16  # few enough to stay in the core's own cache
MOST_SWEPT_CUTS = 400  # where sweeping a full tile takes as long as walking it


@kernel
def _workspace(n_rows: int, n_columns: int) -> tuple[np.ndarray, np.ndarray, int]:
    """A tile, which holds some rows column by column, a stack as wide, and how many rows that is."""
    tile_rows = max(1, min(n_rows, TILE_ROWS, max(64, TILE_VALUES // n_columns // 64 * 64)))
    # Columns start on a cache line, an odd number of lines apart so that they do not evict each other.
    width = ((tile_rows + 7) // 8 | 1) * 8 if tile_rows >= 8 else tile_rows
    space = np.empty(n_columns * width + 8)
    start = 8 - np.int64(space.ctypes.data) % 64 // 8
    tile = space[start : start + n_columns * width].reshape(n_columns, width)
    return tile, np.empty((MOST_SWEPT_CUTS, width), np.int32), tile_rows


@kernel
def _load(values: np.ndarray, strides: tuple[int, int], first: int, n_rows: int, tile: np.ndarray) -> None:
    """Copy rows into the tile. Rows in C order go a few at a time, which keeps both sides in the cache."""
    row_step, column_step = strides
    group = n_rows if row_step == 1 else 16
    for start in range(0, n_rows, group):
        for column in range(len(tile)):
            source = (first + start) * row_step + column * column_step
            for row in range(min(group, n_rows - start)):
                tile[column, np.uint64(start + row)] = values[np.uint64(source + row * row_step)]


@kernel
def _sweep(
    tile: np.ndarray, n_rows: int, trees: Trees, tree: int, label: np.ndarray, stack: np.ndarray
) -> None:
    """Apply each cut to all rows, children first. The stack holds the labels from each finished subtree."""
    root, n_stacked = trees.start[tree], 0
    sole_label = np.empty(trees.start[tree + 1] - root, np.int32)  # a node with just one counts as a leaf
    for node in range(trees.start[tree + 1] - root - 1, -1, -1):
        if trees.kind[root + node] != CUT:
            sole_label[node] = label[node]
            continue
        column, threshold = trees.column[root + node], trees.threshold[root + node]
        left_label, right_label = sole_label[node + 1], sole_label[trees.right[root + node]]
        left_is_leaf, right_is_leaf = left_label >= 0, right_label >= 0
        if left_is_leaf and left_label == right_label and node:
            sole_label[node] = left_label
            continue
        sole_label[node] = -1
        n_stacked += left_is_leaf + right_is_leaf - 1
        top, above = np.uint32(n_stacked - 1), np.uint32(n_stacked)  # unsigned, to skip wrap-around checks
        if left_is_leaf and right_is_leaf:
            for row in range(n_rows):
                stack[top, row] = left_label if tile[column, row] < threshold else right_label
        elif left_is_leaf:
            for row in range(n_rows):
                if tile[column, row] < threshold:
                    stack[top, row] = left_label
        elif right_is_leaf:
            for row in range(n_rows):
                if tile[column, row] >= threshold:
                    stack[top, row] = right_label
        else:
            for row in range(n_rows):
                from_left, from_right = stack[above, row], stack[top, row]
                stack[top, row] = from_left if tile[column, row] < threshold else from_right


@kernel
def _walk(
    tile: np.ndarray, n_rows: int, trees: Trees, tree: int, label: np.ndarray, stack: np.ndarray
) -> None:
    """Move all rows down one level at a time, until none moves."""
    root, moved = trees.start[tree], 1
    for row in range(n_rows):
        stack[0, row] = 0
    while moved:
        moved = 0
        for row in range(n_rows):
            node = stack[0, row]
            at = np.uint64(root + node)
            # A sign bit picks the child, as a branch would often be mispredicted. Adding 0 clears that of -0.
            goes_left = (
                np.float64(tile[trees.column[at], row] - trees.threshold[at] + 0.0).view(np.int64) >> 63
            )
            child = trees.right[at] + (goes_left & (node + 1 - trees.right[at]))
            stack[0, row] = child
            moved |= child ^ node
    for row in range(n_rows):
        stack[0, row] = label[np.uint32(stack[0, row])]


@kernel
def _descend(
    tile: np.ndarray, n_rows: int, trees: Trees, tree: int, label: np.ndarray, stack: np.ndarray
) -> None:
    """Put the `label` of each row's leaf in ``stack[0]``, by a sweep for small trees and a walk for large."""
    n_cuts = (trees.start[tree + 1] - trees.start[tree]) // 2
    if 0 < n_cuts * (n_rows + 64) < MOST_SWEPT_CUTS * n_rows:
        _sweep(tile, n_rows, trees, tree, label, stack)
    else:
        _walk(tile, n_rows, trees, tree, label, stack)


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
    tile, stack, tile_rows = _workspace(n_rows, n_columns)
    far, far_rows = np.empty((tile_rows, n_trees), np.bool_), np.empty(tile_rows + 1, np.uint32)
    for first in range(0, n_rows, tile_rows):
        total = totals[first : first + tile_rows]
        _load(values, strides, first, len(total), tile)
        n_far = _mark_far(tile, len(total), fences, far, far_rows)
        for tree in range(n_trees):
            _descend(tile, len(total), trees, tree, trees.size[trees.start[tree] :], stack)
            for row in range(len(total)):
                total[row] += stack[0, row]
            for place in range(n_far):
                far_row = far_rows[place]
                total[far_row] -= far[far_row, tree] * (stack[0, far_row] - 1)
    return totals


@kernel
def _find_leaves(
    values: np.ndarray,
    strides: tuple[int, int],
    n_columns: int,
    trees: Trees,
    numbers: np.ndarray,
    leaves: np.ndarray,
) -> None:
    tile, stack, tile_rows = _workspace(len(leaves), n_columns)
    for first in range(0, len(leaves), tile_rows):
        found = leaves[first : first + tile_rows]
        _load(values, strides, first, len(found), tile)
        for tree in range(leaves.shape[1]):
            _descend(tile, len(found), trees, tree, numbers, stack)
            for row in range(len(found)):
                found[row, tree] = stack[0, row]


def _flatten(X: np.ndarray) -> tuple[np.ndarray, tuple[int, int]]:
    """The memory under `X` and its strides, so that one compiled kernel serves C and Fortran order."""
    row_step, column_step = X.strides[0] // 8, X.strides[1] // 8
    if X.flags.c_contiguous or row_step != 1 or column_step < 1 or not X.flags.aligned:
        return read_only(np.require(X, requirements=("C", "A")).reshape(-1)), (X.shape[1], 1)
    extent = len(X) + (X.shape[1] - 1) * column_step
    return np.lib.stride_tricks.as_strided(X, (extent,), (8,), writeable=False), (1, column_step)


def total_leaf_sizes(X: np.ndarray, trees: Trees, fences: Fences) -> np.ndarray:
    """For each row of finite float64 `X`, the sum over trees of its leaf's size, or of 1 where it is far."""
    return _total_leaf_sizes(*_flatten(X), len(X), trees, fences)


def find_leaves(X: np.ndarray, trees: Trees, leaves: np.ndarray) -> None:
    """Fill int32 `leaves`, of shape (n_rows, n_trees), with the node where each row of `X` ends."""
    _find_leaves(
        *_flatten(X), X.shape[1], trees, np.arange(np.diff(trees.start).max(), dtype=np.int32), leaves
    )
