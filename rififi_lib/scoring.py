"""From leaf sizes to scores, and from scores to the cut-off above which a row is an anomaly."""

from numbers import Real
from typing import Any

import numpy as np


def score_from_leaf_sizes(total_sizes: np.ndarray, n_trees: int, n_samples: int) -> np.ndarray:
    """The mean over trees of 1 − (n − 1)/Ψ, from the sum of n, which is a whole number and so exact."""
    return (n_trees * (n_samples + 1) - total_sizes) / (n_trees * n_samples)


def check_contamination(contamination: Any) -> None:
    is_share = isinstance(contamination, Real) and 0 < float(contamination) <= 0.5
    if not (is_share or (isinstance(contamination, str) and contamination == "auto")):
        raise ValueError(f'contamination must be "auto" or a share in (0, 0.5]; got {contamination!r}.')


def automatic_cutoff(scores: np.ndarray, n_rows: int) -> float:
    """A cut-off for RIFIFI, from a sample of the scores of a table of `n_rows` rows.

    A row's company, 1 − score, is the share of a subsample in its leaves. It is flagged if its company is far
    below the median row's, which finds many anomalies, or well below the 5th percentile, which finds a few.
    """
    low, median = np.quantile(1 - scores, [0.05, 0.5])
    trust = min(1, n_rows / 1000)  # in a small table, chance gaps isolate regular rows in every tree
    return float(1 - max(trust * median / 20, low / 5))


def cutoff_for_share(scores: np.ndarray, share: float) -> float:
    """Flags as near to `share` of the rows as ties allow.

    Equal scores get equal labels. The rows with the top score are always flagged, unless they are more than
    half of all rows: then nothing stands clear, and nothing is flagged.
    """
    distinct, counts = np.unique(scores, return_counts=True)
    if 2 * counts[-1] > len(scores):
        return float(distinct[-1])
    n_above = len(scores) - counts.cumsum()[:-1]
    return float(distinct[np.abs(n_above - share * len(scores)).argmin()])
