"""Filling the gaps of a sample, so that its rows can be clustered or serve as references."""

import numpy as np

from .nearest import Search
from .scaling import Units, quantiles

N_DONORS = 512
N_SIMILAR = 16


def fill_gaps(sample: np.ndarray, units: Units) -> np.ndarray:
    """The sample, whose rows are in random order, with the median of similar rows in each gap.

    One value for all of a column's gaps would line their rows up, as a cluster of their own. The column's
    centre serves only where the similar rows have gaps too.
    """
    gaps = np.isnan(sample)
    filled = sample.copy()
    if gaps.any() and len(sample) > 1:
        incomplete = np.flatnonzero(gaps.any(axis=1))
        k = int(np.clip(len(sample) // 5, 1, N_SIMILAR))
        points = units.measure(sample)
        similar = Search(points[:N_DONORS], units.cap).find(points[incomplete], k).rows
        rows, columns = np.nonzero(gaps[incomplete])
        filled[gaps] = quantiles(sample[similar[rows].T, columns], 0.5)[0]
    return np.where(np.isnan(filled), units.centre, filled)
