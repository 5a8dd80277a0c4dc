"""`LeafClustering` against its peers, against itself with a part removed, and as a partitioner."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from sklearn.cluster import HDBSCAN, KMeans
from sklearn.metrics import adjusted_rand_score, roc_auc_score
from sklearn.mixture import GaussianMixture
from sklearn.preprocessing import scale

from ...decomposition import DecomposedDetector
from ...leaf_clustering.design import Design
from ...leaf_clustering.estimator import LeafClustering, find_clusters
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
VARIANTS = {
    "complete": Design(),
    "no forest": Design(least_share=1e6),  # which drowns the shares
    "classic isolation trees": Design(density_threshold=np.inf),
    "the paper's η = 0.5": Design(density_threshold=0.5),
    "16 trees": Design(n_trees=16),
    "16 neighbours": Design(n_neighbours=16),
    "no one-sided links": Design(one_sided=0),
    "small groups not first": Design(smallest=2),
    "no density": Design(most_dimensions=0),
    "inner borders weigh alike": Design(inner_power=0.0),
    "no allowance for chance": Design(chance=1e-3),
    "no neck test": Design(neck_weight=0, price=0.4),  # one test alone needs a lower price
    "no valley test": Design(valley_weight=0),
    "window 1": Design(window=1.0),
    "price 1": Design(price=1),
    "price 2": Design(price=2),
}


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


def _best_ari(
    references: tuple[np.ndarray, ...], k: str, cluster: Callable[[int | None], np.ndarray]
) -> float:
    """The best over a set's references, each of which gives its own k."""
    cluster = cache(cluster)
    return max(_ari(each, cluster(int(each.max()) + 1 if k == "given" else None)) for each in references)


def _is_run(cell: Cell) -> bool:
    is_random = not cell["method"].startswith(("Genie", "HDBSCAN"))
    return cell["method"] in METHODS[cell["k"]] and (is_random or cell["seed"] == 0)


@experiment(
    "33",
    dataset=suite("clustering"),
    k=list(METHODS),
    method=METHODS["given"] + METHODS["withheld"][1:],
    seed=SEEDS,
    only=_is_run,
    needs={"Genie": "genieclust", "Genie, standardised": "genieclust"},
)
def clustering_ari(dataset: str, k: str, method: str, seed: int) -> Results:
    data = load(dataset)
    X = scale(data.X) if method.endswith("standardised") else data.X
    return {"ari": _best_ari(data.clusters, k, lambda count: _clusterer(method, count, seed).fit_predict(X))}


CURVES = ["ring", "spiral", "line"]
NOISES = {f"{law}, {n}-D": (law, n) for law in ("Gaussian", "uniform", "log-normal") for n in (1, 2, 10)}


def curve(shape: str, n_rows: int, width: float, rng: np.random.Generator) -> np.ndarray:
    """Rows drawn evenly along a curve about 2 across, with Gaussian noise of some `width`."""
    along = rng.random(n_rows)
    turn = np.sqrt(1 + 15 * along)  # a spiral's length grows as its angle squared
    points = {
        "ring": np.exp(2j * np.pi * along),
        "spiral": turn / 4 * np.exp(4j * turn),
        "line": (2 + 2j) * along,
    }[shape]
    return np.column_stack([points.real, points.imag]) + rng.normal(0, width, (n_rows, 2))


def _without_clusters(shape: str, n_rows: int, rng: np.random.Generator) -> np.ndarray:
    if shape in CURVES:
        return curve(shape, n_rows, rng.uniform(0, 0.04), rng)
    law, n_columns = NOISES[shape]
    draw: Any = {"Gaussian": rng.normal, "uniform": rng.uniform, "log-normal": rng.lognormal}[law]
    return draw(size=(n_rows, n_columns))


@experiment(
    "33", shape=[*CURVES, *NOISES], n_rows=[200, 1000, 10_000], quick=lambda cell: cell["n_rows"] == 200
)
def clusters_in_noise(shape: str, n_rows: int) -> Results:
    """How many of 20 tables that hold one cluster are taken for more."""
    rng = np.random.default_rng(0)
    tables = (_without_clusters(shape, n_rows, rng) for _ in range(20))
    counts = np.array([LeafClustering(random_state=seed).fit(X).n_clusters_ for seed, X in enumerate(tables)])
    return {"tables": len(counts), "split": np.count_nonzero(counts > 1)}


@experiment("33", dataset=suite("clustering"), variant=list(VARIANTS), seed=range(2))
def clustering_ablation(dataset: str, variant: str, seed: int) -> Results:
    """`find_clusters` with one constant changed."""
    data = load(dataset)

    def cluster(count: int | None) -> np.ndarray:
        rng = np.random.default_rng(seed)
        return find_clusters(data.X, count, rng, design=VARIANTS[variant]).assign(data.X)

    return {k: _best_ari(data.clusters, k, cluster) for k in METHODS}


PARTITIONERS = {
    "none": KMeans(1),
    "k-means, K = 3": KMeans(3),
    "LeafClustering, k = 3": LeafClustering(3),
    "LeafClustering": LeafClustering(),
}


@experiment(
    "33",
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
