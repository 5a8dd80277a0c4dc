"""What a row's categories do to its `ContextualDetector` score: a rare one adds to it, a loose one excuses.

Both are tables by a category's rank, whose last two entries are for an unseen category and for a gap.
"""

from collections.abc import Callable

import numpy as np

from ..distances.scaling import quantiles
from ..tables.features import Feature
from .profiles import tail_shares

RARE_SHARE = 0.01
RARE_RATIO = 0.2  # of the size of the average row's category
MOST_RARITY = 2.0  # of an unseen category, and of a gap in an otherwise complete column
COMMON_ROWS, COMMON_SHARE = 10, 0.03  # of the sample, from which a category is a kind of row
TOO_MANY_FLAGGED = 0.25  # of such a category's rows
LEAST_ALLOWANCE = 0.15  # so that gross faults are flagged, whatever their category


def learn_rarity(feature: Feature, n_rows: int) -> np.ndarray:
    """For each rank, 1 if it is just rare enough to flag a row by itself."""
    rare, counts = max(RARE_SHARE, 1 / n_rows), np.append(feature.shares * n_rows, 0).round()
    rarity = rare / np.maximum(tail_shares(counts), rare / MOST_RARITY)
    # Some of many like categories must be the smallest. That does not make them rare.
    return np.append(rarity * (counts <= RARE_RATIO * np.average(counts, weights=counts)), 0)


def learn_allowance(
    feature: Feature, j: int, sample: np.ndarray, distances: np.ndarray, measure: Callable[..., np.ndarray]
) -> np.ndarray:
    """For each rank of feature `j`, a factor on the distances, which `measure` gives in units of the cut-off.

    The flights among expense claims are few, dear and varied. They must not all be flagged for being flights.
    The readings of a noisy sensor must. They scatter around the regular rows, so their middle is not far out.
    """
    allowance, ranks = np.ones(len(feature.categories) + 2), sample[:, j]
    sizes, usual = np.bincount(ranks[ranks >= 0].astype(np.int64)), max(0.5, float(np.median(distances)))
    for rank in np.flatnonzero(sizes >= max(COMMON_ROWS, COMMON_SHARE * len(sample))):
        own = distances[ranks == rank]
        if (own > 1).mean() > TOO_MANY_FLAGGED:
            typical, middle = max(usual, np.median(own)), measure(quantiles(sample[ranks == rank], 0.5))[0]
            allowance[rank] = max(usual / typical, LEAST_ALLOWANCE) if 2 * middle >= typical else 1
    return allowance
