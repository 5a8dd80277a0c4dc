"""What is usual in each cluster, column by column."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri

from ..distances.scaling import FARTHEST, quantiles
from ..tables.features import Feature
from .references import Units

LOW, HIGH = 0.05, 0.95
RANGE_IN_SD = 3.29  # for a Gaussian
ODD = 3.0  # standard deviations


def tail_shares(counts: np.ndarray) -> np.ndarray:
    """For each category, the share of rows whose category is as rare or rarer. Unseen counts as seen once.

    In a column of many small categories, none is rare by this measure.
    """
    ordered = np.sort(counts)
    as_rare = np.append(0, ordered.cumsum())[np.searchsorted(ordered, np.maximum(counts, 1), "right")]
    return as_rare / max(counts.sum(), 1)


def places(ranks: np.ndarray) -> np.ndarray:
    """Where to look in a table by rank, whose last entry is for a gap."""
    return np.fmax(ranks, -1).astype(np.int64)


class Profiles(NamedTuple):
    """The arrays have shape (n_clusters, n_features). For a category, low and high are the commonest rank."""

    low: np.ndarray
    middle: np.ndarray
    high: np.ndarray
    sd: np.ndarray
    categorical: list[int]
    by_rank: list[np.ndarray]  # for each categorical feature, (n_clusters, n_ranks) deviations

    def deviations(self, values: np.ndarray, cluster: Any) -> np.ndarray:
        """Standard deviations from a cluster, or from one for each row; 0 for a gap."""
        with np.errstate(over="ignore"):
            deviations = np.minimum(np.abs(values - self.middle[cluster]) / self.sd[cluster], FARTHEST)
        for j, table in zip(self.categorical, self.by_rank, strict=True):
            deviations[:, j] = table[cluster, places(values[:, j])]
        return np.fmax(deviations, 0)

    def nearest(self, values: np.ndarray) -> np.ndarray:
        """The cluster that each row fits best. How odd its odd values are only breaks ties."""
        deviations = (self.deviations(values, cluster) for cluster in range(len(self.low)))
        misfits = [(np.minimum(each, ODD) ** 2 + 0.01 * np.log1p(each)).sum(axis=1) for each in deviations]
        return np.argmin(misfits, axis=0)


def learn_profiles(members: list[np.ndarray], units: Units, features: list[Feature]) -> Profiles:
    """From each cluster's regular rows."""
    low, middle, high = np.stack([quantiles(values, LOW, 0.5, HIGH) for values in members], axis=1)
    sd = np.where(low < high, (high - low) / RANGE_IN_SD, units.spread / 2)
    categorical, by_rank = np.flatnonzero(units.is_category).tolist(), []
    for j in categorical:
        ranks = np.arange(len(features[j].categories) + 2)
        counts = np.array([np.histogram(values[:, j], ranks - 0.5)[0] for values in members])
        low[:, j] = middle[:, j] = high[:, j] = np.where(counts.any(axis=1), counts.argmax(axis=1), np.nan)
        tails = [np.maximum(tail_shares(each), 1 / (2 * each.sum() + 1)) for each in counts]
        by_rank.append(np.pad(-ndtri(np.array(tails) / 2), [(0, 0), (0, 1)]))  # the last is for a gap
    return Profiles(low, middle, high, sd, categorical, by_rank)


def describe(profiles: Profiles, sizes: np.ndarray, features: list[Feature]) -> pd.DataFrame:
    table: dict[tuple[str, str], Any] = {("size", ""): sizes}
    for feature, low, high in zip(features, profiles.low.T, profiles.high.T, strict=True):
        ends = {"commonest": low} if feature.kind == "category" else {"low": low, "high": high}
        table |= {(feature.name, end): [feature.value(x) for x in xs] for end, xs in ends.items()}
    return pd.DataFrame(table).rename_axis(index="cluster")
