"""Stored times as ratios: against the fastest peer, against the goal, and from one size to the next."""

import numpy as np
import pandas as pd

from .operations import EVERY_SET, OPERATIONS
from .timing import LADDERS, OURS, PEERS
from .workloads import is_real

LONG_ROWS = 100_000


def beside_peers(runs: pd.DataFrame) -> pd.DataFrame:
    """Milliseconds for each operation and table, with the fastest peer, our speed-ups and their goal."""
    cases = ["operation", "workload", "rows", "columns"]
    ms = 1000 * runs.pivot_table("seconds", cases, "method", sort=False).rename_axis(columns=None)
    ms = ms.reindex(columns=OURS + PEERS)
    peers = ms[PEERS].dropna(how="all")
    times = ms[OURS].assign(**{"fastest peer": peers.idxmin(axis=1), "peer": peers.min(axis=1)})
    times["speed-up"] = times["peer"] / times["ours"]
    times["with AVX2"] = times["peer"] / times["AVX2"]
    times = times.reset_index(["rows", "columns"])
    return times.assign(goal=_goals(times))


def _goals(times: pd.DataFrame) -> np.ndarray:
    """Twice the fastest peer's speed, and more for the forest's scoring."""
    is_scoring = times.index.get_level_values("operation") == "RIFIFI.anomaly_score"
    is_long = is_scoring & (times["rows"] >= LONG_ROWS)
    cases = [is_long & (times["columns"] <= 10), is_long & (times["columns"] <= 30), is_scoring]
    return np.select(cases, [20, 12, 4], default=2)


def on_real_tables(times: pd.DataFrame) -> pd.DataFrame:
    """The cases on real tables that have a peer, in the order of `OPERATIONS`."""
    real = times.loc[[is_real(workload) for _, workload in times.index]].dropna(subset="peer")
    return real.sort_index(level="operation", key=lambda names: names.map(list(OPERATIONS).index))


def summary(times: pd.DataFrame) -> pd.DataFrame:
    """For each operation, the range and the median of its speed-ups."""
    by_operation = times.groupby("operation", sort=False)
    table = by_operation["speed-up"].agg(tables="count", lowest="min", median="median", highest="max")
    return table.join(by_operation["with AVX2"].median())


def small_fits(times: pd.DataFrame) -> pd.DataFrame:
    """`ContextualDetector`'s fits on the benchmark sets that should take no noticeable time."""
    is_small = (times["rows"] <= 20_000) & (times["columns"] <= 200)
    return times[is_small & (times.index.get_level_values("operation") == EVERY_SET)]


def misses(times: pd.DataFrame) -> pd.DataFrame:
    """The cases below their goal, natively or with AVX2, worst first."""
    slower = times[["speed-up", "with AVX2"]].min(axis=1)
    return times[slower < times["goal"]].sort_values("speed-up")


def growth_factors(runs: pd.DataFrame) -> pd.DataFrame:
    """The factors by which time and memory grow with ten times the rows, and with ten times the columns."""
    costs = runs.set_index(["workload", "operation"])[["seconds", "megabytes"]]
    costs.columns = ["time", "memory"]
    factors = {
        f"10 × {name}": costs.loc[large] / costs.loc[small] for name, (small, large) in LADDERS.items()
    }
    return pd.concat(factors, axis=1)
