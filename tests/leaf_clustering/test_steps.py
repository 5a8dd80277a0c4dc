"""The steps of LeafClustering against their plain versions."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score as ari

from rififi_lib.leaf_clustering.choosing_k import merges_to_undo
from rififi_lib.leaf_clustering.design import DESIGN
from rififi_lib.leaf_clustering.hierarchy import Hierarchy
from rififi_lib.leaf_clustering.links import both_ways, link
from rififi_lib.leaf_clustering.merging import merge, strengths
from rififi_lib.leaf_clustering.necks import densities, neck_narrowness
from rififi_lib.leaf_clustering.valleys import valley_depths
from rififi_lib.study.plain import clustering as plain


def steps(seed, n_points=120):
    """Four blobs, some of which touch."""
    rng = np.random.default_rng(seed)
    points = rng.random((4, 2))[np.arange(n_points) % 4] + rng.normal(0, 0.06, (n_points, 2))
    links = link(points, DESIGN, rng, 1)
    return points, links, merge(points, links, DESIGN)


def shares(links):
    return both_ways(links.ends, links.shares, len(links.neighbours)).toarray()


def members(hierarchy):
    groups = [frozenset([point]) for point in range(hierarchy.n_points)]
    for a, b in hierarchy.children:
        groups.append(groups[a] | groups[b])
    return groups[hierarchy.n_points :]


@pytest.mark.parametrize("n_points", [2, 11, 700])
def test_each_pair_of_neighbours_is_linked_once_with_its_ranks(n_points):
    points, links, _ = steps(0, n_points)
    k, distances = links.neighbours.shape[1], cdist(points, points)
    np.testing.assert_allclose(links.distances, np.sort(distances)[:, 1 : k + 1], rtol=1e-3)
    ranks = np.full((n_points, n_points), k)
    np.put_along_axis(ranks, links.neighbours, np.arange(k), axis=1)
    a, b = links.ends
    np.testing.assert_array_equal(links.ranks, [ranks[a, b], ranks[b, a]])
    expected = np.argwhere(np.triu(np.minimum(ranks, ranks.T) < k))
    assert sorted(np.sort(links.ends.T).tolist()) == expected.tolist()


@pytest.mark.parametrize("seed", range(3))
def test_the_merges_and_their_evidence_are_the_plain_ones(seed):
    points, links, hierarchy = steps(seed)
    whole = plain.merge(strengths(points, links, DESIGN).toarray(), hierarchy.smallest)
    groups = {frozenset(group.rows): group for group in plain.merged_groups(whole)}
    assert set(members(hierarchy)) == set(groups)

    density = densities(links.distances, DESIGN)
    distances = cdist(points, points)
    close = plain.closeness(distances)
    flow = np.sqrt(close * close.T) * shares(links) * np.minimum.outer(density, density)
    lengths = np.where(close + close.T > 0, distances, np.inf)
    last = [groups[rows] for rows in members(hierarchy)[-5:]]
    merges, crossed = np.arange(114, 119), hierarchy.joining_merges(links.ends)
    depths = valley_depths(hierarchy, links, merges, DESIGN)
    necks = [plain.neck(group, flow, hierarchy.smallest) for group in last]
    np.testing.assert_allclose(neck_narrowness(hierarchy, links, crossed, merges, DESIGN), necks, atol=1e-2)
    np.testing.assert_allclose(depths, [plain.valley(group, lengths) for group in last])
    assert depths.max() > 1


def test_the_clusters_found_are_the_plain_ones():
    counts = set()
    for seed in range(8):
        points, links, hierarchy = steps(seed)
        expected = plain.cluster(points, shares(links), densities(links.distances, DESIGN))
        assert ari(expected, hierarchy.cut(merges_to_undo(hierarchy, links, DESIGN))) == 1
        counts.add(expected.max() + 1)
    assert len(counts) > 1


def test_a_merge_inside_a_kept_one_is_not_undone():
    hierarchy = Hierarchy(np.array([[0, 1], [2, 3], [4, 5]]), np.array([1, 1, 1, 1, 2, 2, 4]), 1)
    assert hierarchy.cut(np.array([True, False, False])).tolist() == [6, 6, 6, 6]
    assert hierarchy.cut(np.array([True, False, True])).tolist() == [0, 1, 5, 5]
