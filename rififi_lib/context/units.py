"""Step 1: what a difference in each column is worth.

A sample is float64 of shape (n_rows, n_features), in random order. A gap is NaN, and a category is its code.
"""

import numpy as np

from ..distances.nearest import Search
from ..distances.scaling import Units, robust_units
from ..tables.features import Feature

KNEE = 2.0  # in spreads; beyond it, a value counts only by its logarithm
CATEGORY_SPREAD = 1 / 64  # puts any two categories farther apart than their cost
LEAST_COST = 0.1  # of a category that tells something; chance alone gives less
N_PRICING_ROWS = 512
N_PRICING_NEIGHBOURS = 4


def learn_units(sample: np.ndarray, features: list[Feature], ranges: np.ndarray) -> Units:
    """Each number's centre and spread, and as the cap of each category, the cost of differing in it."""
    is_category = np.array([feature.kind == "category" for feature in features])
    centre, spread, cap = robust_units(sample, ranges=ranges)
    spread[is_category] = CATEGORY_SPREAD
    cap[is_category] = 1
    units = Units(centre, spread, cap)
    if is_category.any():
        points = as_points(sample[:N_PRICING_ROWS], units)
        search = search_among(points, units)
        cap[is_category] = [_cost(points, j, search) for j in np.flatnonzero(is_category).tolist()]
    return units


def _cost(points: np.ndarray, column: int, search: Search) -> float:
    """How much rarer it is for neighbours to differ in a category than for any two rows, as a logarithm.

    The neighbours are found without that column, so a category that no other column predicts costs nothing.
    """
    hidden = points.copy()
    hidden[:, column] = np.nan
    own = points[:, column]
    neighbours = search.find(hidden, int(np.clip(len(points) // 5, 1, N_PRICING_NEIGHBOURS))).rows
    once = 1 / len(points)
    among_neighbours = np.mean(np.abs(own[:, None] - own[neighbours]) > 0) + once
    counts = np.unique(own[~np.isnan(own)], return_counts=True)[1]
    among_all = (counts.sum() ** 2 - np.sum(counts**2)) / len(points) ** 2 + once
    return max(float(np.log(among_all / among_neighbours)), 0)


def as_points(values: np.ndarray, units: Units) -> np.ndarray:
    """Rows in spreads from the centre, with far numbers drawn in, or one long tail would decide all."""
    measured = units.measure(values).astype(np.float32, order="C")
    points = KNEE * _arcsinh(measured / KNEE)
    points[:, units.is_category] = measured[:, units.is_category]
    return points.astype(np.float64)


def _arcsinh(values: np.ndarray) -> np.ndarray:
    """NumPy's own has no vector steps without AVX-512, and then takes longer than the search."""
    size = np.abs(values).clip(max=1e18)  # its square must fit in float32
    return np.copysign(np.log(size + np.sqrt(size * size + 1)), values)


def search_among(points: np.ndarray, units: Units) -> Search:
    """A search for neighbours among rows that are points already."""
    return Search(points, Units(np.zeros_like(units.centre), np.ones_like(units.spread), units.cap))


def telling_columns(filled: np.ndarray, units: Units) -> np.ndarray:
    """All but constant columns, and categories that would only cut every group into like pieces."""
    telling = (units.cap >= LEAST_COST) & (filled != filled[0]).any(axis=0)
    return telling if telling.any() else ~telling


def plain_points(filled: np.ndarray, units: Units, telling: np.ndarray) -> np.ndarray:
    """The telling columns of `as_points`, for methods that know no costs: categories are 1 apart."""
    points = as_points(filled, units)
    points[:, units.is_category] *= CATEGORY_SPREAD
    return points[:, telling]
