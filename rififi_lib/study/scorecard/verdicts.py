"""The rule by which a published result counts as reproduced."""

from collections.abc import Collection

import numpy as np
from numpy.typing import ArrayLike

AUC_TOLERANCE = 0.02
PERCENT_TOLERANCE = 5.0
COUNT_SHARE = 0.15
VERDICTS = ("reproduced", "inconclusive", "differs")

RULE = {
    "reproduced": f"Our mean is within tolerance: {AUC_TOLERANCE} for an AUC, {PERCENT_TOLERANCE:g} points "
    f"for another percentage, {COUNT_SHARE:.0%} for a count. Of a ranking or a figure, what the paper says "
    "holds for most seeds",
    "inconclusive": "Not that close, but the published value lies within the range of our seeds",
    "differs": "Neither. A table takes the verdict of its worst cell",
    "same direction": "The data were never published. On every one of our stand-ins, the paper's comparison "
    "holds in most of ten draws",
    "depends on the stand-in": "It holds on some stand-ins, and not on others",
    "opposite": "It holds on none",
}


def judge(published: float | None, ours: ArrayLike, tolerance: float) -> str:
    """The verdict on one published number, given ours for each seed."""
    if published is None:
        return "not published"
    ours = np.asarray(ours, dtype=float)
    if round(abs(ours.mean() - published), 9) <= tolerance:
        return "reproduced"
    return "inconclusive" if ours.min() <= published <= ours.max() else "differs"


def worst(verdicts: ArrayLike) -> str:
    """The verdict on a table: that of its worst cell, of those that were published."""
    return max(set(np.ravel(verdicts).tolist()) & set(VERDICTS), key=VERDICTS.index)


def tally(verdicts: ArrayLike) -> str:
    """Verdicts counted in words: "11 reproduced, 2 differs"."""
    found = np.ravel(verdicts).tolist()
    return ", ".join(f"{found.count(verdict)} {verdict}" for verdict in VERDICTS if verdict in found)


def for_most_seeds(holds: ArrayLike, stand_in: bool = False) -> str:
    """The verdict on a statement about a ranking or a figure, given whether it holds for each seed."""
    if np.mean(np.asarray(holds, dtype=bool)) > 0.5:
        return "same direction" if stand_in else "reproduced"
    return "opposite" if stand_in else "differs"


def over_stand_ins(holds: Collection[bool]) -> str:
    """The verdict on a comparison, given whether it holds on each stand-in."""
    if all(holds):
        return "same direction"
    return "depends on the stand-in" if any(holds) else "opposite"
