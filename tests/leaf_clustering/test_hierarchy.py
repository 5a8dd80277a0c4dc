"""The compiled steps of LeafClustering against plain versions."""

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

from rififi_lib.leaf_clustering.evidence import valley_depth
from rififi_lib.leaf_clustering.graph import STRENGTH
from rififi_lib.leaf_clustering.hierarchy import link, merge, neighbourhoods
from rififi_lib.leaf_clustering.merges import Merges, best_splits, cut, last_merges


@pytest.mark.parametrize(("n_points", "n_columns"), [(2, 1), (11, 2), (97, 3), (700, 20)])
def test_neighbours_are_the_nearest_in_order(n_points, n_columns):
    points = np.random.default_rng(0).integers(50, size=(n_points, n_columns)) / 64  # with ties
    distances = cdist(points, points) + np.diag(np.full(n_points, np.inf))
    rows = neighbourhoods(points, 2).rows
    np.testing.assert_allclose(np.take_along_axis(distances, rows, 1), np.sort(distances)[:, : rows.shape[1]])
    assert all(len(set(each)) == len(each) for each in rows)


def test_merging_is_the_plain_greedy_one():
    rng = np.random.default_rng(0)
    points = rng.random((80, 2))
    near = neighbourhoods(points, 1)
    links = link(points, near, rng.random(near.rows.shape))
    strength = sparse.csr_array((links.weights[:, STRENGTH], links.target, links.start)).toarray()
    merges = merge(links)
    for n_groups in range(80, 1, -1):
        labels = cut(merges, last_merges(merges, n_groups))
        members = labels[:, None] == np.unique(labels)
        between, size = members.T @ strength @ members, members.sum(axis=0)
        score = np.triu(between / np.outer(between.sum(axis=1), between.sum(axis=1)), 1)
        score *= np.where(np.minimum.outer(size, size) < 5, 1e100, 1)
        best = np.unique(labels)[list(np.unravel_index(score.argmax(), score.shape))]
        assert set(best) == set(merges.pair[80 - n_groups])
        assert np.count_nonzero(np.diff(labels[merges.order])) == n_groups - 1


@pytest.mark.parametrize(
    ("gains", "expected"),
    [([3, -1, -4], [False] * 3), ([3, -1, -1], [True, False, True]), ([-1, -1, 1], [False, False, True])],
)
def test_a_split_must_pay_for_those_above_it(gains, expected):
    merges = Merges(np.array([[0, 1], [2, 3], [0, 2]]), *[None] * 4)
    assert best_splits(merges, np.array(gains, float)).tolist() == expected


def test_a_valley_lies_between_two_blobs_but_not_between_the_halves_of_one():
    blob = np.sort(np.random.default_rng(0).normal(size=400))[:, None]
    assert valley_depth(blob, 200) < 1
    assert valley_depth(np.vstack([blob, blob + 5]), 400) > 10
