"""Whether one method beats another across data sets."""

import numpy as np
import pandas as pd
from scipy import stats


def paired_differences(means: pd.DataFrame, ours: str) -> pd.DataFrame:
    """`ours` minus each other column of `means`, which has a row for each data set.

    Gives the mean difference with its 95% t interval, the data sets won and lost, and the p-value of
    Wilcoxon's two-sided signed-rank test.
    """
    others = means.columns.drop(ours)
    return pd.DataFrame([_test((means[ours] - means[other]).dropna().to_numpy()) for other in others], others)


def _test(differences: np.ndarray) -> dict[str, float]:
    n_sets = len(differences)
    mean = differences.mean() if n_sets else np.nan
    half_width = stats.t.ppf(0.975, n_sets - 1) * stats.sem(differences) if n_sets > 1 else np.nan
    return {
        "difference": mean,
        "95% low": mean - half_width,
        "95% high": mean + half_width,
        "wins": (differences > 0).sum(),
        "losses": (differences < 0).sum(),
        "p": stats.wilcoxon(differences).pvalue if differences.any() else np.nan,
    }
