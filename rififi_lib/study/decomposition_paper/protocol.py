"""The method as its authors ran it, and what is measured of one run."""

import warnings

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import roc_auc_score

from ...decomposition import DecomposedDetector
from ..baselines import DETECTORS
from ..datasets import Dataset
from ..results import Row

SEEDS = range(20)
FEWER_SEEDS = range(5)
GROUP_COUNTS = range(1, 6)
KMEANS_STARTS = 10  # the authors take scikit-learn's default, which was ten until its version 1.4
# The authors call `predict` on the training rows. Only these two then answer otherwise than when fitted.
OWN_NEIGHBOURS = ("kNN", "LOF")


def decompose(
    X: np.ndarray, method: str, n_clusters: int, seed: int, starts: int = KMEANS_STARTS
) -> DecomposedDetector:
    """The method fitted to `X`, with a detector of `DETECTORS`."""
    model = DecomposedDetector(
        DETECTORS[method].build(seed),
        partitioner=KMeans(n_clusters, n_init=starts),
        combine="minmax",
        random_state=seed,
        n_jobs=1,
    )
    with warnings.catch_warnings():  # a pixel that is blank in a whole group of optdigits is no fault
        warnings.filterwarnings("ignore", "Weighted PCA dropped|Precision loss")
        return model.fit(X)


def flagged_rows(model: DecomposedDetector, method: str, X: np.ndarray) -> np.ndarray:
    """Which of the fitted rows `X` the authors would call outliers."""
    return model.predict(X) == -1 if method in OWN_NEIGHBOURS else model.training_outliers_


def measure(data: Dataset, method: str, n_clusters: int, seed: int) -> Row:
    """One run's figures. AUC, precision and recall are in percent, as in the paper."""
    model = decompose(data.X, method, n_clusters, seed)
    found = data.y[flagged_rows(model, method, data.X)]
    return {
        "auc": 100 * roc_auc_score(data.y, model.training_scores_),
        "auc_threshold": 100 * roc_auc_score(data.y, model.combined_scores("threshold")),
        "precision": 100 * found.sum() / max(1, len(found)),
        "recall": 100 * found.sum() / data.y.sum(),
        "true_positives": found.sum(),
        **count_outlier_clusters(model, data.y),
        "crowding": 100 * _crowding(model.groups_, data.y),
    }


def count_outlier_clusters(model: DecomposedDetector, y: np.ndarray) -> Row:
    clustered = y[np.isin(model.groups_, model.outlier_clusters_)]
    return {"outlier_cluster_rows": len(clustered), "outlier_cluster_hits": clustered.sum()}


def _crowding(groups: np.ndarray, y: np.ndarray) -> float:
    """The share of outliers in the average outlier's own group."""
    of_outliers = groups[y == 1]
    return np.mean(np.bincount(groups, y)[of_outliers] / np.bincount(groups)[of_outliers])
