"""Sending rows down the trees, a tile of rows at a time.

Rows and cuts are compared by their ranks, so the leaves are exactly those of a plain float64 descent.
"""

import numpy as np

from .._jit.memory import aligned_empty, borrow, flatten
from .._jit.threads import inlined, kernel
from .layout import CUT, Fences, Trees
from .ranks import TILE_ROWS, build_ladder, rank

MOST_SWEPT_CUTS = 1200  # about where sweeping a tile takes as long as walking it
COLUMN, RANK, LEFT, RIGHT, LABEL = range(5)  # of a node. A cut's label is -1; a leaf is its own right child


@kernel
def _prune(
    trees: Trees, labels: np.ndarray, start: np.ndarray, nodes: np.ndarray, thresholds: np.ndarray
) -> None:
    """Copy the trees into `start`, `nodes` and `thresholds`, with a leaf for each subtree of one label."""
    n_nodes = len(labels)
    sole_label, number = np.empty(n_nodes, np.int32), np.empty(n_nodes, np.int32)
    n_kept = 0
    for tree in range(len(start) - 1):
        root, end = trees.start[tree], trees.start[tree + 1]
        for node in range(end - 1, root - 1, -1):
            sole_label[node] = labels[node]
            if trees.kind[node] == CUT:
                right_label = sole_label[root + trees.right[node]]
                sole_label[node] = right_label if sole_label[node + 1] == right_label else -1
        node = root
        while node < end:
            number[node], thresholds[n_kept], kept = n_kept, trees.threshold[node], nodes[n_kept]
            kept[COLUMN], kept[RANK], kept[LABEL] = trees.column[node], 0, sole_label[node]
            kept[RIGHT] = root + trees.right[node] if sole_label[node] < 0 else node
            while kept[LABEL] >= 0 and trees.kind[node] == CUT:  # skip to the subtree's last node
                node = root + trees.right[node]
            node, n_kept = node + 1, n_kept + 1
        start[tree + 1] = n_kept
    for node in range(n_kept):
        nodes[node, LEFT], nodes[node, RIGHT] = node + 1, number[nodes[node, RIGHT]]


@inlined
def _sweep(tile: np.ndarray, n_rows: int, nodes: np.ndarray, root: int, end: int, stack: np.ndarray) -> None:
    """Apply each cut to all rows, children first. The stack holds the labels from each finished subtree."""
    n_stacked, narrow = 0, tile.dtype.type
    for node in range(end - 1, root - 1, -1):
        if nodes[node, LABEL] >= 0:
            continue
        column, cut = np.uint32(nodes[node, COLUMN]), narrow(nodes[node, RANK])
        left_label, right_label = narrow(nodes[node + 1, LABEL]), narrow(nodes[nodes[node, RIGHT], LABEL])
        left_is_leaf, right_is_leaf = left_label >= 0, right_label >= 0
        n_stacked += left_is_leaf + right_is_leaf - 1
        top, above = np.uint32(n_stacked - 1), np.uint32(n_stacked)  # unsigned, to skip wrap-around checks
        if left_is_leaf and right_is_leaf:
            for row in range(n_rows):
                stack[top, row] = left_label if tile[column, row] < cut else right_label
        elif left_is_leaf:
            for row in range(n_rows):
                from_right = stack[top, row]  # read first: few processors can store only some 16-bit lanes
                stack[top, row] = left_label if tile[column, row] < cut else from_right
        elif right_is_leaf:
            for row in range(n_rows):
                from_left = stack[top, row]
                stack[top, row] = from_left if tile[column, row] < cut else right_label
        else:
            for row in range(n_rows):
                from_left, from_right = stack[above, row], stack[top, row]
                stack[top, row] = from_left if tile[column, row] < cut else from_right


@inlined
def _walk(tile: np.ndarray, n_rows: int, nodes: np.ndarray, root: int, stack: np.ndarray) -> None:
    """Move the rows down one level at a time, until each has reached a leaf."""
    reached, moving = borrow(stack)[0], borrow(stack)[1]
    for row in range(n_rows):
        reached[row], moving[row] = 0, row
    n_moving = np.uint64(n_rows)
    while n_moving:
        n_moved, n_moving = n_moving, np.uint64(0)
        for place in range(n_moved):
            at = np.uint32(moving[place])
            node = np.uint32(root + reached[at])
            goes_right = tile[np.uint32(nodes[node, COLUMN]), at] >= nodes[node, RANK]
            child = nodes[node, np.uint32(LEFT + goes_right)]  # a branch would often be mispredicted
            reached[at], moving[n_moving] = child - root, at
            n_moving += np.uint64(child != node)
    for row in range(n_rows):
        stack[0, row] = nodes[np.uint32(root + reached[row]), LABEL]


@kernel
def _descend(
    tile: np.ndarray, n_rows: int, nodes: np.ndarray, root: int, end: int, stack: np.ndarray
) -> None:
    """Put the label of each row's leaf in ``stack[0]``, by a sweep for small trees and a walk for large."""
    if 0 < (end - root) // 2 * (n_rows + 300) < MOST_SWEPT_CUTS * n_rows:
        _sweep(tile, n_rows, nodes, root, end, stack)
    else:
        _walk(tile, n_rows, nodes, root, stack)


@inlined
def _new_stack(ranks: np.ndarray) -> np.ndarray:
    height, width = MOST_SWEPT_CUTS // 2 + 1, ranks.shape[2]
    return aligned_empty(height * width, ranks.dtype).reshape(height, width)


@kernel
def _find_labels(ranks: np.ndarray, start: np.ndarray, nodes: np.ndarray, labels: np.ndarray) -> None:
    ranks, nodes = borrow((ranks, nodes))
    stack = _new_stack(ranks)
    for tile in range(len(ranks)):
        found = labels[tile * TILE_ROWS :][:TILE_ROWS]
        for tree in range(labels.shape[1]):
            _descend(ranks[tile], len(found), nodes, start[tree], start[tree + 1], stack)
            for row in range(len(found)):
                found[row, tree] = stack[0, row]


@inlined
def _mark_far(
    tile: np.ndarray,
    n_rows: int,
    values: np.ndarray,
    strides: tuple[int, int],
    fences: Fences,
    inner: np.ndarray,
    far: np.ndarray,
    far_rows: np.ndarray,
) -> int:
    """Note the trees in which each row is far, list the rows that are far in some, and count those."""
    listed, n_far = np.zeros(n_rows, np.bool_), 0
    for column in range(len(tile)):
        low, high, any_outside = tile.dtype.type(inner[0, column]), tile.dtype.type(inner[1, column]), False
        for row in range(n_rows):
            any_outside |= (tile[column, row] < low) | (tile[column, row] >= high)
        for row in range(n_rows if any_outside else 0):
            if (tile[column, row] < low) | (tile[column, row] >= high):
                x = values[row * strides[0] + column * strides[1]]
                if not listed[row]:
                    far[row], listed[row], far_rows[n_far], n_far = False, True, row, n_far + 1
                for tree in range(far.shape[1]):
                    far[row, tree] |= (x < fences.low[column, tree]) | (x > fences.high[column, tree])
    return n_far


@kernel
def _total_labels(
    ranks: np.ndarray,
    start: np.ndarray,
    nodes: np.ndarray,
    values: np.ndarray,
    strides: tuple[int, int],
    fences: Fences,
    inner: np.ndarray,
    totals: np.ndarray,
) -> None:
    ranks, nodes = borrow((ranks, nodes))
    stack, n_trees, width = _new_stack(ranks), len(start) - 1, ranks.shape[2]
    far, far_rows = np.empty((width, n_trees), np.bool_), np.empty(width, np.uint32)
    for number in range(len(ranks)):
        tile, first = ranks[number], number * TILE_ROWS
        total = totals[first : first + TILE_ROWS]
        n_far = _mark_far(
            tile, len(total), values[first * strides[0] :], strides, fences, inner, far, far_rows
        )
        for tree in range(n_trees):
            _descend(tile, len(total), nodes, start[tree], start[tree + 1], stack)
            for row in far_rows[:n_far]:
                stack[0, row] -= far[row, tree] * (stack[0, row] - 1)  # to 1, without a branch
            for place in range(len(total)):
                total[place] += stack[0, place]


class Router:
    """Trees made ready to give rows of finite float64 the label of their leaf.

    `labels` is int32 of shape (n_nodes,), and not negative. The fewer labels differ, the fewer cuts are made.
    """

    def __init__(
        self, trees: Trees, labels: np.ndarray, n_columns: int, fences: Fences | None = None
    ) -> None:
        self.start, nodes = np.zeros_like(trees.start), np.empty((len(labels), 5), np.int32)
        _prune(trees, labels, self.start, nodes, thresholds := np.empty(len(labels)))
        self.nodes = nodes[: self.start[-1]]
        self.fences, cuts = fences, np.flatnonzero(self.nodes[:, LABEL] < 0)
        columns, thresholds = self.nodes[cuts, COLUMN], thresholds[cuts]
        if fences:  # ranked like cuts, the inner fences show which values need a closer look
            columns = np.concatenate([columns, *2 * [np.arange(n_columns)]])
            thresholds = np.concatenate(
                [thresholds, fences.inner_low, np.nextafter(fences.inner_high, np.inf)]
            )
        self.ladder, ranks = build_ladder(columns, thresholds, n_columns)
        self.nodes[cuts, RANK], self.inner = ranks[: len(cuts)], ranks[len(cuts) :].reshape(2, -1)
        largest = max(self.ladder.counts.max(), labels.max(), np.diff(self.start).max())
        self.dtype = np.dtype(np.int16 if largest < 2**15 else np.int32)

    def find_labels(self, X: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
        """Each row's label in each tree, as int32 of shape (n_rows, n_trees); fewer if `out` has fewer."""
        out = np.empty((len(X), len(self.start) - 1), np.int32) if out is None else out
        _find_labels(rank(*flatten(X), len(X), self.ladder, self.dtype), self.start, self.nodes, out)
        return out

    def total_labels(self, X: np.ndarray) -> np.ndarray:
        """For each row the sum over trees of its label, or of 1 where it is beyond the tree's fences."""
        flat, totals = flatten(X), np.zeros(len(X), np.int32)
        ranks = rank(*flat, len(X), self.ladder, self.dtype)
        _total_labels(ranks, self.start, self.nodes, *flat, self.fences, self.inner, totals)
        return totals


def leaf_router(trees: Trees, n_columns: int) -> Router:
    """Labels each leaf with its number in its tree."""
    numbers = np.arange(len(trees.kind)) - trees.start[:-1].repeat(np.diff(trees.start))
    return Router(trees, numbers.astype(np.int32), n_columns)
