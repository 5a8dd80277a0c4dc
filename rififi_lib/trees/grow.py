"""Growing trees that refuse to cut through dense regions."""

from typing import NamedTuple

import numpy as np

from .._jit.lanes import count_bits, greater, lesser, load
from .._jit.memory import borrow, plain
from .._jit.selection import WIDTH
from .._jit.threads import inlined, kernel, map_blocks
from .layout import CUT, DENSE, DEPTH_LIMIT, ISOLATION, Trees

TREES_PER_BLOCK, ROWS_PER_BLOCK = 25, 40_000  # at most, so that the threads end at about the same time


class Rule(NamedTuple):
    """When a cut is accepted, and when a tree stops."""

    margin: np.ndarray  # (n_columns,) α
    density_threshold: float  # η
    max_depth: int  # h


class Workspace(NamedTuple):
    """Working space for one node's search for a cut."""

    half_width: np.ndarray  # (n_columns,) of the margin in this tree
    candidates: np.ndarray  # (n_columns,) the columns that are not exhausted come first
    n_untested: np.ndarray  # (n_columns,) -1 until the node has looked at the column
    untested: np.ndarray  # (n_columns, most intervals, 2) in ascending order
    values: np.ndarray  # (n_columns, Ψ + WIDTH) the node's values, side by side for counting


@inlined
def uniform(state: np.ndarray) -> float:
    """The next draw in [0, 1) of a SplitMix64 generator, whose state is one uint64 and so free to seed."""
    state[0] += np.uint64(0x9E3779B97F4A7C15)
    bits = state[0]
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return ((bits ^ (bits >> np.uint64(31))) >> np.uint64(11)) * 2.0**-53


@kernel
def draw_subsamples(n_rows: int, n_samples: int, states: np.ndarray) -> np.ndarray:
    """Each tree's rows, without replacement (Floyd's algorithm); shape (n_trees, n_samples)."""
    subsamples = np.empty((len(states), n_samples), np.int64)
    taken = np.zeros(n_rows, np.bool_)
    for tree in range(len(states)):
        state = states[tree]
        for place in range(n_samples):
            last = n_rows - n_samples + place
            row = int(uniform(state) * (last + 1))
            row = last if taken[row] else row
            subsamples[tree, place] = row
            taken[row] = True
        for row in subsamples[tree]:
            taken[row] = False
    return subsamples


@kernel
def _find_ranges(X: np.ndarray, rows: np.ndarray, low: np.ndarray, high: np.ndarray) -> None:
    for column in range(len(low)):
        low[column], high[column] = np.inf, -np.inf
    last = len(rows) - 1
    for place in range(0, len(rows), 4):  # four rows for each update, which wide tables need
        a, b, c, d = (
            rows[place],
            rows[min(place + 1, last)],
            rows[min(place + 2, last)],
            rows[min(place + 3, last)],
        )
        for column in range(len(low)):
            w, x, y, z = X[a, column], X[b, column], X[c, column], X[d, column]
            low[column] = lesser(lesser(lesser(w, x), lesser(y, z)), low[column])
            high[column] = greater(greater(greater(w, x), greater(y, z)), high[column])


@inlined
def _look_at(X: np.ndarray, rows: np.ndarray, column: int, space: Workspace) -> None:
    """Gather the node's values on a column, and mark their whole range as untested."""
    low, high = np.inf, -np.inf
    for place in range(len(rows)):
        x = X[np.uint64(rows[place]), column]
        space.values[column, place] = x
        low, high = lesser(x, low), greater(x, high)
    space.untested[column, 0, 0], space.untested[column, 0, 1] = low, high
    space.n_untested[column] = low < high


@inlined
def _is_crowded(values: np.ndarray, n_values: int, low: float, high: float, most: float) -> bool:
    """Whether more than `most` of the first `n_values` lie from `low` to `high`."""
    crowd = first = 0
    while first < n_values and crowd <= most:
        some, present = load(values, first, WIDTH), (1 << min(n_values - first, WIDTH)) - 1
        crowd, first = crowd + count_bits((some >= low) & (some <= high) & present), first + WIDTH
    return crowd > most


@inlined
def _draw_untested(untested: np.ndarray, n_intervals: int, draw: float) -> float:
    total = 0.0
    for interval in range(n_intervals):
        total += untested[interval, 1] - untested[interval, 0]
    position, interval = draw * total, 0
    while interval < n_intervals - 1 and position > untested[interval, 1] - untested[interval, 0]:
        position -= untested[interval, 1] - untested[interval, 0]
        interval += 1
    low, high = untested[interval, 0], untested[interval, 1]
    # A cut at the very lowest value, which rounding can produce, would leave its left child empty.
    return low + position if low < low + position <= high else high


@inlined
def _mark_tested(untested: np.ndarray, n_intervals: int, low: float, high: float) -> int:
    """Take [low, high] out of the intervals, and return how many are left."""
    for interval in range(n_intervals - 1, -1, -1):  # make room, in case one interval becomes two
        untested[interval + 1, 0], untested[interval + 1, 1] = untested[interval, 0], untested[interval, 1]
    kept = 0
    for interval in range(1, n_intervals + 1):
        start, stop = untested[interval, 0], untested[interval, 1]
        untested[kept, 0], untested[kept, 1] = start, lesser(stop, low)
        kept += start < low
        untested[kept, 0], untested[kept, 1] = greater(start, high), stop
        kept += stop > high
    return kept


@inlined
def _find_cut(
    X: np.ndarray, rows: np.ndarray, rule: Rule, space: Workspace, state: np.ndarray
) -> tuple[int, float]:
    """A column and a value with few rows in the margin around it; column -1 if every column is exhausted."""
    half_width, candidates, n_untested, _, values = space
    n_candidates = len(candidates)
    for column in range(n_candidates):
        candidates[column], n_untested[column] = column, -1
    while n_candidates:
        place = int(uniform(state) * n_candidates)
        column = candidates[place]
        if n_untested[column] < 0:
            _look_at(X, rows, column, space)
        if n_untested[column]:
            untested = space.untested[column]
            value = _draw_untested(untested, n_untested[column], uniform(state))
            low, high = value - half_width[column], value + half_width[column]
            most = rule.density_threshold * rule.margin[column] * len(rows)
            if most >= len(rows) or not _is_crowded(values[column], len(rows), low, high, most):
                return column, value
            n_untested[column] = _mark_tested(untested, n_untested[column], low, high)
        if not n_untested[column]:
            n_candidates -= 1
            candidates[place] = candidates[n_candidates]
    return -1, 0.0


@inlined
def _partition(rows: np.ndarray, values: np.ndarray, threshold: float) -> int:
    """Move the rows below the threshold to the front, without a branch to mispredict, and count them."""
    n_left = 0
    for place in range(len(rows)):
        rows[place], rows[np.uint64(n_left)] = rows[np.uint64(n_left)], rows[place]
        n_left += values[place] < threshold
    return n_left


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
    X, subsamples, states, rule, space = borrow((X, subsamples, states, rule, space))
    pending = np.empty((subsamples.shape[1], 4), np.int64)  # right children: first row, end, depth, parent
    node = 0
    for tree in range(len(subsamples)):
        _find_ranges(X, subsamples[tree], low[tree], high[tree])
        for column in range(X.shape[1]):
            lowest, highest = low[tree, column], high[tree, column]
            # A margin narrower than the floats' spacing would mark nothing as tested, and never end.
            spacing = max(-lowest, highest) * 2.0**-52 + 5e-324
            space.half_width[column] = max(rule.margin[column] / 2 * (highest - lowest), spacing)
        root, n_pending = node, 0
        first, end, depth = 0, subsamples.shape[1], 0
        while True:
            rows = subsamples[tree, first:end]
            column, value = -1, 0.0
            if len(rows) > 1 and depth < rule.max_depth:
                column, value = _find_cut(X, rows, rule, space, states[tree])
            trees.size[node], trees.depth[node] = len(rows), depth
            if column >= 0:
                trees.kind[node], trees.column[node], trees.threshold[node] = CUT, column, value
                middle = first + _partition(rows, space.values[column], value)
                child = pending[n_pending]
                child[0], child[1], child[2], child[3] = middle, end, depth + 1, node
                end, depth, n_pending, node = middle, depth + 1, n_pending + 1, node + 1
                continue
            trees.kind[node] = (
                ISOLATION if len(rows) == 1 else DENSE if depth < rule.max_depth else DEPTH_LIMIT
            )
            trees.column[node], trees.threshold[node], trees.right[node] = 0, -np.inf, node - root
            node += 1
            if not n_pending:
                break
            n_pending -= 1
            child = pending[n_pending]
            first, end, depth = child[0], child[1], child[2]
            trees.right[child[3]] = node - root
        trees.start[tree + 1] = node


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
    (n_trees, n_samples), n_columns = subsamples.shape, X.shape[1]
    low, high = np.empty((2, n_trees, n_columns))
    most_nodes = 2 * min(n_samples, 2 ** min(rule.max_depth, 32))
    # Refused margins are a full width long, and each holds a row: both bound what lies between them.
    most_intervals = int(min(2 * n_samples, 2 / rule.margin.min())) + 4

    def grow_block(first: int, end: int) -> Trees:
        block = slice(first, end)
        dtypes = (np.uint32, np.float64, np.uint32, np.int32, np.int32, np.int8)
        nodes = [np.empty((end - first) * most_nodes, dtype) for dtype in dtypes]
        trees = Trees(np.zeros(end - first + 1, np.int64), *nodes)
        space = Workspace(
            np.empty(n_columns),
            np.empty(n_columns, np.uint32),  # unsigned, to skip wrap-around checks
            np.empty(n_columns, np.int64),
            np.empty((n_columns, most_intervals, 2)),
            np.empty((n_columns, n_samples + WIDTH)),
        )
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
