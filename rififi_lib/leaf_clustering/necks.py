"""Does less pass between two groups than across either of them?

Every group was itself made by merges, so it shows how much crosses a border *inside* a cluster of its shape.
"""

import numpy as np

from .design import Design
from .hierarchy import Hierarchy
from .links import Links, closeness

TINY = 1e-100  # a group may have no mutual neighbours at all


def neck_narrowness(hierarchy: Hierarchy, links: Links, merges: np.ndarray, design: Design) -> np.ndarray:
    """By how much each of some merges' borders falls short of those inside its two groups.

    Borders are counted in points, and the error of a count is about its root.
    """
    borders, flows = _measure_flow(hierarchy, links, design)
    groups = hierarchy.children[merges]
    smaller = hierarchy.sizes[hierarchy.children].min(axis=1)
    weights = smaller**design.inner_power  # a group's last, even-sided merges cut across all of it
    inner = hierarchy.totals(0, borders * weights)[groups] / (hierarchy.totals(0, weights)[groups] + TINY)
    per_point = flows[groups] / hierarchy.sizes[groups] + TINY
    expected = _geometric_mean(inner / per_point) + TINY
    observed = borders[merges] / _geometric_mean(per_point)
    # Chance alone can thin a border, the more easily the smaller the groups.
    chance = design.chance * hierarchy.smallest / smaller[merges]
    return np.sqrt(expected) * np.log(expected / (observed + chance))


def densities(distances: np.ndarray, design: Design) -> np.ndarray:
    """The density at each point, up to a common factor, from the nearer half of its neighbours."""
    near = distances[:, : (distances.shape[1] + 1) // 2] + 1e-12
    # Levina and Bickel's estimate is the inverse of this: 1 on a curve, 2 on a surface, and so on.
    thinness = np.log(near[:, -1:] / near).sum(axis=1).mean() / max(near.shape[1] - 1, 1)
    dimension = min(1 / (thinness + 1e-3), design.most_dimensions)
    return near.mean(axis=1) ** -dimension


def _measure_flow(hierarchy: Hierarchy, links: Links, design: Design) -> tuple[np.ndarray, np.ndarray]:
    """The flow across each merge's border, and that at the points of each group.

    It runs between mutual neighbours, and is larger the closer they are, the more leaves they share, and
    the denser the sparser of them lies.
    """
    mutual = np.sqrt(closeness(links).prod(axis=0)) * links.shares
    ends = links.ends.compress(mutual > 0, axis=1)
    flow = mutual[mutual > 0] * densities(links.distances, design)[ends].min(axis=0)
    borders = np.bincount(hierarchy.joining_merges(ends), flow, len(hierarchy.children))
    at_points = np.bincount(ends.ravel(), np.tile(flow, 2), hierarchy.n_points)
    return borders, hierarchy.totals(at_points, 0)


def _geometric_mean(pairs: np.ndarray) -> np.ndarray:
    return np.sqrt(pairs.prod(axis=1))
