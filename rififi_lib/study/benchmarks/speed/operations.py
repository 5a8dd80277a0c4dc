"""Every timed operation: how we do it, how the peers do it, and on which tables."""

import os
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from tempfile import mkdtemp
from typing import Any, NamedTuple

import joblib
from sklearn.cluster import AgglomerativeClustering
from sklearn.ensemble import IsolationForest

from ....context import ContextualDetector
from ....decomposition import DecomposedDetector
from ....forest import RIFIFI
from ....inseparability import InseparabilityClustering
from ....leaf_clustering import LeafClustering
from ....saving.archive import load, save
from ....tables.frames import is_dask
from ....values.checker import ValueChecker
from ...datasets import suite
from .peer_forests import FORESTS
from .workloads import as_frame

Work = Callable[[], Any]
Build = Callable[[], Any]  # a new, unfitted estimator
Prepare = Callable[[Any, Path], Work]  # from a table and a scratch folder to the work that is timed


class Operation(NamedTuple):
    tables: list[str]
    ours: Prepare
    peers: dict[str, Prepare]
    variants: tuple[str, ...] = ("frame",)  # other ways to run ours: in another container, or as "AVX2"


def fitting(build: Build) -> Prepare:
    return lambda X, folder: lambda: build().fit(X)


def calling(method: str, build: Build, n_rows: int | None = None) -> Prepare:
    """Fits beforehand, and times one method on the first `n_rows` rows."""

    def prepare(X: Any, folder: Path) -> Work:
        call = partial(getattr(build().fit(X), method), X[:n_rows])
        return (lambda: call().compute()) if is_dask(X) else call

    return prepare


def fitting_and_calling(method: str, build: Build) -> Prepare:
    return lambda X, folder: lambda: getattr(build().fit(X), method)(X)


def storing(
    build: Build, write: Callable[..., Any] = joblib.dump, read: Callable[..., Any] = joblib.load
) -> Prepare:
    def prepare(X: Any, folder: Path) -> Work:
        model = build().fit(X)
        return lambda: (write(model, folder / "model"), read(folder / "model"))

    return prepare


def running(code: str, first_ever: bool = False) -> Prepare:
    """A new process beside the table as `rows.csv`. The first run ever finds no compiled kernels."""

    def run(folder: Path) -> None:
        cache = {"NUMBA_CACHE_DIR": mkdtemp(dir=folder)} if first_ever else {}
        command = [sys.executable, "-c", code]
        subprocess.run(command, cwd=folder, env=os.environ | cache, check=True, capture_output=True)

    def prepare(X: Any, folder: Path) -> Work:
        as_frame(X).round(4).to_csv(folder / "rows.csv", index=False)
        return partial(run, folder)

    return prepare


def _linkage_on_distances(build: Build) -> Prepare:
    linkage = AgglomerativeClustering(3, metric="precomputed", linkage="average")
    return lambda X, folder: lambda: linkage.fit(build().fit(X).inseparability(X))


def _tree_shap(X: Any, folder: Path) -> Work:
    return partial(import_module("shap").TreeExplainer(IsolationForest().fit(X)).shap_values, X[:1000])


def _outliertree(X: Any, folder: Path) -> Work:
    frame = as_frame(X).apply(lambda column: column.astype("category") if column.dtype == "str" else column)
    build = import_module("outliertree").OutlierTree
    return lambda: build(nthreads=-1).fit(frame, outliers_print=None, return_outliers=True)


def _fast_hdbscan() -> Any:
    return import_module("fast_hdbscan").HDBSCAN(min_cluster_size=15)


def _forests(prepare: Callable[[Build], Prepare], having: str = "fit") -> dict[str, Prepare]:
    return {name: prepare(build) for name, build in FORESTS.items() if hasattr(build, having)}


def _forests_calling(method: str, n_rows: int | None = None) -> dict[str, Prepare]:
    return _forests(partial(calling, method, n_rows=n_rows), having=method)


FOREST = partial(RIFIFI, random_state=0)
CLUSTERS = partial(LeafClustering, random_state=0)
CONTEXT = partial(ContextualDetector, random_state=0)
VALUES = partial(ValueChecker, random_state=0)
SPLIT = partial(DecomposedDetector, random_state=0)
REPORT = "from rififi_lib.cli import main; main(['report', 'rows.csv'])"

EVERY_SET = "ContextualDetector.fit, every benchmark set"
EVERY_WAY = ("frame", "Dask", "AVX2")
LONG = ["http", "cover", "adbench/donors"]
SHORT = ["shuttle", "satellite", "adbench/mnist", "adbench/campaign", "adbench/internetads"]
SHAPES = ["1,000,000 x 10 skewed", "200,000 x 30 skewed", "100,000 x 100 skewed", "15,000 x 700 skewed"]
MIXED = [
    "causaldata/scorecard",
    "nlme/MathAchieve",
    "sampleSelection/nlswork",
    "stevedata/gss_wages",
]  # untouched, of 5,000 rows
SOME = ["cover", "satellite", "adbench/campaign", "200,000 x 10 gaps"]

OPERATIONS = {
    "RIFIFI.anomaly_score": Operation(
        [*LONG, *SHORT, *SHAPES, "200,000 x 10 gaps"],
        calling("anomaly_score", FOREST),
        _forests_calling("anomaly_score"),
        EVERY_WAY,
    ),
    "RIFIFI.anomaly_score, one row": Operation(
        ["satellite"], calling("anomaly_score", FOREST, 1), _forests_calling("anomaly_score", 1)
    ),
    "RIFIFI.fit": Operation(SOME, fitting(FOREST), _forests(fitting)),
    "RIFIFI.apply": Operation(["shuttle"], calling("apply", FOREST), _forests_calling("apply")),
    "RIFIFI.inseparability": Operation(
        ["adbench/vowels"], calling("inseparability", FOREST), _forests_calling("inseparability")
    ),
    "InseparabilityClustering.fit": Operation(
        ["D3"],
        fitting(partial(InseparabilityClustering, 3, random_state=0)),
        _forests(_linkage_on_distances, having="inseparability"),
    ),
    "DecomposedDetector(RIFIFI).fit": Operation(
        ["satellite", "cover"], fitting(partial(SPLIT, RIFIFI())), {"with PyOD's IForest": fitting(SPLIT)}
    ),
    "LeafClustering.fit": Operation(
        ["adbench/vowels", "adbench/pageblocks", "adbench/pendigits"],
        fitting(CLUSTERS),
        {"fast_hdbscan": fitting(_fast_hdbscan)},
    ),
    "LeafClustering.predict": Operation(
        SOME, calling("predict", CLUSTERS), _forests_calling("anomaly_score"), ("frame", "Dask")
    ),
    "ContextualDetector.fit": Operation(
        [*LONG, *SHORT, *SHAPES[:3]],
        fitting(CONTEXT),
        _forests(partial(fitting_and_calling, "anomaly_score")),
        ("frame", "AVX2"),
    ),
    EVERY_SET: Operation(suite("detection"), fitting(CONTEXT), {}, ("AVX2",)),
    "ContextualDetector.anomaly_score": Operation(
        SOME, calling("anomaly_score", CONTEXT), _forests_calling("anomaly_score"), ("frame", "Dask")
    ),
    "ContextualDetector.explain, 1,000 rows": Operation(
        ["shuttle", "adbench/mnist"], calling("explain", CONTEXT, 1000), {"shap": _tree_shap}
    ),
    "ValueChecker.fit and suspects": Operation(
        ["adbench/pageblocks", "satellite", "shuttle", "diamonds", *MIXED],
        fitting_and_calling("suspects", VALUES),
        {"outliertree": _outliertree},
        ("frame", "AVX2"),
    ),
    "ValueChecker.anomaly_score": Operation(
        ["cover", "flights", "1,000,000 x 20 skewed"], calling("anomaly_score", VALUES), {}, EVERY_WAY
    ),
    **{
        f"save and load {build.func.__name__}": Operation(
            ["satellite"], storing(build, save, load), _forests(storing), ()
        )
        for build in (FOREST, CLUSTERS, CONTEXT, VALUES)
    },
    "rififi report": Operation(
        ["10,000 x 10", "diamonds", "flights", "1,000,000 x 10"], running(REPORT), {}, ()
    ),
    "rififi report, first ever": Operation(["10,000 x 10"], running(REPORT, first_ever=True), {}, ("AVX2",)),
}

GROWING = {
    f"{build.func.__name__}.{name}": prepare
    for build, method in [
        (FOREST, "anomaly_score"),
        (CLUSTERS, "predict"),
        (CONTEXT, "anomaly_score"),
        (VALUES, "anomaly_score"),
    ]
    for name, prepare in [("fit", fitting(build)), (method, calling(method, build))]
}
