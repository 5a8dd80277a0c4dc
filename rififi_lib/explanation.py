"""Why a row is anomalous: the cluster that it resembles, the columns to blame, and their usual ranges."""

import math
from collections.abc import Callable, Hashable
from functools import cached_property, partial
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import mode

from .neighbours import Comparison, References
from .profiles import HIGH, LOW, ODD, Profiles, unranked
from .structure import quantiles
from .tables.features import Feature
from .tables.rows import Rows

KINDS = ("regular", "local", "global")
MOST_NAMED = 3  # columns in one sentence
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


def as_text(feature: Feature, *values: float) -> list[str]:
    """A value, then its range, with enough digits to tell the range's ends apart."""
    low, high = values[-2:]
    digits = 3 + int(math.log10(max(-low, high) / (high - low) + 1)) if low < high else 6
    texts = [feature.format(unranked(feature, value), min(digits, 17)) for value in values]
    return [f"'{text}'" for text in texts] if feature.kind == "category" else texts


def clause(
    feature: Feature, value: float, low: float, high: float, rare: bool, others: str, cell: Callable[[], Any]
) -> str:
    """What is wrong with one value. `cell` gives it as the user wrote it."""
    if math.isnan(value):
        return f"{feature.name} is missing, a gap in an otherwise complete column"
    shown, *ends = as_text(feature, value, low, high)
    usual = " to ".join(dict.fromkeys(ends))
    if feature.kind == "datetime":
        return f"{feature.name} is {shown}, a date out of range ({others} {usual})"
    if feature.kind != "category":
        return f"{feature.name} is {shown} where {others} {usual}"
    if value == len(feature.categories):
        return f"{feature.name} is '{cell()}', an unseen category"
    if rare:
        return f"{feature.name} is {shown}, a rare category ({100 * feature.shares[int(value)]:.2g}% of rows)"
    return f"{feature.name} is {shown}, a category wrong for its group ({usual} is the commonest)"


def sentence(row: Diagnosis, features: list[Feature], cell: Callable[[int], Any]) -> str:
    """The reason for one anomalous row."""
    others = "similar rows have" if row.by_neighbours else "that group has"
    blamed = sorted(np.flatnonzero(row.blamed).tolist(), key=lambda j: -row.weights[j])
    clauses = [
        clause(
            features[j],
            float(row.values[j]),
            float(row.low[j]),
            float(row.high[j]),
            row.rare[j],
            others,
            partial(cell, j),
        )
        for j in blamed[:MOST_NAMED]
    ]
    if n_more := len(blamed[MOST_NAMED:]):
        clauses.append(f"{n_more} more {'column is' if n_more == 1 else 'columns are'} unusual")
    faults = "; ".join(clauses) or "its values are an unusual combination, though none is unusual alone"
    opening = "Like" if KINDS[row.kind] == "local" else "Like no group. Nearest is"
    return f"{opening} group {row.cluster}, but {faults}."


class Explanations:
    """What `ContextualDetector.explain` found. All tables keep the index of the explained rows.

    Attributes
    ----------
    summary : DataFrame of shape (n_rows, 4)
        `score`; the nearest `cluster`; the `kind`, which is "regular", "local" (like its cluster but for a
        few columns) or "global" (like no cluster); and the `reason`, empty for a regular row.
    weights : DataFrame of shape (n_rows, n_features)
        Larger is more to blame. The columns that a reason blames come first.
    ranges : DataFrame
        A row for each blamed value: its `column`, its `value`, and the usual `low` and `high`.
    """

    def __init__(
        self, rows: Rows, read: Callable[[int, int], np.ndarray], explainer: Explainer, n_jobs: int | None
    ) -> None:
        self._read, self._explainer = read, explainer
        scores, weights = np.empty(len(rows)), np.empty((len(rows), len(rows.names)))
        clusters, kinds = np.empty((2, len(rows)), np.int64)
        reasons = np.full(len(rows), "", object)

        def explain(start: int, stop: int) -> tuple[np.ndarray, ...]:
            scores[start:stop], found = explainer.diagnose(read(start, stop))
            clusters[start:stop], kinds[start:stop], weights[start:stop] = (
                found.cluster,
                found.kind,
                found.weights,
            )
            for i in np.flatnonzero(found.kind).tolist():
                row = Diagnosis(*(each[i] for each in found))
                reasons[start + i] = sentence(row, explainer.features, partial(rows.cell, start + i))
            cells = np.nonzero(found.blamed)
            return start + cells[0], cells[1], found.values[cells], found.low[cells], found.high[cells]

        self._blamed = [np.concatenate(each) for each in zip(*rows.map(explain, n_jobs), strict=True)]
        self._cell = rows.cell
        kind = pd.array(KINDS, "str").take(kinds)
        self.summary = pd.DataFrame(
            {"score": scores, "cluster": clusters, "kind": kind, "reason": reasons}, rows.index
        )
        self.weights = pd.DataFrame(weights, rows.index, rows.names, copy=False)

    @cached_property
    def ranges(self) -> pd.DataFrame:
        table = []
        for row, j, *values in zip(*(each.tolist() for each in self._blamed), strict=True):
            feature = self._explainer.features[j]
            value, low, high = (feature.value(unranked(feature, each)) for each in values)
            table.append((feature.name, self._cell(row, j) if value is None else value, low, high))
        return pd.DataFrame(table, self.summary.index[self._blamed[0]], ["column", "value", "low", "high"])

    def plot(self, row: Hashable, ax: Any = None) -> Any:
        """Draw a row against its usual ranges, and return the Axes. `row` is a label of `summary`'s index."""
        places = self.summary.index.get_indexer_for([row])
        if len(places) != 1 or places[0] < 0:
            raise KeyError(
                f"{row!r} must label exactly one explained row. The first is {self.summary.index[0]!r}. "
                "If labels repeat, explain X.reset_index(drop=True)."
            )
        _, found = self._explainer.diagnose(self._read(places[0], places[0] + 1))
        plot_row = import_module(".plots.explanation", __package__).plot_row  # matplotlib is slow to load
        cells = partial(self._cell, places[0])
        return plot_row(Diagnosis(*(each[0] for each in found)), self._explainer.features, cells, row, ax)
