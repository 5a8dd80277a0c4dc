"""One wrong value makes its neighbours miss too. Blame the value without which the row is regular."""

import numpy as np

from .model import Model, Verdict
from .tails import DIGITS, IN_RANGE

N_CANDIDATES = 5
MOST_BLAMED = 4  # values in one row
JUST_BELOW = 0.999


def assign_blame(
    model: Model, values: np.ndarray, verdict: Verdict, cutoff: float
) -> tuple[np.ndarray, np.ndarray]:
    """The scores of flagged rows' values, and the rows without the blamed ones; each (n_features, n_rows).

    The blamed value gets its row's score. The others are scored anew without it, and may be blamed in turn.
    """
    sound = values.copy()
    scores = verdict.scores.copy()
    is_blamed = np.zeros(values.shape, bool)
    rows = np.arange(values.shape[1])
    for turn in range(MOST_BLAMED):
        worst = np.where(is_blamed, 0, scores)[:, rows].max(axis=0)
        is_flagged = worst.round(DIGITS) > cutoff
        if not is_flagged.any():
            break
        rows = rows[is_flagged]
        worst = worst[is_flagged]
        verdict = Verdict(*(part[..., is_flagged] for part in verdict))
        columns, sound[:, rows], verdict = _blame_one(
            model, sound[:, rows], verdict, is_blamed[:, rows], cutoff
        )
        ceiling = JUST_BELOW * (worst if turn + 1 < MOST_BLAMED else cutoff)
        scores[:, rows] = np.where(is_blamed[:, rows], scores[:, rows], np.minimum(verdict.scores, ceiling))
        scores[columns, rows] = worst
        is_blamed[columns, rows] = True
    return scores, sound


def _blame_one(
    model: Model, values: np.ndarray, verdict: Verdict, is_blamed: np.ndarray, cutoff: float
) -> tuple[np.ndarray, np.ndarray, Verdict]:
    """For each row: the column whose absence leaves least to explain, the row without it, and its verdict."""
    rows = np.arange(values.shape[1])
    alone = model.scores_alone(values)
    stand_ins = np.full(values.shape, np.nan)
    stand_ins[~model.is_number] = model.likeliest_categories(values)
    stand_ins[stand_ins == values] = np.nan
    # A wrong category may show only in the numbers that follow from it. Its repair must then mend the row.
    is_doubted = ~np.isnan(stand_ins + values)
    is_off = ~is_blamed & (verdict.scores > min(IN_RANGE, JUST_BELOW * cutoff))
    is_open = is_off | is_doubted & ~is_blamed
    # Wrong values may agree with each other, as three zeros do. Those that are odd alone go first.
    is_plain = is_open & (np.minimum(alone, verdict.scores) > cutoff)
    is_open = np.where(is_plain.any(axis=0), is_plain, is_open)
    suspicion = verdict.scores + alone + is_doubted * (verdict.scores.max(axis=0) - 1)
    by_suspicion = np.argsort(np.where(is_open, -suspicion.round(DIGITS), np.inf), axis=0, kind="stable")
    ranks = by_suspicion.argsort(axis=0)

    columns, owners = np.nonzero(is_open & (ranks < N_CANDIDATES))
    tries = np.arange(len(owners))
    trials = values[:, owners]
    trials[columns, tries] = stand_ins[columns, owners]
    after = model.judge(trials)
    left = after.scores.sum(axis=0) - alone[columns, owners]
    is_unproven = ~is_off[columns, owners] & (after.scores.max(axis=0) > cutoff)
    order = np.lexsort([left.round(DIGITS), is_unproven, owners])
    best = order[np.searchsorted(owners[order], rows)]
    return columns[best], trials[:, best], Verdict(*(part[..., best] for part in after))
