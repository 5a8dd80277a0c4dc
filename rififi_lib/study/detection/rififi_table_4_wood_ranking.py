"""Table 4: the rows of the wood data that each detector ranks first."""

import numpy as np
import pandas as pd

from ..baselines import DETECTORS
from ..datasets import load
from ..experiments import experiment
from ..results import Results
from .protocol import DEFAULTS, published_scores


@experiment(
    "12",
    dataset="wood",
    method=["IF", "LOF"],
    seed=range(1000),
    only=lambda cell: cell["method"] == "IF" or cell["seed"] == 0,
    quick=lambda cell: cell["seed"] < 10,
)
def baseline_top_rows(dataset: str, method: str, seed: int) -> Results:
    settings = {"n_neighbors": 10} if method == "LOF" else {}  # the default, 20, is all of wood
    return _top_rows(DETECTORS[method].scores(load(dataset).X, seed, **settings))


@experiment(
    "12",
    dataset="wood",
    method="RIFIFI",
    **DEFAULTS,
    seed=range(1000),
    quick=lambda cell: cell["seed"] < 100,
)
def rififi_top_rows(dataset: str, method: str, seed: int, **settings: float) -> Results:
    return _top_rows(published_scores(load(dataset).X, seed, **settings))


def _top_rows(scores: np.ndarray) -> Results:
    """The ten most anomalous rows, counted from 1 as in the paper. Of equal scores, the earlier row leads."""
    return {"top": " ".join(map(str, np.argsort(-scores, kind="stable")[:10] + 1))}


def as_ranks(runs: pd.DataFrame) -> np.ndarray:
    """The top rows of each run, of shape (n_runs, 10)."""
    return np.array([top.split() for top in runs["top"]], dtype=int)
