"""Section 4.4: the time that decomposition saves, and the time that our wrapper adds."""

import timeit

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans

from ...decomposition import DecomposedDetector
from ...detectors.fitted import FittedDetector
from ..baselines import DETECTORS
from ..datasets import load
from ..experiments import experiment
from ..results import Results
from .protocol import GROUP_COUNTS, decompose


@experiment(
    "22",
    dataset=["waveform", "aloi"],
    method=["COF", "kNN"],
    n_clusters=GROUP_COUNTS,
    only=lambda cell: (cell["dataset"], cell["method"]) != ("aloi", "COF"),  # it would need 39 GB
    timing=True,
)
def decomposed_cost(dataset: str, method: str, n_clusters: int) -> Results:
    """With one start of k-means, as the claim is about the detectors."""
    X = load(dataset).X
    models = []

    def fit() -> None:
        models.append(decompose(X, method, n_clusters, seed=0, starts=1))

    seconds = min(timeit.repeat(fit, number=1, repeat=2))
    shares = np.bincount(models[0].groups_) / len(X)
    return {"seconds": seconds, "quadratic_share": (shares**2).sum()}


class _TimedKMeans(KMeans):
    """k-means varies more from run to run than the wrapper costs, so it is timed inside the same fit."""

    def fit(self, X: np.ndarray) -> None:
        self.seconds_ = timeit.timeit(lambda: KMeans.fit(self, X), number=1)


@experiment("22", dataset="aloi", method=["IForest", "RIFIFI"], n_clusters=3, timing=True)
def wrapper_cost(dataset: str, method: str, n_clusters: int) -> Results:
    """Seconds for k-means, for the rest of the wrapper's fit, and for its detectors alone in a plain loop."""
    X = load(dataset).X
    build = DETECTORS[method].build
    model = DecomposedDetector(build(0), partitioner=_TimedKMeans(n_clusters), random_state=0)

    def plain_loop() -> None:
        for group in range(n_clusters):
            FittedDetector(build(0), X[model.groups_ == group])

    turns = []
    for _ in range(7):
        whole = timeit.timeit(lambda: model.fit(X), number=1)
        kmeans = model.partitioner_.seconds_
        alone = timeit.timeit(plain_loop, number=1)
        turns.append({"kmeans": kmeans, "rest": whole - kmeans, "plain_loop": alone})
    return pd.DataFrame(turns).min().to_dict()
