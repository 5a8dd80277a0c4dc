"""How the reproductions run RIFIFI, and which rows a slow forest scores."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..baselines import DETECTORS

SEEDS = range(10)
DEFAULTS: dict[str, Any] = {"margin": 0.05, "density_threshold": 0.5}  # the paper's α and η
SUBSAMPLE_ROWS = 256
MOST_SCORED = {0: 3000, 1: 3000}  # enough rows to tell an AUC, which does not depend on the labels' ratio


def classic_depth(n_rows: int) -> int:
    """⌈log₂Ψ⌉, the classic forest's depth limit. The paper states none of its own."""
    return math.ceil(math.log2(min(n_rows, SUBSAMPLE_ROWS)))


def published_scores(X: np.ndarray, seed: int, **settings: float) -> np.ndarray:
    """Fit RIFIFI as published on `X`, and score the same rows."""
    return DETECTORS["RIFIFI"].scores(X, seed, **{"max_depth": classic_depth(len(X)), **settings})


def draw_rows(y: np.ndarray, seed: int, most: Mapping[int, int]) -> np.ndarray:
    """The positions of random rows, up to a given number for each label."""
    order = np.random.default_rng(seed).permutation(len(y))
    return np.concatenate([order[y[order] == label][:count] for label, count in most.items()])
