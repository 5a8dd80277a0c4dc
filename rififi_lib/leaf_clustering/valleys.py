"""Are there fewer points at the border of two groups than a short walk into either of them?

Distances are walked along the links, so the test follows a ring or a spiral as it does a blob.
"""

import heapq

import numpy as np

from .._jit.threads import inlined, kernel
from .design import Design
from .hierarchy import Hierarchy
from .links import Links, both_ways


def valley_depths(hierarchy: Hierarchy, links: Links, merges: np.ndarray, design: Design) -> np.ndarray:
    """For each of some merges, by how much the root of the count at its border falls short, or 0."""
    starts = hierarchy.starts()
    lengths = links.distances[links.ends[0], links.ranks[0]] + 1e-12  # a sparse matrix drops zeros
    graph = both_ways(starts[links.ends], lengths, hierarchy.n_points)
    firsts, seconds = hierarchy.children[merges].T
    bounds = np.column_stack([starts[firsts], starts[seconds], starts[seconds] + hierarchy.sizes[seconds]])
    return _depths((graph.indptr, graph.indices, graph.data), bounds, design.window)


@inlined
def _walk(graph: tuple, start: int, middle: int, stop: int, walked: np.ndarray) -> None:
    """Each point's way to the border between start:middle and middle:stop, by Dijkstra's method."""
    first_link, targets, lengths = graph
    queue = [(np.inf, start)]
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


@inlined
def _count(ways: np.ndarray, low: float, high: float) -> int:
    return np.count_nonzero((low <= ways) & (ways < high))


@kernel
def _depths(graph: tuple, bounds: np.ndarray, window: float) -> np.ndarray:
    depths = np.empty(len(bounds))
    walked = np.empty(len(graph[0]) - 1)
    for merge, (start, middle, stop) in enumerate(bounds):
        _walk(graph, start, middle, stop, walked)
        a, b = walked[start:middle], walked[middle:stop]
        if a.min() == np.inf:  # no link joins the two
            depths[merge] = np.sqrt(min(len(a), len(b)))
            continue
        # Three windows of one width: the middle one is centred on the border.
        width = window * min(np.median(a[a < np.inf]), np.median(b[b < np.inf]))
        inside = min(_count(a, width / 2, 1.5 * width), _count(b, width / 2, 1.5 * width))
        at_border = _count(walked[start:stop], 0.0, width / 2)
        depths[merge] = max(np.sqrt(inside) - np.sqrt(at_border), 0.0)
    return depths
