"""The inseparability index, and the clustering built on it."""

import multiprocessing
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform
from sklearn.exceptions import NotFittedError
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.estimator_checks import check_estimator

from rififi_lib import RIFIFI, InseparabilityClustering
from rififi_lib.inseparability import cut_linkage
from rififi_lib.study.datasets import load
from rififi_lib.trees.pairs import TILE_ROWS

X, TRUTH = load("D3").X, load("D3").clusters[0]


def plain_index(forest, X, Y):
    """Equation 4 of the paper, from the public methods."""
    dense = forest.leaves().query("kind == 'dense'")
    ours, theirs, index = forest.apply(X), forest.apply(Y), np.zeros((len(X), len(Y)))
    for tree, leaf in zip(dense["tree"], dense["leaf"], strict=True):
        index[np.ix_(ours[:, tree] == leaf, theirs[:, tree] == leaf)] += 1
    return index / forest.n_estimators


def cluster(X, n_jobs=-1):
    return InseparabilityClustering(3, RIFIFI(n_jobs=n_jobs), random_state=0).fit_predict(X)


@pytest.mark.parametrize(("n_rows", "n_others"), [(1, 1), (130, 7), (3, TILE_ROWS + 1)])
def test_the_index_is_the_share_of_trees_with_a_common_dense_leaf(n_rows, n_others):
    forest, rng = RIFIFI(300, random_state=0).fit(X), np.random.default_rng(0)
    rows, others = rng.choice(X, n_rows), rng.choice(X, n_others)
    np.testing.assert_array_equal(forest.inseparability(rows, others), plain_index(forest, rows, others))


def test_the_index_is_symmetric_and_its_diagonal_is_left_as_it_is():
    forest = RIFIFI(random_state=0).fit(X)
    index = forest.inseparability(X)
    np.testing.assert_array_equal(index, plain_index(forest, X, X).T)
    assert index.diagonal().min() < 0.1 < 0.9 < index.diagonal().max()


def test_leaves_of_huge_trees_are_told_apart():
    twins = np.repeat(np.arange(40_000.0), 2)[:, None]  # a dense leaf for each pair
    forest = RIFIFI(1, len(twins), density_threshold=np.inf, max_depth=1000, random_state=0).fit(twins)
    assert forest.leaves()["leaf"].max() > 2**16
    assert (forest.inseparability(twins[:200:2], twins).sum(axis=1) == 2).all()


def test_frames_keep_their_indices_and_their_columns_are_checked():
    frame = pd.DataFrame(X, [f"row {row}" for row in range(len(X))], ["heat", "flow"])
    forest = RIFIFI(random_state=0).fit(frame)
    expected = pd.DataFrame(forest.inseparability(X[:3], X[5:9]), frame.index[:3], frame.index[5:9])
    pd.testing.assert_frame_equal(forest.inseparability(frame[:3], frame[5:9]), expected)
    with pytest.raises(ValueError, match=r"flow.*heat"):
        forest.inseparability(frame, frame[["flow", "heat"]])
    with pytest.raises(NotFittedError):
        RIFIFI().inseparability(frame)


def test_the_clustering_is_average_linkage_on_the_rows_under_the_threshold():
    rows = np.vstack([X, load("D3", 1).X, load("D3", 2).X])  # more than one tile
    model = InseparabilityClustering(3, RIFIFI(20), score_threshold=0.9, random_state=0).fit(rows)
    regular = model.forest_.anomaly_score(rows) <= 0.9
    assert regular.sum() > TILE_ROWS
    np.testing.assert_array_equal(model.labels_ >= 0, regular)
    distances = squareform(1 - model.forest_.inseparability(rows[regular]), checks=False)
    np.testing.assert_array_equal(model.linkage_, linkage(distances, "average"))


def test_the_defaults_find_the_clusters_and_use_the_forests_cut_off():
    model = InseparabilityClustering(3, random_state=0).fit(X)
    np.testing.assert_array_equal(model.labels_ == -1, model.forest_.predict(X) == -1)
    assert adjusted_rand_score(TRUTH, model.labels_) > 0.9


def test_the_given_forest_is_copied_and_keeps_its_seed_unless_another_is_given():
    forest = RIFIFI(margin=0.04, random_state=7)
    assert InseparabilityClustering(3, forest).fit(X).forest_.get_params() == forest.get_params()
    assert InseparabilityClustering(3, forest, random_state=1).fit(X).forest_.random_state == 1
    assert forest.random_state == 7
    assert not hasattr(forest, "trees_")


def test_tied_merges_still_give_as_many_groups_as_asked():
    merges = linkage(np.ones(45), "average")
    assert [len(set(cut_linkage(merges, k))) for k in range(1, 11)] == list(range(1, 11))


@pytest.mark.filterwarnings("ignore:The rows fall into")
def test_scikit_learns_checks():
    check_estimator(InseparabilityClustering(), on_skip=None)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("n_rows", [1, 2, 300])
def test_equal_rows_are_one_cluster_and_cannot_be_two(n_rows):
    same = np.full((n_rows, 3), 7.0)
    assert not InseparabilityClustering(1).fit_predict(same).any()
    with pytest.raises(ValueError, match=r"1 distinct.*fewer clusters"):
        InseparabilityClustering(2).fit(same)


def test_a_partition_that_the_index_does_not_decide_is_warned_of():
    with pytest.warns(UserWarning, match=r"arbitrary.*LeafClustering"):
        InseparabilityClustering(random_state=0).fit(np.random.default_rng(0).normal(size=(300, 30)))


@pytest.mark.parametrize("change", [[1e-9, 1], [1e12, 1]])
def test_units_do_not_matter(change):
    np.testing.assert_array_equal(cluster(X * change), cluster(X))


@pytest.mark.parametrize("form", [np.asfortranarray, np.float32, np.int64, pd.DataFrame, lambda X: X[::-2]])
def test_any_table_gives_the_result_of_float64_and_is_unchanged(form):
    table = form(10 * X)
    plain = np.array(table, np.float64, order="C")
    np.testing.assert_array_equal(cluster(table), cluster(plain))
    np.testing.assert_array_equal(table, plain)


def test_gaps_categories_and_constant_columns_are_taken_as_they_come():
    frame = pd.DataFrame(X, columns=["heat", "flow"]).assign(site=np.where(TRUTH == 0, "east", "west"), one=1)
    frame.loc[5, "flow"] = np.nan
    assert adjusted_rand_score(TRUTH, cluster(frame)) > 0.9


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="this system cannot fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_threads_and_forks_change_nothing():
    with ThreadPoolExecutor(3) as callers:
        found = list(callers.map(cluster, [X] * 3, [2, 3, -1]))
    with multiprocessing.get_context("fork").Pool(1) as pool:
        found.append(pool.apply_async(cluster, (X, 2)).get(60))
    np.testing.assert_array_equal(found, [cluster(X, 1)] * 4)


@pytest.mark.parametrize(
    ("parameters", "table", "cause"),
    [
        ({"n_clusters": 0}, X, "n_clusters"),
        ({"score_threshold": 90}, X, "score_threshold"),
        ({"score_threshold": 0}, X, "0 distinct.*raise score_threshold"),
        ({"forest": "RIFIFI"}, X, "forest must be"),
        ({"forest": RIFIFI(margin=5)}, X, "margin"),
        ({}, [[1, 2], [2, np.inf]], "x1.*infinity"),
        ({}, np.empty((0, 2)), "0 sample"),
        ({}, np.empty((5, 0)), "0 feature"),
        ({}, sparse.eye(2).tocsr(), "[Ss]parse"),
    ],
)
def test_unusable_input_is_refused_with_its_cause(parameters, table, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        InseparabilityClustering(**parameters).fit(table)


def test_dask_input_is_refused_and_not_clustered_in_part():
    array = pytest.importorskip("dask.array")
    with pytest.raises(TypeError, match="in memory"):
        InseparabilityClustering().fit(array.from_array(X))


def test_a_matrix_beyond_the_memory_is_refused_before_allocating():
    forest, huge = RIFIFI(random_state=0).fit(X), np.tile(X, (1000, 1))  # its matrix would take 8 TB
    tracemalloc.start()
    for call in (forest.inseparability, InseparabilityClustering().fit):
        with pytest.raises(MemoryError, match=r"GB.*LeafClustering"):
            call(huge)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * huge.nbytes
