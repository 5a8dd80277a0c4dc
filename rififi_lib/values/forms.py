"""What a column's numbers look like: their sign, the step that they come in, and the order of dates."""

from itertools import permutations
from typing import NamedTuple

import numpy as np

from .tails import CERTAIN
from .views import column_quantiles

RARE = 0.005  # of the rows; a rarer form is an exception
FORM_WEIGHT = 0.7  # an odd form adds this much of its own rarity to a score
OFF_STEP = 0.02  # of a step
OUT_OF_ORDER = 0.01  # of the rows may break an order of dates
FEWEST_ORDERED = 100  # fewer rows may keep an order by chance


class Forms(NamedTuple):
    """But for `orders`, each array has shape (n_numbers, 1). A bonus is 0 where the form is common."""

    negative: np.ndarray  # the bonus for a negative number
    zero: np.ndarray
    off_step: np.ndarray
    origin: np.ndarray  # most values are this plus a whole number of steps
    step: np.ndarray
    orders: np.ndarray  # (n_orders, 2) pairs of date columns, the earlier first

    def is_off_step(self, numbers: np.ndarray) -> np.ndarray:
        return _is_off_step(numbers, self.origin, self.step)

    def bonuses(self, numbers: np.ndarray) -> np.ndarray:
        by_sign = (numbers < 0) * self.negative + (numbers == 0) * self.zero
        bonuses = np.maximum(by_sign, self.is_off_step(numbers) * self.off_step)
        for earlier, later in self.orders:
            bonuses[later, numbers[later] < numbers[earlier]] = CERTAIN
        return bonuses


def snap(numbers: np.ndarray, origin: np.ndarray, step: np.ndarray) -> np.ndarray:
    """The nearest whole steps."""
    with np.errstate(over="ignore"):
        return origin + ((numbers - origin) / step).round() * step


def _is_off_step(numbers: np.ndarray, origin: np.ndarray, step: np.ndarray) -> np.ndarray:
    return np.abs(numbers - snap(numbers, origin, step)) > OFF_STEP * step


def _count(is_so: np.ndarray) -> np.ndarray:
    return is_so.sum(axis=1, keepdims=True)


def learn_forms(numbers: np.ndarray, ladder: np.ndarray, is_date: np.ndarray) -> Forms:
    """From a sample of shape (n_numbers, n_rows)."""
    n_present = _count(~np.isnan(numbers))

    def bonus(n_odd: np.ndarray) -> np.ndarray:
        share = (n_odd + 1) / (n_present + 1)
        return np.where(share < RARE, -FORM_WEIGHT * np.log10(share), 0)

    negative = bonus(_count(numbers < 0))
    lowest, low = column_quantiles(ladder, 0.01, 0.03)
    stays_above_zero = (negative > 0) & (2 * lowest > low)  # values that run down to zero may reach it
    zero = bonus(_count(numbers == 0)) * stays_above_zero

    origin, step = np.reshape([_origin_and_step(column) for column in numbers], (-1, 2)).T[..., None]
    n_off_step = _count(_is_off_step(numbers, origin, step))
    # Rain that is nearly always 0 has few values off any step. Later dates are moved by no whole steps.
    has_steps = (10 * n_off_step < _count(np.abs(numbers - origin) > 0)) & ~is_date[:, None]
    return Forms(negative, zero, bonus(n_off_step) * has_steps, origin, step, _orders(numbers, is_date))


def _origin_and_step(column: np.ndarray) -> tuple[float, float]:
    """The commonest value, and the step between neighbouring values."""
    distinct, counts = np.unique(column[~np.isnan(column)], return_counts=True)
    if len(distinct) < 2:
        return 0.0, 1.0
    # Errors lie between the steps, and rare values skip some: trust the shorter gaps between common values.
    steps = np.diff(distinct)
    votes = np.repeat(steps, np.minimum(counts[1:], counts[:-1]))
    rough = np.partition(votes, len(votes) // 4)[len(votes) // 4]
    step = steps[np.abs(steps - rough) <= OFF_STEP * rough].mean()
    return distinct[counts.argmax()], step


def _orders(numbers: np.ndarray, is_date: np.ndarray) -> np.ndarray:
    orders = []
    for earlier, later in permutations(np.flatnonzero(is_date), 2):
        n_kept = np.count_nonzero(numbers[earlier] <= numbers[later])
        n_broken = np.count_nonzero(numbers[earlier] > numbers[later])
        if n_kept >= FEWEST_ORDERED and n_broken <= OUT_OF_ORDER * n_kept:
            orders.append((earlier, later))
    return np.array(orders, np.int64).reshape(-1, 2)
