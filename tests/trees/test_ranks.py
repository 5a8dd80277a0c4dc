import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rififi_lib._jit.memory import flatten
from rififi_lib.trees.ranks import TILE_ROWS, build_ladder, rank


@pytest.mark.parametrize("order", "CF")
@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(
    counts=st.lists(st.sampled_from([0, 1, 7, 8, 9, 63, 64, 65, 511, 512, 5000]), min_size=1, max_size=5),
    n_rows=st.sampled_from([1, 31, 32, 1024, 1025, 2500]),
)
def test_a_value_is_below_a_threshold_exactly_when_its_rank_is(order, counts, n_rows):
    rng = np.random.default_rng(n_rows)
    pool = np.r_[rng.standard_cauchy(300).round(1), -0.0, 0.0, 5e-324, -np.inf, np.inf]
    columns = rng.permutation(np.repeat(np.arange(len(counts)), counts))
    thresholds = rng.choice(pool, len(columns))
    X = np.asarray(rng.choice(pool, (n_rows, len(counts))), order=order)
    ladder, cut_ranks = build_ladder(columns, thresholds, len(counts))
    tiles = rank(*flatten(X), n_rows, ladder, np.dtype(np.int16))
    ranks = np.hstack(tiles[:, :, :TILE_ROWS])[:, :n_rows].T
    np.testing.assert_array_equal(ranks[:, columns] < cut_ranks, X[:, columns] < thresholds)
