"""Sending rows down the trees, a tile of rows at a time.

Rows and cuts are compared by their ranks, so the leaves are exactly those of a plain float64 descent.
"""

import numpy as np

from .._jit.lanes import load, store, where_below
from .._jit.memory import aligned_empty, flatten
from .._jit.threads import inlined, kernel
from .far_rows import WORD, RankedFences, inner_thresholds, mark_far, rank_fences
from .layout import CUT, Fences, Trees
from .ranks import BATCH_ROWS, TILE_ROWS, build_ladder, rank

MOST_SWEPT_CUTS = 1200  # about where sweeping a tile takes as long as walking it
COLUMN, RANK, LEFT, RIGHT = range(4)  # of a cut. A child is a leaf's label, or ~n for the tree's cut n


@kernel
def _list_cuts(
    trees: Trees, labels: np.ndarray, start: np.ndarray, cuts: np.ndarray, thresholds: np.ndarray
) -> None:
    """List each tree's cuts, children first. A subtree of one label needs none, but every root has one."""
    child = labels.copy()
    n_cuts = 0
    for tree in range(len(start) - 1):
        root = trees.start[tree]
        for node in range(trees.start[tree + 1] - 1, root - 1, -1):
            left = child[node + (trees.kind[node] == CUT)]
            right = child[root + trees.right[node]]
            if left == right and node != root:
                child[node] = left
                continue
            child[node] = ~(n_cuts - start[tree])
            thresholds[n_cuts] = trees.threshold[node]
            cuts[n_cuts, COLUMN] = trees.column[node]
            cuts[n_cuts, LEFT] = left
            cuts[n_cuts, RIGHT] = right
            n_cuts += 1
        start[tree + 1] = n_cuts


@inlined
def _sweep(tile: np.ndarray, first_row: int, cuts: np.ndarray, stack: np.ndarray, labels: np.ndarray) -> None:
    """Apply each cut to one batch of rows. The stack holds the labels from subtrees that await a sibling."""
    latest = load(stack, 0, BATCH_ROWS)  # the labels from the subtree that was finished last
    end = 0
    for cut in cuts:
        at = cut[COLUMN] * tile.shape[1] + first_row
        left, right = cut[LEFT], cut[RIGHT]
        # Loading in each branch, and not before, leaves enough registers for `latest`.
        if left >= 0 and right >= 0:
            store(stack, end, latest)
            end += BATCH_ROWS
            latest = where_below(load(tile, at, BATCH_ROWS), cut[RANK], left, right)
        elif left >= 0:
            latest = where_below(load(tile, at, BATCH_ROWS), cut[RANK], left, latest)
        elif right >= 0:
            latest = where_below(load(tile, at, BATCH_ROWS), cut[RANK], latest, right)
        else:
            end -= BATCH_ROWS
            latest = where_below(load(tile, at, BATCH_ROWS), cut[RANK], latest, load(stack, end, BATCH_ROWS))
    store(labels, first_row, latest)


@inlined
def _walk(tile: np.ndarray, n_rows: int, cuts: np.ndarray, moving: np.ndarray, reached: np.ndarray) -> None:
    """Move the rows down one level at a time. `moving` lists those that have not `reached` a leaf."""
    for row in range(n_rows):
        reached[row] = ~(len(cuts) - 1)
        moving[row] = row
    n_moving = np.uint64(n_rows)  # unsigned, to skip wrap-around checks
    while n_moving:
        n_moved = n_moving
        n_moving = np.uint64(0)
        for place in range(n_moved):
            at = np.uint32(moving[place])
            cut = np.uint32(~reached[at])
            goes_right = tile[np.uint32(cuts[cut, COLUMN]), at] >= cuts[cut, RANK]
            child = cuts[cut, np.uint32(LEFT + goes_right)]  # a branch would often be mispredicted
            reached[at] = child
            moving[n_moving] = at
            n_moving += np.uint64(child < 0)


@kernel
def _descend(tile: np.ndarray, n_rows: int, cuts: np.ndarray, space: np.ndarray, labels: np.ndarray) -> None:
    """Put each row's label in `labels`, by sweeping a small tree, and walking a large one or a few rows."""
    if len(cuts) * max(n_rows, BATCH_ROWS) < MOST_SWEPT_CUTS * n_rows:
        for first_row in range(0, n_rows, BATCH_ROWS):
            _sweep(tile, first_row, cuts, space, labels)
    else:
        _walk(tile, n_rows, cuts, space, labels)


@inlined
def _new_space(ranks: np.ndarray) -> np.ndarray:
    """Enough for the deepest stack of a sweep, and for the list of a walk."""
    return aligned_empty((MOST_SWEPT_CUTS // 2 + 1) * BATCH_ROWS, ranks.dtype)


@kernel
def _find_labels(ranks: np.ndarray, start: np.ndarray, cuts: np.ndarray, out: np.ndarray) -> None:
    space = _new_space(ranks)
    labels = aligned_empty(TILE_ROWS, ranks.dtype)
    for tile in range(len(ranks)):
        found = out[tile * TILE_ROWS :][:TILE_ROWS]
        for tree in range(out.shape[1]):
            _descend(ranks[tile], len(found), cuts[start[tree] : start[tree + 1]], space, labels)
            for row in range(len(found)):
                found[row, tree] = labels[row]


@kernel
def _total_labels(
    ranks: np.ndarray,
    start: np.ndarray,
    cuts: np.ndarray,
    values: np.ndarray,
    strides: tuple[int, int],
    fences: RankedFences,
    totals: np.ndarray,
) -> None:
    space = _new_space(ranks)
    labels = aligned_empty(TILE_ROWS, ranks.dtype)
    far = np.empty((fences.low.shape[1] // WORD, ranks.shape[2]), np.uint32)
    for tile in range(len(ranks)):
        first = tile * TILE_ROWS
        total = totals[first : first + TILE_ROWS]
        mark_far(ranks[tile], len(total), values[first * strides[0] :], strides, fences, far)
        for tree in range(len(start) - 1):
            _descend(ranks[tile], len(total), cuts[start[tree] : start[tree + 1]], space, labels)
            word = np.uint32(tree // WORD)
            bit = np.uint32(1 << tree % WORD)
            for row in range(len(total)):
                label = labels[row]
                total[row] += 1 if np.uint32(far[word, row] & bit) else label


class Router:
    """Trees made ready to give rows of finite float64 the label of their leaf.

    `labels` is int32 of shape (n_nodes,), and not negative. The fewer labels differ, the fewer cuts are made.
    """

    def __init__(
        self, trees: Trees, labels: np.ndarray, n_columns: int, fences: Fences | None = None
    ) -> None:
        self.start = np.zeros_like(trees.start)
        cuts = np.empty((len(labels), 4), np.int32)
        thresholds = np.empty(len(labels))
        _list_cuts(trees, labels, self.start, cuts, thresholds)
        n_cuts = self.start[-1]
        self.cuts = cuts[:n_cuts]
        ranked = [(self.cuts[:, COLUMN], thresholds[:n_cuts])]
        if fences:
            ranked.append(inner_thresholds(fences))
        columns, thresholds = map(np.concatenate, zip(*ranked, strict=True))
        self.ladder, ranks = build_ladder(columns, thresholds, n_columns)
        self.cuts[:, RANK] = ranks[:n_cuts]
        self.fences = rank_fences(fences, ranks[n_cuts:]) if fences else None
        largest = max(self.ladder.counts.max(), labels.max(), np.diff(self.start).max())
        self.dtype = np.dtype(np.int16 if largest < 2**15 else np.int32)

    def find_labels(self, X: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
        """Each row's label in each tree, as int32 of shape (n_rows, n_trees); fewer if `out` has fewer."""
        out = np.empty((len(X), len(self.start) - 1), np.int32) if out is None else out
        _find_labels(rank(*flatten(X), len(X), self.ladder, self.dtype), self.start, self.cuts, out)
        return out

    def total_labels(self, X: np.ndarray) -> np.ndarray:
        """For each row the sum over trees of its label, or of 1 where it is beyond the tree's fences."""
        flat = flatten(X)
        totals = np.zeros(len(X), np.int32)
        ranks = rank(*flat, len(X), self.ladder, self.dtype)
        _total_labels(ranks, self.start, self.cuts, *flat, self.fences, totals)
        return totals


def leaf_router(trees: Trees, n_columns: int) -> Router:
    """Labels each leaf with its number in its tree."""
    numbers = np.arange(len(trees.kind)) - trees.start[:-1].repeat(np.diff(trees.start))
    return Router(trees, numbers.astype(np.int32), n_columns)
