"""The columns that a prediction rests on: the "from quantity and price" of a finding."""

import numpy as np

from .model import Model

MOST_WITNESSES = 3
LEAST_SHARE = 0.1  # of the strongest witness's influence


def strongest(influences: np.ndarray, least: float) -> list[int]:
    """The places of the few largest influences, in the table's order."""
    least = max(least, LEAST_SHARE * influences.max())
    return sorted(
        place for place in np.argsort(-influences)[:MOST_WITNESSES].tolist() if influences[place] > least
    )


def _is_correlated(matrix: np.ndarray, own: int, model: Model) -> np.ndarray:
    """By three standard errors: plainly in a covariance, and with all else held equal in a precision."""
    n_rows = model.categories.together[0, 0]
    return n_rows * matrix[own] ** 2 > 9 * matrix[own, own] * np.diagonal(matrix)


def witnesses_of_number(
    model: Model, covariances: np.ndarray, view: int, column: int, is_absent: np.ndarray
) -> list[int]:
    """The features that move a prediction by a good part of its usual miss, if some are absent."""
    own = int(model.is_number[:column].sum())
    precision = model.relations.precision[view]
    absent = np.flatnonzero(is_absent[model.is_number])
    weights = np.linalg.solve(precision[absent][:, absent], precision[absent])[absent == own][0]

    # Where columns nearly determine each other, unrelated ones get large weights by chance.
    is_related = _is_correlated(covariances[view], own, model) | _is_correlated(precision, own, model)

    # The effects of a town and of its region may cancel, so a level is credited with its rows' whole push.
    together = model.categories.together
    pushes = model.relations.effects.reshape(len(together), 3, -1)[:, view] @ weights
    means = together @ pushes / np.maximum(together[0], 1)
    variances = (means - means[0]) ** 2 * together[0] / together[0, 0]

    influences = np.empty(len(is_absent))
    influences[model.is_number] = is_related * np.abs(weights) * model.own_tails.usual[view, :, 0] / 2
    influences[~model.is_number] = np.sqrt(np.add.reduceat(variances, model.categories.starts[:-1]))
    return strongest(influences * ~is_absent, model.tails.usual[view, own, 0] / 3)
