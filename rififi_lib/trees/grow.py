"""Growing trees. `density_test` decides where they are cut."""

import numpy as np

from .._jit.lanes import greater, lesser
from .._jit.memory import borrow, plain
from .._jit.threads import inlined, kernel, map_blocks
from .density_test import Rule, Workspace, find_cut, new_workspace, set_margins
from .layout import CUT, DENSE, DEPTH_LIMIT, ISOLATION, Trees
from .random_draws import draw_subsamples

# The most that a thread takes at once, so that all end at about the same time.
TREES_PER_BLOCK = 25
ROWS_PER_BLOCK = 40_000
FIRST, END, DEPTH, PARENT = range(4)  # of a node that waits to be grown. Only right children have a parent


@kernel
def _find_ranges(X: np.ndarray, rows: np.ndarray, low: np.ndarray, high: np.ndarray) -> None:
    for column in range(len(low)):
        low[column], high[column] = np.inf, -np.inf
    for place in range(0, len(rows), 2):  # two rows for each update, which wide tables need
        one, other = rows[place], rows[min(place + 1, len(rows) - 1)]
        for column in range(len(low)):
            x, y = X[one, column], X[other, column]
            low[column] = lesser(lesser(x, y), low[column])
            high[column] = greater(greater(x, y), high[column])


@inlined
def _partition(rows: np.ndarray, values: np.ndarray, threshold: float) -> int:
    """Move the rows below the threshold to the front, without a branch to mispredict, and count them."""
    n_left = 0
    for place in range(len(rows)):
        rows[place], rows[np.uint64(n_left)] = rows[np.uint64(n_left)], rows[place]
        n_left += values[place] < threshold
    return n_left


@inlined
def _put_off(waiting: np.ndarray, place: int, first: int, end: int, depth: int, parent: int) -> None:
    waiting[place, FIRST], waiting[place, END] = first, end
    waiting[place, DEPTH] = depth
    waiting[place, PARENT] = parent


@inlined
def _grow_tree(
    X: np.ndarray,
    subsample: np.ndarray,
    state: np.ndarray,
    rule: Rule,
    space: Workspace,
    waiting: np.ndarray,
    trees: Trees,
    root: int,
) -> int:
    """Write one tree into `trees` from node `root` on, and return where it ends."""
    _put_off(waiting, 0, 0, len(subsample), 0, -1)
    n_waiting = 1
    node = root
    while n_waiting:
        n_waiting -= 1
        first, end = waiting[n_waiting, FIRST], waiting[n_waiting, END]
        depth = waiting[n_waiting, DEPTH]
        parent = waiting[n_waiting, PARENT]
        if parent >= 0:
            trees.right[parent] = node - root
        rows = subsample[first:end]
        column, threshold = -1, -np.inf
        if len(rows) == 1:
            kind = ISOLATION
        elif depth >= rule.max_depth:
            kind = DEPTH_LIMIT
        else:
            column, threshold = find_cut(X, rows, rule, space, state)
            kind = DENSE if column < 0 else CUT
        trees.kind[node] = kind
        trees.size[node] = len(rows)
        trees.depth[node] = depth
        trees.column[node] = max(column, 0)
        trees.threshold[node] = threshold
        trees.right[node] = node - root  # until a right child says otherwise
        if kind == CUT:
            middle = first + _partition(rows, space.values[column], threshold)
            _put_off(waiting, n_waiting, middle, end, depth + 1, node)
            _put_off(waiting, n_waiting + 1, first, middle, depth + 1, -1)
            n_waiting += 2
        node += 1
    return node


@kernel
def _grow_trees(
    X: np.ndarray,
    subsamples: np.ndarray,
    states: np.ndarray,
    rule: Rule,
    space: Workspace,
    low: np.ndarray,
    high: np.ndarray,
    trees: Trees,
) -> None:
    X, subsamples, states, rule, space, trees = borrow((X, subsamples, states, rule, space, trees))
    waiting = np.empty((subsamples.shape[1] + 1, 4), np.int64)
    for tree in range(len(subsamples)):
        _find_ranges(X, subsamples[tree], low[tree], high[tree])
        set_margins(rule, low[tree], high[tree], space)
        root = trees.start[tree]
        trees.start[tree + 1] = _grow_tree(
            X, subsamples[tree], states[tree], rule, space, waiting, trees, root
        )


def grow_forest(
    X: np.ndarray, subsamples: np.ndarray, states: np.ndarray, rule: Rule, n_jobs: int | None
) -> tuple[Trees, np.ndarray, np.ndarray]:
    """Grow a tree on each subsample.

    Parameters
    ----------
    X : C-ordered float64 array of shape (n_rows, n_columns), finite
    subsamples : int64 array of shape (n_trees, Ψ)
        Rows of `X`. Each subsample is reordered in place, into the order of its tree's leaves.
    states : uint64 array of shape (n_trees, 1)
        Each tree's generator, so that threads cannot change the result.

    Returns
    -------
    trees : Trees
    low, high : arrays of shape (n_trees, n_columns)
        The range of each subsample.
    """
    X = plain(X)
    n_trees, n_samples = subsamples.shape
    low, high = np.empty((2, n_trees, X.shape[1]))
    most_nodes = 2 * min(n_samples, 2 ** min(rule.max_depth, 32))

    def grow_block(first: int, end: int) -> Trees:
        block = slice(first, end)
        dtypes = (np.uint32, np.float64, np.uint32, np.int32, np.int32, np.int8)
        nodes = [np.empty((end - first) * most_nodes, dtype) for dtype in dtypes]
        trees = Trees(np.zeros(end - first + 1, np.int64), *nodes)
        space = new_workspace(rule, n_samples)
        _grow_trees(X, subsamples[block], states[block], rule, space, low[block], high[block], trees)
        return Trees(np.diff(trees.start), *(field[: trees.start[-1]].copy() for field in nodes))

    blocks = map_blocks(grow_block, n_trees, min(TREES_PER_BLOCK, ROWS_PER_BLOCK // n_samples + 1), n_jobs)
    n_nodes, *nodes = (np.concatenate(field) for field in zip(*blocks, strict=True))
    return Trees(np.concatenate([[0], n_nodes.cumsum()]), *nodes), low, high


def grow_at_random(
    X: np.ndarray,
    n_trees: int,
    n_samples: int,
    density_threshold: float,
    max_depth: int,
    rng: np.random.Generator,
    n_jobs: int | None = None,
    margin: float = 0.05,
) -> tuple[Trees, np.ndarray]:
    """Trees on subsamples that `rng` draws, and those subsamples in the order of their leaves."""
    states = rng.integers(2**64, size=(n_trees, 1), dtype=np.uint64)
    rule = Rule(np.full(X.shape[1], margin, np.float64), density_threshold, max_depth)
    subsamples = draw_subsamples(len(X), n_samples, states)
    return grow_forest(X, subsamples, states, rule, n_jobs)[0], subsamples
