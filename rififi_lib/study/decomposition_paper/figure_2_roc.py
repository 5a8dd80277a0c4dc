"""Fig. 2: ROC curves for each K."""

import numpy as np
from sklearn.metrics import roc_curve

from ..datasets import load
from ..experiments import experiment
from ..results import Results
from .protocol import GROUP_COUNTS, decompose

# The paper does not name the data set of panel (c).
ROC_PANELS = [("IForest", "waveform"), ("COPOD", "optdigits"), ("LOF", "pendigits"), ("PCA", "letter")]


@experiment(
    "22",
    dataset=[dataset for _, dataset in ROC_PANELS],
    method=[method for method, _ in ROC_PANELS],
    n_clusters=GROUP_COUNTS,
    seed=0,
    only=lambda cell: (cell["method"], cell["dataset"]) in ROC_PANELS,
)
def decomposed_roc(dataset: str, method: str, n_clusters: int, seed: int) -> Results:
    data = load(dataset)
    scores = decompose(data.X, method, n_clusters, seed).training_scores_
    false_rates, true_rates, _ = roc_curve(data.y, scores)
    grid = np.linspace(0, 1, 51) ** 2  # finest where the curves rise fastest
    return [{"fpr": rate, "tpr": np.interp(rate, false_rates, true_rates)} for rate in grid]
