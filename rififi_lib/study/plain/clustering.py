"""`LeafClustering`'s merging and its rule for k, on full matrices: slow, short, and the tests' oracle."""

from typing import NamedTuple

import numpy as np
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


def evidence(group: Group, flow: np.ndarray, smallest: int) -> float:
    """How surely the group's two parts are separate clusters."""
    per_point = gmean([flow[part.rows].sum() / len(part.rows) for part in group.parts])
    expected = gmean([inner_border(part, flow) for part in group.parts]) / per_point
    observed = border(group, flow) / per_point
    chance = (smallest / smaller_part(group)) ** (1 if observed else DESIGN.empty_power)
    return np.sqrt(expected) * np.log(expected / (observed + chance))


def best_cut(group: Group, worth: float, flow: np.ndarray, smallest: int) -> tuple[float, list[Group]]:
    """The group whole, at its `worth`, or the best cuts of its parts, if those are worth more."""
    if smaller_part(group) < smallest:
        return worth, [group]
    of_a_part = evidence(group, flow, smallest) - DESIGN.price
    (worth_a, a), (worth_b, b) = (best_cut(part, of_a_part, flow, smallest) for part in group.parts)
    return (worth_a + worth_b, a + b) if worth_a + worth_b > worth else (worth, [group])


def cluster(points: np.ndarray, shares: np.ndarray, density: np.ndarray) -> np.ndarray:
    """Each point's cluster, given the share of common leaves for every pair, and the density at each."""
    close = closeness(cdist(points, points))
    mutual = np.sqrt(close * close.T)
    strength = (mutual + DESIGN.one_sided * (close + close.T)) * shares**2
    flow = mutual * np.minimum.outer(density, density)
    smallest = min(DESIGN.smallest, int(np.sqrt(len(points)) / 2) + 1)
    _, groups = best_cut(merge(strength + 1e-20, smallest), 0, flow, smallest)
    labels = np.empty(len(points), int)
    for label, group in enumerate(groups):
        labels[group.rows] = label
    return labels
