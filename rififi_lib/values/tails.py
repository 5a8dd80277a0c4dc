"""How rare a miss is in its column. A score of 3 means one right value in a thousand."""

from typing import NamedTuple

import numpy as np

from .views import column_quantiles

IN_RANGE = 2.0  # the score at either end of a value's range
CERTAIN = 6.0  # the score of a value that breaks a plain rule
DIGITS = 4  # of a score; more would show the rounding of matrix products, which depends on the batch
ROUNDING = 1e-3  # in standard deviations of the column; smaller misses are no news
# Errors must not stretch their own yardstick, so the step from 90% to 99% is held to multiples of others.
LONGEST_STEP = 10  # in steps from 90% to 96%
LONGEST_LEAP = 15  # in steps from 80% to 90%, which even one error in twelve rows leaves alone
SLACK = 0.05  # in standard deviations, beyond that: a modest miss in so many rows is a discount, and no slip
FEW_ROWS = 3  # in a small table the 99% quantile is itself an error, so it is held to twice the next size
SHORTEST_STEP = 0.4  # of the 99% quantile: bounded misses still leave room beyond their bound
LIGHTEST = 0.15  # the shape of a generalised Pareto tail; 0 would be exponential
HEAVIEST = 1.0


class Tails(NamedTuple):
    """The sizes of each column's misses in each view. Each array has shape (3, n_numbers, 1)."""

    usual: np.ndarray  # passed by one miss in ten
    step: np.ndarray  # from there to one in a hundred
    shape: np.ndarray  # how much longer each further step is: by a factor of 10 ** shape

    @property
    def reach(self) -> np.ndarray:
        """The size that one miss in a hundred passes."""
        return self.usual + self.step

    def reaching(self, multiple: np.ndarray) -> "Tails":
        """With a reach of at least so many usual misses."""
        return self._replace(step=np.maximum(self.step, (multiple - 1) * self.usual))

    def widening(self, added: np.ndarray) -> np.ndarray:
        """By what factor misses grow with some added variance. A usual miss is about two deviations."""
        return np.sqrt(1 + added * (2 / self.usual) ** 2)

    def scores(self, sizes: np.ndarray, handicaps: np.ndarray | float = 0) -> np.ndarray:
        """Minus log10 of the share of misses that are at least as large, in the view where it is least."""
        scale = self.step / (10**self.shape - 1)
        beyond = np.maximum(sizes, self.usual)
        beyond += scale - self.usual
        np.log(beyond, out=beyond)
        beyond *= 1 / (self.shape * np.log(10))
        within = np.minimum(sizes, self.usual)
        within *= 1 / self.usual
        beyond += within
        beyond -= handicaps + np.log10(scale) / self.shape
        return np.fmax.reduce(beyond, initial=0)


def learn_tails(sizes: np.ndarray, least_step: np.ndarray, is_dominated: np.ndarray, n_rows: int) -> Tails:
    """Fit tails to sizes of shape (3, n_numbers, any), which come from `n_rows` rows. A gap is NaN.

    Where one value dominates a column, its small misses say nothing of its large ones.
    """
    beyond_few = max(1 - FEW_ROWS / n_rows, 0.75)
    common, usual, large, rare, safe = column_quantiles(sizes, 0.8, 0.9, 0.96, 0.99, beyond_few) + ROUNDING
    rare = np.maximum(np.minimum(rare, 2 * safe), usual)
    step = np.minimum(rare - usual, LONGEST_STEP * (large - usual))
    step = np.where(is_dominated, step, np.minimum(step, LONGEST_LEAP * (usual - common) + SLACK))
    step = np.maximum(step, np.maximum(SHORTEST_STEP * (usual + step), least_step))
    return Tails(usual, step, np.clip(np.log10(step / usual), LIGHTEST, HEAVIEST))
