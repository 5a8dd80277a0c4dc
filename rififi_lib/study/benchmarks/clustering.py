"""`LeafClustering` against its peers, against itself with a part removed, and as a partitioner."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from sklearn.cluster import HDBSCAN, KMeans
from sklearn.metrics import adjusted_rand_score, roc_auc_score
from sklearn.mixture import GaussianMixture
from sklearn.preprocessing import scale

from ...decomposition import DecomposedDetector
from ...leaf_clustering.estimator import SAMPLE_ROWS, LeafClustering, column_units, leaf_shares, spread_ties
from ...leaf_clustering.evidence import weigh_evidence
from ...leaf_clustering.hierarchy import link, merge, neighbourhoods
from ...leaf_clustering.merges import best_splits, cut, last_merges
from ..baselines import DETECTORS
from ..datasets import load, set_aside, suite
from ..experiments import experiment
from ..results import Cell, Results

SEEDS = range(5)
UNTOUCHED = set_aside("clustering")
METHODS = {
    "given": ["LeafClustering", "Genie", "Genie, standardised", "Gaussian mixture", "k-means"],
    "withheld": ["LeafClustering", "HDBSCAN", "HDBSCAN, size 15"],
}
FORESTS = {"classic isolation trees": np.inf, "the paper's η = 0.5": 0.5}
SIGNS = ["gap", "dip", "valley", "doubt"]
VARIANTS = [
    "complete",
    "no forest",
    *FORESTS,
    "columns scaled by their spread",
    *(f"no {sign}" for sign in SIGNS),
]


def _clusterer(method: str, n_clusters: int | None, seed: int) -> Any:
    if method.startswith("Genie"):
        from genieclust import Genie

        return Genie(n_clusters)
    return {
        "LeafClustering": LeafClustering(n_clusters, random_state=seed),
        "Gaussian mixture": GaussianMixture(n_clusters, random_state=seed),
        "k-means": KMeans(n_clusters, n_init=10, random_state=seed),
        "HDBSCAN": HDBSCAN(copy=True),
        "HDBSCAN, size 15": HDBSCAN(15, copy=True),
    }[method]


def _ari(reference: np.ndarray, labels: np.ndarray) -> float:
    """Over the rows that the reference does not call noise. HDBSCAN's noise counts as one more cluster."""
    return adjusted_rand_score(reference[reference >= 0], labels[reference >= 0])


def _is_run(cell: Cell) -> bool:
    is_random = not cell["method"].startswith(("Genie", "HDBSCAN"))
    return cell["method"] in METHODS[cell["k"]] and (is_random or cell["seed"] == 0)


@experiment(
    "31",
    dataset=suite("clustering"),
    k=list(METHODS),
    method=METHODS["given"] + METHODS["withheld"][1:],
    seed=SEEDS,
    only=_is_run,
    needs={"Genie": "genieclust", "Genie, standardised": "genieclust"},
)
def clustering_ari(dataset: str, k: str, method: str, seed: int) -> Results:
    """The best ARI over a set's references, each of which gives its own k."""
    data = load(dataset)
    X = scale(data.X) if method.endswith("standardised") else data.X
    counts = [int(reference.max()) + 1 if k == "given" else None for reference in data.clusters]
    labels = {count: _clusterer(method, count, seed).fit_predict(X) for count in set(counts)}
    return {"ari": max(_ari(each, labels[count]) for each, count in zip(data.clusters, counts, strict=True))}


@experiment("31", dataset=suite("clustering"), k=list(METHODS))
def clustering_stability(dataset: str, k: str) -> Results:
    """How well the seeds agree with each other, on all rows."""
    data = load(dataset)
    true_count = int(data.clusters[0].max()) + 1
    models = [LeafClustering(true_count if k == "given" else None, seed).fit(data.X) for seed in SEEDS]
    counts = [model.n_clusters_ for model in models]
    agreement = np.mean([adjusted_rand_score(a.labels_, b.labels_) for a, b in combinations(models, 2)])
    return {"agreement": agreement, "reference": true_count, "fewest": min(counts), "most": max(counts)}


@experiment(
    "31",
    shape=["Gaussian", "uniform"],
    n_columns=[1, 2, 3, 10, 50],
    n_rows=[50, 200, 1000, 10_000],
    quick=lambda cell: cell["n_rows"] == 50,
)
def clusters_in_noise(shape: str, n_columns: int, n_rows: int) -> Results:
    """How many of 20 tables without clusters are taken for more than one."""
    rng = np.random.default_rng(0)
    draw = rng.standard_normal if shape == "Gaussian" else rng.random
    counts = [
        LeafClustering(random_state=seed).fit(draw((n_rows, n_columns))).n_clusters_ for seed in range(20)
    ]
    return {"tables": len(counts), "split": np.count_nonzero(np.array(counts) > 1)}


@experiment("31", dataset=suite("clustering"), variant=VARIANTS, seed=range(3))
def clustering_ablation(dataset: str, variant: str, seed: int) -> Results:
    """The steps of `find_clusters` with one changed, judged on the sampled rows."""
    data, rng = load(dataset), np.random.default_rng(seed)
    sampled = rng.permutation(len(data.X))[:SAMPLE_ROWS]
    X, references = data.X[sampled], [reference[sampled] for reference in data.clusters]
    centre, factors = column_units(X)
    points = spread_ties(scale(X) / 4 if variant.startswith("columns") else (X - centre) * factors, rng)
    near = neighbourhoods(points, -1)
    shares = leaf_shares(points, near.rows, rng, -1, FORESTS.get(variant, 2.0))
    links = link(points, near, np.ones_like(shares) if variant == "no forest" else shares)
    merges = merge(links)
    evidence = weigh_evidence(points, near, links, merges)
    if (sign := variant.removeprefix("no ")) in SIGNS:
        getattr(evidence, sign)[:] = sign == "doubt"
    found = cut(merges, best_splits(merges, evidence.gains()))
    return {
        "given": max(_ari(each, cut(merges, last_merges(merges, each.max() + 1))) for each in references),
        "withheld": max(_ari(each, found) for each in references),
    }


PARTITIONERS = {
    "none": KMeans(1),
    "k-means, K = 3": KMeans(3),
    "LeafClustering, k = 3": LeafClustering(3),
    "LeafClustering": LeafClustering(),
}


@experiment(
    "31",
    dataset=suite("decomposition"),
    method="IForest",
    partitioner=list(PARTITIONERS),
    seed=range(3),
    quick=lambda cell: cell["seed"] == 0,
)
def partitioner_auc(dataset: str, method: str, partitioner: str, seed: int) -> Results:
    data = load(dataset)
    model = DecomposedDetector(
        DETECTORS[method].build(seed), partitioner=PARTITIONERS[partitioner], random_state=seed, n_jobs=1
    ).fit(data.X)
    return {"auc": roc_auc_score(data.y, model.training_scores_), "groups": len(np.unique(model.groups_))}


def tuned_and_untouched(per_set: pd.DataFrame, aside: list[str] = UNTOUCHED) -> pd.DataFrame:
    """Each column's mean over the sets that shaped the design, over those that did not, and over all.

    A set that a user added counts as untouched. A method that lacks over a tenth of the sets gets no mean.
    """
    untouched = per_set.index.isin(aside) | ~per_set.index.str.contains("/")
    parts = {"tuned": per_set[~untouched], "untouched": per_set[untouched], "all": per_set}
    means = {
        f"{name} ({len(part)})": part.mean().mask(part.isna().mean() > 0.1) for name, part in parts.items()
    }
    return pd.DataFrame(means)
