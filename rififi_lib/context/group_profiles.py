"""What is usual in each cluster, column by column."""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtri

from ..distances.scaling import FARTHEST, quantiles
from ..tables.features import Feature
from .references import Units

LOW, HIGH = 0.05, 0.95
RANGE_IN_SD = 3.29  # for a Gaussian
ODD = 3.0  # standard deviations
CATEGORY_WEIGHT = 1.5  # a truck with a bicycle's weight is a truck


def tail_shares(counts: np.ndarray) -> np.ndarray:
    """For each category, the share of rows whose category is as rare or rarer. Unseen counts as seen once.

    In a column of many small categories, none is rare by this measure.
    """
    ordered = np.sort(counts)
    as_rare = np.append(0, ordered.cumsum())[np.searchsorted(ordered, np.maximum(counts, 1), "right")]
    return as_rare / max(counts.sum(), 1)


def places(codes: np.ndarray) -> np.ndarray:
    """Where to look in a table by category, whose last entry is for a gap."""
    return np.fmax(codes, -1).astype(np.int64)


class Profiles(NamedTuple):
    """The arrays have shape (n_clusters, n_features). For a category, low and high are the commonest one."""

    low: np.ndarray
    middle: np.ndarray
    high: np.ndarray
    sd: np.ndarray
    categorical: list[int]
    by_rank: list[np.ndarray]  # for each categorical feature, (n_clusters, n_categories + 2) deviations

    def deviations(self, values: np.ndarray, cluster: Any) -> np.ndarray:
        """Standard deviations from a cluster, or from one for each row; 0 for a gap."""
        with np.errstate(over="ignore"):
            deviations = np.minimum(np.abs(values - self.middle[cluster]) / self.sd[cluster], FARTHEST)
        for j, table in zip(self.categorical, self.by_rank, strict=True):
            deviations[:, j] = table[cluster, places(values[:, j])]
        return np.fmax(deviations, 0)

    def nearest(self, values: np.ndarray) -> np.ndarray:
        """The cluster that each row fits best. How odd its odd values are only breaks ties."""
        weights = np.ones(values.shape[1])
        weights[self.categorical] = CATEGORY_WEIGHT
        misfits = []
        for cluster in range(len(self.low)):
            deviations = self.deviations(values, cluster)
            misfit = weights * np.minimum(deviations, ODD) ** 2 + 0.01 * np.log1p(deviations)
            misfits.append(misfit.sum(axis=1))
        return np.argmin(misfits, axis=0)


def learn_profiles(members: list[np.ndarray], units: Units, features: list[Feature]) -> Profiles:
    """From each cluster's regular rows."""
    low, middle, high = np.stack([quantiles(values, LOW, 0.5, HIGH) for values in members], axis=1)
    sd = np.where(low < high, (high - low) / RANGE_IN_SD, units.spread / 4)
    categorical = np.flatnonzero(units.is_category).tolist()
    by_rank = []
    for j in categorical:
        counts = np.array([category_counts(values[:, j], features[j]) for values in members])
        low[:, j] = middle[:, j] = high[:, j] = np.where(counts.any(axis=1), counts.argmax(axis=1), np.nan)
        tails = [np.maximum(tail_shares(each), 1 / (2 * each.sum() + 1)) for each in counts]
        by_rank.append(np.pad(-ndtri(np.array(tails) / 2), [(0, 0), (0, 1)]))  # the last is for a gap
    return Profiles(low, middle, high, sd, categorical, by_rank)


def category_counts(codes: np.ndarray, feature: Feature) -> np.ndarray:
    """How often each category occurs, and last, any unseen one."""
    return np.bincount(codes[~np.isnan(codes)].astype(np.int64), minlength=len(feature.categories) + 1)


def ranges_by_column(profiles: Profiles, features: list[Feature]) -> dict[tuple[str, str], list[Any]]:
    """In the user's terms: each cluster's `low` and `high`, or its `commonest` category."""
    table = {}
    for j, feature in enumerate(features):
        ends = {"low": profiles.low, "high": profiles.high}
        if feature.kind == "category":
            ends = {"commonest": profiles.low}
        for name, values in ends.items():
            table[feature.name, name] = [feature.value(value) for value in values[:, j]]
    return table
