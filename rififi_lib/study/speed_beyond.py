"""How fast everything beyond the forest is, and how time and memory grow with the table."""

import sys
import time
from collections.abc import Callable
from functools import partial
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import joblib
import numpy as np
import pandas as pd
import psutil
from sklearn.cluster import AgglomerativeClustering
from sklearn.ensemble import IsolationForest

from .. import (
    RIFIFI,
    ContextualDetector,
    DecomposedDetector,
    InseparabilityClustering,
    LeafClustering,
    load,
    save,
)
from .experiments import experiment
from .results import Results
from .workloads import PEERS, PeerForest, Work, as_frame, best_time, peak_megabytes, process, table

Prepare = Callable[[Any, Path], Work]  # from a table and a scratch folder to the work that is timed


class Comparison(NamedTuple):
    datasets: list[str]
    ours: Prepare
    peers: dict[str, Prepare]


def _fitting(build: Callable[[], Any]) -> Prepare:
    return lambda X, folder: lambda: build().fit(X)


def _calling(build: Callable[[], Any], method: str, n_rows: int | None = None) -> Prepare:
    """Fits beforehand, and times one method on the first `n_rows` rows."""
    return lambda X, folder: partial(getattr(build().fit(X), method), X[:n_rows])


def _distances(peer: str, X: np.ndarray, folder: Path) -> Work:
    forest = PeerForest(peer).fit(X).forest
    if peer == "isotree":
        return partial(forest.build_indexer(with_distances=True).predict_distance, X, square_mat=True)
    return partial(forest.distance, X)


def _linkage_on_distances(peer: str, X: np.ndarray, folder: Path) -> Work:
    linkage = AgglomerativeClustering(5, metric="precomputed", linkage="average")
    return lambda: linkage.fit(_distances(peer, X, folder)())


def _fit_and_score(peer: str, X: np.ndarray, folder: Path) -> Work:
    return lambda: PeerForest(peer).fit(X).anomaly_score(X)


def _tree_shap(X: np.ndarray, folder: Path) -> Work:
    return partial(import_module("shap").TreeExplainer(IsolationForest().fit(X)).shap_values, X[:1000])


def _save_and_load(X: Any, folder: Path) -> Work:
    forest = RIFIFI(random_state=0).fit(X)
    return lambda: (save(forest, folder / "model"), load(folder / "model"))  # type: ignore[func-returns-value]


def _joblib_round_trip(peer: str, X: np.ndarray, folder: Path) -> Work:
    forest = PeerForest(peer).fit(X).forest
    return lambda: joblib.load(joblib.dump(forest, folder / "model")[0])


REPORT = "from rififi_lib.cli import main; main(['report', 'rows.csv', '--out', 'report'])"
BARE_SCRIPT = (
    "import pandas, sklearn.ensemble; rows = pandas.read_csv('rows.csv'); "
    "rows.assign(score=sklearn.ensemble.IsolationForest().fit(rows).score_samples(rows)).to_csv('scored.csv')"
)


def _from_file(code: str, X: np.ndarray, folder: Path) -> Work:
    work = process(sys.executable, "-c", code, cwd=folder)
    as_frame(X[:1000]).to_csv(folder / "rows.csv", index=False)
    work()  # the first run ever compiles
    as_frame(X).round(4).to_csv(folder / "rows.csv", index=False)
    return work


def _each(prepare: Callable[..., Work], *peers: str) -> dict[str, Prepare]:
    return {peer: partial(prepare, peer) for peer in peers}


FOREST, CLUSTERS, CONTEXT = (
    partial(kind, random_state=0) for kind in (RIFIFI, LeafClustering, ContextualDetector)
)
COMPARISONS = {
    "inseparability": Comparison(
        ["1,000 x 10", "10,000 x 10"],
        _calling(FOREST, "inseparability"),
        _each(_distances, "isotree", "coniferest"),
    ),
    "InseparabilityClustering.fit": Comparison(
        ["1,000 x 10", "5,000 x 10"],
        _fitting(partial(InseparabilityClustering, 5, random_state=0)),
        _each(_linkage_on_distances, "isotree", "coniferest"),
    ),
    "LeafClustering.fit": Comparison(
        ["100 x 10", "10,000 x 2", "10,000 x 10", "200,000 x 10"],
        _fitting(CLUSTERS),
        {"fast_hdbscan": _fitting(lambda: import_module("fast_hdbscan").HDBSCAN(min_cluster_size=15))},
    ),
    "LeafClustering.predict": Comparison(
        ["10,000 x 10", "1,000,000 x 10"],
        _calling(CLUSTERS, "predict"),
        {"coniferest": _calling(partial(PeerForest, "coniferest"), "anomaly_score")},
    ),
    "ContextualDetector.fit": Comparison(
        ["100 x 10", "10,000 x 10", "cover", "1,000,000 x 10", "10,000 x 1,500"],
        _fitting(CONTEXT),
        _each(_fit_and_score, *PEERS),
    ),
    "ContextualDetector.anomaly_score": Comparison(
        ["10,000 x 10", "1,000,000 x 10", "100,000 x 100"],
        _calling(CONTEXT, "anomaly_score"),
        {peer: _calling(partial(PeerForest, peer), "anomaly_score") for peer in PEERS},
    ),
    "ContextualDetector.anomaly_score, one row": Comparison(
        ["10,000 x 10"],
        _calling(CONTEXT, "anomaly_score", 1),
        {peer: _calling(partial(PeerForest, peer), "anomaly_score", 1) for peer in PEERS},
    ),
    "explain, 1,000 rows": Comparison(
        ["10,000 x 10", "10,000 x 100"], _calling(CONTEXT, "explain", 1000), {"shap": _tree_shap}
    ),
    "DecomposedDetector.fit with RIFIFI": Comparison(
        ["10,000 x 10", "1,000,000 x 10"],
        _fitting(lambda: DecomposedDetector(RIFIFI(), random_state=0)),
        {"with PyOD's IForest": _fitting(partial(DecomposedDetector, random_state=0))},
    ),
    "save and load": Comparison(["10,000 x 10"], _save_and_load, _each(_joblib_round_trip, *PEERS)),
    "rififi report": Comparison(
        ["10,000 x 10", "1,000,000 x 10"],
        partial(_from_file, REPORT),
        {"a script that only scores": partial(_from_file, BARE_SCRIPT)},
    ),
}
_ALL = COMPARISONS.values()


def _is_compared(cell: dict[str, Any]) -> bool:
    comparison = COMPARISONS[cell["operation"]]
    doors = ["array"] if cell["operation"] in ("rififi report", "save and load") else ["array", "frame"]
    return cell["dataset"] in comparison.datasets and cell["method"] in [*doors, *comparison.peers]


@experiment(
    "32",
    operation=list(COMPARISONS),
    dataset=list(dict.fromkeys(name for each in _ALL for name in each.datasets)),
    method=["array", "frame", *dict.fromkeys(name for each in _ALL for name in each.peers)],
    only=_is_compared,
    needs=PEERS | {"fast_hdbscan": "fast_hdbscan", "shap": "shap"},
    timing=True,
)
def operation_speed(operation: str, dataset: str, method: str) -> Results:
    comparison, X = COMPARISONS[operation], table(dataset)
    with TemporaryDirectory() as folder:
        prepare = comparison.peers.get(method, comparison.ours)
        if method == "fast_hdbscan":
            prepare(X[:100], Path(folder))()  # it compiles on first use, which must not be timed
        return {"seconds": best_time(prepare(as_frame(X) if method == "frame" else X, Path(folder)))}


def beside_baselines(runs: pd.DataFrame) -> pd.DataFrame:
    """Milliseconds for each operation, with the fastest peer and our speed-up on arrays."""
    ms = 1000 * runs.pivot_table("seconds", ["operation", "dataset"], "method", sort=False)
    peers = ms.drop(columns=["array", "frame"])
    fastest = {"fastest peer": peers.idxmin(axis=1), "peer": peers.min(axis=1)}
    return ms[["array", "frame"]].assign(**fastest, **{"speed-up": fastest["peer"] / ms["array"]})


GROWING = {
    "RIFIFI.fit": _fitting(FOREST),
    "RIFIFI.anomaly_score": _calling(FOREST, "anomaly_score"),
    "LeafClustering.fit": _fitting(CLUSTERS),
    "ContextualDetector.fit": _fitting(CONTEXT),
    "ContextualDetector.anomaly_score": _calling(CONTEXT, "anomaly_score"),
}
LADDERS = {
    "rows": ["100,000 x 10", "1,000,000 x 10", "10,000,000 x 10"],
    "columns": ["20,000 x 15", "20,000 x 150", "20,000 x 1,500"],
}


@experiment("32", dataset=[*LADDERS["rows"], *LADDERS["columns"]], operation=list(GROWING), timing=True)
def growth(dataset: str, operation: str) -> Results:
    work = GROWING[operation](table(dataset), Path())
    return {
        "seconds": best_time(work),
        "megabytes": peak_megabytes(work),
        "input megabytes": table(dataset).nbytes / 1e6,
    }


def growth_steps(runs: pd.DataFrame) -> pd.DataFrame:
    """The factors by which time and memory grow from each table of `LADDERS` to the next."""
    costs = runs.set_index(["dataset", "operation"])[["seconds", "megabytes"]]
    steps = {
        f"{small} to {large}": costs.loc[large] / costs.loc[small]
        for ladder in LADDERS.values()
        for small, large in pairwise(ladder)
    }
    return pd.concat(steps, names=["step"]).set_axis(["time", "memory"], axis=1)


@experiment("32", dataset="20,000 x 10", timing=True)
def pairwise_memory(dataset: str) -> Results:
    """The peak resident memory of a process that clusters the table by the paper's procedure."""
    code = (
        "from rififi_lib import *; from rififi_lib.study.workloads import table; "
        f"InseparabilityClustering(5, random_state=0).fit(table({dataset!r}))"
    )
    child, peak = psutil.Popen([sys.executable, "-c", code]), 0
    while child.poll() is None:
        peak = max(peak, child.memory_info().rss)
        time.sleep(0.02)
    if child.returncode:
        raise ChildProcessError(f"Clustering {dataset} failed.")
    return {"gigabytes": peak / 1e9}
