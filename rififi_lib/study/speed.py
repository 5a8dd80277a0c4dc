"""How fast the forest is beside its peers, through arrays, frames and Dask."""

import os
import platform
import sys
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from ..forest import RIFIFI
from ..tables.partitions import is_dask
from ..trees.threads import map_blocks, n_threads
from .experiments import experiment
from .results import Cell, Results
from .workloads import PEERS, PeerForest, as_frame, best_time, process, table

REAL = ["http", "cover", "shuttle", "satellite", "adbench/mnist"]
SHAPES = [
    *["1 x 10", "100 x 10", "10,000 x 10", "1,000,000 x 10", "10,000,000 x 10"],
    *["1,000,000 x 2", "1,000,000 x 30", "1,000,000 x 100", "10,000 x 100", "10,000 x 1,500"],
    *["1,000,000 x 10 duplicates", "1,000,000 x 10 gaps", "1,000,000 x 10 categories"],
    "100,000 x 10",
]
FORESTS: dict[str, dict[str, Any]] = {
    "default": {},
    "1,000 trees": {"n_estimators": 1000},
    "4,096 rows, depth 16": {"max_samples": 4096, "max_depth": 16},
}
OURS = ["array", "frame", "Dask", "classic trees"]


def _is_timed(cell: Cell) -> bool:
    dataset, method = cell["dataset"], cell["method"]
    if cell["forest"] != "default":
        return dataset == "100,000 x 10" and method in ["array", "frame", *PEERS]
    left_out = {
        "Dask": dataset not in ("1,000,000 x 10", "10,000,000 x 10"),
        "classic trees": dataset not in REAL,
        "frame": dataset.endswith("categories"),  # a frame already
        "reading": not dataset.startswith(("1,000,000", "10,000,000", "http", "cover"))
        or dataset.endswith("s"),
        "coniferest": dataset.endswith("gaps"),  # it has no rule for them
    }
    return not left_out.get(method)


@experiment(
    "32",
    dataset=REAL + SHAPES,
    forest=list(FORESTS),
    method=[*OURS, *PEERS, "reading"],
    only=_is_timed,
    needs=PEERS | {"Dask": "dask"},
    timing=True,
)
def forest_speed(dataset: str, forest: str, method: str) -> Results:
    """Seconds for each operation. Tables under 10,000 rows are scored by a forest fitted on that many."""
    X = table(dataset)
    if method == "reading":
        return {
            "operation": "score",
            "seconds": best_time(lambda: map_blocks(lambda a, b: X[a:b].max(), len(X), 2**16, -1)),
        }
    n_rows, training = len(X), table("10,000 x 10") if len(X) <= 100 else X
    door = {"frame": as_frame, "Dask": _as_dask}.get(method, lambda X: X)
    X, training = (door(X), door(training)) if n_rows <= 100 else [door(X)] * 2
    settings: dict[str, Any] = FORESTS[forest] | (
        {"density_threshold": np.inf} if method == "classic trees" else {}
    )
    model: Any = PeerForest(method, **settings) if method in PEERS else RIFIFI(**settings, random_state=0)
    seconds = {"fit": best_time(lambda: model.fit(X))} if n_rows > 1 else {}
    model.fit(training)
    calls = {"score": "anomaly_score"} | ({} if method in PEERS else {"predict": "predict"})
    # Ten million rows' leaves take 4 GB. scikit-learn gives none, nor does isotree for gaps or categories.
    if n_rows <= 10**6 and method != "scikit-learn" and not dataset.endswith(("gaps", "categories")):
        calls["apply"] = "apply"
    for operation, call in calls.items():
        seconds[operation] = best_time(partial(_answer, getattr(model, call), X))
    return [{"operation": operation, "seconds": value} for operation, value in seconds.items()]


def _answer(method: Callable[[Any], Any], X: Any) -> Any:
    return method(X).compute() if is_dask(X) else method(X)


def _as_dask(X: np.ndarray) -> Any:
    return import_module("dask.array").from_array(X, chunks=(250_000, -1), name=False).persist()


def beside_peers(runs: pd.DataFrame) -> pd.DataFrame:
    """Milliseconds for each case and method, with the fastest peer and our speed-up on arrays."""
    ms = 1000 * runs.pivot_table("seconds", ["operation", "dataset", "forest"], "method", sort=False)
    both = (ms.loc["fit"] + ms.loc["score"]).reindex(ms.loc["fit"].index)
    ms = pd.concat([ms, pd.concat({"fit and score": both}, names=["operation"])])
    peers = ms[list(PEERS)].copy()
    peers.loc["predict"] = (
        peers.loc["score"].reindex(peers.loc["predict"].index).to_numpy()
    )  # labels cost them no less
    return ms.assign(
        **{
            "fastest peer": peers.idxmin(axis=1),
            "peer": peers.min(axis=1),
            "speed-up": peers.min(axis=1) / ms["array"],
        }
    )


START = "import numpy, {0}; X = numpy.random.rand(10_000, 10); {0}.{1}().fit(X).score_samples(X)"


@experiment("32", method=["ours", "ours, first run ever", "scikit-learn"], timing=True)
def cold_start(method: str) -> Results:
    """A new process that imports, fits and scores 10,000 rows."""
    code = START.format(
        *(("sklearn.ensemble", "IsolationForest") if method in PEERS else ("rififi_lib", "RIFIFI"))
    )

    def start() -> None:
        with TemporaryDirectory() as empty:
            cache = {"NUMBA_CACHE_DIR": empty} if method.endswith("ever") else {}
            process(sys.executable, "-c", code, env=os.environ | cache)()

    return {"seconds": best_time(start, budget=6)}


@experiment("32", timing=True)
def machine() -> Results:
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    vectors = [name for name in ("avx512f", "avx2", "asimd") if any(name in line for line in lines)]
    return {
        "processor": ", ".join([*(names[:1] or [platform.processor()]), *vectors[:1]]),
        "cores": n_threads(-1),
        "system": f"{platform.system()} {platform.machine()}, Python {platform.python_version()}",
    }
