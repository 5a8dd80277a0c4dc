"""The tables on which speed is measured, the peers' forests, and the stopwatch."""

import subprocess
import time
import tracemalloc
from collections.abc import Callable
from functools import lru_cache
from importlib import import_module
from pkgutil import resolve_name
from typing import Any

import numpy as np
import pandas as pd
from joblib import parallel_config

from ...tables.frames import is_dask
from ..datasets import DATASETS, load

Work = Callable[[], Any]
PEERS = {"scikit-learn": "sklearn", "isotree": "isotree", "coniferest": "coniferest"}


@lru_cache(maxsize=1)
def table(name: str) -> Any:
    """A data set by name, or five Gaussian clusters named "ROWS x COLUMNS", with an optional last word.

    "duplicates" rounds the values, "gaps" blanks a tenth, "categories" makes half the columns text, and
    "skewed" takes the exponential.
    """
    if name in DATASETS:
        return load(name).X
    n_rows, _, n_columns, *variant = name.replace(",", "").split()
    rng = np.random.default_rng(0)
    X = rng.standard_normal((int(n_rows), int(n_columns)))
    for cluster in range(5):
        X[cluster::5] += rng.uniform(-10, 10, X.shape[1])
    rng.shuffle(X.view(f"V{X.strides[0]}").ravel())
    if variant == ["duplicates"]:
        return np.round(X / 4)
    if variant == ["skewed"]:
        return np.exp(X)
    if variant == ["gaps"]:
        return np.where(rng.random(X.shape) < 0.1, np.nan, X)
    if variant == ["categories"]:
        frame = as_frame(X)
        for column in frame.columns[::2]:
            frame[column] = pd.cut(frame[column], 8, labels=list("abcdefgh"))
        return frame
    return X


def as_frame(X: np.ndarray) -> pd.DataFrame:
    """A frame with each column in its own array, as `read_csv` makes it."""
    return pd.DataFrame({f"x{column}": X[:, column].copy() for column in range(X.shape[1])}, copy=False)


def as_dask(X: np.ndarray) -> Any:
    return import_module("dask.array").from_array(X, chunks=(250_000, -1), name=False).persist()


DOORS: dict[str, Callable[[Any], Any]] = {"array": lambda X: X, "frame": as_frame, "Dask": as_dask}


def through(method: str, X: Any) -> Any:
    """The table as `method` gets it: through one of our `DOORS`, or as it is for a peer."""
    return DOORS.get(method, DOORS["array"])(X)


def answer(method: Callable[[Any], Any], X: Any) -> Any:
    return method(X).compute() if is_dask(X) else method(X)


def can_take(method: str, dataset: str) -> bool:
    """A table with categories is a frame already, Dask is for long tables, and coniferest knows no gaps."""
    return not {
        "frame": dataset.endswith("categories"),
        "Dask": dataset not in ("1,000,000 x 10", "10,000,000 x 10"),
        "coniferest": dataset.endswith("gaps"),
    }.get(method)


class PeerForest:
    """A classic isolation forest from one of `PEERS`, on all cores."""

    def __init__(
        self, peer: str, n_estimators: int = 100, max_samples: int = 256, max_depth: int = 8
    ) -> None:
        self.peer, self.sizes = peer, (n_estimators, max_samples, max_depth)

    def fit(self, X: Any) -> "PeerForest":
        n_trees, n_samples, depth = self.sizes[0], min(self.sizes[1], len(X)), self.sizes[2]
        if self.peer == "isotree":
            # Its handling of gaps costs time, so it is on only where there are some.
            gaps = "auto" if pd.isna(np.asarray(X[:100])).any() else "fail"
            forest = resolve_name("isotree.IsolationForest")(
                n_samples, n_trees, 1, max_depth=depth, missing_action=gaps
            )
        elif self.peer == "coniferest":
            forest = resolve_name("coniferest.isoforest.IsolationForest")(n_trees, n_samples, depth)
        else:
            forest = resolve_name("sklearn.ensemble.IsolationForest")(
                n_estimators=n_trees, max_samples=n_samples
            )
        self.forest = forest.fit(self._numbers(X))
        return self

    def anomaly_score(self, X: Any) -> np.ndarray:
        if self.peer == "isotree":
            return self.forest.predict(X)
        if self.peer == "coniferest":
            return -self.forest.score_samples(self._numbers(X))
        with parallel_config("threading", n_jobs=-1 if len(X) > 1000 else 1):  # as scikit-learn's docs advise
            return -self.forest.score_samples(self._numbers(X))

    def apply(self, X: Any) -> Any:
        if self.peer == "isotree":
            return self.forest.predict(X, output="tree_num")
        return self.forest.apply(self._numbers(X))

    def _numbers(self, X: Any) -> Any:
        if self.peer == "isotree" or isinstance(X, np.ndarray):
            return X
        return np.column_stack([c.cat.codes if c.dtype == "category" else c for _, c in X.items()])


def best_time(work: Work, budget: float = 0.5) -> float:
    """The best of at least three runs, in seconds; of two if one takes over a second; of one if over five."""
    times: list[float] = []
    while len(times) < 3 or (sum(times) < budget and len(times) < 200):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
        if times[0] > 5 or (len(times) == 2 and min(times) > 1):
            break
    return min(times)


def peak_megabytes(work: Work) -> float:
    """The most memory that numpy, numba and Python hold at once during `work`, its result included."""
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def process(*command: Any, **options: Any) -> Work:
    return lambda: subprocess.run(list(map(str, command)), check=True, capture_output=True, **options)
