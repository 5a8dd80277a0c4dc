"""What a column's numbers look like: their sign, the step that they come in, and the order of dates."""

from itertools import permutations
from typing import NamedTuple

import numpy as np

EXCEPTIONS = 0.005  # of the rows; a form that is rarer is an exception
OUT_OF_ORDER = 0.01
OFF_STEP = 0.02  # of a step
FEWEST_ROWS = 100  # fewer rows keep a rule by chance
FORM_WEIGHT = 0.7  # an odd form adds this much of its own rarity to a score


class Forms(NamedTuple):
    """But for `orders`, each array has shape (n_numbers, 1). A bonus is 0 where the form is common."""

    negative: np.ndarray  # the bonus for a negative number
    zero: np.ndarray
    off_step: np.ndarray
    origin: np.ndarray  # most values are this plus a whole number of steps
    step: np.ndarray
    orders: np.ndarray  # (n_orders, 2) pairs of date columns, the earlier first

    def snap(self, numbers: np.ndarray) -> np.ndarray:
        """The nearest whole steps."""
        with np.errstate(over="ignore"):
            return self.origin + ((numbers - self.origin) / self.step).round() * self.step

    def is_off_step(self, numbers: np.ndarray) -> np.ndarray:
        return np.abs(numbers - self.snap(numbers)) > OFF_STEP * self.step

    def bonuses(self, numbers: np.ndarray) -> np.ndarray:
        by_sign = (numbers < 0) * self.negative + (numbers == 0) * self.zero
        return np.maximum(by_sign, self.is_off_step(numbers) * self.off_step)

    def out_of_order(self, numbers: np.ndarray) -> np.ndarray:
        """Whether each row breaks each order; shape (n_orders, n_rows)."""
        return numbers[self.orders[:, 1]] < numbers[self.orders[:, 0]]


def learn_forms(numbers: np.ndarray, is_date: np.ndarray) -> Forms:
    """From a sample of shape (n_numbers, n_rows)."""
    n_present = np.count_nonzero(~np.isnan(numbers), axis=1, keepdims=True)

    def bonus(is_odd: np.ndarray) -> np.ndarray:
        share = (np.count_nonzero(is_odd, axis=1, keepdims=True) + 1) / (n_present + 1)
        return np.where(share < EXCEPTIONS, -FORM_WEIGHT * np.log10(share), 0)

    negative = bonus(numbers < 0)
    zero = bonus(numbers == 0) * (negative > 0)
    origin, step = np.reshape([_commonest_step(column) for column in numbers], (-1, 2)).T[..., None]
    forms = Forms(negative, zero, np.zeros_like(zero), origin, step, _learn_orders(numbers, is_date))
    is_off = forms.is_off_step(numbers)
    # Rain that is nearly always 0 comes in no steps, though few of its values are off any.
    varies = is_off.sum(axis=1) < 0.1 * (np.abs(numbers - origin) > 0).sum(axis=1)
    return forms._replace(off_step=bonus(is_off) * (varies & ~is_date)[:, None])


def _commonest_step(column: np.ndarray) -> tuple[float, float]:
    """The commonest value, and the step between neighbouring values."""
    distinct, counts = np.unique(column[~np.isnan(column)], return_counts=True)
    if len(distinct) < 2:
        return 0, 1
    steps = np.diff(distinct)
    # Errors lie between the steps, and rare values skip some: trust the shorter gaps between common values.
    weights = np.minimum(counts[1:], counts[:-1])
    order = np.argsort(steps)
    cumulative = weights[order].cumsum()
    rough = steps[order[np.searchsorted(cumulative, cumulative[-1] / 4)]]
    return distinct[counts.argmax()], steps[np.abs(steps - rough) < OFF_STEP * rough].mean()


def _learn_orders(numbers: np.ndarray, is_date: np.ndarray) -> np.ndarray:
    orders = []
    for earlier, later in permutations(np.flatnonzero(is_date), 2):
        n_kept = np.count_nonzero(numbers[earlier] <= numbers[later])
        n_broken = np.count_nonzero(numbers[earlier] > numbers[later])
        if n_kept >= FEWEST_ROWS and n_broken <= OUT_OF_ORDER * n_kept:
            orders.append((earlier, later))
    return np.array(orders, np.int64).reshape(-1, 2)
