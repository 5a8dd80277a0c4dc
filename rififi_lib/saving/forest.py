"""A saved `RIFIFI`."""

from typing import Any

import numpy as np

from ..forest import RIFIFI
from ..trees.layout import Fences, Trees
from .checks import check_trees, expect, require
from .columns import check_calendar

CLASSES = (RIFIFI, Trees, Fences)
MIGRATIONS: dict[str, Any] = {}


def check(model: RIFIFI, n_features: int) -> None:
    if model.dates_ is not None:
        check_calendar(model.dates_, n_features)
    n_trees = check_trees(model.trees_, n_features)
    expect(model.fences_, "low high", np.float64, (n_features, n_trees))
    expect(model.fences_, "inner_low inner_high", np.float64, (n_features,))
    require(model.trees_.size[model.trees_.start[:-1]] == model.max_samples_, "subsample sizes")
