"""The graph that links each row of a sample to its nearest others."""

from typing import NamedTuple

import numpy as np

from .._jit.lanes import load, store
from .._jit.memory import borrow
from .._jit.threads import kernel

N_WEIGHTS = 4
STRENGTH, MUTUAL, LINKS, RADIUS = range(N_WEIGHTS)  # the columns of `Graph.weights`


class Graph(NamedTuple):
    """Every link between two rows, once in each direction, in the order of the rows they leave."""

    start: np.ndarray  # (n_rows + 1,) where each row's links begin
    target: np.ndarray  # (n_links,)
    weights: np.ndarray  # (n_links, N_WEIGHTS)
    degree: np.ndarray  # (n_rows, N_WEIGHTS) the sum over each row's links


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
