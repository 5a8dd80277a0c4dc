"""From a sample to a hierarchy of groups: find the neighbours, link them, and merge along the links."""

from typing import NamedTuple

import numpy as np

from .._jit.threads import kernel
from ..distances.nearest import Search
from ..distances.scaling import uncapped
from . import graph
from .graph import LINKS, MUTUAL, N_WEIGHTS, RADIUS, STRENGTH, Graph
from .merges import Merges, merge_groups

N_NEIGHBOURS = 32  # at most WIDTH


class Neighbourhoods(NamedTuple):
    """Each point's nearest others, and what their distances say about the density around it."""

    rows: np.ndarray  # (n_points, n_neighbours) the nearest first
    log_radius: np.ndarray  # (n_points,)
    thinness: np.ndarray  # (n_points,) about 1 on a curve, 1/2 on a surface, 1/3 in a volume


def neighbourhoods(points: np.ndarray, n_jobs: int | None) -> Neighbourhoods:
    """Find each point's neighbours by Euclidean distance."""
    k = min(N_NEIGHBOURS, (len(points) + 1) // 3)
    units = uncapped(np.zeros(points.shape[1]), np.ones(points.shape[1]))
    found = Search(points, units, squared=True).find(points, k, n_jobs)
    order = found.distances.argsort(axis=1, kind="stable")
    rows = np.take_along_axis(found.rows, order, axis=1)
    distances = np.sqrt(np.sort(found.distances)[:, : (k + 1) // 2], dtype=np.float64) + 1e-12
    # The inverse of Levina and Bickel's estimate of the dimension.
    thinness = np.log(distances[:, -1:] / distances).sum(axis=1) / max(distances.shape[1] - 1, 1)
    return Neighbourhoods(rows, np.log(distances.mean(axis=1)), thinness)


def link(points: np.ndarray, near: Neighbourhoods, shares: np.ndarray) -> Graph:
    """Weigh each pair of neighbours by their ranks for each other and by the leaves that they share."""
    closeness = np.exp(-np.arange(near.rows.shape[1]) / np.log(len(points)))
    closeness = np.append(closeness / closeness.sum(), 0)  # the last rank: not a neighbour
    most = near.rows.size + len(points)
    ends, weights = np.empty((most, 2), np.int64), np.zeros((most, N_WEIGHTS))
    n_pairs = _weigh_pairs(near, graph.ranks_back(near.rows), closeness, shares, ends, weights)
    # A faint ring through all rows, which are in random order, lets groups without common neighbours merge.
    ring, everyone = slice(n_pairs, n_pairs + len(points)), np.arange(len(points))
    ends[ring] = np.column_stack([everyone, np.roll(everyone, 1)])
    weights[ring, STRENGTH] = 1e-20 / (1e-6 + np.square(points - points[ends[ring, 1]]).sum(axis=1))
    return graph.both_ways(ends[: ring.stop], weights[: ring.stop])


@kernel
def _weigh_pairs(
    near: Neighbourhoods,
    rank_back: np.ndarray,
    closeness: np.ndarray,
    shares: np.ndarray,
    ends: np.ndarray,
    weights: np.ndarray,
) -> int:
    (n_points, k), n_pairs = near.rows.shape, 0
    for row in range(n_points):
        for rank in range(k):
            other, ours, theirs = near.rows[row, rank], closeness[rank], closeness[rank_back[row, rank]]
            if theirs == 0 or other > row:  # each pair once
                ends[n_pairs, 0], ends[n_pairs, 1] = row, other
                weights[n_pairs, MUTUAL] = mutual = np.sqrt(ours * theirs)
                weights[n_pairs, STRENGTH] = (mutual + 0.1 * (ours + theirs)) * (shares[row, rank] + 0.1) ** 2
                weights[n_pairs, LINKS] = (1 + (theirs > 0)) / (2 * k)
                weights[n_pairs, RADIUS] = mutual * (near.log_radius[row] + near.log_radius[other]) / 2
                n_pairs += 1
    return n_pairs


def merge(links: Graph) -> Merges:
    """The hierarchy of groups, from single rows to the whole sample. Of `links`, only `degree` survives."""
    n = len(links.start) - 1
    pair, size = np.empty((2, n - 1, 2), np.int64)
    merges = Merges(pair, size, np.empty((n - 1, N_WEIGHTS)), np.empty(n - 1), np.empty(n, np.int64))
    volume = links.degree[:, STRENGTH].copy()
    merge_groups(links, volume, smallest_cluster(n), merges)
    return merges


def smallest_cluster(n_points: int) -> int:
    return min(10, int(np.sqrt(n_points) / 2) + 1)
