"""Step 1: what a difference in each column is worth.

A sample is float64 of shape (n_rows, n_features), in random order. A gap is NaN, and a category is its code.
"""

import numpy as np

from .._jit.lanes import greater, lesser
from .._jit.memory import plain
from .._jit.threads import inlined, kernel
from ..distances.nearest import Search
from ..distances.scaling import Units, robust_units
from ..tables.features import Feature

KNEE = 4.0  # in spreads; far beyond it, a value counts only by its fourth root
LARGEST_POINT = np.float32(1e18)  # its square fits in float32
CATEGORY_STEP = 64  # between the points of two categories, which is more than any cost
LEAST_COST = 0.1  # of a category that tells something; chance alone gives less
N_PRICING_ROWS = 512
N_PRICING_NEIGHBOURS = 4


def learn_units(sample: np.ndarray, features: list[Feature], ranges: np.ndarray) -> Units:
    """Each number's centre and spread, and as the cap of each category, the cost of differing in it."""
    is_category = np.array([feature.kind == "category" for feature in features])
    centre, spread, cap = robust_units(sample, ranges=ranges)
    cap[is_category] = 1
    units = Units(centre, spread, cap)
    if is_category.any():
        points = as_points(sample[:N_PRICING_ROWS], units)
        search = Search(points, units.cap)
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
    if values.shape[1:] != units.centre.shape:  # the kernel checks no bounds
        raise ValueError(f"The rows must have {len(units.centre)} columns; got shape {values.shape}.")
    points = np.empty(values.shape, np.float32)
    _fill_points(plain(values), units.centre, units.spread, np.float32(KNEE), points)
    if units.is_category.any():
        points[:, units.is_category] = values[:, units.is_category] * CATEGORY_STEP
    return points


@kernel
def _fill_points(
    values: np.ndarray, centre: np.ndarray, spread: np.ndarray, knee: np.float32, points: np.ndarray
) -> None:
    for row in range(len(points)):
        for column in range(len(centre)):
            points[row, column] = (values[row, column] - centre[column]) / spread[column]
    flat = points.reshape(-1)
    for place in range(len(flat)):  # one long loop, which the compiler turns into vector steps
        flat[place] = _drawn_in(flat[place], knee)


@inlined
def _drawn_in(z: np.float32, knee: np.float32) -> np.float32:
    """z / (1 + (z / knee)²)^(3/8), by square roots, which are quick and the same on every machine."""
    held = lesser(LARGEST_POINT, greater(-LARGEST_POINT, z))  # in this order, a gap stays a gap
    ratio = held * (np.float32(1) / knee)
    root = np.sqrt(np.sqrt(np.float32(1) + ratio * ratio))
    return held / (root * np.sqrt(root))


def telling_columns(filled: np.ndarray, units: Units) -> np.ndarray:
    """All but constant columns, and categories that would only cut every group into like pieces."""
    telling = (units.cap >= LEAST_COST) & (filled != filled[0]).any(axis=0)
    return telling if telling.any() else ~telling


def plain_points(filled: np.ndarray, units: Units, telling: np.ndarray) -> np.ndarray:
    """The telling columns of `as_points`, for methods that know no costs: categories are 1 apart."""
    points = as_points(filled, units).astype(np.float64)
    points[:, units.is_category] /= CATEGORY_STEP
    return points[:, telling]


def smallest_steps(filled: np.ndarray, units: Units) -> np.ndarray:
    """The smallest difference that occurs in each column, and at most a spread or a category's cost."""
    steps = np.diff(np.sort(as_points(filled, units).T), axis=1)
    return np.where(units.is_category, units.cap, steps.min(axis=1, where=steps > 0, initial=1))
