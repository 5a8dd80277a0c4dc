"""Are there fewer points at the border of two groups than a short walk into either of them?

Distances are walked along the links, so the test follows a ring or a spiral as it does a blob.
"""

import heapq
from typing import Any

import numpy as np

from .._jit.threads import kernel
from .design import Design
from .hierarchy import Hierarchy
from .links import Links, both_ways


def valley_depths(hierarchy: Hierarchy, links: Links, merges: np.ndarray, design: Design) -> np.ndarray:
    """For each of some merges, by how much the root of the count at its border falls short, or 0."""
    starts = hierarchy.starts()
    lengths = links.distances[links.ends[0], links.ranks[0]] + 1e-12  # a sparse matrix drops zeros
    graph = both_ways(starts[links.ends], lengths, hierarchy.n_points)
    depths = np.empty(len(merges))
    walked = np.empty(hierarchy.n_points)
    for place, (a, b) in enumerate(hierarchy.children[merges].tolist()):
        start, middle, stop = starts[a], starts[b], starts[b] + hierarchy.sizes[b]
        _walk((graph.indptr, graph.indices, graph.data), start, middle, stop, walked)
        depths[place] = _depth([np.sort(walked[start:middle]), np.sort(walked[middle:stop])], design.window)
    return depths


def _depth(ways: list[np.ndarray], window: float) -> float:
    """Count two groups' sorted ways in three windows of one width, the middle one centred on the border."""
    if ways[0][0] == np.inf:  # no link joins the two
        return min(map(len, ways)) ** 0.5
    width = window * min(each[each.searchsorted(np.inf) // 2] for each in ways)
    (near_a, far_a), (near_b, far_b) = (each.searchsorted([width / 2, 1.5 * width]).tolist() for each in ways)
    inside = min(far_a - near_a, far_b - near_b)
    return max(inside**0.5 - (near_a + near_b) ** 0.5, 0.0)


@kernel
def _walk(graph: tuple, start: int, middle: int, stop: int, walked: np.ndarray) -> None:
    """Each point's way to the border between start:middle and middle:stop, by Dijkstra's method."""
    first_link, targets, lengths = graph
    queue: list[tuple[float, Any]] = [(np.inf, start)]
    for point in range(start, stop):
        low, high = (middle, stop) if point < middle else (start, middle)
        walked[point] = np.inf
        for each in range(first_link[point], first_link[point + 1]):
            if low <= targets[each] < high:
                walked[point] = min(walked[point], lengths[each] / 2)
        if walked[point] < np.inf:
            heapq.heappush(queue, (walked[point], point))
    while queue:
        way, point = heapq.heappop(queue)
        if way > walked[point]:
            continue  # a shorter way was found meanwhile
        for each in range(first_link[point], first_link[point + 1]):
            other = np.int64(targets[each])
            if start <= other < stop and way + lengths[each] < walked[other]:
                walked[other] = way + lengths[each]
                heapq.heappush(queue, (walked[other], other))
