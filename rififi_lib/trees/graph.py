"""The compiled steps of `LeafClustering`: linking rows, merging groups, and placing new rows."""

import heapq
from typing import NamedTuple

import numpy as np

from .threads import kernel

N_WEIGHTS = 4
STRENGTH, MUTUAL, LINKS, RADIUS = range(N_WEIGHTS)  # the columns of `Graph.weights`
ROWS_PER_PASS = 8  # share one reading of the columns, which in a wide table do not fit in the cache
SCANNED_ROWS = 256  # tried one by one for a row with gaps, which the trees cannot route


class Graph(NamedTuple):
    """Every link between two rows, once in each direction, in the order of the rows they leave."""

    start: np.ndarray  # (n_rows + 1,) where each row's links begin
    target: np.ndarray  # (n_links,)
    weights: np.ndarray  # (n_links, N_WEIGHTS)


class Merges(NamedTuple):
    """A hierarchy, from the first merge to the last. A group goes by the name of its first row."""

    pair: np.ndarray  # (n_rows - 1, 2) the second group joins the first
    size: np.ndarray  # (n_rows - 1, 2)
    border: np.ndarray  # (n_rows - 1, N_WEIGHTS) summed over the links between the two
    section: np.ndarray  # (n_rows - 1,) the widest mutual border inside a group, in the thinner of the two
    order: np.ndarray  # (n_rows,) the rows, listed so that every group is one stretch


@kernel
def _keep_smallest(distance: np.ndarray, found: np.ndarray, best: np.ndarray) -> None:
    """Write the places and values of the k smallest distances, in order. Their number is a multiple of k."""
    k = len(best)
    # The minima of k separate sets bound the k-th distance, and take only vector steps to find.
    best[:] = np.inf
    for start in range(0, len(distance), k):
        stretch = distance[start : start + k]
        for lane in range(k):
            best[lane] = stretch[lane] if stretch[lane] < best[lane] else best[lane]
    bound, n_found = best.max(), 0
    for other in range(len(distance)):
        if distance[other] <= bound:
            place = min(n_found, k - 1)
            while place and best[place - 1] > distance[other]:
                best[place], found[place] = best[place - 1], found[place - 1]
                place -= 1
            best[place], found[place] = distance[other], other
            n_found += 1
            if n_found >= k:
                bound = np.nextafter(best[k - 1], np.float32(-1))


@kernel
def nearest_rows(columns: np.ndarray, first: int, neighbours: np.ndarray, squares: np.ndarray) -> None:
    """From row `first` on, write each row's neighbours, the nearest first, and their squared distances."""
    n_rows, k = columns.shape[1], neighbours.shape[1]
    distances = np.full((ROWS_PER_PASS, (n_rows + k - 1) // k * k), np.inf, np.float32)
    for start in range(0, len(neighbours), ROWS_PER_PASS):
        batch = range(min(ROWS_PER_PASS, len(neighbours) - start))
        distances[:, :n_rows] = 0
        for column in range(len(columns)):
            values = columns[column]
            for row in batch:
                x, distance = values[first + start + row], distances[row]
                for other in range(n_rows):
                    distance[other] += (values[other] - x) * (values[other] - x)
        for row in batch:
            distances[row, first + start + row] = np.inf
            _keep_smallest(distances[row], neighbours[start + row], squares[start + row])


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
    shares = np.empty(neighbours.shape)
    for row in range(len(neighbours)):
        for rank in range(neighbours.shape[1]):
            ours, theirs, count = leaves[row], leaves[neighbours[row, rank]], 0
            for tree in range(len(ours)):
                count += ours[tree] == theirs[tree]
            shares[row, rank] = count / len(ours)
    return shares


@kernel
def _pool_links(name: int, group: np.ndarray, graph: Graph, chain: np.ndarray, slot: np.ndarray) -> int:
    """Leave a group one link to each group that it touches, and return the last of them.

    `chain` holds each link's successor, and after those each group's first link.
    """
    target, weights = graph.target, graph.weights
    last = len(target) + name
    link = chain[last]
    while link >= 0:
        other = target[link] = group[target[link]]
        if other != name and slot[other] < 0:
            slot[other] = chain[last] = link
            last = link
        elif other != name:
            for kind in range(N_WEIGHTS):
                weights[slot[other], kind] += weights[link, kind]
        link = chain[link]
    chain[last] = -1
    return last


@kernel
def merge_groups(graph: Graph, volume: np.ndarray, smallest: int, merges: Merges) -> None:
    """Merge the two groups with the most strength between them for their volumes, until one is left.

    Groups of under `smallest` rows go first. The graph must be connected; it and `volume` are used up.
    """
    n_rows, n_links = len(volume), len(graph.target)
    group, last_row = np.arange(n_rows), np.arange(n_rows)
    next_row, slot = np.full(n_rows, -1), np.full(n_rows, -1)
    size, section, chain = np.ones(n_rows, np.int64), np.zeros(n_rows), np.arange(1, n_links + n_rows + 1)
    for row in range(n_rows):
        chain[n_links + row], chain[graph.start[row + 1] - 1] = graph.start[row], -1
    # Merging never raises a group's best score, so a score in the queue may be stale but is never too low.
    queue = [(-np.inf, row) for row in range(n_rows)]
    step = 0
    while step < n_rows - 1:
        a = heapq.heappop(queue)[1]
        if group[a] != a:
            continue
        last_link = _pool_links(a, group, graph, chain, slot)
        link, best_link, best = chain[n_links + a], 0, 0.0
        while link >= 0:
            b = graph.target[link]
            score = graph.weights[link, STRENGTH] / (volume[a] * volume[b])
            score *= 1e100 if min(size[a], size[b]) < smallest else 1.0
            if score > best:
                best_link, best = link, score
            slot[b], link = -1, chain[link]
        if -best <= queue[0][0]:
            b, border = graph.target[best_link], graph.weights[best_link]
            merges.pair[step, 0], merges.pair[step, 1] = a, b
            merges.size[step, 0], merges.size[step, 1] = size[a], size[b]
            for kind in range(N_WEIGHTS):
                merges.border[step, kind] = border[kind]
            merges.section[step] = min(section[a], section[b])
            section[a] = max(section[a], section[b], border[MUTUAL])
            size[a], volume[a] = size[a] + size[b], volume[a] + volume[b]
            chain[last_link] = chain[n_links + b]
            next_row[last_row[a]], last_row[a] = b, last_row[b]
            while b >= 0:
                group[b], b = a, next_row[b]
            step += 1
        heapq.heappush(queue, (-best, a))
    for place in range(n_rows):
        merges.order[place] = next_row[merges.order[place - 1]] if place else group[0]


@kernel
def valley_depth(points: np.ndarray, n_first: int) -> float:
    """By how many standard errors the points are scarcer between two groups' means than around either mean.

    The first `n_first` points are one group. Columns in which the groups are narrow count for more.
    """
    n_points, n_columns = points.shape
    means, spread = np.zeros((2, n_columns)), np.zeros(n_columns)
    for row in range(n_points):
        side, weight = (0, 1 / n_first) if row < n_first else (1, 1 / (n_points - n_first))
        for column in range(n_columns):
            means[side, column] += weight * points[row, column]
    for row in range(n_points):
        for column in range(n_columns):
            spread[column] += (points[row, column] - means[int(row >= n_first), column]) ** 2
    floor, length = 0.05 * spread.sum() / n_columns, 0.0
    for column in range(n_columns):
        spread[column] += floor
        length += (means[1, column] - means[0, column]) ** 2 / spread[column]
    counts = np.zeros(8)  # of bins a sixth of the way long; the means lie at the ends of bins 0 and 6
    for row in range(n_points):
        to_first = to_second = 0.0
        for column in range(n_columns):
            to_first += (points[row, column] - means[0, column]) ** 2 / spread[column]
            to_second += (points[row, column] - means[1, column]) ** 2 / spread[column]
        # Take the row out of its own group's mean: with many columns, any two groups would look apart.
        if row < n_first:
            to_first *= (n_first / (n_first - 1)) ** 2
        else:
            to_second *= ((n_points - n_first) / (n_points - n_first - 1)) ** 2
        place = 4 + 3 * (to_first - to_second) / length
        if 0 <= place < 8:
            counts[int(place)] += 1
    peak = min(counts[0] + counts[1], counts[6] + counts[7])
    valley = min(counts[2] + counts[3], counts[3] + counts[4], counts[4] + counts[5])
    # Even an arc of one density looks about a fifth thinner in the middle when it is seen from the side.
    return max(np.sqrt(2 * 0.8 * peak) - np.sqrt(2 * valley), 0.0)  # a Poisson count's root has variance 1/4


@kernel
def _nearest_of(x: np.ndarray, points: np.ndarray, scale: np.ndarray, rows: np.ndarray, nearest: int) -> int:
    """The nearest to `x` of `rows` and row `nearest`, on the columns where `x` has no gap."""
    least = np.inf
    for place in range(-1, len(rows)):
        row, distance = nearest if place < 0 else rows[place], 0.0
        for column in range(len(x)):
            difference = (x[column] - points[row, column]) * scale[column]
            distance += difference * difference if difference == difference else 0.0
        if distance < least:
            nearest, least = row, distance
    return nearest


@kernel
def nearest_labels(
    X: np.ndarray,
    candidates: np.ndarray,
    points: np.ndarray,
    scale: np.ndarray,
    neighbours: np.ndarray,
    labels: np.ndarray,
) -> np.ndarray:
    """The label on which each row's candidates agree, or else that of the nearest point found from them."""
    found, scanned = np.empty(len(X), np.int64), np.arange(min(SCANNED_ROWS, len(points))).astype(np.int32)
    for row in range(len(X)):
        nearest, agree, has_gap = np.int64(candidates[row, 0]), True, False
        for tree in range(candidates.shape[1]):
            agree &= labels[candidates[row, tree]] == labels[nearest]
        for column in range(X.shape[1]):
            has_gap |= np.isnan(X[row, column])
        if has_gap or not agree:
            nearest = _nearest_of(X[row], points, scale, scanned if has_gap else candidates[row], nearest)
            nearest = _nearest_of(X[row], points, scale, neighbours[nearest], nearest)
        found[row] = labels[nearest]
    return found
