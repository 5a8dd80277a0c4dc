import numpy as np
import pytest

from rififi_lib import ContextualDetector
from rififi_lib.study.benchmarks.planted import planted_local
from rififi_lib.study.datasets import load
from rififi_lib.study.plain.context import plain_scores

# An odd number of rows, so that both take the same value for a median.
TABLES = {
    "a tight and a loose group": lambda: load("local_anomalies").X[1:],
    "thin shapes": lambda: load("D4").X[1:],
    "a clump": lambda: load("hbk").X + np.random.default_rng(0).normal(0, 0.01, (75, 4)),
    "five groups": lambda: planted_local(10, 5).X[:901],
    "long tails": lambda: np.random.default_rng(0).lognormal(size=(701, 6)),
}


@pytest.mark.parametrize("name", TABLES)
def test_the_detector_gives_the_scores_of_the_plain_version(name):
    X = TABLES[name]()
    fast = ContextualDetector(random_state=0).fit(X).anomaly_score(X)
    errors = np.abs(fast / plain_scores(X) - 1)
    assert np.median(errors) < 0.002
    # The search may swap two neighbours whose distances agree to three digits.
    assert np.quantile(errors, 0.99) < 0.05
