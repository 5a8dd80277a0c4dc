"""How the reproductions run RIFIFI, and which rows a slow forest scores."""

import math

import numpy as np

from ..baselines import DETECTORS

SEEDS = range(10)
SUBSAMPLE_ROWS = 256
MOST_SCORED = 3000  # of the regular rows, and of the anomalies: an AUC does not depend on their ratio


def classic_depth(n_rows: int) -> int:
    """⌈log₂Ψ⌉, the classic forest's depth limit. The paper states none of its own."""
    return math.ceil(math.log2(min(n_rows, SUBSAMPLE_ROWS)))


def published_scores(X: np.ndarray, seed: int, **settings: float) -> np.ndarray:
    """Fit RIFIFI as published on `X`, and score the same rows."""
    return DETECTORS["RIFIFI"].scores(X, seed, **{"max_depth": classic_depth(len(X)), **settings})


def rows_to_score(y: np.ndarray, seed: int) -> np.ndarray:
    """The positions of enough rows to tell an AUC."""
    order = np.random.default_rng(seed).permutation(len(y))
    return np.concatenate([order[y[order] == label][:MOST_SCORED] for label in (0, 1)])
