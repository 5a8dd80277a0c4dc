import numpy as np
import pytest
from scipy.spatial.distance import cdist

from rififi_lib.study import synthetic


@pytest.mark.parametrize(
    ("recipe", "sizes"),
    [
        (synthetic.d1, [10, 250, 250]),
        (synthetic.d2, [20, 400, 400]),
        (synthetic.d3, [25, 600, 200, 200]),
        (synthetic.d4, [10, 250, 250]),
        (synthetic.d5, [0, 100, 100, 100, 100]),
        (synthetic.hidden_outliers, [14, 200, 200, 200]),
        (synthetic.toy, [4, 60, 60]),
        (synthetic.local_anomalies, [8, 300, 300]),
    ],
)
def test_sizes_are_fixed_and_rows_follow_the_seed(recipe, sizes):
    X, clusters = recipe(0)
    assert np.bincount(clusters + 1).tolist() == sizes
    assert len(X) == sum(sizes)
    assert np.array_equal(X, recipe(0)[0])
    assert not np.array_equal(X, recipe(1)[0])


@pytest.mark.parametrize(
    ("recipe", "gap"),
    [(synthetic.d1, 0.08), (synthetic.d2, 0.04), (synthetic.d3, 0.03), (synthetic.d4, 0.06)],
)
def test_scattered_anomalies_keep_their_distance(recipe, gap):
    X, clusters = recipe(3)
    regular, anomalies = X[clusters >= 0], X[clusters < 0]
    assert cdist(anomalies, regular).min() > gap * np.linalg.norm(1.2 * np.ptp(regular, axis=0))


def test_the_toys_local_anomalies_leave_their_cluster_on_one_column_only():
    X, clusters = synthetic.toy(0)

    def outside(cluster):
        rows = X[clusters == cluster]
        return ((X[-4:] < rows.min(axis=0)) | (X[-4:] > rows.max(axis=0))).tolist()

    assert outside(0) == [[True, True], [True, True], [True, False], [True, True]]
    assert outside(1) == [[True, True], [True, True], [True, True], [False, True]]
