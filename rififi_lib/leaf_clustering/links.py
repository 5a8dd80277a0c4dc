"""Step 2 of `LeafClustering`: link each point to its neighbours, and ask a forest which links cross a gap."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from .._jit.threads import kernel
from ..distances.nearest import Search
from ..trees.grow import grow_at_random
from ..trees.route import leaf_router
from .design import Design

TREE_ROWS = 256
TREE_DEPTH = 12


class Links(NamedTuple):
    """Each pair of points of which at least one is among the other's k nearest, once."""

    neighbours: np.ndarray  # (n_points, k) the nearest first
    distances: np.ndarray  # (n_points, k)
    ends: np.ndarray  # (2, n_links)
    ranks: np.ndarray  # (2, n_links) each end's rank for the other, from 0; k if it is not a neighbour
    shares: np.ndarray  # (n_links,) of the trees in which both ends reach the same leaf, plus `least_share`


def link(points: np.ndarray, design: Design, rng: np.random.Generator, n_jobs: int | None) -> Links:
    k = min(design.n_neighbours, (len(points) + 1) // 3)
    neighbours, distances = _find_neighbours(points, k, n_jobs)
    ends = np.empty((2, neighbours.size), np.int64)
    ranks = np.empty_like(ends)
    n_common = np.empty(neighbours.size, np.int64)
    n_links = _list_links(neighbours, _find_leaves(points, design, rng, n_jobs), ends, ranks, n_common)
    shares = n_common[:n_links] / design.n_trees + design.least_share
    return Links(neighbours, distances, ends[:, :n_links], ranks[:, :n_links], shares)


def closeness(links: Links) -> np.ndarray:
    """How close each end of a link is to the other: 1 for the nearest neighbour, 0 for none."""
    by_rank = np.exp(-np.arange(links.neighbours.shape[1]) / np.log(len(links.neighbours)))
    return np.append(by_rank, 0)[links.ranks]


def both_ways(ends: np.ndarray, weights: np.ndarray, n_points: int) -> sparse.csr_array:
    """The symmetric matrix of some links' weights."""
    one_way = sparse.csr_array((weights, tuple(ends)), shape=(n_points, n_points))
    return one_way + one_way.T


def _find_neighbours(points: np.ndarray, k: int, n_jobs: int | None) -> tuple[np.ndarray, np.ndarray]:
    found = Search(points, squared=True).find(points, k, n_jobs)
    # As one number, distance and row sort together: far quicker than a stable argsort, and as repeatable.
    pairs = np.sort(found.distances.view(np.int32).astype(np.int64) << 32 | found.rows)
    squares = (pairs >> 32).astype(np.int32).view(np.float32)
    return pairs.astype(np.int32), np.sqrt(squares, dtype=np.float64)


def _find_leaves(
    points: np.ndarray, design: Design, rng: np.random.Generator, n_jobs: int | None
) -> np.ndarray:
    """Each point's leaf in each tree of a RIFIFI forest, which cuts where points are scarce."""
    points = points.clip(-1, 1)  # a far value would widen the margin
    n_rows = min(TREE_ROWS, len(points) // 2)
    trees, _ = grow_at_random(
        points, design.n_trees, n_rows, design.density_threshold, TREE_DEPTH, rng, n_jobs
    )
    return leaf_router(trees, points.shape[1]).find_labels(points)


@kernel
def _list_links(
    neighbours: np.ndarray, leaves: np.ndarray, ends: np.ndarray, ranks: np.ndarray, n_common: np.ndarray
) -> int:
    """Write each link's ends, ranks and number of common leaves, and return the number of links."""
    n_points, k = neighbours.shape
    n_links = 0
    for point in range(n_points):
        for rank in range(k):
            other = neighbours[point, rank]
            rank_back = k
            for place in range(k):  # a sum, unlike a search that stops, takes vector steps
                rank_back -= (neighbours[other, place] == point) * (k - place)
            if rank_back < k and other <= point:
                continue  # listed from its other end
            count = 0
            for tree in range(leaves.shape[1]):
                count += leaves[point, tree] == leaves[other, tree]
            ends[0, n_links], ends[1, n_links] = point, other
            ranks[0, n_links], ranks[1, n_links] = rank, rank_back
            n_common[n_links] = count
            n_links += 1
    return n_links
