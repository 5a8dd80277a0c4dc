import numpy as np
import pytest

from rififi_lib.context.references import Units, compare_all, plain_references


def units(n_columns, cap=np.inf):
    return Units(np.ones(n_columns), np.full(n_columns, 2.0), np.full(n_columns, cap, np.float32))


@pytest.mark.parametrize(("n_references", "k"), [(2, 1), (33, 32), (500, 8), (2048, 32)])
@pytest.mark.parametrize("cap", [np.inf, 0.7])
def test_compare_agrees_with_sorting_all_distances(n_references, k, cap):
    rng = np.random.default_rng(0)
    rows, X = rng.normal(size=(n_references, 6)), rng.normal(size=(40, 6))
    found = compare_all(X, plain_references(rows, units(6, cap), k), 1)
    apart = np.minimum(np.abs(X[:, None] - rows) / 2, cap)
    nearest = np.sort(apart.sum(axis=2), axis=1)[:, :k]
    np.testing.assert_allclose(found.differences.sum(axis=1), nearest.mean(axis=1), rtol=1e-3)
    differences = apart[np.arange(40)[:, None], found.neighbours].mean(axis=1)
    np.testing.assert_allclose(found.distance, differences.sum(axis=1) + differences.max(axis=1), rtol=1e-5)


def test_a_reference_is_not_its_own_neighbour_but_its_twin_is():
    rows = np.array([[0.0], [0.0], [4.0], [10.0]])
    found = compare_all(rows, plain_references(rows, units(1), 1), 1)
    assert found.differences.ravel().tolist() == [0, 0, 2, 3]


def test_a_gap_plays_no_part_in_the_search_and_counts_as_usual():
    references = plain_references(np.array([[0.0, 99], [5, 0], [9, 0]]), units(2), 1)
    found = compare_all(np.array([[1, np.nan]]), references._replace(usual=np.array([7.0, 3.0])), 1)
    assert found.neighbours.item() == 0
    assert found.differences.tolist() == [[0.5, 3]]


@pytest.mark.parametrize(("n_clusters", "k"), [(2, 32), (5, 32), (40, 4), (40, 32)])
@pytest.mark.parametrize("step", [1e-9, 2.0], ids=["distinct", "tied"])
def test_skipping_far_clusters_changes_no_neighbour(n_clusters, k, step):
    rng = np.random.default_rng(0)
    cluster = rng.integers(n_clusters, size=1500)
    X = np.round((rng.uniform(-6, 6, (n_clusters, 4))[cluster] + rng.normal(size=(1500, 4))) / step) * step
    whole = plain_references(X[:600], units(4, 3.0), k)
    X[::5, 1] = np.nan
    grouped = whole._replace(cluster=cluster[:600], stretch=np.ones((n_clusters, 4)))
    expected, found = (compare_all(X, references, 1) for references in (whole, grouped))
    np.testing.assert_array_equal(np.sort(found.neighbours), expected.neighbours)
    np.testing.assert_allclose(found.distance, expected.distance, rtol=1e-5)
