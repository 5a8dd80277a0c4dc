"""The classic forest on equal values. Its definition does not say what to do with a constant column."""

from typing import NamedTuple

import numpy as np
from sklearn.metrics import roc_auc_score

from ..datasets import load, suite
from ..detection.protocol import MOST_SCORED, SEEDS, SUBSAMPLE_ROWS, classic_depth, draw_rows
from ..experiments import experiment
from ..plain.forest import descend
from ..plain.grower import Cut
from ..results import Results


class End(NamedTuple):
    kind: str  # "constant" or "limit"
    size: int
    depth: int


class Treatment(NamedTuple):
    redraws: bool  # whether a constant column is passed over, or ends the branch
    credited: tuple[str, ...]  # the kinds of leaf whose path length gains c(n)


TREATMENTS = {
    "draw again": Treatment(redraws=True, credited=("constant", "limit")),  # as scikit-learn does
    "stop": Treatment(redraws=False, credited=("constant", "limit")),
    "draw again, no c(n)": Treatment(redraws=True, credited=("limit",)),
    "stop, no c(n)": Treatment(redraws=False, credited=("limit",)),
}


@experiment(
    "23",
    dataset=suite("rififi"),
    rows=["all", "distinct"],
    seed=SEEDS,
    only=lambda cell: cell["rows"] == "all" or cell["dataset"] == "mammography",
    quick=lambda cell: cell["dataset"] == "breast" and cell["seed"] == 0,
    probe=[{"dataset": "probe/large", "rows": "all"}],
)
def equal_values_auc(dataset: str, rows: str, seed: int) -> Results:
    data = load(dataset)
    kept = np.unique(data.X, axis=0, return_index=True)[1] if rows == "distinct" else slice(None)
    X, y = data.X[kept], data.y[kept]
    scored = draw_rows(y, seed, MOST_SCORED)
    forests = {redraws: _grow_forest(X, redraws, seed) for redraws in (True, False)}
    results = []
    for name, treatment in TREATMENTS.items():
        lengths = _path_lengths(forests[treatment.redraws], X[scored], treatment.credited)
        results.append({"treatment": name, "auc": roc_auc_score(y[scored], -lengths)})
    return results


def _grow_forest(X: np.ndarray, redraws: bool, seed: int) -> list[Cut | End]:
    rng = np.random.default_rng(seed)
    limit = classic_depth(len(X))

    def grow(rows: np.ndarray, depth: int) -> Cut | End:
        if len(rows) == 1 or depth == limit:
            return End("limit", len(rows), depth)
        low, high = rows.min(axis=0), rows.max(axis=0)
        columns = np.flatnonzero(low < high) if redraws and any(low < high) else range(len(low))
        column = columns[rng.integers(len(columns))]
        if low[column] == high[column]:
            return End("constant", len(rows), depth)
        value = rng.uniform(low[column], high[column])
        goes_left = rows[:, column] < value
        left, right = (grow(rows[side], depth + 1) for side in (goes_left, ~goes_left))
        return Cut(column, value, left, right)  # type: ignore[arg-type]

    return [grow(rng.choice(X, min(SUBSAMPLE_ROWS, len(X)), replace=False), 0) for _ in range(100)]


def _path_lengths(forest: list[Cut | End], X: np.ndarray, credited: tuple[str, ...]) -> np.ndarray:
    lengths = np.zeros(len(X))
    for tree in forest:
        for leaf, rows in descend(tree, X):  # type: ignore[arg-type]
            lengths[rows] += leaf.depth + (_mean_depth(leaf.size) if leaf.kind in credited else 0)
    return lengths


def _mean_depth(n_rows: int) -> float:
    """c(n): how much deeper a leaf's rows would have gone, on average, had the tree grown on."""
    if n_rows <= 2:
        return n_rows - 1
    return 2 * (np.log(n_rows - 1) + np.euler_gamma) - 2 * (n_rows - 1) / n_rows
