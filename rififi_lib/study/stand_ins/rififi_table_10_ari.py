"""Table 10 and Figs. 8 to 10: clusters from the inseparability index and from Euclidean distance."""

import warnings

import numpy as np
from scipy.cluster.hierarchy import linkage
from sklearn.metrics import adjusted_rand_score

from ...forest import RIFIFI
from ...inseparability import InseparabilityClustering, cut_linkage
from ..datasets import Dataset
from ..experiments import experiment
from ..results import Results
from .draws import FORESTS, GRID, draw, is_needed, published_forest

SCORE_THRESHOLD = 0.9


def partitions(data: Dataset, forest: RIFIFI) -> dict[str, np.ndarray]:
    """Average linkage on the index and on Euclidean distance, with the same rows set aside as anomalies."""
    n_clusters = data.clusters[0].max() + 1
    ours = InseparabilityClustering(n_clusters, forest, SCORE_THRESHOLD).fit_predict(data.X)
    euclidean = ours.copy()
    euclidean[ours >= 0] = cut_linkage(linkage(data.X[ours >= 0], "average"), n_clusters)
    return {"inseparability": ours, "euclidean": euclidean}


@experiment(
    "15",
    **GRID,
    margin=0.05,
    density_threshold=[0.5, 1.0],
    only=is_needed,
    quick=lambda cell: not cell["redrawn"],
    detectors=FORESTS,
    probe=[{"dataset": "D3"}, {"dataset": "D4", "density_threshold": 1.0}],
)
def stand_in_ari(dataset: str, redrawn: int, seed: int, **settings: float) -> Results:
    data = draw(dataset, redrawn, seed)
    truth = data.clusters[0]
    with warnings.catch_warnings():  # thick rods leave few dense leaves, and the ARI will show it
        warnings.filterwarnings("ignore", "The rows fall into")
        found = partitions(data, published_forest(seed, **settings))
    kept = found["inseparability"] >= 0
    return {name: adjusted_rand_score(truth, labels) for name, labels in found.items()} | {
        "false_alarms": np.sum(~kept & (truth >= 0)),
        "kept_only": adjusted_rand_score(truth[kept], found["inseparability"][kept]),
    }
