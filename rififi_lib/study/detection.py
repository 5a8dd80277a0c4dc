"""The RIFIFI paper's experiments on detection: Tables 2 to 5, and Fig. 4."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import minmax_scale

from .baselines import DETECTORS, compared_in
from .datasets import load, suite
from .experiments import experiment
from .results import Results

SEEDS = range(10)


@experiment("01", dataset=suite("rififi"))
def dataset_size(dataset: str) -> Results:
    data = load(dataset)
    return {"n_features": data.X.shape[1], "n_rows": len(data.X), "n_anomalies": data.y.sum()}


@experiment(
    "11", dataset=suite("rififi"), method=[m for m in compared_in("rififi") if m != "RIFIFI"], seed=SEEDS
)
def baseline_auc(dataset: str, method: str, seed: int) -> Results:
    data = load(dataset)
    return {"auc": roc_auc_score(data.y, DETECTORS[method].scores(data.X, seed))}


@experiment(
    "11",
    dataset=suite("rififi"),
    method="RIFIFI",
    margin=[0.025, 0.05, 0.075],
    density_threshold=[0.5, 1.0],
    seed=SEEDS,
)
def rififi_auc(dataset: str, method: str, margin: float, density_threshold: float, seed: int) -> Results:
    data = load(dataset)
    scores = DETECTORS[method].scores(data.X, seed, margin=margin, density_threshold=density_threshold)
    return {"auc": roc_auc_score(data.y, scores)}


FCF_VARIANTS: dict[str, dict[str, Any]] = {
    "as in Table 3": {},
    "depth 8": {"max_depth": 8},
    "one column a cut": {"ndim": 1},
    "ten tries a cut": {"ntry": 10},
    "averaged gain": {"prob_pick_pooled_gain": 0, "prob_pick_avg_gain": 1},
}


@experiment("11", dataset=suite("rififi"), method="FCF", variant=list(FCF_VARIANTS))
def fcf_variants(dataset: str, method: str, variant: str) -> Results:
    """A search for why FCF differs from the paper, with one seed and at most 20,000 evenly spaced rows."""
    data = load(dataset)
    rows = slice(None, None, -(-len(data.X) // 20_000))
    return {
        "auc": roc_auc_score(data.y[rows], DETECTORS[method].scores(data.X[rows], 0, **FCF_VARIANTS[variant]))
    }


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


@experiment("12", dataset="wood", method="RIFIFI", margin=0.05, density_threshold=0.5, seed=range(1000))
def rififi_top_rows(dataset: str, method: str, seed: int, **settings: float) -> Results:
    return _top_rows(DETECTORS[method].scores(load(dataset).X, seed, **settings))


def _top_rows(scores: np.ndarray) -> Results:
    """The ten most anomalous rows, counted from 1 as in the paper. Of equal scores, the earlier row leads."""
    return {"top": " ".join(map(str, np.argsort(-scores, kind="stable")[:10] + 1))}


def as_ranks(runs: pd.DataFrame) -> np.ndarray:
    """The top rows of each run, of shape (n_runs, 10)."""
    return np.array([top.split() for top in runs["top"]], dtype=int)


@experiment("12", dataset="local_anomalies", method=["IF", "RIFIFI"], seed=SEEDS)
def local_anomaly_scores(dataset: str, method: str, seed: int) -> Results:
    """The mean min-max scaled score of each kind of row. The last two anomalies are the global ones."""
    data = load(dataset, seed)
    scores = minmax_scale(DETECTORS[method].scores(data.X, seed))
    regular, anomalies = scores[data.y == 0], scores[data.y == 1]
    return {
        "regular": regular.mean(),
        "local": anomalies[:-2].mean(),
        "global": anomalies[-2:].mean(),
        "auc": roc_auc_score(data.y, scores),
    }
