"""How fast the forest is beside its peers, through arrays, frames and Dask."""

import os
import platform
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from ..._jit.threads import map_blocks, n_threads
from ...forest import RIFIFI
from ..experiments import experiment
from ..results import Cell, Results
from .workloads import DOORS, PEERS, PeerForest, answer, best_time, can_take, process, table, through

REAL = ["http", "cover", "shuttle", "satellite", "adbench/mnist"]
SHAPES = [
    *["1 x 10", "100 x 10", "10,000 x 10", "1,000,000 x 10", "10,000,000 x 10"],
    *["1,000,000 x 2", "1,000,000 x 30", "1,000,000 x 100", "10,000 x 100", "10,000 x 1,500"],
    *["1,000,000 x 10 duplicates", "1,000,000 x 10 gaps", "1,000,000 x 10 categories"],
    *["100,000 x 10", "2,000,000 x 5", "1,000,000 x 20 skewed", "50,000 x 300"],
]
FORESTS: dict[str, dict[str, Any]] = {
    "default": {},
    "1,000 trees": {"n_estimators": 1000},
    "4,096 rows, depth 16": {"max_samples": 4096, "max_depth": 16},
}
OURS = [*DOORS, "classic trees"]


def _is_timed(cell: Cell) -> bool:
    dataset, method = cell["dataset"], cell["method"]
    if cell["forest"] != "default":
        return dataset == "100,000 x 10" and method in ["array", "frame", *PEERS]
    if method == "reading":
        return ("000,000" in dataset and dataset[-1].isdigit()) or dataset in ("http", "cover")
    return dataset in REAL if method == "classic trees" else can_take(method, dataset)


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
    X, training = (
        (through(method, X), through(method, training)) if n_rows <= 100 else [through(method, X)] * 2
    )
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
        seconds[operation] = best_time(partial(answer, getattr(model, call), X))
    return [{"operation": operation, "seconds": value} for operation, value in seconds.items()]


def beside_peers(runs: pd.DataFrame) -> pd.DataFrame:
    """Milliseconds for each case and method, with the fastest peer and our speed-up on arrays."""
    ms = 1000 * runs.pivot_table("seconds", ["operation", "dataset", "forest"], "method", sort=False)
    both = (ms.loc["fit"] + ms.loc["score"]).reindex(ms.loc["fit"].index)
    ms = pd.concat([ms, pd.concat({"fit and score": both}, names=["operation"])])
    peers = ms[list(PEERS)].copy()
    # Labels cost the peers no less than scores.
    peers.loc["predict"] = peers.loc["score"].reindex(peers.loc["predict"].index).to_numpy()
    return ms.assign(
        **{
            "fastest peer": peers.idxmin(axis=1),
            "peer": peers.min(axis=1),
            "speed-up": peers.min(axis=1) / ms["array"],
        }
    )


def misses(cases: pd.DataFrame, goal: float, large_goal: float) -> pd.Series:
    """Whether each case, in milliseconds and indexed by operation and table, misses its goal."""
    is_large = [name.endswith(("score", "predict")) and "000,000" in dataset for name, dataset in cases.index]
    wanted = pd.Series(goal, cases.index).mask(is_large, large_goal)
    is_one_row = [name.endswith("one row") or dataset == "1 x 10" for name, dataset in cases.index]
    too_slow = (cases["array"] > 10) | (cases[["array", "frame"]].max(axis=1) > 0.05) & np.array(is_one_row)
    return (cases["speed-up"] < wanted).where(cases["peer"] > 10, too_slow).astype(bool)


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
