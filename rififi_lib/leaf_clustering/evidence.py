"""Whether two groups that `LeafClustering` has merged are separate clusters."""

from typing import NamedTuple

import numpy as np

from .._jit.threads import kernel
from .graph import LINKS, MUTUAL, RADIUS, Graph
from .hierarchy import Neighbourhoods, smallest_cluster
from .merges import Merges

SPLIT_PRICE = 5.5  # in about standard errors


class Evidence(NamedTuple):
    """For each merge, three signs that its groups are separate clusters, in about standard errors."""

    gap: np.ndarray  # few mutual neighbours cross the border
    dip: np.ndarray  # the rows on the border lie further apart than those of either group
    valley: np.ndarray  # along the line between the groups' means, rows are scarcest in the middle
    doubt: np.ndarray  # from 1 to 2: a long, thin cluster has many places where chance can pinch it

    def gains(self) -> np.ndarray:
        return (self.gap + self.dip + self.valley) / self.doubt - SPLIT_PRICE


def weigh_evidence(points: np.ndarray, near: Neighbourhoods, links: Graph, merges: Merges) -> Evidence:
    """Test each merge of two groups that are large enough to be clusters."""
    tested = merges.size.min(axis=1) >= smallest_cluster(len(points))
    size, border = merges.size[tested], merges.border[tested]
    first = np.argsort(merges.order)[merges.pair[tested, 0]]
    bounds = np.column_stack([first, first[:, None] + size.cumsum(axis=1)])

    def group_means(values: np.ndarray) -> np.ndarray:
        return np.diff(np.append(0, values[merges.order].cumsum())[bounds]) / size

    mutuality = (group_means(links.degree[:, MUTUAL]) / group_means(links.degree[:, LINKS])).min(axis=1)
    dimension = size.sum(axis=1) / ((group_means(near.thinness) + 1e-3) * size).sum(axis=1)
    # Inside one cluster, a border would be as wide as the thinner group, and grow with the links across it.
    expected = np.maximum(merges.section[tested], mutuality * border[:, LINKS] / 2)
    observed = border[:, MUTUAL] + 3 / size.min(axis=1)  # a few stray rows prove little
    extra_radius = (
        border[:, RADIUS] - group_means(near.log_radius).max(axis=1) * border[:, MUTUAL]
    ) / observed
    listed = points[merges.order]
    valleys = [valley_depth(listed[start:end], middle - start) for start, middle, end in bounds]
    elongation = size.sum(axis=1) / (np.maximum(merges.section[tested], border[:, MUTUAL]) ** 2 + 1)

    evidence = Evidence(*np.zeros((4, len(tested))))
    evidence.doubt[:] = 1
    evidence.gap[tested] = 2 * np.sqrt(expected) * np.log(np.maximum(expected / observed, 1))
    evidence.dip[tested] = 3.75 * np.sqrt(expected) * dimension * np.maximum(extra_radius, 0)
    evidence.valley[tested] = 1.5 * np.array(valleys)
    evidence.doubt[tested] = np.maximum(3 - dimension, 1 + 0.3 * np.log(elongation / 50)).clip(1, 2)
    return evidence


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
