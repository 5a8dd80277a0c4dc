"""How fast everything beyond the forest is."""

import sys
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import joblib
import numpy as np
import pandas as pd
from sklearn.cluster import AgglomerativeClustering
from sklearn.ensemble import IsolationForest

from ... import (
    RIFIFI,
    ContextualDetector,
    DecomposedDetector,
    InseparabilityClustering,
    LeafClustering,
    load,
    save,
)
from ..experiments import experiment
from ..results import Results
from .workloads import (
    DOORS,
    PEERS,
    PeerForest,
    Work,
    answer,
    as_frame,
    best_time,
    can_take,
    process,
    table,
    through,
)

Prepare = Callable[[Any, Path], Work]  # from a table and a scratch folder to the work that is timed


class Comparison(NamedTuple):
    datasets: list[str]
    ours: Prepare
    peers: dict[str, Prepare]
    doors: tuple[str, ...] = ("array", "frame")


def fitting(build: Callable[[], Any]) -> Prepare:
    return lambda X, folder: lambda: build().fit(X)


def calling(build: Callable[[], Any], method: str, n_rows: int | None = None) -> Prepare:
    """Fits beforehand, and times one method on the first `n_rows` rows."""
    return lambda X, folder: partial(answer, getattr(build().fit(X), method), X[:n_rows])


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


def _save_and_load(build: Callable[[], Any], X: Any, folder: Path) -> Work:
    model = build().fit(X)
    return lambda: (save(model, folder / "model"), load(folder / "model"))  # type: ignore[func-returns-value]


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


def _peers_scoring(n_rows: int | None = None) -> dict[str, Prepare]:
    return {peer: calling(partial(PeerForest, peer), "anomaly_score", n_rows) for peer in PEERS}


FOREST, CLUSTERS, CONTEXT, PYOD_SPLIT = (
    partial(kind, random_state=0) for kind in (RIFIFI, LeafClustering, ContextualDetector, DecomposedDetector)
)
SPLIT = partial(PYOD_SPLIT, RIFIFI())
SCORED = [
    *["10,000 x 10", "cover", "1,000,000 x 10", "2,000,000 x 5", "100,000 x 100", "10,000 x 1,500"],
    *["1,000,000 x 10 duplicates", "1,000,000 x 10 gaps", "1,000,000 x 10 categories"],
]
COMPARISONS = {
    "inseparability": Comparison(
        ["1,000 x 10", "10,000 x 10"],
        calling(FOREST, "inseparability"),
        _each(_distances, "isotree", "coniferest"),
    ),
    "InseparabilityClustering.fit": Comparison(
        ["1,000 x 10", "5,000 x 10"],
        fitting(partial(InseparabilityClustering, 5, random_state=0)),
        _each(_linkage_on_distances, "isotree", "coniferest"),
    ),
    "LeafClustering.fit": Comparison(
        ["100 x 10", "10,000 x 2", "10,000 x 10", "200,000 x 10", "10,000 x 20"],
        fitting(CLUSTERS),
        {"fast_hdbscan": fitting(lambda: import_module("fast_hdbscan").HDBSCAN(min_cluster_size=15))},
    ),
    "LeafClustering.predict": Comparison(
        SCORED, calling(CLUSTERS, "predict"), _peers_scoring(), tuple(DOORS)
    ),
    "LeafClustering.predict, one row": Comparison(
        ["10,000 x 10"], calling(CLUSTERS, "predict", 1), _peers_scoring(1)
    ),
    "ContextualDetector.fit": Comparison(
        ["100 x 10", "10,000 x 10", "cover", "1,000,000 x 10", "10,000 x 1,500"],
        fitting(CONTEXT),
        _each(_fit_and_score, *PEERS),
        tuple(DOORS),
    ),
    "ContextualDetector.anomaly_score": Comparison(
        SCORED, calling(CONTEXT, "anomaly_score"), _peers_scoring(), tuple(DOORS)
    ),
    "ContextualDetector.anomaly_score, one row": Comparison(
        ["10,000 x 10"], calling(CONTEXT, "anomaly_score", 1), _peers_scoring(1)
    ),
    "explain, 1,000 rows": Comparison(
        ["10,000 x 10", "10,000 x 100"], calling(CONTEXT, "explain", 1000), {"shap": _tree_shap}
    ),
    "DecomposedDetector(RIFIFI).fit": Comparison(
        ["10,000 x 10", "1,000,000 x 10"],
        fitting(SPLIT),
        {"with PyOD's IForest": fitting(PYOD_SPLIT)},
        tuple(DOORS),
    ),
    "DecomposedDetector(RIFIFI).anomaly_score": Comparison(
        ["10,000 x 10", "1,000,000 x 10"],
        calling(SPLIT, "anomaly_score"),
        {"with PyOD's IForest": calling(PYOD_SPLIT, "anomaly_score")},
        tuple(DOORS),
    ),
    **{
        f"save and load a {build.func.__name__}": Comparison(
            ["10,000 x 10"], partial(_save_and_load, build), _each(_joblib_round_trip, *PEERS), ("array",)
        )
        for build in (FOREST, CLUSTERS, CONTEXT)
    },
    "rififi report": Comparison(
        ["10,000 x 10", "1,000,000 x 10"],
        partial(_from_file, REPORT),
        {"a script that only scores": partial(_from_file, BARE_SCRIPT)},
        ("array",),
    ),
}
_ALL = COMPARISONS.values()


def _is_compared(cell: dict[str, Any]) -> bool:
    comparison = COMPARISONS[cell["operation"]]
    is_listed = cell["dataset"] in comparison.datasets and cell["method"] in [
        *comparison.doors,
        *comparison.peers,
    ]
    return is_listed and can_take(cell["method"], cell["dataset"])


@experiment(
    "32",
    operation=list(COMPARISONS),
    dataset=list(dict.fromkeys(name for each in _ALL for name in each.datasets)),
    method=[*DOORS, *dict.fromkeys(name for each in _ALL for name in each.peers)],
    only=_is_compared,
    needs=PEERS | {"fast_hdbscan": "fast_hdbscan", "shap": "shap", "Dask": "dask"},
    timing=True,
)
def operation_speed(operation: str, dataset: str, method: str) -> Results:
    comparison, X = COMPARISONS[operation], table(dataset)
    with TemporaryDirectory() as folder:
        prepare = comparison.peers.get(method, comparison.ours)
        if method == "fast_hdbscan":
            prepare(X[:100], Path(folder))()  # it compiles on first use, which must not be timed
        return {"seconds": best_time(prepare(through(method, X), Path(folder)))}


def beside_baselines(runs: pd.DataFrame) -> pd.DataFrame:
    """Milliseconds for each operation, with the fastest peer and our speed-up on arrays."""
    ms = 1000 * runs.pivot_table("seconds", ["operation", "dataset"], "method", sort=False)
    peers = ms.drop(columns=list(DOORS))
    fastest = {"fastest peer": peers.idxmin(axis=1), "peer": peers.min(axis=1)}
    return ms[list(DOORS)].assign(**fastest, **{"speed-up": fastest["peer"] / ms["array"]})
