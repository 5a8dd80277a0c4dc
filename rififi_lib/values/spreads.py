"""Some rows are harder to predict than others: a large shop's sales vary more than a kiosk's."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from .regression import solve_groups
from .tails import Tails

FARTHEST_HINT = 4  # in standard deviations; a wrong value must not excuse its neighbours without limit
SPREAD_RIDGE = 0.02  # of the rows
SPREAD_FLOOR = 0.15  # of a usual miss; without it, the logarithm would dwell on misses near zero


class Spreads(NamedTuple):
    """How the size of each column's misses depends on the rest of the row, on a logarithmic scale."""

    effects: np.ndarray  # (n_levels, 3 * n_numbers)
    weights: np.ndarray  # (3 * n_numbers, 2 * n_numbers) 0 for a column's own hints

    def factors(self, centred: np.ndarray, groups: sparse.csr_array) -> np.ndarray:
        logarithms = self.weights @ _hints(centred)
        logarithms += (groups @ self.effects).T
        return np.exp(logarithms, out=logarithms).reshape(3, *centred.shape)


def _hints(centred: np.ndarray) -> np.ndarray:
    """What may tell of a wide miss: how high each number is, and how far from its middle."""
    clipped = centred.clip(-FARTHEST_HINT, FARTHEST_HINT)
    return np.vstack([clipped, np.abs(clipped)])


def learn_spreads(
    centred: np.ndarray, groups: sparse.csr_array, together: np.ndarray, sizes: np.ndarray, tails: Tails
) -> Spreads:
    """Regress the logarithm of each size, which is NaN at a gap, on the other columns."""
    n_numbers, n_rows = centred.shape
    hints = _hints(centred)
    targets = _centred_logarithms(sizes, tails).reshape(-1, n_rows)
    sums = groups.T @ np.vstack([hints, targets]).T
    hint_effects, target_effects = np.hsplit(solve_groups(together, sums), [len(hints)])
    hint_sums = sums[:, : len(hints)].T
    ridge = (SPREAD_RIDGE * n_rows + len(hints)) * np.eye(len(hints))
    inverse = np.linalg.inv(hints @ hints.T - hint_sums @ hint_effects + ridge)
    weights = (targets @ hints.T - (hint_sums @ target_effects).T) @ inverse

    # Dropping a column's own two hints from its regression needs no new inverse, only a 2 x 2 one.
    own = np.tile(np.arange(2 * n_numbers).reshape(2, -1).T, (3, 1))
    corner = inverse[own[:, :, None], own[:, None, :]]
    excess = np.linalg.solve(corner, np.take_along_axis(weights, own, axis=1)[..., None])
    weights -= (excess * inverse[own]).sum(axis=1)
    return Spreads(target_effects - hint_effects @ weights.T, weights)


def _centred_logarithms(sizes: np.ndarray, tails: Tails) -> np.ndarray:
    gaps = np.isnan(sizes)
    logarithms = np.log(sizes + SPREAD_FLOOR * tails.usual)
    logarithms[gaps] = 0
    logarithms -= logarithms.sum(axis=2, keepdims=True) / np.maximum((~gaps).sum(axis=2, keepdims=True), 1)
    logarithms[gaps] = 0
    return logarithms
