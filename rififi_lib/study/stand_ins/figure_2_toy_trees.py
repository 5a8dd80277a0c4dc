"""Fig. 2: how often a tree parts a cluster, and how often it isolates an anomaly."""

import numpy as np
from scipy.spatial.distance import pdist, squareform

from ..datasets import load
from ..detection import SEEDS
from ..experiments import experiment
from ..results import Results
from .draws import DEFAULTS, FORESTS, published_forest


@experiment("10", dataset="toy", seed=SEEDS, **DEFAULTS, detectors=FORESTS)
def toy_trees(dataset: str, seed: int, **settings: float) -> Results:
    data, rows = load(dataset, seed), []
    truth, is_anomaly = data.clusters[0], data.y == 1
    same_cluster = squareform((truth == truth[:, None]) & ~is_anomaly, checks=False)
    for name, own in [("IF", {"density_threshold": np.inf}), ("RIFIFI", {})]:
        forest = published_forest(seed, **settings | own).fit(data.X)
        leaves, scores = forest.apply(data.X), forest.anomaly_score(data.X)
        company = (leaves[is_anomaly, None] == leaves).sum(axis=1) - 1
        rows.append(
            {
                "forest": name,
                "parted": 100 * pdist(leaves, "hamming")[same_cluster].mean(),
                "isolated": 100 * np.mean(company == 0),
                "ranked_first": int(scores[is_anomaly].min() > scores[~is_anomaly].max()),
            }
        )
    return rows
