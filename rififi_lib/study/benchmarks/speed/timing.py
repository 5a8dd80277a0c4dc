"""The stopwatch, and the experiments that hold it to each operation."""

import platform
import time
import tracemalloc
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from joblib.externals.loky import ProcessPoolExecutor

from ...._jit.threads import n_threads
from ...experiments import experiment
from ...results import Cell, Results
from .operations import GROWING, OPERATIONS, Work
from .workloads import CONTAINERS, is_frame, table

OURS = ["ours", *CONTAINERS, "AVX2"]
PEERS = list(dict.fromkeys(peer for each in OPERATIONS.values() for peer in each.peers))
PACKAGES = {name: name for name in ("isotree", "coniferest", "fast_hdbscan", "shap", "outliertree")}
AVX2 = {
    "NUMBA_CPU_NAME": "haswell",
    "NUMBA_CPU_FEATURES": "+avx,+avx2,+fma,+bmi,+bmi2,+popcnt,+lzcnt,+sse4.2",
    "OPENBLAS_CORETYPE": "Haswell",
}
LADDERS = {
    "rows": ["300,000 x 10", "3,000,000 x 10"],
    "columns": ["20,000 x 15", "20,000 x 150"],
}


def best_time(work: Work) -> float:
    """The best of two runs or more, in seconds, so that the first may compile. Quick work runs more often."""
    times: list[float] = []
    while len(times) < 2 or (sum(times[1:]) < 0.3 and len(times) < 100):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def peak_megabytes(work: Work) -> float:
    """The most memory that NumPy, numba and Python hold at once during `work`, its result included."""
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


@cache
def _avx2_process() -> ProcessPoolExecutor:
    """A process compiles for one processor, so the narrower one needs its own."""
    return ProcessPoolExecutor(max_workers=1, env=AVX2)


def seconds(operation: str, workload: str, way: str) -> float:
    """The time of one operation, done by a peer or in one of `OURS` ways."""
    if way == "AVX2":
        return _avx2_process().submit(seconds, operation, workload, "ours").result()
    X = CONTAINERS[way](table(workload)) if way in CONTAINERS else table(workload)
    prepare = OPERATIONS[operation].peers.get(way, OPERATIONS[operation].ours)
    with TemporaryDirectory() as folder:
        return best_time(prepare(X, Path(folder)))


def _is_timed(cell: Cell) -> bool:
    operation = OPERATIONS[cell["operation"]]
    workload = cell["workload"]
    way = cell["method"]
    if workload not in operation.tables or way not in ["ours", *operation.variants, *operation.peers]:
        return False
    if way == "Dask":
        return workload in ("http", "cover") or workload.startswith("1,000,000")
    if way == "coniferest":
        return not workload.endswith("gaps")  # it has no rule for them
    return not (way == "frame" and is_frame(workload))


@experiment(
    "32",
    workload=list(dict.fromkeys(name for each in OPERATIONS.values() for name in each.tables)),
    operation=list(OPERATIONS),
    method=OURS + PEERS,
    only=_is_timed,
    needs=PACKAGES | {"Dask": "dask"},
    detectors=("RIFIFI", "ContextualDetector"),
    probe=[{"workload": "satellite", "operation": "RIFIFI.fit"}],  # one check of the detectors for all cases
    timing=True,
)
def speed(workload: str, operation: str, method: str) -> Results:
    n_rows, n_columns = table(workload).shape
    return {"rows": n_rows, "columns": n_columns, "seconds": seconds(operation, workload, method)}


@experiment("32", workload=[*LADDERS["rows"], *LADDERS["columns"]], operation=list(GROWING), timing=True)
def growth(workload: str, operation: str) -> Results:
    work = GROWING[operation](table(workload), Path())
    return {"seconds": best_time(work), "megabytes": peak_megabytes(work)}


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
