"""Step 1: what a difference in each column is worth.

A sample is float64 of shape (n_rows, n_features), in random order. A gap is NaN, and a category is its code.
"""

import numpy as np

from .._jit.lanes import greater, lesser
from .._jit.memory import plain
from .._jit.threads import inlined, kernel
from ..distances.nearest import Search
from ..distances.scaling import Units, quantiles, robust_units
from ..tables.features import Feature

KNEE = 4.0  # in spreads; far beyond it, a value counts only by its fourth root
TIED_SKEW = 3.0  # where a quartile equals the median; that of an exponential tail
N_PAST_THE_TAIL = 5  # of the sample's values on either side may be faults
LONGEST_TAIL = 64
LARGEST_POINT = np.float32(1e18)  # its square fits in float32
FAR_CHANGE = 16  # the point of a new value in a constant column, as if it lay a thousand spreads out
ROUNDING = 1e-6  # of a value that has passed through float32
CATEGORY_STEP = 64  # between the points of two categories, which is more than any cost
LEAST_COST = 0.1  # of a category that tells something; chance alone gives less
N_PRICING_ROWS = 512
N_PRICING_NEIGHBOURS = 4


def learn_units(sample: np.ndarray, features: list[Feature], ranges: np.ndarray) -> Units:
    """Each number's centre and spread, and as the cap of each category, the cost of differing in it."""
    is_category = np.array([feature.kind == "category" for feature in features])
    units = robust_units(sample, ranges=ranges)
    units.cap[is_category] = 1
    units = units._replace(tails=_tails(sample, units), is_constant=(ranges == 0) & ~is_category)
    if is_category.any():
        points = as_points(sample[:N_PRICING_ROWS], units)
        search = Search(points, units.cap)
        units.cap[is_category] = [_cost(points, j, search) for j in np.flatnonzero(is_category).tolist()]
    return units


def _tails(sample: np.ndarray, units: Units) -> np.ndarray:
    """How many times sooner each column is drawn in, below and above its centre.

    A long tail that belongs to a column shows in its quartiles already. Faults leave those as they are.
    """
    share = min(N_PAST_THE_TAIL / len(sample), 0.25)
    deviations = np.abs(units.measure(quantiles(sample, 0.25, 0.75, share, 1 - share)))
    quartiles, ends = np.split(deviations, 2)
    opposite = quartiles[::-1]
    with np.errstate(all="ignore"):
        skew = np.where(opposite > 0, (quartiles / opposite) ** 2, TIED_SKEW)
    # A skewed column that ends short of the knee, such as a share or a grade, outranks nothing.
    return np.minimum(skew, (np.nan_to_num(ends) / KNEE) ** 4).clip(1, LONGEST_TAIL)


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
    tails = np.full((2, len(units.centre)), units.tails, np.float32)
    _fill_points(plain(values), units.centre, units.spread, tails, np.float32(KNEE), points)
    if (constant := np.flatnonzero(units.is_constant)).size and points[:, constant].any():
        points[:, constant] = _changes(values[:, constant], units.centre[constant], points[:, constant])
    if units.is_category.any():
        points[:, units.is_category] = values[:, units.is_category] * CATEGORY_STEP
    return points


def _changes(values: np.ndarray, constants: np.ndarray, in_ones: np.ndarray) -> np.ndarray:
    """With no spread to measure it by, a change is far, unless it is rounding or a count that moves on."""
    change = values - constants
    is_rounding = np.isclose(values, constants, rtol=ROUNDING, atol=0)
    is_count = change == change.round()
    return np.select([is_rounding, is_count], [np.sign(change), in_ones], FAR_CHANGE * np.sign(change))


@kernel
def _fill_points(
    values: np.ndarray,
    centre: np.ndarray,
    spread: np.ndarray,
    tails: np.ndarray,
    knee: np.float32,
    points: np.ndarray,
) -> None:
    sizes = np.empty_like(points)
    for row in range(len(points)):
        for column in range(len(centre)):
            z = np.float32((values[row, column] - centre[column]) / spread[column])
            points[row, column] = z
            sizes[row, column] = greater(-z * tails[0, column], z * tails[1, column])  # a branch is slower
    flat = points.reshape(-1)
    flat_sizes = sizes.reshape(-1)
    for place in range(len(flat)):  # one long loop, which the compiler turns into vector steps
        flat[place] = _drawn_in(flat[place], flat_sizes[place], knee)


@inlined
def _drawn_in(z: np.float32, size: np.float32, knee: np.float32) -> np.float32:
    """z / (1 + (size / knee)²)^(3/8), where the size is |z| times the tail on its side.

    Square roots are quick, and the same on every machine.
    """
    held = lesser(LARGEST_POINT, greater(-LARGEST_POINT, z))  # in this order, a gap stays a gap
    ratio = lesser(LARGEST_POINT, size) * (np.float32(1) / knee)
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
    """From a centre that repeats to the column's next value, and at most a spread; or a category's cost."""
    sizes = np.abs(as_points(filled, units))
    is_coarse = np.count_nonzero(sizes == 0, axis=0) > 1
    steps = is_coarse * np.where(sizes > 0, sizes, 1).min(axis=0, initial=1)
    return np.where(units.is_category, units.cap, steps).astype(np.float64)
