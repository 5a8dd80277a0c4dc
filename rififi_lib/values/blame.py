"""One wrong value makes its neighbours miss too. Blame the value without which the row is regular."""

import numpy as np

from .model import Model, Verdict
from .tails import DIGITS

N_CANDIDATES = 4
MOST_BLAMED = 4  # values in one row
JUST_BELOW = 0.999
HEAD_START = 0.2  # of a candidate's own score; it decides where two are as good


def assign_blame(
    model: Model, values: np.ndarray, verdict: Verdict, cutoff: float
) -> tuple[np.ndarray, np.ndarray]:
    """The scores of flagged rows' values, and the rows without the blamed ones; each (n_features, n_rows).

    The blamed value gets its row's score. The others are scored anew without it, and may be blamed in turn.
    """
    values = values.copy()
    scores = verdict.scores.copy()
    is_open = ~np.isnan(values)
    rows = np.arange(values.shape[1])
    for turn in range(MOST_BLAMED):
        worst = np.where(is_open[:, rows], scores[:, rows], 0).max(axis=0)
        is_flagged = worst.round(DIGITS) > cutoff
        if not is_flagged.any():
            break
        rows, worst = rows[is_flagged], worst[is_flagged]
        verdict = Verdict(*(part[..., is_flagged] for part in verdict))
        columns, values[:, rows], verdict = _blame_one(
            model, values[:, rows], verdict, is_open[:, rows], cutoff
        )
        ceiling = JUST_BELOW * (worst if turn + 1 < MOST_BLAMED else cutoff)
        scores[:, rows] = np.where(is_open[:, rows], np.minimum(verdict.scores, ceiling), scores[:, rows])
        scores[columns, rows] = worst
        is_open[columns, rows] = False
    return scores, values


def _blame_one(
    model: Model, values: np.ndarray, verdict: Verdict, is_open: np.ndarray, cutoff: float
) -> tuple[np.ndarray, np.ndarray, Verdict]:
    """For each row: the column whose absence leaves least to explain, the row without it, and its verdict."""
    rows = np.arange(values.shape[1])
    # Wrong values may agree with each other, as three zeros do. Those that are odd alone go first.
    is_plain = is_open & (np.minimum(verdict.alone, verdict.scores) > cutoff)
    is_open = np.where(is_plain.any(axis=0), is_plain, is_open)
    stand_ins = np.full(values.shape, np.nan)
    stand_ins[~model.is_number] = model.likeliest_categories(values)
    # A wrong category may show only in the numbers that follow from it.
    is_doubted = ~model.is_number[:, None] & (stand_ins != values)
    suspicion = verdict.scores + verdict.alone + is_doubted * verdict.scores.max(axis=0)
    candidates = np.argsort(np.where(is_open, -suspicion.round(DIGITS), np.inf), axis=0, kind="stable")[
        :N_CANDIDATES
    ]

    trials = np.repeat(values[:, None], len(candidates), axis=1)
    trials[candidates, np.arange(len(candidates))[:, None], rows] = stand_ins[candidates, rows]
    trials = trials.reshape(len(values), -1)
    after = model.judge(trials)
    left = (after.scores + after.alone).sum(axis=0).reshape(candidates.shape)
    left -= HEAD_START * verdict.scores[candidates, rows]
    best = np.where(is_open[candidates, rows], left.round(DIGITS), np.inf).argmin(axis=0)
    chosen = best * len(rows) + rows
    return candidates[best, rows], trials[:, chosen], Verdict(*(part[..., chosen] for part in after))
