"""Step 3 of `LeafClustering`: merge groups along the strongest links, from single points to the whole."""

import heapq

import numpy as np
from scipy import sparse

from .._jit.threads import inlined, kernel
from .design import Design
from .hierarchy import Hierarchy
from .links import Links, both_ways, closeness

SMALL_FIRST = 1e100  # the factor on a merge that takes up a group too small to be a cluster


def merge(points: np.ndarray, links: Links, design: Design) -> Hierarchy:
    n_points = len(points)
    smallest = min(design.smallest, int(np.sqrt(n_points) / 2) + 1)
    graph = strengths(points, links, design)
    children = np.empty((n_points - 1, 2), np.int64)
    sizes = np.ones(2 * n_points - 1, np.int64)
    volumes = np.append(graph.sum(axis=1), np.empty(n_points - 1))
    _merge_groups(
        graph.indptr, graph.indices.astype(np.int64), graph.data, volumes, smallest, children, sizes
    )
    return Hierarchy(children, sizes, smallest)


def strengths(points: np.ndarray, links: Links, design: Design) -> sparse.csr_array:
    """The strength between any two points: high if they are close for each other and share many leaves."""
    ours, theirs = closeness(links)
    strength = (np.sqrt(ours * theirs) + design.one_sided * (ours + theirs)) * links.shares**2
    # A faint ring through all points, which are in random order, lets groups without links merge at last.
    everyone = np.arange(len(points))
    previous = np.roll(everyone, 1)
    faint = 1e-20 / (1e-6 + np.square(points - points[previous]).sum(axis=1))
    ends = np.hstack([links.ends, [everyone, previous]])
    return both_ways(ends, np.concatenate([strength, faint]), len(points))


@inlined
def _pool_links(
    group: int, targets: np.ndarray, weights: np.ndarray, joined: np.ndarray, sums: np.ndarray
) -> int:
    """Leave at the front one link to each other group, and count them. `sums` is zero before and after."""
    n_pooled = 0
    for each in range(len(targets)):
        other = targets[each]
        while joined[other] != other:  # up to the group that it has since become part of
            joined[other] = joined[joined[other]]  # shortens the way for next time
            other = joined[other]
        if other != group:
            targets[n_pooled] = other
            n_pooled += sums[other] == 0
            sums[other] += weights[each]
    for each in range(n_pooled):
        weights[each] = sums[targets[each]]
        sums[targets[each]] = 0
    return n_pooled


@kernel
def _merge_groups(
    starts: np.ndarray,
    all_targets: np.ndarray,
    all_weights: np.ndarray,
    volumes: np.ndarray,
    smallest: int,
    children: np.ndarray,
    sizes: np.ndarray,
) -> None:
    """Merge the two groups with the most strength between them for their volumes, until one is left.

    The graph comes as the arrays of a CSR matrix, which are used up. A volume is a group's total strength.
    """
    n_points = len(starts) - 1
    targets = [all_targets[starts[point] : starts[point + 1]] for point in range(n_points)]
    weights = [all_weights[starts[point] : starts[point + 1]] for point in range(n_points)]
    merged = n_points  # the next group's number
    joined = np.arange(len(sizes))
    sums = np.zeros(len(sizes))
    # Merging never raises a group's best score, so a score in the queue may be stale but is never too low.
    queue = [(-np.inf, point) for point in range(n_points)]
    while merged < len(sizes):
        group = heapq.heappop(queue)[1]
        if joined[group] != group:
            continue
        n_links = _pool_links(group, targets[group], weights[group], joined, sums)
        targets[group] = targets[group][:n_links]
        weights[group] = weights[group][:n_links]
        partner, best = group, -1.0
        for other, weight in zip(targets[group], weights[group]):  # noqa: B905 (numba's zip has no strict)
            score = weight / (volumes[group] * volumes[other])
            if min(sizes[group], sizes[other]) < smallest:
                score *= SMALL_FIRST
            if score > best:
                partner, best = other, score
        if best >= -queue[0][0]:
            children[merged - n_points, 0] = group
            children[merged - n_points, 1] = partner
            joined[group] = joined[partner] = merged
            sizes[merged] = sizes[group] + sizes[partner]
            volumes[merged] = volumes[group] + volumes[partner]
            targets.append(np.concatenate((targets[group], targets[partner])))
            weights.append(np.concatenate((weights[group], weights[partner])))
            group = merged
            merged += 1
        heapq.heappush(queue, (-best, group))
