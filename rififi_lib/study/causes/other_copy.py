"""How much it matters that our copy of arrhythmia has more rows than the RIFIFI paper's."""

import numpy as np
from sklearn.metrics import roc_auc_score

from ..datasets import load
from ..detection.protocol import published_scores
from ..experiments import experiment
from ..results import Results

N_ANOMALIES = 57  # as in the paper's Table 2
N_REGULAR = 363


@experiment("23", dataset="arrhythmia", method="RIFIFI", seed=range(100))
def smaller_copy_auc(dataset: str, method: str, seed: int) -> Results:
    """On random rows of our copy, as many of each kind as the paper had."""
    data = load(dataset)
    order = np.random.default_rng(seed).permutation(len(data.y))
    is_anomaly = data.y[order] == 1
    rows = np.concatenate([order[is_anomaly][:N_ANOMALIES], order[~is_anomaly][:N_REGULAR]])
    return {"auc": roc_auc_score(data.y[rows], published_scores(data.X[rows], seed))}
