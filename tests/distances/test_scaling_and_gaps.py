import numpy as np

from rififi_lib.distances.gaps import fill_gaps
from rififi_lib.distances.scaling import quantiles, robust_units


def test_quantiles_are_numpys_nearest_values():
    rng = np.random.default_rng(0)
    X = np.where(rng.random((200, 4)) < 0.3, np.nan, rng.normal(size=(200, 4)))
    shares = [0, 0.05, 0.5, 1]
    np.testing.assert_array_equal(quantiles(X, *shares), np.nanquantile(X, shares, axis=0, method="nearest"))


def test_wild_values_do_not_widen_the_spread():
    X = np.random.default_rng(0).normal(5, 2, (2000, 1))
    clean = robust_units(X)
    X[:20] = 1e9
    np.testing.assert_allclose(robust_units(X).spread, clean.spread, rtol=0.05)


def test_sparse_constant_and_empty_columns_have_a_spread():
    X = np.zeros((100, 3))
    X[0, 0] = 8
    X[:, 2] = np.nan
    assert robust_units(X, np.array([8, 6, 0])).spread.tolist() == [8, 6, 1]


def test_a_gap_takes_the_value_of_similar_rows():
    rng = np.random.default_rng(0)
    whole = 10 * rng.integers(3, size=(600, 1)) + rng.normal(size=(600, 3))
    X = whole.copy()
    X[::7, 0] = np.nan
    filled = fill_gaps(X, robust_units(X))
    assert np.abs(filled - whole).max() < 5
    np.testing.assert_array_equal(filled[:, 1:], X[:, 1:])
