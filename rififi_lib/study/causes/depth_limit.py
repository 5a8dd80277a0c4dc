"""Whether small tables gain from the classic depth limit, which would then be the better default."""

import numpy as np
from sklearn.metrics import roc_auc_score

from ...forest import RIFIFI
from ..datasets import load, suite
from ..detection.protocol import classic_depth
from ..experiments import experiment
from ..results import Results

ANOMALY_SHARE = 0.06
N_TABLES = 8


@experiment(
    "23",
    dataset=suite("detection"),
    n_rows=[16, 32, 64, 128],
    probe=[{"dataset": "probe/large", "n_rows": 32}],
)
def small_tables(dataset: str, n_rows: int) -> Results:
    """The library's forest under each limit: means over small tables drawn from a data set."""
    data = load(dataset)
    results = []
    for limit, depth in {"8": 8, "classic": classic_depth(n_rows)}.items():
        measures = []
        for seed in range(N_TABLES):
            rows = _draw(data.y, n_rows, seed)
            X, y = data.X[rows], data.y[rows]
            forest = RIFIFI(max_depth=depth, random_state=seed, n_jobs=1).fit(X)
            flagged = forest.predict(X) == -1
            auc = roc_auc_score(y, forest.anomaly_score(X))
            measures.append([auc, flagged[y == 1].mean(), flagged[y == 0].mean()])
        auc, found, false_alarms = np.mean(measures, axis=0)
        results.append({"limit": f"limit {limit}", "auc": auc, "found": found, "false_alarms": false_alarms})
    return results


def _draw(y: np.ndarray, n_rows: int, seed: int) -> np.ndarray:
    rng = np.random.default_rng(seed)
    anomalies = rng.permutation(np.flatnonzero(y == 1))[: round(ANOMALY_SHARE * n_rows)]
    regular = rng.permutation(np.flatnonzero(y == 0))[: n_rows - len(anomalies)]
    return np.concatenate([anomalies, regular])
