import numpy as np
import pytest

from rififi_lib.distances.nearest import Search


@pytest.mark.parametrize(("n_references", "k"), [(2, 1), (33, 32), (500, 8), (500, 70), (5000, 32)])
@pytest.mark.parametrize(("cap", "squared"), [(np.inf, False), (0.7, False), (np.inf, True)])
@pytest.mark.parametrize("n_columns", [1, 19])
def test_the_search_agrees_with_sorting_all_distances(n_references, k, cap, squared, n_columns):
    rng = np.random.default_rng(0)
    references, X = rng.normal(size=(n_references, n_columns)), rng.normal(size=(43, n_columns))
    found = Search(references, cap, squared).find(X, k)
    parts = np.minimum(np.abs(X[:, None] - references), cap) ** (1 + squared)
    distances = parts.sum(axis=2)
    np.testing.assert_allclose(np.sort(found.distances), np.sort(distances)[:, :k], rtol=2e-3, atol=1e-6)
    np.testing.assert_allclose(distances[range(43), found.closest], distances.min(axis=1), rtol=2e-3)
    assert (np.diff(found.rows) > 0).all()
    differences = parts[np.arange(43)[:, None], found.rows].mean(axis=1)
    np.testing.assert_allclose(found.differences, differences, rtol=1e-5, atol=1e-6)
    np.testing.assert_allclose(found.differences.sum(axis=1), found.distances.mean(axis=1), rtol=1e-5)


def test_a_reference_is_not_its_own_neighbour_but_its_twin_is():
    rows = np.array([[0.0], [0.0], [4.0], [10.0]])
    found = Search(rows).find(rows, 1)
    assert found.distances.ravel().tolist() == [0, 0, 4, 6]
    assert found.closest.tolist() == [0, 0, 2, 3]


def test_a_gap_plays_no_part():
    found = Search(np.array([[0.0, 99], [5, 0], [9, 0]])).find(np.array([[1, np.nan]]), 1)
    assert found.rows.item() == 0
    assert found.differences.tolist() == [[1, 0]]


def test_threads_and_memory_order_change_nothing():
    X = np.random.default_rng(0).standard_cauchy((3000, 20))
    search = Search(X[:1000])
    np.testing.assert_equal(search.find(X, 5), search.find(np.asfortranarray(X), 5, n_jobs=2))


@pytest.mark.parametrize(("shape", "k"), [((4, 3), 1), ((4, 2), 0), ((4, 2), 5)])
def test_what_the_kernel_could_not_index_is_refused(shape, k):
    with pytest.raises(ValueError, match="must"):
        Search(np.zeros((5, 2))).find(np.zeros(shape), k)
