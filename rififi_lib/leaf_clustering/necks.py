"""Does less pass between two groups than across either of them?

Every group was itself made by merges, so it shows how much crosses a border *inside* a cluster of its shape.
"""

import numpy as np

from .design import Design
from .hierarchy import Hierarchy
from .links import Links, closeness

TINY = 1e-100  # a group may have no mutual neighbours at all


def neck_narrowness(
    hierarchy: Hierarchy, links: Links, crossed: np.ndarray, merges: np.ndarray, design: Design
) -> np.ndarray:
    """By how much each of some merges' borders falls short of those inside its two groups.

    `crossed` is the merge whose border each link crosses.
    Borders are counted in points, and the error of a count is about its root.
    """
    flow = _flow(links, design)
    borders = np.bincount(crossed, flow, len(hierarchy.children))
    at_points = sum(np.bincount(end, flow, hierarchy.n_points) for end in links.ends)

    groups = hierarchy.children[merges]
    smaller = hierarchy.sizes[hierarchy.children].min(axis=1)
    weights = smaller**design.inner_power  # a group's last, even-sided merges cut across all of it
    total_weights = hierarchy.totals(0, weights)[groups] + TINY
    inner = hierarchy.totals(0, borders * weights)[groups] / total_weights
    per_point = hierarchy.totals(at_points, 0)[groups] / hierarchy.sizes[groups] + TINY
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


def _flow(links: Links, design: Design) -> np.ndarray:
    """What passes along each link: much if its ends are mutually close, share leaves and lie densely."""
    mutual = np.sqrt(closeness(links).prod(axis=0))
    return mutual * links.shares * densities(links.distances, design)[links.ends].min(axis=0)


def _geometric_mean(pairs: np.ndarray) -> np.ndarray:
    return np.sqrt(pairs.prod(axis=1))
