"""Figs. 1 and 2: how often a tree parts a cluster, and how often it isolates an anomaly."""

import numpy as np
from scipy.spatial.distance import pdist, squareform

from ..datasets import load, with_variants
from ..detection import DEFAULTS, SEEDS, classic_depth
from ..experiments import experiment
from ..results import Results
from .draws import FORESTS, is_variant, published_forest


@experiment(
    "10",
    dataset=with_variants("toy"),
    seed=SEEDS,
    **DEFAULTS,
    detectors=FORESTS,
    quick=lambda cell: not is_variant(cell),
)
def toy_trees(dataset: str, seed: int, **settings: float) -> Results:
    data = load(dataset, seed)
    truth = data.clusters[0]
    is_anomaly = data.y == 1
    same_cluster = squareform((truth == truth[:, None]) & ~is_anomaly, checks=False)
    rows = []
    for name, own in [("IF", {"density_threshold": np.inf}), ("RIFIFI", {})]:
        forest = published_forest(seed, max_depth=classic_depth(len(truth)), **settings | own).fit(data.X)
        leaves = forest.apply(data.X)
        scores = forest.anomaly_score(data.X)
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
