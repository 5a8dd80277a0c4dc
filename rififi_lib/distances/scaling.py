"""Units that make a table's columns comparable. A gap is NaN."""

from typing import NamedTuple

import numpy as np

FARTHEST = 1e30  # in spreads; sums of such values still fit in float32


class Units(NamedTuple):
    """Where each column lies, and how wide it is. Each array has shape (n_columns,)."""

    centre: np.ndarray
    spread: np.ndarray
    cap: np.ndarray  # float32; the most that two values differ, which is all that differing categories do
    # Only `ContextualDetector` learns these two. A single value holds for all columns.
    tails: np.ndarray | float = 1.0  # (2, n_columns) how long the tails below and above the centre are
    is_constant: np.ndarray | bool = False  # in the whole table, so that the column has no spread of its own

    @property
    def is_category(self) -> np.ndarray:
        return np.isfinite(self.cap)

    def measure(self, values: np.ndarray) -> np.ndarray:
        """How many spreads each value lies above its column's centre."""
        with np.errstate(over="ignore"):
            return np.clip((values - self.centre) / self.spread, -FARTHEST, FARTHEST)


def uncapped(centre: np.ndarray, spread: np.ndarray) -> Units:
    """The units of columns that all hold numbers."""
    return Units(centre, spread, np.full(len(centre), np.inf, np.float32))


def quantiles(values: np.ndarray, *shares: float) -> np.ndarray:
    """For each share, a value that occurs along the first axis, gaps aside. `nanquantile` is far slower."""
    last = np.maximum((~np.isnan(values)).sum(axis=0) - 1, 0)
    places = np.multiply.outer(shares, last).round().astype(np.int64)
    return np.take_along_axis(np.sort(values, axis=0), places, axis=0)


def medians(sample: np.ndarray) -> np.ndarray:
    """Each column's middle value, or 0 if it has only gaps."""
    return np.nan_to_num(quantiles(sample, 0.5)[0])


def robust_units(sample: np.ndarray, ranges: np.ndarray | float = 1.0) -> Units:
    """Each column's median, and a spread that the farthest tenth of its values cannot widen.

    A column that is constant in the sample is measured by its entry in `ranges`, from the whole table.
    """
    centre = medians(sample)
    deviations = np.abs(sample - centre)
    sd = quantiles(deviations, 0.9)[0] / 1.645  # the factor that holds for a Gaussian
    # A sparse column is nearly constant. Its usual step keeps a rare 1 from being a far value.
    step = medians(np.where(deviations > 0, deviations, np.nan))
    step = np.where(step > 0, step, np.where(ranges > 0, ranges, 1))
    return uncapped(centre, np.fmax(sd, step))
