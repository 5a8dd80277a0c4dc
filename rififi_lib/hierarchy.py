"""The steps of `LeafClustering` on a sample: link neighbours, merge groups, and choose the merges to undo."""

from typing import NamedTuple

import numpy as np

from .trees import graph
from .trees.graph import LINKS, MUTUAL, N_WEIGHTS, RADIUS, STRENGTH, Graph, Merges
from .trees.threads import map_blocks

N_NEIGHBOURS = 32
SPLIT_PRICE = 5.5  # in about standard errors


class Neighbourhoods(NamedTuple):
    """Each point's nearest others, and what their distances say about the density around it."""

    rows: np.ndarray  # (n_points, n_neighbours) the nearest first
    log_radius: np.ndarray  # (n_points,)
    thinness: np.ndarray  # (n_points,) about 1 on a curve, 1/2 on a surface, 1/3 in a volume


class Evidence(NamedTuple):
    """For each merge, three signs that its groups are separate clusters, in about standard errors."""

    gap: np.ndarray  # few mutual neighbours cross the border
    dip: np.ndarray  # the rows on the border lie further apart than those of either group
    valley: np.ndarray  # along the line between the groups' means, rows are scarcest in the middle
    doubt: np.ndarray  # from 1 to 2: a long, thin cluster has many places where chance can pinch it

    def gains(self) -> np.ndarray:
        return (self.gap + self.dip + self.valley) / self.doubt - SPLIT_PRICE


def neighbourhoods(points: np.ndarray, n_jobs: int | None) -> Neighbourhoods:
    """Find each point's neighbours by Euclidean distance."""
    columns = np.ascontiguousarray(points.T, np.float32)
    shape = len(points), min(N_NEIGHBOURS, (len(points) + 1) // 3)
    rows, squares = np.empty(shape, np.int32), np.empty(shape, np.float32)

    def find(start: int, stop: int) -> None:
        graph.nearest_rows(columns, start, rows[start:stop], squares[start:stop])

    map_blocks(find, len(points), 256, n_jobs)
    distances = np.sqrt(squares[:, : (shape[1] + 1) // 2], dtype=np.float64) + 1e-12
    # The inverse of Levina and Bickel's estimate of the dimension.
    thinness = np.log(distances[:, -1:] / distances).sum(axis=1) / max(distances.shape[1] - 1, 1)
    return Neighbourhoods(rows, np.log(distances.mean(axis=1)), thinness)


def link(points: np.ndarray, near: Neighbourhoods, shares: np.ndarray) -> Graph:
    """Weigh each pair of neighbours by their ranks for each other and by the leaves that they share."""
    n_points, k = near.rows.shape
    closeness = np.exp(-np.arange(k) / np.log(n_points))
    closeness = np.append(closeness / closeness.sum(), 0)  # rank k: not a neighbour
    everyone, rank_back = np.arange(n_points), graph.ranks_back(near.rows)
    row, rank = np.nonzero((rank_back == k) | (near.rows > everyone[:, None]))  # each pair once
    other, ours, theirs = near.rows[row, rank], closeness[rank], closeness[rank_back[row, rank]]
    weights = np.zeros((len(row) + n_points, N_WEIGHTS))
    pairs, ring = weights[: len(row)], weights[len(row) :]
    pairs[:, MUTUAL] = mutual = np.sqrt(ours * theirs)
    pairs[:, STRENGTH] = (mutual + 0.1 * (ours + theirs)) * (shares[row, rank] + 0.1) ** 2
    pairs[:, LINKS] = (1 + (theirs > 0)) / (2 * k)
    pairs[:, RADIUS] = mutual * (near.log_radius[row] + near.log_radius[other]) / 2
    # A faint ring through all rows, which are in random order, lets groups without common neighbours merge.
    previous = np.roll(everyone, 1)
    ring[:, STRENGTH] = 1e-20 / (1e-6 + np.square(points - points[previous]).sum(axis=1))
    ends = np.array([np.append(row, everyone), np.append(other, previous)], np.uint16)  # sorted by radix
    order = np.argsort(ends.ravel(), kind="stable")
    start = np.append(0, np.bincount(ends.ravel()).cumsum())
    return Graph(start, ends[::-1].ravel()[order].astype(np.int64), weights.take(order, axis=0, mode="wrap"))


def merge(links: Graph) -> Merges:
    """The hierarchy of groups, from single rows to the whole sample."""
    n = len(links.start) - 1
    pair, size = np.empty((2, n - 1, 2), np.int64)
    merges = Merges(pair, size, np.empty((n - 1, N_WEIGHTS)), np.empty(n - 1), np.empty(n, np.int64))
    volume = np.add.reduceat(links.weights[:, STRENGTH], links.start[:-1])
    graph.merge_groups(Graph(*map(np.copy, links)), volume, _smallest_cluster(n), merges)
    return merges


def weigh_evidence(points: np.ndarray, near: Neighbourhoods, links: Graph, merges: Merges) -> Evidence:
    """Test each merge of two groups that are large enough to be clusters."""
    tested = merges.size.min(axis=1) >= _smallest_cluster(len(points))
    size, border = merges.size[tested], merges.border[tested]
    first = np.argsort(merges.order)[merges.pair[tested, 0]]
    bounds = np.column_stack([first, first[:, None] + size.cumsum(axis=1)])

    def group_means(values: np.ndarray) -> np.ndarray:
        return np.diff(np.append(0, values[merges.order].cumsum())[bounds]) / size

    degree = np.add.reduceat(links.weights, links.start[:-1])
    mutuality = (group_means(degree[:, MUTUAL]) / group_means(degree[:, LINKS])).min(axis=1)
    dimension = size.sum(axis=1) / ((group_means(near.thinness) + 1e-3) * size).sum(axis=1)
    # Inside one cluster, a border would be as wide as the thinner group, and grow with the links across it.
    expected = np.maximum(merges.section[tested], mutuality * border[:, LINKS] / 2)
    observed = border[:, MUTUAL] + 3 / size.min(axis=1)  # a few stray rows prove little
    extra_radius = (
        border[:, RADIUS] - group_means(near.log_radius).max(axis=1) * border[:, MUTUAL]
    ) / observed
    listed = points[merges.order]
    valleys = [graph.valley_depth(listed[start:end], middle - start) for start, middle, end in bounds]
    elongation = size.sum(axis=1) / (np.maximum(merges.section[tested], border[:, MUTUAL]) ** 2 + 1)

    evidence = Evidence(*np.zeros((4, len(tested))))
    evidence.doubt[:] = 1
    evidence.gap[tested] = 2 * np.sqrt(expected) * np.log(np.maximum(expected / observed, 1))
    evidence.dip[tested] = 3.75 * np.sqrt(expected) * dimension * np.maximum(extra_radius, 0)
    evidence.valley[tested] = 1.5 * np.array(valleys)
    evidence.doubt[tested] = np.maximum(3 - dimension, 1 + 0.3 * np.log(elongation / 50)).clip(1, 2)
    return evidence


def best_splits(merges: Merges, gain: np.ndarray) -> np.ndarray:
    """Which merges to undo for the largest total gain, when undoing one means undoing those above it."""
    pairs, worth, is_split = merges.pair.tolist(), [0.0] * (len(gain) + 1), []
    for (a, b), own in zip(pairs, gain.tolist(), strict=True):
        worth[a] = max(own + worth[a] + worth[b], 0)
        is_split.append(worth[a] > 0)
    is_open = [True] * len(worth)
    for step, (a, b) in reversed(list(enumerate(pairs))):
        is_split[step] = is_open[a] = is_open[b] = is_open[a] and is_split[step]
    return np.array(is_split)


def cut(merges: Merges, is_split: np.ndarray) -> np.ndarray:
    """Each row's group, named after one of its rows, when the merges in `is_split` are undone."""
    labels = list(range(len(merges.order)))
    for a, b in merges.pair[~is_split][::-1].tolist():
        labels[b] = labels[a]
    return np.array(labels)


def last_merges(merges: Merges, n_clusters: int) -> np.ndarray:
    """The merges to undo for a given number of clusters."""
    return np.arange(len(merges.pair), 0, -1) < n_clusters


def _smallest_cluster(n_points: int) -> int:
    return min(10, int(np.sqrt(n_points) / 2) + 1)
