"""What the decomposition paper's results owe to k-means: its starts, the columns' scales, and K."""

from dataclasses import replace

from sklearn.preprocessing import minmax_scale, scale

from ..datasets import load, suite
from ..decomposition_paper import FEWER_SEEDS, GROUP_COUNTS, SEEDS, decompose, measure
from ..decomposition_paper.protocol import count_outlier_clusters
from ..experiments import experiment, is_first_seed
from ..results import Results

SCALINGS = {"standardised": scale, "min-max scaled": minmax_scale}
LARGER_K = [8, 12]


@experiment(
    "23",
    dataset=suite("decomposition"),
    method="RIFIFI",  # the quickest: outlier clusters are found before any detector is fitted
    n_clusters=GROUP_COUNTS[1:],
    seed=SEEDS,
    quick=is_first_seed,
)
def one_kmeans_start(dataset: str, method: str, n_clusters: int, seed: int) -> Results:
    data = load(dataset)
    return count_outlier_clusters(decompose(data.X, method, n_clusters, seed, starts=1), data.y)


@experiment(
    "23",
    dataset="ecoli",
    method="IForest",
    columns=list(SCALINGS),
    n_clusters=GROUP_COUNTS,
    seed=FEWER_SEEDS,
    quick=lambda cell: False,
)
def scaled_ecoli(dataset: str, method: str, columns: str, n_clusters: int, seed: int) -> Results:
    data = load(dataset)
    return measure(replace(data, X=SCALINGS[columns](data.X)), method, n_clusters, seed)


@experiment(
    "23",
    dataset=suite("decomposition"),
    method="IForest",
    n_clusters=LARGER_K,
    seed=FEWER_SEEDS,
    quick=lambda cell: False,
    probe=[{"dataset": "probe/large"}],
)
def larger_k(dataset: str, method: str, n_clusters: int, seed: int) -> Results:
    return measure(load(dataset), method, n_clusters, seed)
