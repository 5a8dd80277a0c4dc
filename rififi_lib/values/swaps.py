"""Two values that changed places."""

import numpy as np

from .model import Model

N_PARTNERS = 3
PARTNER_GAIN = (
    1.0  # the swap must lower the partner's own score by this, and leave as much room to the cut-off
)


def find_swaps(
    model: Model,
    values: np.ndarray,
    scores: np.ndarray,
    columns: np.ndarray,
    kinds: np.ndarray,
    cutoff: float,
) -> np.ndarray:
    """For one suspect column of each row, another with which a swap makes the row regular, or -1."""
    rows = np.arange(len(columns))
    is_alike = (kinds[:, None] == kinds[columns]) & ~np.isnan(values)
    is_alike &= np.isin(kinds[columns], ["number", "duration"])  # dates that changed places are out of order
    is_alike[columns, rows] = False
    partners = np.argsort(np.where(is_alike, -scores.round(6), np.inf), axis=0, kind="stable")[:N_PARTNERS]
    tries = np.arange(len(partners))[:, None]
    trials = np.repeat(values[:, None], len(partners), axis=1)
    trials[columns, tries, rows] = np.where(is_alike[partners, rows], values[partners, rows], np.nan)
    trials[partners, tries, rows] = np.where(is_alike[partners, rows], values[columns, rows], np.nan)
    after = model.judge(trials.reshape(len(values), -1)).scores.reshape(trials.shape)
    helps_partner = after[partners, tries, rows] < scores[partners, rows] - PARTNER_GAIN
    left = np.where(is_alike[partners, rows] & helps_partner, after.max(axis=0), np.inf)
    return np.where(left.min(axis=0) < cutoff - PARTNER_GAIN, partners[left.argmin(axis=0), rows], -1)
