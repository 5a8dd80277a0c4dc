"""Three scales on which each number is seen: sums are linear on the first, and products on the second."""

from typing import NamedTuple

import numpy as np

from ..distances.scaling import FARTHEST, quantiles

PLAIN, LOGARITHMIC, CENTRED = range(3)
RUNGS = np.linspace(0, 1, 401)  # a ladder of these quantiles stands for a column
INNER = slice(4, -4)  # without the hundredth at either end, which may be errors
SMALL = 0.02  # the quantile of a small value
FEW_VALUES = 3  # as a flag has
NO_COLUMNS = np.zeros(0, np.int64)


class Views(NamedTuple):
    """A view is (x - centre) / unit, bent unless it is plain, less `mean` and over `sd`.

    Bending takes u to log(1 + u), and -u to its negative. Each array has shape (3, n_numbers, 1).
    """

    centre: np.ndarray
    unit: np.ndarray
    mean: np.ndarray
    sd: np.ndarray
    by_size: np.ndarray = NO_COLUMNS  # places of columns whose logarithm ignores the sign, and is a gap at 0

    def see(self, numbers: np.ndarray) -> np.ndarray:
        """From shape (n_numbers, n_rows) to (3, n_numbers, n_rows)."""
        with np.errstate(over="ignore"):
            seen = numbers - self.centre
            if len(self.by_size):
                at = LOGARITHMIC, self.by_size
                seen[at] = _sizes(numbers[self.by_size]) - self.centre[at]
            seen /= self.unit
        seen.clip(-FARTHEST, FARTHEST, out=seen)
        bent = seen[LOGARITHMIC:]
        np.copysign(np.log1p(np.abs(bent)), bent, out=bent)
        seen -= self.mean
        seen /= self.sd
        return seen

    def slopes(self, ladder: np.ndarray) -> np.ndarray:
        """Log10 of how many of a column's own units one of each view's typically is; (3, n_numbers, 1)."""
        slopes = self.unit + np.abs(ladder[:, INNER] - self.centre)
        slopes[PLAIN] = self.unit[PLAIN]
        # A column that merely runs through zero has tiny sizes by chance, so its logarithm must earn its say.
        inner = ladder[self.by_size, INNER]
        slopes[LOGARITHMIC, self.by_size] = _sizes(inner) * np.where(inner[:, :1] < 0, 10, 1)
        return _mean(np.log10(slopes)) + np.log10(self.sd)

    def restore(self, seen: np.ndarray) -> np.ndarray:
        """Each view's values in the column's own units."""
        bent = seen * self.sd + self.mean
        with np.errstate(over="ignore"):
            bent[LOGARITHMIC:] = np.copysign(np.expm1(np.abs(bent[LOGARITHMIC:])), bent[LOGARITHMIC:])
            return bent * self.unit + self.centre


def column_quantiles(values: np.ndarray, *shares: float) -> np.ndarray:
    """Along the last axis, which is kept. Gaps aside, and 0 where there is nothing else."""
    found = quantiles(values.T, *shares).T
    return np.moveaxis(np.where(np.isnan(found), 0, found), -1, 0)[..., None]


def _sizes(values: np.ndarray) -> np.ndarray:
    return np.abs(np.where(values == 0, np.nan, values))


def _mean(values: np.ndarray) -> np.ndarray:
    return values.mean(axis=2, keepdims=True, where=~np.isnan(values))


def count_values(ladder: np.ndarray) -> np.ndarray:
    """The different values on each column's rungs; shape (n_numbers, 1)."""
    return 1 + (ladder[:, 1:] > ladder[:, :-1]).sum(axis=1, keepdims=True)


def typical_size(values: np.ndarray) -> np.ndarray:
    """The median of the sizes that are not zero, or 0 if all are."""
    return column_quantiles(_sizes(values), 0.5)[0]


def make_ladder(numbers: np.ndarray) -> np.ndarray:
    """From shape (n_numbers, n_rows) to (n_numbers, n_rungs)."""
    return column_quantiles(numbers, *RUNGS.tolist())[..., 0].T


def learn_views(ladder: np.ndarray) -> Views:
    """Choose each column's scales."""
    inner = ladder[:, INNER]
    lowest, median = column_quantiles(inner, 0, 0.5)
    spread = typical_size(ladder - median)
    spread = np.where(spread > 0, spread, np.where(median != 0, np.abs(median), 1))

    # A credit note is a product like any other, and a 0, for none or for unknown, says nothing of sizes.
    is_by_size = (lowest <= 0) & (median != 0) & (count_values(inner) > FEW_VALUES)
    by_size = np.flatnonzero(is_by_size)
    is_exact = is_by_size | (lowest > 0)

    # With its centre at its unit, a view is an exact logarithm from there up, and stays finite at zero.
    # The more skewed a column, the farther below its small values that is.
    small, middle, large = column_quantiles(_sizes(ladder), SMALL, 0.5, 0.99)
    skew = np.divide(middle, large, out=np.ones_like(median), where=is_exact)
    log_unit = np.where(is_exact | (lowest == 0), small * skew**2, middle)

    centre = np.stack([median, log_unit * is_exact, median])
    unit = np.stack([spread, np.where(log_unit > 0, log_unit, spread), spread])
    bent = Views(centre, unit, np.zeros_like(unit), np.ones_like(unit), by_size).see(inner)
    mean = _mean(bent)
    varies = np.fmax.reduce(bent, 2, keepdims=True) > np.fmin.reduce(bent, 2, keepdims=True)
    sd = np.where(varies, np.sqrt(_mean((bent - mean) ** 2)), 1)
    return Views(centre, unit, mean, sd, by_size)
