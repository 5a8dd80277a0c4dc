"""The graph that links each row of a sample to its nearest others."""

from typing import Any, NamedTuple

import numpy as np

from .._jit.lanes import as_integers, compress, count_bits, load, store
from .._jit.memory import aligned_empty, borrow
from .._jit.selection import STEP, WIDTH, ZEROS, close, count_up_to, limit_for
from .._jit.threads import inlined, kernel

N_WEIGHTS = 4
STRENGTH, MUTUAL, LINKS, RADIUS = range(N_WEIGHTS)  # the columns of `Graph.weights`
COUNTING = np.arange(STEP, dtype=np.int32)
ROWS_PER_PASS = 16  # share one reading of the columns, which in a wide table do not fit in the cache


class Graph(NamedTuple):
    """Every link between two rows, once in each direction, in the order of the rows they leave."""

    start: np.ndarray  # (n_rows + 1,) where each row's links begin
    target: np.ndarray  # (n_links,)
    weights: np.ndarray  # (n_links, N_WEIGHTS)
    degree: np.ndarray  # (n_rows, N_WEIGHTS) the sum over each row's links


@inlined
def _sort_nearest(squares: np.ndarray, bound: float, space: Any, found: np.ndarray, best: np.ndarray) -> None:
    """Write the places and values of the k smallest `squares`, in order. At least k are within `bound`."""
    (places, keys), bits, n_keys = space, squares.view(np.int32), 0
    for first in range(0, len(squares), STEP):
        within = load(squares, first, STEP) <= bound
        store(places, n_keys, compress(load(COUNTING, 0, STEP) | first, within))
        n_keys += count_bits(within)
    low, high = 2**63 - 1, 0
    for each in range(n_keys):  # a key is the distance's bits, and then the place to break ties
        key = keys[each] = np.int64(bits[np.uint32(places[each])]) << 32 | places[each]
        low, high = min(low, key), max(high, key)
    close(keys, n_keys)
    limit, n_kept = limit_for(len(found), keys, n_keys, low, high), np.uint64(0)
    for key in keys[:n_keys]:
        keys[n_kept], n_kept = key, n_kept + np.uint64(key <= limit)
    close(keys, len(found))
    for key in keys[: len(found)]:
        rank, place = np.uint64(count_up_to(keys, len(found), key) - 1), np.uint32(key)
        found[rank], best[rank] = place, squares[place]


@kernel
def nearest_rows(
    points: np.ndarray, blocks: np.ndarray, first: int, neighbours: np.ndarray, squares: np.ndarray
) -> None:
    """From row `first` on, write each row's neighbours, the nearest first, and their squared distances.

    `blocks` holds the `points` again, with shape (n_blocks, n_columns, WIDTH) and filled up with infinity.
    """
    points, blocks, neighbours, squares = borrow((points, blocks, neighbours, squares))
    n_columns, n_places = points.shape[1], len(blocks) * WIDTH
    distances = aligned_empty(ROWS_PER_PASS * n_places, np.float32).reshape(ROWS_PER_PASS, n_places)
    space = np.empty(n_places + STEP, np.int32), np.empty(n_places + WIDTH, np.int64)
    for start in range(0, len(neighbours), ROWS_PER_PASS):
        batch = range(min(ROWS_PER_PASS, len(neighbours) - start))
        for block in range(len(blocks)):
            for row in batch:
                total, own = load(ZEROS, 0, WIDTH), np.uint64(first + start + row)
                for column in range(n_columns):
                    apart = load(blocks, (block * n_columns + column) * WIDTH, WIDTH) - points[own, column]
                    total += apart * apart
                store(distances, row * n_places + block * WIDTH, total)
        for row in batch:
            distances[row, first + start + row], lowest = np.inf, load(ZEROS, 0, WIDTH) + np.inf
            for place in range(0, n_places, WIDTH):
                lowest = min(load(distances, row * n_places + place, WIDTH), lowest)
            bound = np.int32(max(as_integers(lowest))).view(np.float32)  # which admits a row from every lane
            _sort_nearest(distances[row], bound, space, neighbours[start + row], squares[start + row])


@kernel
def ranks_back(neighbours: np.ndarray) -> np.ndarray:
    """Each row's rank among the k neighbours of each of its neighbours; k where it is not one of them."""
    k = neighbours.shape[1]
    ranks = np.empty_like(neighbours)
    for row in range(len(neighbours)):
        for rank in range(k):
            theirs, found = neighbours[neighbours[row, rank]], k
            for place in range(k):
                found -= (theirs[place] == row) * (k - place)
            ranks[row, rank] = found
    return ranks


@kernel
def shared_leaves(leaves: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    """The share of trees in which each row and each of its neighbours reach the same leaf."""
    leaves, shares = borrow(leaves), np.empty(neighbours.shape)
    for row in range(len(neighbours)):
        for rank in range(neighbours.shape[1]):
            ours, theirs, count = leaves[row], leaves[neighbours[row, rank]], 0
            for tree in range(len(ours)):
                count += ours[tree] == theirs[tree]
            shares[row, rank] = count / len(ours)
    return shares


@kernel
def _fill_links(ends: np.ndarray, weights: np.ndarray, graph: Graph) -> None:
    next_link = graph.start.copy()
    for side in range(2):
        for pair in range(len(ends)):
            row, own = ends[pair, side], load(weights, pair * N_WEIGHTS, N_WEIGHTS)
            graph.target[next_link[row]] = ends[pair, 1 - side]
            store(graph.weights, next_link[row] * N_WEIGHTS, own)
            store(graph.degree, row * N_WEIGHTS, load(graph.degree, row * N_WEIGHTS, N_WEIGHTS) + own)
            next_link[row] += 1


def both_ways(ends: np.ndarray, weights: np.ndarray) -> Graph:
    """The graph of some pairs of rows, given as `ends` of shape (n_pairs, 2)."""
    start = np.append(0, np.bincount(ends.ravel()).cumsum())
    links = np.empty(ends.size, np.int64), np.empty((ends.size, N_WEIGHTS))
    graph = Graph(start, *links, np.zeros((len(start) - 1, N_WEIGHTS)))
    _fill_links(ends, weights, graph)
    return graph
