"""The decomposition paper's experiments, and ours on what it leaves open."""

import timeit
import warnings

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.manifold import TSNE
from sklearn.metrics import roc_auc_score, roc_curve
from sklearn.preprocessing import scale

from ...decomposition import DecomposedDetector
from ...detectors.fitted import FittedDetector
from ..baselines import DETECTORS, compared_in
from ..datasets import load, suite
from ..detection import dataset_size
from ..experiments import experiment
from ..results import Cell, Results, Row

SEEDS = range(20)
FEWER_SEEDS = range(5)
GROUP_COUNTS = range(1, 6)
TABLE5_SETS = ["optdigits", "waveform", "letter"]
# The paper does not name the data set of panel (c).
ROC_PANELS = [("IForest", "waveform"), ("COPOD", "optdigits"), ("LOF", "pendigits"), ("PCA", "letter")]
OTHER_FILES = {"adbench/pendigits": "pendigits", "adbench/annthyroid": "thyroid"}
TSNE_SETS = ["waveform", "optdigits"]


def decompose(X: np.ndarray, method: str, n_clusters: int, seed: int) -> DecomposedDetector:
    """The method as its authors ran it, with a detector of `DETECTORS`."""
    model = DecomposedDetector(
        DETECTORS[method].build(seed), n_clusters, combine="minmax", random_state=seed, n_jobs=1
    )
    with warnings.catch_warnings():  # a pixel that is blank in a whole group of optdigits is no fault
        warnings.filterwarnings("ignore", "Weighted PCA dropped|Precision loss")
        return model.fit(X)


def measure(dataset: str, method: str, n_clusters: int, seed: int, standardise: bool = False) -> Row:
    """One run's figures. AUC, precision and recall are in percent, as in the paper."""
    data = load(dataset)
    model = decompose(scale(data.X) if standardise else data.X, method, n_clusters, seed)
    found = data.y[model.training_outliers_]
    clustered = data.y[np.isin(model.groups_, model.outlier_clusters_)]
    return {
        "auc": 100 * roc_auc_score(data.y, model.training_scores_),
        "auc_threshold": 100 * roc_auc_score(data.y, model.combined_scores("threshold")),
        "precision": 100 * found.sum() / max(1, len(found)),
        "recall": 100 * found.sum() / data.y.sum(),
        "true_positives": found.sum(),
        "outlier_cluster_rows": len(clustered),
        "outlier_cluster_hits": clustered.sum(),
        "crowding": 100 * _crowding(model.groups_, data.y),
    }


def _crowding(groups: np.ndarray, y: np.ndarray) -> float:
    """The share of outliers in the average outlier's own group."""
    return (np.bincount(groups, y)[groups[y == 1]] / np.bincount(groups)[groups[y == 1]]).mean()


def _first_seed(cell: Cell) -> bool:
    return cell["seed"] == 0  # fifteen isolation forests for each seed take a second


@experiment(
    "20", dataset="hidden_outliers", method="IForest", n_clusters=[1, 4], seed=range(10), quick=_first_seed
)
def decomposed_sketch(dataset: str, method: str, n_clusters: int, seed: int) -> Results:
    data = load(dataset, seed)
    return {"true_positives": data.y[decompose(data.X, method, n_clusters, seed).training_outliers_].sum()}


@experiment("21", dataset=[*suite("decomposition"), *OTHER_FILES])
def decomposition_size(dataset: str) -> Results:
    return dataset_size(dataset=dataset)


@experiment(
    "21",
    dataset=suite("decomposition"),
    method="IForest",
    n_clusters=GROUP_COUNTS,
    seed=SEEDS,
    quick=_first_seed,
)
def decomposed_iforest(dataset: str, method: str, n_clusters: int, seed: int) -> Results:
    return measure(dataset, method, n_clusters, seed)


@experiment("21", dataset=suite("decomposition"), n_clusters=GROUP_COUNTS, seed=SEEDS)
def kmeans_inertia(dataset: str, n_clusters: int, seed: int) -> Results:
    return {"inertia": KMeans(n_clusters, random_state=seed).fit(load(dataset).X).inertia_}


@experiment("21", dataset=list(OTHER_FILES), method="IForest", n_clusters=GROUP_COUNTS, seed=FEWER_SEEDS)
def decomposed_other_files(dataset: str, method: str, n_clusters: int, seed: int) -> Results:
    return measure(dataset, method, n_clusters, seed)


@experiment(
    "21",
    dataset=suite("decomposition"),
    method=["IForest", "RIFIFI"],
    features=["raw", "standardised"],
    n_clusters=GROUP_COUNTS,
    seed=FEWER_SEEDS,
    only=lambda cell: (cell["method"], cell["features"]) != ("IForest", "raw"),  # that is decomposed_iforest
    quick=_first_seed,
)
def decomposed_variants(dataset: str, method: str, features: str, n_clusters: int, seed: int) -> Results:
    return measure(dataset, method, n_clusters, seed, standardise=features == "standardised")


def _is_needed(cell: Cell) -> bool:
    """Only Fig. 2 needs pendigits; and without k-means, these detectors are not random."""
    is_shown = cell["dataset"] != "pendigits" or cell["method"] == "LOF"
    return is_shown and (cell["n_clusters"] > 1 or cell["seed"] == 0)


@experiment(
    "22",
    dataset=[*TABLE5_SETS, "pendigits"],
    method=[method for method in compared_in("decomposition") if method != "IForest"],
    n_clusters=GROUP_COUNTS,
    seed=SEEDS,
    only=_is_needed,
)
def decomposed_detectors(dataset: str, method: str, n_clusters: int, seed: int) -> Results:
    return measure(dataset, method, n_clusters, seed)


@experiment("22", dataset=TABLE5_SETS, method=["kNN", "LOF"])
def found_by_predict(dataset: str, method: str) -> Results:
    """True positives if `predict` is called on the training rows, which makes each its own neighbour."""
    data = load(dataset)
    return {"true_positives": data.y @ DETECTORS[method].build(0).fit(data.X).predict(data.X)}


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


@experiment("22", dataset=TSNE_SETS, method="kNN", n_clusters=GROUP_COUNTS, seed=0)
def decomposed_found_rows(dataset: str, method: str, n_clusters: int, seed: int) -> Results:
    data = load(dataset)
    flagged = decompose(data.X, method, n_clusters, seed).training_outliers_
    return [{"row": row, "found": int(flagged[row])} for row in np.flatnonzero(data.y)]


# Not a timing, but like one it differs between machines: t-SNE amplifies rounding.
@experiment("22", dataset=TSNE_SETS, timing=True)
def tsne_layout(dataset: str) -> Results:
    layout = TSNE(perplexity=30, max_iter=1000, random_state=0).fit_transform(load(dataset).X)
    return [{"x": x, "y": y} for x, y in layout.round(1)]


@experiment(
    "22",
    dataset=["waveform", "aloi"],
    method=["COF", "kNN"],
    n_clusters=GROUP_COUNTS,
    only=lambda cell: (cell["dataset"], cell["method"]) != ("aloi", "COF"),  # it would need 39 GB
    timing=True,
)
def decomposed_cost(dataset: str, method: str, n_clusters: int) -> Results:
    X, models = load(dataset).X, []
    seconds = timeit.repeat(lambda: models.append(decompose(X, method, n_clusters, 0)), number=1, repeat=2)
    shares = np.bincount(models[0].groups_) / len(X)
    return {"seconds": min(seconds), "quadratic_share": (shares**2).sum()}


class _TimedKMeans(KMeans):
    """k-means varies more from run to run than the wrapper costs, so it is timed inside the same fit."""

    def fit(self, X: np.ndarray) -> None:
        self.seconds_ = timeit.timeit(lambda: KMeans.fit(self, X), number=1)


@experiment("22", dataset="aloi", method=["IForest", "RIFIFI"], n_clusters=3, timing=True)
def wrapper_cost(dataset: str, method: str, n_clusters: int) -> Results:
    """Seconds for k-means, for the rest of the wrapper's fit, and for its detectors alone in a plain loop."""
    X, build, turns = load(dataset).X, DETECTORS[method].build, []
    model = DecomposedDetector(build(0), partitioner=_TimedKMeans(n_clusters), random_state=0)

    def plain_loop() -> None:
        for group in range(n_clusters):
            FittedDetector(build(0), X[model.groups_ == group])

    for _ in range(7):
        whole, kmeans = timeit.timeit(lambda: model.fit(X), number=1), model.partitioner_.seconds_
        turns.append(
            {"kmeans": kmeans, "rest": whole - kmeans, "plain_loop": timeit.timeit(plain_loop, number=1)}
        )
    return pd.DataFrame(turns).min().to_dict()
