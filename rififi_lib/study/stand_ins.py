"""The RIFIFI paper's experiments on generated data: Tables 6 to 10, and what its figures are said to show.

The data are stand-ins, so only the direction of a comparison can be checked. Runs with `redrawn` 0 share the
draw that tables and figures show. Runs with `redrawn` 1 have a draw each, and decide the verdicts.
"""

from typing import Any

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import adjusted_rand_score, roc_auc_score
from sklearn.preprocessing import minmax_scale

from ..forest import RIFIFI
from ..inseparability import InseparabilityClustering, cut_linkage
from ..trees.grow import grow_at_random
from ..trees.layout import DEPTH_LIMIT
from ..trees.route import leaf_router
from .baselines import DETECTORS
from .datasets import Dataset, load, suite
from .detection import SEEDS
from .experiments import experiment
from .results import Results, Row

SCORE_THRESHOLD = 0.9
GRID: dict[str, Any] = {"dataset": suite("synthetic"), "redrawn": [0, 1], "seed": SEEDS}
DEFAULTS: dict[str, Any] = {"margin": 0.05, "density_threshold": 0.5}
FORESTS = ("RIFIFI", "IF")


def with_clusters(names: list[str]) -> list[str]:
    """The data sets whose true clusters are known; D1 to D5 if there are none."""
    if unusable := [name for name in names if not load(name).clusters]:
        print(f"No true clusters are known for {', '.join(unusable)}: left out.")
    return [name for name in names if name not in unusable] or suite("synthetic")


def _draw(dataset: str, redrawn: int, seed: int) -> Dataset:
    return load(dataset, seed if redrawn else 0)


def published_forest(seed: int, **settings: float) -> RIFIFI:
    return DETECTORS["RIFIFI"].build(seed, **settings)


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


def measure_leaves(
    X: np.ndarray, seed: int, margin: float = 0.05, density_threshold: float = 0.5, max_depth: int = 8
) -> Row:
    """Means over a forest's leaves of more than one row. A leaf's rows are those of its tree's subsample."""
    trees, subsamples = grow_at_random(
        X,
        100,
        min(256, len(X)),
        float(density_threshold),
        max_depth,
        np.random.default_rng(seed),
        margin=margin,
    )
    leaves = leaf_router(trees, X.shape[1]).find_labels(X)
    nodes = np.take_along_axis(leaves.T, subsamples, axis=1) + trees.start[:-1, None]
    has_company = trees.size[nodes] > 1
    kept, leaf = np.unique(nodes[has_company], return_inverse=True)
    rows, size = X[subsamples[has_company]], trees.size[kept]
    centres = np.column_stack([np.bincount(leaf, column) / size for column in rows.T])
    centres_by_tree = np.split(centres, np.searchsorted(kept, trees.start[1:-1]))
    return {
        "size": size.mean(),
        "depth": trees.depth[kept].mean(),
        "deepest": np.maximum.reduceat(trees.depth, trees.start[:-1]).mean(),
        "depth_limit": 100 * np.mean(trees.kind[kept] == DEPTH_LIMIT),
        "within": np.mean(np.bincount(leaf, np.linalg.norm(rows - centres[leaf], axis=1)) / size),
        "between": pd.Series([pdist(each).mean() for each in centres_by_tree if len(each) > 1]).mean(),
    }


@experiment("14", **GRID, **DEFAULTS)
def leaf_statistics(dataset: str, redrawn: int, seed: int, **settings: float) -> Results:
    X = _draw(dataset, redrawn, seed).X
    variants: dict[str, Any] = {
        "IF": {"density_threshold": np.inf},
        "RIFIFI": {},
        "deeper": {"max_depth": 15},
    }
    return [{"forest": name} | measure_leaves(X, seed, **settings | own) for name, own in variants.items()]


def scaled_pairs(X: np.ndarray, forest: RIFIFI) -> tuple[np.ndarray, np.ndarray]:
    """The inseparability index and the Euclidean distance of every pair of rows, both min-max scaled."""
    return minmax_scale(squareform(forest.fit(X).inseparability(X), checks=False)), minmax_scale(pdist(X))


@experiment("14", **GRID | {"redrawn": 1}, **DEFAULTS, detectors=FORESTS)
def surprising_pairs(dataset: str, redrawn: int, seed: int, **settings: float) -> Results:
    index, distance = scaled_pairs(_draw(dataset, redrawn, seed).X, published_forest(seed, **settings))
    return {
        "near_but_apart": 100 * np.mean((distance < 0.1) & (index < 0.1)),
        "far_but_together": 100 * np.mean((distance > 0.25) & (index > 0.5)),
    }


@experiment(
    "15",
    **GRID,
    **DEFAULTS,
    detectors=FORESTS,
    only=lambda cell: cell["dataset"] != "D5",  # it has no anomalies
    quick=lambda cell: cell["seed"] == 0,
)
def stand_in_auc(dataset: str, redrawn: int, seed: int, **settings: float) -> Results:
    data = _draw(dataset, redrawn, seed)
    scores = {"IF": DETECTORS["IF"].scores(data.X, seed)}
    scores["RIFIFI"] = DETECTORS["RIFIFI"].scores(data.X, seed, **settings)
    return [{"forest": name, "auc": roc_auc_score(data.y, score)} for name, score in scores.items()]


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
    quick=lambda cell: not cell["redrawn"],
    detectors=FORESTS,
)
def stand_in_ari(dataset: str, redrawn: int, seed: int, **settings: float) -> Results:
    data = _draw(dataset, redrawn, seed)
    truth, found = data.clusters[0], partitions(data, published_forest(seed, **settings))
    kept = found["inseparability"] >= 0
    return {name: adjusted_rand_score(truth, labels) for name, labels in found.items()} | {
        "false_alarms": np.sum(~kept & (truth >= 0)),
        "kept_only": adjusted_rand_score(truth[kept], found["inseparability"][kept]),
    }
