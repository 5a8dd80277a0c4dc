"""Why a row is anomalous: the cluster that it resembles, the columns to blame, and their usual ranges."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import mode

from ..distances.scaling import quantiles
from ..tables.features import Feature
from .profiles import HIGH, LOW, ODD, Profiles
from .references import Comparison, References

KINDS = ("regular", "local", "global")
RARE = 0.5  # the rarity from which a category or gap is blamed


class Assessment(NamedTuple):
    score: np.ndarray  # (n_rows,)
    rarity: Any  # (n_rows, n_features), or 0 if nothing can be rare
    comparison: Comparison


class Diagnosis(NamedTuple):
    """Some rows and their context. The first three have shape (n_rows,), the others (n_rows, n_features)."""

    cluster: np.ndarray
    kind: np.ndarray  # a place in KINDS
    by_neighbours: np.ndarray  # whether the ranges are those of the row's neighbours, not of its cluster
    values: np.ndarray
    low: np.ndarray
    high: np.ndarray
    rare: np.ndarray
    blamed: np.ndarray
    weights: np.ndarray


class Explainer(NamedTuple):
    """The parts of a fitted `ContextualDetector` that explanations draw on."""

    features: list[Feature]
    references: References
    profiles: Profiles
    overall: Profiles  # of the whole table, as one cluster
    cutoff: float
    assess: Callable[[np.ndarray], Assessment]

    def diagnose(self, values: np.ndarray) -> tuple[np.ndarray, Diagnosis]:
        """The rows' scores, and what is to blame for those above the cut-off."""
        scores, rarity, (_, differences, neighbours, cluster) = self.assess(values)
        profiles, anomalous = self.profiles, scores > self.cutoff
        # A far value can draw a row towards a cluster that its other values have nothing in common with.
        doubtful = anomalous & (profiles.deviations(values, cluster) > ODD).any(axis=1)
        cluster[doubtful] = profiles.nearest(values[doubtful])
        deviations = np.maximum(
            profiles.deviations(values, cluster), differences * self.references.units.is_category
        )
        low, high = profiles.low[cluster], profiles.high[cluster]
        rare = np.broadcast_to(rarity >= RARE, values.shape)
        blamed = anomalous[:, None] & (rare | (deviations > ODD) & ((values < low) | (values > high)))

        # Between two arms of a cluster, or off its diagonal, only the neighbours show what is wrong.
        close = anomalous & ~blamed.any(axis=1)
        if close.any():
            low[close], high[close] = self._ranges_of(neighbours[close], cluster[close])
            excess = (differences[close] - self.references.usual) * ((values < low) | (values > high))[close]
            blamed[close] = (excess > 0) & (excess >= excess.max(axis=1, keepdims=True) / 2)

        in_context = np.maximum(deviations - ODD, 0) + differences / 3 + ODD * rarity
        weights = self.overall.deviations(values, 0) + in_context
        weights[anomalous] += blamed[anomalous] * (1 + weights[anomalous].max(axis=1, keepdims=True))
        kind = anomalous.astype(np.int8)
        repaired = (
            self.assess(np.where(blamed, np.fmin(np.fmax(values, low), high), values)[anomalous]).score
            <= self.cutoff
        )
        kind[anomalous] += ~(repaired & (close | (2 * blamed.sum(axis=1) <= values.shape[1]))[anomalous])
        return scores, Diagnosis(cluster, kind, close, values, low, high, rare, blamed, weights)

    def _ranges_of(self, neighbours: np.ndarray, cluster: np.ndarray) -> np.ndarray:
        """Low and high among each row's neighbours. One of its own cluster stands in for any of another."""
        is_own = self.references.cluster[neighbours] == cluster[:, None]
        stand_in = np.take_along_axis(neighbours, is_own.argmax(axis=1, keepdims=True), axis=1)
        around = self.references.rows[np.where(is_own, neighbours, stand_in).T]
        is_category = self.references.units.is_category
        ranges = quantiles(around, LOW, HIGH)
        if is_category.any():
            ranges[:, :, is_category] = mode(around[:, :, is_category]).mode
        return ranges
