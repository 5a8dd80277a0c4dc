"""Three scales on which each number is seen: sums are linear on the first, and products on the second."""

from typing import NamedTuple

import numpy as np

from ..distances.scaling import FARTHEST, quantiles

PLAIN, LOGARITHMIC, CENTRED = range(3)
RUNGS = np.linspace(0, 1, 401)  # a ladder of these quantiles stands for a column
INNER = slice(4, -4)  # without the hundredth at either end, which may be errors
SMALL = 0.02  # the quantile of a small value


class Views(NamedTuple):
    """A view is (x - centre) / unit, bent unless it is plain, less `mean` and over `sd`.

    Bending takes u to log(1 + u), and -u to its negative. Each array has shape (3, n_numbers, 1).
    """

    centre: np.ndarray
    unit: np.ndarray
    mean: np.ndarray
    sd: np.ndarray

    def see(self, numbers: np.ndarray) -> np.ndarray:
        """From shape (n_numbers, n_rows) to (3, n_numbers, n_rows)."""
        with np.errstate(over="ignore"):
            seen = numbers - self.centre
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
        return np.log10(slopes).mean(axis=2, keepdims=True) + np.log10(self.sd)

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


def typical_size(values: np.ndarray, share: float = 0.5) -> np.ndarray:
    """A quantile of the sizes that are not zero, or 0 if all are."""
    return column_quantiles(np.abs(np.where(values == 0, np.nan, values)), share)[0]


def make_ladder(numbers: np.ndarray) -> np.ndarray:
    """From shape (n_numbers, n_rows) to (n_numbers, n_rungs)."""
    return column_quantiles(numbers, *RUNGS.tolist())[..., 0].T


def learn_views(ladder: np.ndarray) -> Views:
    """Choose each column's scales."""
    inner = ladder[:, INNER]
    lowest, median, highest = column_quantiles(inner, 0, 0.5, 1)
    spread = typical_size(ladder - median)
    spread = np.where(spread > 0, spread, np.where(median != 0, np.abs(median), 1))

    # With its centre at its unit, a view is an exact logarithm from there up, and stays finite at zero.
    # The more skewed a column, the farther below its small values that is.
    skew = np.divide(median, highest, out=np.ones_like(median), where=lowest > 0)
    log_unit = np.where(lowest < 0, typical_size(ladder), typical_size(ladder, SMALL) * skew**2)

    centre = np.stack([median, log_unit * (lowest > 0), median])
    unit = np.stack([spread, np.where(log_unit > 0, log_unit, spread), spread])
    bent = Views(centre, unit, np.zeros_like(unit), np.ones_like(unit)).see(inner)
    varies = np.ptp(bent, axis=2, keepdims=True) > 0
    sd = np.where(varies, bent.std(axis=2, keepdims=True), 1)
    return Views(centre, unit, bent.mean(axis=2, keepdims=True), sd)
