"""How time and memory grow with the table."""

import sys
import time
from itertools import pairwise
from pathlib import Path

import pandas as pd
import psutil

from ..experiments import experiment
from ..results import Results
from .speed_beyond import CLUSTERS, CONTEXT, FOREST, calling, fitting
from .workloads import best_time, peak_megabytes, table

GROWING = {
    "RIFIFI.fit": fitting(FOREST),
    "RIFIFI.anomaly_score": calling(FOREST, "anomaly_score"),
    "LeafClustering.fit": fitting(CLUSTERS),
    "LeafClustering.predict": calling(CLUSTERS, "predict"),
    "ContextualDetector.fit": fitting(CONTEXT),
    "ContextualDetector.anomaly_score": calling(CONTEXT, "anomaly_score"),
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
        "from rififi_lib import *; from rififi_lib.study.benchmarks.workloads import table; "
        f"InseparabilityClustering(5, random_state=0).fit(table({dataset!r}))"
    )
    child, peak = psutil.Popen([sys.executable, "-c", code]), 0
    while child.poll() is None:
        peak = max(peak, child.memory_info().rss)
        time.sleep(0.02)
    if child.returncode:
        raise ChildProcessError(f"Clustering {dataset} failed.")
    return {"gigabytes": peak / 1e9}
