"""Why a row is anomalous: the cluster that it resembles, the columns to blame, and their usual ranges."""

from typing import NamedTuple

import numpy as np
from scipy.stats import mode

from ..distances.scaling import quantiles
from .group_profiles import HIGH, LOW, ODD, Profiles
from .score import Scorer, score

KINDS = ("regular", "local", "global")
RARE = 0.5  # the rarity from which a value is blamed


class Diagnosis(NamedTuple):
    """Some rows and their context. The first four have shape (n_rows,), the others (n_rows, n_features)."""

    score: np.ndarray
    cluster: np.ndarray
    kind: np.ndarray  # a place in KINDS
    by_neighbours: np.ndarray  # whether the ranges are those of the row's neighbours, not of its cluster
    values: np.ndarray
    low: np.ndarray
    high: np.ndarray
    rare: np.ndarray
    blamed: np.ndarray
    weights: np.ndarray

    def row(self, place: int) -> "Diagnosis":
        return Diagnosis(*(each[place] for each in self))


class Explainer(NamedTuple):
    """The parts of a fitted `ContextualDetector` that explanations draw on. No later fit changes them."""

    scorer: Scorer
    distance_cutoff: float
    threshold: float  # of the score
    clusters: np.ndarray  # (n_references,)
    descriptions: list[str]
    profiles: Profiles
    overall: Profiles  # of the whole table, as one cluster

    def diagnose(self, block: np.ndarray) -> Diagnosis:
        """The rows' scores, and what is to blame for those above the threshold."""
        references = self.scorer.references
        values = self.scorer.view.see(block)
        rarity = np.zeros(values.shape)
        if (of_columns := self.scorer.rarities(block)) is not None:
            rarity[:, : block.shape[1]] = of_columns
        distance, differences, neighbours, closest = self.scorer.compare(values)
        scores = score(distance, rarity.max(axis=1), self.distance_cutoff)
        anomalous = scores > self.threshold

        cluster = self._best_cluster(values, self.clusters[closest], anomalous)
        is_category = references.units.is_category
        has_no_spread = is_category | references.units.is_constant
        deviations = np.maximum(self.profiles.deviations(values, cluster), differences * has_no_spread)
        low = self.profiles.low[cluster]
        high = self.profiles.high[cluster]
        rare = rarity >= RARE
        blamed = anomalous[:, None] & (rare | (deviations > ODD) & _outside(values, low, high))

        # Between two arms of a cluster, or off its diagonal, only the neighbours show what is wrong.
        close = anomalous & ~blamed.any(axis=1)
        if close.any():
            low[close], high[close] = self._ranges_of(neighbours[close], cluster[close])
            excess = (differences[close] - references.usual) * _outside(values, low, high)[close]
            blamed[close] = (excess > 0) & (excess >= excess.max(axis=1, keepdims=True) / 2)

        # A common category looks wrong whenever another value has drawn its row into the wrong company.
        is_common_category = is_category & ~rare
        blamed &= ~(is_common_category & (blamed & ~is_common_category).any(axis=1, keepdims=True))

        in_context = np.maximum(deviations - ODD, 0) + differences / ODD + ODD * rarity
        weights = self.overall.deviations(values, 0) + in_context
        weights += blamed * (1 + weights.max(axis=1, keepdims=True))

        repaired = np.where(blamed, np.fmin(np.fmax(values, low), high), values)
        is_local = anomalous & (close | (2 * blamed.sum(axis=1) <= values.shape[1]))
        is_local[is_local] = self._is_regular(repaired[is_local], (rarity * ~blamed)[is_local])
        kind = np.select([is_local, anomalous], [KINDS.index("local"), KINDS.index("global")])
        shown = self.scorer.view.show(block, values)
        return Diagnosis(scores, cluster, kind, close, shown, low, high, rare, blamed, weights)

    def _best_cluster(self, values: np.ndarray, cluster: np.ndarray, anomalous: np.ndarray) -> np.ndarray:
        """A far value can draw a row towards a cluster that its other values have nothing in common with."""
        doubtful = anomalous & (self.profiles.deviations(values, cluster) > ODD).any(axis=1)
        cluster[doubtful] = self.profiles.nearest(values[doubtful])
        return cluster

    def _is_regular(self, values: np.ndarray, rarity: np.ndarray) -> np.ndarray:
        distance = self.scorer.compare(values).distance
        return score(distance, rarity.max(axis=1), self.distance_cutoff) <= self.threshold

    def _ranges_of(self, neighbours: np.ndarray, cluster: np.ndarray) -> np.ndarray:
        """Low and high among each row's neighbours. One of its own cluster stands in for any of another."""
        references = self.scorer.references
        is_own = self.clusters[neighbours] == cluster[:, None]
        stand_in = np.take_along_axis(neighbours, is_own.argmax(axis=1, keepdims=True), axis=1)
        around = references.rows[np.where(is_own, neighbours, stand_in).T]
        is_category = references.units.is_category
        ranges = quantiles(around, LOW, HIGH)
        if is_category.any():
            ranges[:, :, is_category] = mode(around[:, :, is_category]).mode
        return ranges


def _outside(values: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    return (values < low) | (values > high)
