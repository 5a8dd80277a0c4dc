"""The rule by which a published result counts as reproduced. It was fixed before any run."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

AUC_TOLERANCE = 0.02
PERCENT_TOLERANCE = 5.0
COUNT_SHARE = 0.15
VERDICTS = ("reproduced", "inconclusive", "differs")


class Claim(NamedTuple):
    """One line of the scorecard."""

    item: str  # "Table 3", "Fig. 2" or "Headline"
    claim: str
    published: str
    ours: str
    verdict: str  # one of VERDICTS, or on stand-in data "same direction" or "opposite"
    notebook: str  # its number

    @classmethod
    def of_table(cls, item: str, claim: str, verdicts: ArrayLike, noun: str, notebook: str) -> "Claim":
        """The line of a table, from the verdicts on its cells."""
        return cls(item, claim, f"{np.size(verdicts)} {noun}", tally(verdicts), worst(verdicts), notebook)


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
