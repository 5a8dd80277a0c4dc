"""Sending rows down the trees, a tile of rows at a time.

Rows and cuts are compared by their ranks, so the leaves are exactly those of a plain float64 descent.
"""

import numpy as np

from .._jit.memory import aligned_empty, borrow, flatten
from .._jit.threads import inlined, kernel
from .far_rows import WORD, RankedFences, inner_thresholds, mark_far, rank_fences
from .layout import CUT, Fences, Trees
from .ranks import TILE_ROWS, build_ladder, rank

MOST_SWEPT_CUTS = 1200  # about where sweeping a tile takes as long as walking it
ROWS_PER_START = 300  # starting a cut's sweep costs about as much as sweeping so many rows
COLUMN, RANK, LEFT, RIGHT, LABEL = range(5)  # of a node. A cut's label is -1; a leaf is its own right child


@kernel
def _prune(
    trees: Trees, labels: np.ndarray, start: np.ndarray, nodes: np.ndarray, thresholds: np.ndarray
) -> None:
    """Copy the trees into `start`, `nodes` and `thresholds`, with a leaf for each subtree of one label."""
    sole_label = np.empty(len(labels), np.int32)  # of a node's subtree, or -1 if its leaves differ
    new_number = np.empty(len(labels), np.int32)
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
            new_number[node] = n_kept
            thresholds[n_kept] = trees.threshold[node]
            kept = nodes[n_kept]
            kept[COLUMN] = trees.column[node]
            kept[RANK] = 0
            kept[LABEL] = sole_label[node]
            kept[RIGHT] = root + trees.right[node] if sole_label[node] < 0 else node
            while kept[LABEL] >= 0 and trees.kind[node] == CUT:  # skip to the subtree's last node
                node = root + trees.right[node]
            node += 1
            n_kept += 1
        start[tree + 1] = n_kept
    for node in range(n_kept):
        nodes[node, LEFT], nodes[node, RIGHT] = node + 1, new_number[nodes[node, RIGHT]]


@inlined
def _sweep(tile: np.ndarray, n_rows: int, nodes: np.ndarray, root: int, end: int, stack: np.ndarray) -> None:
    """Apply each cut to all rows, children first. The stack holds the labels from each finished subtree."""
    n_stacked = 0
    narrow = tile.dtype.type
    for node in range(end - 1, root - 1, -1):
        if nodes[node, LABEL] >= 0:
            continue
        column = np.uint32(nodes[node, COLUMN])
        cut = narrow(nodes[node, RANK])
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
    reached = borrow(stack)[0]  # each row's node
    moving = borrow(stack)[1]  # the rows that are not yet in a leaf
    for row in range(n_rows):
        reached[row] = 0
        moving[row] = row
    n_moving = np.uint64(n_rows)
    while n_moving:
        n_moved = n_moving
        n_moving = np.uint64(0)
        for place in range(n_moved):
            at = np.uint32(moving[place])
            node = np.uint32(root + reached[at])
            goes_right = tile[np.uint32(nodes[node, COLUMN]), at] >= nodes[node, RANK]
            child = nodes[node, np.uint32(LEFT + goes_right)]  # a branch would often be mispredicted
            reached[at] = child - root
            moving[n_moving] = at
            n_moving += np.uint64(child != node)
    for row in range(n_rows):
        stack[0, row] = nodes[np.uint32(root + reached[row]), LABEL]


@kernel
def _descend(
    tile: np.ndarray, n_rows: int, nodes: np.ndarray, root: int, end: int, stack: np.ndarray
) -> None:
    """Put the label of each row's leaf in ``stack[0]``, by a sweep for small trees and a walk for large."""
    n_cuts = (end - root) // 2
    if 0 < n_cuts * (n_rows + ROWS_PER_START) < MOST_SWEPT_CUTS * n_rows:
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


@kernel
def _total_labels(
    ranks: np.ndarray,
    start: np.ndarray,
    nodes: np.ndarray,
    values: np.ndarray,
    strides: tuple[int, int],
    fences: RankedFences,
    totals: np.ndarray,
) -> None:
    ranks, nodes, values, fences = borrow((ranks, nodes, values, fences))
    stack = _new_stack(ranks)
    far = np.empty((fences.low.shape[1] // WORD, ranks.shape[2]), np.uint32)
    for tile in range(len(ranks)):
        first = tile * TILE_ROWS
        total = totals[first : first + TILE_ROWS]
        mark_far(ranks[tile], len(total), values[first * strides[0] :], strides, fences, far)
        for tree in range(len(start) - 1):
            _descend(ranks[tile], len(total), nodes, start[tree], start[tree + 1], stack)
            word = np.uint32(tree // WORD)
            bit = np.uint32(1 << tree % WORD)
            for row in range(len(total)):
                label = stack[0, row]
                total[row] += 1 if np.uint32(far[word, row] & bit) else label


class Router:
    """Trees made ready to give rows of finite float64 the label of their leaf.

    `labels` is int32 of shape (n_nodes,), and not negative. The fewer labels differ, the fewer cuts are made.
    """

    def __init__(
        self, trees: Trees, labels: np.ndarray, n_columns: int, fences: Fences | None = None
    ) -> None:
        self.start = np.zeros_like(trees.start)
        nodes = np.empty((len(labels), 5), np.int32)
        thresholds = np.empty(len(labels))
        _prune(trees, labels, self.start, nodes, thresholds)
        self.nodes = nodes[: self.start[-1]]
        cuts = np.flatnonzero(self.nodes[:, LABEL] < 0)
        ranked = [(self.nodes[cuts, COLUMN], thresholds[cuts])]
        if fences:
            ranked.append(inner_thresholds(fences))
        columns, thresholds = map(np.concatenate, zip(*ranked, strict=True))
        self.ladder, ranks = build_ladder(columns, thresholds, n_columns)
        self.nodes[cuts, RANK] = ranks[: len(cuts)]
        self.fences = rank_fences(fences, ranks[len(cuts) :]) if fences else None
        largest = max(self.ladder.counts.max(), labels.max(), np.diff(self.start).max())
        self.dtype = np.dtype(np.int16 if largest < 2**15 else np.int32)

    def find_labels(self, X: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
        """Each row's label in each tree, as int32 of shape (n_rows, n_trees); fewer if `out` has fewer."""
        out = np.empty((len(X), len(self.start) - 1), np.int32) if out is None else out
        _find_labels(rank(*flatten(X), len(X), self.ladder, self.dtype), self.start, self.nodes, out)
        return out

    def total_labels(self, X: np.ndarray) -> np.ndarray:
        """For each row the sum over trees of its label, or of 1 where it is beyond the tree's fences."""
        flat = flatten(X)
        totals = np.zeros(len(X), np.int32)
        ranks = rank(*flat, len(X), self.ladder, self.dtype)
        _total_labels(ranks, self.start, self.nodes, *flat, self.fences, totals)
        return totals


def leaf_router(trees: Trees, n_columns: int) -> Router:
    """Labels each leaf with its number in its tree."""
    numbers = np.arange(len(trees.kind)) - trees.start[:-1].repeat(np.diff(trees.start))
    return Router(trees, numbers.astype(np.int32), n_columns)
