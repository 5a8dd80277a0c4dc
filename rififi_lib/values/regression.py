"""Least squares for all columns at once: what categories imply, then what the other numbers add."""

from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse

from .._jit.threads import kernel

GROUP_RIDGE = 1  # over a level's rows: a rare one's effect is drawn towards none, and a common one's is exact
LEAST_RIDGE = 1e-6
FARTHEST_FITTED = 1e3  # in standard deviations; keeps the covariance invertible


def indicators(levels: np.ndarray, n_levels: int) -> sparse.csr_array:
    """Levels of shape (n_columns, n_rows), one-hot: shape (n_rows, n_levels)."""
    starts = np.arange(0, levels.size + 1, len(levels))
    return sparse.csr_array((np.ones(levels.size), levels.T.ravel(), starts), (levels.shape[1], n_levels))


def solve_groups(together: np.ndarray, sums: np.ndarray) -> np.ndarray:
    """Each level's effect on some values, from their sums by level. Level 0 holds every row."""
    ridged = together + np.diag(GROUP_RIDGE / np.maximum(together[0], 1))
    return linalg.cho_solve(linalg.cho_factor(ridged, overwrite_a=True, check_finite=False), sums)


class Relations(NamedTuple):
    """In each view, the numbers are their categories' effects plus a Gaussian remainder."""

    effects: np.ndarray  # (n_levels, 3 * n_numbers)
    precision: np.ndarray  # (3, n_numbers, n_numbers) the inverse covariance of the remainders
    means: np.ndarray  # (3, n_numbers, 1) with the categories ignored
    pooled_precision: np.ndarray  # likewise

    def remainders(self, seen: np.ndarray, groups: sparse.csr_array) -> np.ndarray:
        return seen - (groups @ self.effects).T.reshape(seen.shape)

    def misses(
        self, seen: np.ndarray, remainders: np.ndarray, gaps: np.ndarray, strangers: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each value less its prediction from the rest of its row, and the variance that ignorance adds.

        The rows `strangers` have a level that was never fitted, and are predicted from their numbers alone.
        """
        misses, added = _misses(self.precision, remainders, gaps)
        if len(strangers):
            pooled = _misses(self.pooled_precision, seen[..., strangers] - self.means, gaps[..., strangers])
            lost = 1 / _diagonal(self.pooled_precision) - 1 / _diagonal(self.precision)
            misses[..., strangers] = pooled[0]
            added[..., strangers] = pooled[1] + np.maximum(lost, 0)
        return misses, added


def _diagonal(precision: np.ndarray) -> np.ndarray:
    return np.diagonal(precision, axis1=1, axis2=2)[..., None]


def _misses(precision: np.ndarray, remainders: np.ndarray, gaps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A row of the precision, over its diagonal, turns the remainders into one column's miss."""
    misses = precision / _diagonal(precision) @ remainders
    added = np.zeros(misses.shape)
    for view in np.flatnonzero(gaps.any(axis=(1, 2))):
        _forget_gaps(precision[view], np.ascontiguousarray(gaps[view]), misses[view], added[view])
    return misses, added


@kernel
def _forget_gaps(precision: np.ndarray, gaps: np.ndarray, misses: np.ndarray, added: np.ndarray) -> None:
    """Turn misses into those of a model without the columns that a row lacks, by Gaussian elimination."""
    n_columns, n_rows = gaps.shape
    lacking = np.empty(n_columns, np.int64)
    pivots = np.empty((n_columns, n_columns))
    pull = np.empty(n_columns)
    diagonal = np.empty(n_columns)
    for row in range(n_rows):
        n_lacking = 0
        for column in range(n_columns):
            lacking[n_lacking] = column
            n_lacking += gaps[column, row]
        if not n_lacking:
            continue
        for column in range(n_columns):
            diagonal[column] = precision[column, column]
            pull[column] = misses[column, row] * diagonal[column]
        for step in range(n_lacking):
            gap = lacking[step]
            for column in range(n_columns):
                pivots[step, column] = precision[gap, column]
            for earlier in range(step):
                factor = pivots[earlier, gap] / pivots[earlier, lacking[earlier]]
                for column in range(n_columns):
                    pivots[step, column] -= factor * pivots[earlier, column]
            inverse = 1 / pivots[step, gap]
            misses[gap, row] = pull[gap] * inverse
            for column in range(n_columns):
                pull[column] -= pivots[step, column] * misses[gap, row]
                diagonal[column] -= pivots[step, column] ** 2 * inverse
        for step in range(n_lacking - 1, -1, -1):  # back-substitution gives the gaps' own predictions
            gap = lacking[step]
            for later in range(step + 1, n_lacking):
                other = lacking[later]
                misses[gap, row] -= pivots[step, other] / pivots[step, gap] * misses[other, row]
        for column in range(n_columns):
            if not gaps[column, row]:
                misses[column, row] = pull[column] / diagonal[column]
                added[column, row] = 1 / diagonal[column] - 1 / precision[column, column]


def learn_relations(
    seen: np.ndarray, groups: sparse.csr_array, together: np.ndarray, kept: np.ndarray
) -> Relations:
    """Fit the `kept` rows, in which `together` counts each pair of levels."""
    _, n_numbers, n_rows = seen.shape
    fitted = seen.clip(-FARTHEST_FITTED, FARTHEST_FITTED)
    fitted *= kept
    sums = groups.T @ fitted.reshape(-1, n_rows).T
    effects = solve_groups(together, sums)
    by_view = (len(together), 3, n_numbers)
    explained = sums.reshape(by_view).transpose(1, 2, 0) @ effects.reshape(by_view).transpose(1, 0, 2)
    products = fitted @ fitted.mT
    n_kept = kept.sum()
    means = sums[0].reshape(3, n_numbers, 1) / n_kept
    by_chance = (n_numbers / n_rows) ** 2  # wide tables have relations that mean nothing
    ridge = (LEAST_RIDGE + by_chance) * np.eye(n_numbers)
    precision = np.linalg.inv((products - explained) / n_kept + ridge)
    return Relations(effects, precision, means, np.linalg.inv(products / n_kept - means @ means.mT + ridge))
