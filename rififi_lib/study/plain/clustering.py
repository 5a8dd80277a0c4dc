"""`LeafClustering`'s merging and its rule for k, on full matrices: slow, short, and the tests' oracle."""

from itertools import permutations
from statistics import median_high
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import cdist
from scipy.stats import gmean

from ...leaf_clustering.design import DESIGN


class Group(NamedTuple):
    rows: list[int]
    parts: tuple["Group", ...] = ()  # the two groups that were merged


def closeness(distances: np.ndarray) -> np.ndarray:
    """How close each point (column) is to each point (row), by its rank among the neighbours."""
    ranks = distances.argsort().argsort() - 1  # -1 for the point itself
    k = min(DESIGN.n_neighbours, (len(distances) + 1) // 3)
    return np.where((ranks >= 0) & (ranks < k), np.exp(-ranks / np.log(len(ranks))), 0)


def merge(strength: np.ndarray, smallest: int) -> Group:
    """Merge the two groups with the most strength for their volumes, small ones first, until one is left."""
    groups = [Group([row]) for row in range(len(strength))]
    while len(groups) > 1:
        sizes = np.array([len(group.rows) for group in groups])
        volumes = strength.sum(axis=1)
        scores = np.triu(strength / np.outer(volumes, volumes), 1)
        scores[np.minimum.outer(sizes, sizes) < smallest] *= 1e100
        a, b = np.unravel_index(scores.argmax(), scores.shape)
        groups[a] = Group(groups[a].rows + groups[b].rows, (groups[a], groups[b]))
        del groups[b]
        pooling = np.delete(np.eye(len(strength)), b, axis=0)
        pooling[a, b] = 1
        strength = pooling @ strength @ pooling.T
    return groups[0]


def border(group: Group, flow: np.ndarray) -> float:
    a, b = group.parts
    return flow[np.ix_(a.rows, b.rows)].sum()


def smaller_part(group: Group) -> int:
    return min((len(part.rows) for part in group.parts), default=0)


def merged_groups(group: Group) -> list[Group]:
    return [group, *merged_groups(group.parts[0]), *merged_groups(group.parts[1])] if group.parts else []


def inner_border(group: Group, flow: np.ndarray) -> float:
    inside = merged_groups(group)
    weights = [smaller_part(each) ** DESIGN.inner_power for each in inside]
    return float(np.average([border(each, flow) for each in inside], weights=weights))


def neck(group: Group, flow: np.ndarray, smallest: int) -> float:
    """By how much the flow between the group's two parts falls short of that inside them."""
    per_point = gmean([flow[part.rows].sum() / len(part.rows) for part in group.parts])
    expected = gmean([inner_border(part, flow) for part in group.parts]) / per_point
    observed = border(group, flow) / per_point
    chance = DESIGN.chance * smallest / smaller_part(group)
    return np.sqrt(expected) * np.log(expected / (observed + chance))


def valley(group: Group, lengths: np.ndarray) -> float:
    """By how much the points at the border fall short of those further in. A missing link is infinite."""
    ways = []
    for ours, theirs in permutations(part.rows for part in group.parts):
        first_step = lengths[np.ix_(ours, theirs)].min(axis=1) / 2
        ways.append((shortest_path(lengths[np.ix_(ours, ours)]) + first_step).min(axis=1))
    if np.isinf(ways[0]).all():
        return np.sqrt(smaller_part(group))
    width = DESIGN.window * min(median_high(each[np.isfinite(each)]) for each in ways)
    at_border, inside = np.transpose([np.histogram(each, [0, width / 2, 1.5 * width])[0] for each in ways])
    return max(np.sqrt(inside.min()) - np.sqrt(at_border.sum()), 0)


def cluster(points: np.ndarray, shares: np.ndarray, density: np.ndarray) -> np.ndarray:
    """Each point's cluster, given the share of common leaves for every pair, and the density at each."""
    distances = cdist(points, points)
    close = closeness(distances)
    mutual = np.sqrt(close * close.T)
    strength = (mutual + DESIGN.one_sided * (close + close.T)) * shares**2
    flow = mutual * shares * np.minimum.outer(density, density)
    lengths = np.where(close + close.T > 0, distances, np.inf)
    smallest = min(DESIGN.smallest, int(np.sqrt(len(points)) / 2) + 1)

    def best_cut(group: Group, worth: float) -> tuple[float, list[Group]]:
        """The group whole, at its `worth`, or the best cuts of its parts, if those are worth more."""
        if smaller_part(group) < smallest:
            return worth, [group]
        evidence = neck(group, flow, smallest) + DESIGN.valley_weight * valley(group, lengths)
        if not border(group, close + close.T):
            evidence = max(evidence, DESIGN.price + 1e-9)
        (worth_a, a), (worth_b, b) = (best_cut(part, evidence - DESIGN.price) for part in group.parts)
        return (worth_a + worth_b, a + b) if worth_a + worth_b > worth else (worth, [group])

    _, groups = best_cut(merge(strength + 1e-20, smallest), worth=0)
    labels = np.empty(len(points), int)
    for label, group in enumerate(groups):
        labels[group.rows] = label
    return labels
