"""Fig. 1: outliers that stand out only within their group."""

from ..datasets import load, with_variants
from ..experiments import experiment
from ..results import Results
from .protocol import measure


@experiment(
    "20",
    dataset=with_variants("hidden_outliers"),
    method="IForest",
    n_clusters=[1, 4],
    seed=range(10),
    quick=lambda cell: cell["dataset"] == "hidden_outliers" and cell["seed"] == 0,
)
def decomposed_sketch(dataset: str, method: str, n_clusters: int, seed: int) -> Results:
    return {"true_positives": measure(load(dataset, seed), method, n_clusters, seed)["true_positives"]}
