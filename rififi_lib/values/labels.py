"""Whole numbers that are really labels: shop 17 sells no more like shop 18 than like any other."""

from typing import NamedTuple

import numpy as np

from ..tables.features import Feature
from .views import FEW_VALUES, column_quantiles

FEWEST_ROWS = 10  # hold each label
LEAST_COVERED = 0.8  # of the values, the commonest aside, are such labels
MOST_WITNESSES = 32  # so that a wide table costs no more than its columns
LEAST_ZIGZAG = 0.1  # of some other column's variance
DISORDER = 0.5  # of all that the number tells of the others; a measure has about 0, and a label about 1


class LabelFeature(Feature):
    """A label among the model's columns. To the user, it is still a number."""

    def value(self, x: float) -> float | None:
        name = super().value(x)
        return None if name is None else float(name)


class Label(NamedTuple):
    """A column whose common values are categories. Any other is still judged as a number."""

    place: int  # among the features
    values: np.ndarray  # in order

    def feature(self, name: str) -> Feature:
        categories = tuple(f"{value:.0f}" for value in self.values.tolist())
        return LabelFeature(name, "category", categories, np.full(len(categories), 1 / len(categories)))

    def codes(self, column: np.ndarray) -> np.ndarray:
        """Each value's place among `values`, the one after the last if it has none, or NaN for a gap."""
        codes = np.searchsorted(self.values[:-1], column)
        others = np.where(np.isnan(column), np.nan, len(self.values))
        return np.where(self.values[codes] == column, codes, others)


def learn_labels(sample: np.ndarray, features: list[Feature]) -> tuple[Label, ...]:
    """From a sample of shape (n_rows, n_features), in which a gap is NaN."""
    places = np.flatnonzero([feature.kind == "number" for feature in features])
    numbers = sample.T[places]
    witnesses = np.arange(0, len(places), 1 + len(places) // MOST_WITNESSES)
    sides = _sides(numbers[witnesses])
    labels = []
    is_whole = (numbers > np.floor(numbers)).mean(axis=1) < 1 - LEAST_COVERED
    has_room = np.fmax.reduce(numbers, 1) - np.fmin.reduce(numbers, 1) >= FEW_VALUES
    for own in np.flatnonzero(is_whole & has_room):
        order = np.flatnonzero(numbers[own] == np.floor(numbers[own]))
        order = order[np.argsort(numbers[own, order])]
        starts = np.flatnonzero(np.diff(numbers[own, order], prepend=-np.inf))
        counts = np.diff(starts, append=len(order))
        is_common = counts >= FEWEST_ROWS
        is_covered = counts[~is_common].sum() <= (1 - LEAST_COVERED) * (len(order) - counts.max(initial=0))
        if is_common.sum() > FEW_VALUES and is_covered:
            means = np.add.reduceat(sides.take(order, axis=1), starts, axis=1) / counts
            if _zigzags(means[witnesses != own][:, is_common], counts[is_common]):
                labels.append(Label(int(places[own]), numbers[own, order[starts[is_common]]]))

    # A product's price or a patient's height zigzags too, but is a measure of what another column names.
    names = [place for place, feature in enumerate(features) if feature.kind == "category"]
    kept = []
    for label in sorted(labels, key=lambda label: -len(label.values)):
        if not any(_follows(sample[:, label.place], sample[:, place]) for place in names):
            names.append(label.place)
            kept.append(label)
    return tuple(kept)


def _follows(column: np.ndarray, other: np.ndarray) -> bool:
    """Whether rows that agree in the other column mostly agree in this one."""
    order = np.argsort(other, kind="stable")
    is_tied = np.diff(other[order]) == 0
    return bool((np.diff(column[order])[is_tied] == 0).sum() > LEAST_COVERED * is_tied.sum())


def _sides(numbers: np.ndarray) -> np.ndarray:
    """Which side of its median each value is on, which neither skew nor errors can stretch. A gap is 0."""
    [median] = column_quantiles(numbers, 0.5)
    return np.subtract(numbers > median, numbers < median, dtype=float)


def _zigzags(means: np.ndarray, counts: np.ndarray) -> bool:
    """Whether other columns' means, of shape (n_others, n_values), go up and down from value to value."""
    steps = np.diff(means)
    zigzags = np.minimum((steps.clip(0) ** 2).mean(axis=1), (steps.clip(None, 0) ** 2).mean(axis=1))
    by_chance = (1 / counts).mean()
    is_plain = zigzags > LEAST_ZIGZAG + 2 * by_chance
    return bool(is_plain.any() and zigzags.sum() > DISORDER * means.var(axis=1).sum())
