import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs, make_circles
from sklearn.metrics import adjusted_rand_score as ari

from rififi_lib import RIFIFI, DecomposedDetector, LeafClustering
from rififi_lib.leaf_clustering.estimator import SAMPLE_ROWS, find_clusters
from rififi_lib.leaf_clustering.points import without_repeats
from rififi_lib.study.benchmarks.clustering import CURVES, curve
from rififi_lib.study.datasets import load


def blobs(n_rows=1500, n_columns=3, k=3, seed=0):
    """Unit Gaussians whose centres are 10 apart on every column, in another order on each."""
    rng = np.random.default_rng(seed)
    centres = 10 * rng.permuted(np.tile(np.arange(k)[:, None], n_columns), axis=0)
    truth = np.arange(n_rows) % k
    return centres[truth] + rng.normal(size=(n_rows, n_columns)), truth


def cluster(X, n_clusters=None):
    return LeafClustering(n_clusters, random_state=0).fit_predict(X)


given_or_found = pytest.mark.parametrize("n_clusters", [3, None])


@pytest.mark.parametrize("name", ["D1", "D2", "D3", "D4"])
def test_finds_the_clusters_of_the_papers_sets_among_their_anomalies(name):
    data = load(name)
    model, regular = LeafClustering(random_state=0).fit(data.X), data.y == 0
    assert model.n_clusters_ == data.clusters[0].max() + 1
    assert ari(data.clusters[0][regular], model.labels_[regular]) > 0.97


@pytest.mark.parametrize(
    ("n_rows", "n_columns", "k"), [(30, 2, 2), (600, 1, 3), (3000, 8, 8), (3000, 30, 6), (20_000, 2, 60)]
)
def test_finds_separate_gaussians_and_their_number(n_rows, n_columns, k):
    X, truth = blobs(n_rows, n_columns, k)
    assert ari(truth, cluster(X)) > 0.999
    assert ari(truth, cluster(X, k)) > 0.999


def test_rings_beyond_the_sample_and_new_rows_are_placed():
    X, truth = make_circles(4 * SAMPLE_ROWS, noise=0.04, factor=0.5, random_state=0)
    model = LeafClustering(2, random_state=0).fit(X[::2])
    assert ari(truth, model.predict(X)) > 0.999
    np.testing.assert_array_equal(model.predict(X[::2]), model.labels_)


@pytest.mark.parametrize("shape", ["random", "standard_normal"])
@pytest.mark.parametrize("n_columns", [1, 2, 5, 50])
@pytest.mark.parametrize("n_rows", [50, 500, 20_000])
def test_one_blob_and_uniform_noise_are_one_cluster(shape, n_columns, n_rows):
    X = getattr(np.random.default_rng(0), shape)((n_rows, n_columns))
    assert not cluster(X).any()


@pytest.mark.parametrize("shape", CURVES)
def test_an_evenly_filled_curve_nearly_always_stays_whole(shape):
    rng = np.random.default_rng(0)
    tables = [
        curve(shape, n, width, rng) for n in (200, 500, 2000, 10_000) for width in (0, 0.01, 0.02, 0.04)
    ]
    assert sum(cluster(X).any() for X in tables) <= 1  # chance pinches a few in a hundred


def test_lumpy_shapes_that_stand_clear_mostly_stay_whole():
    rng = np.random.default_rng(0)
    walks = rng.normal(size=(8, 3, 600, 2)).cumsum(axis=2)
    walks /= np.ptp(walks, axis=2, keepdims=True).max(axis=3, keepdims=True)
    tables = walks + np.array([[0, 0], [3, 0], [1, 3]])[:, None] + rng.normal(0, 0.02, walks.shape)
    assert np.mean([ari(np.arange(1800) // 600, cluster(X.reshape(-1, 2))) for X in tables]) > 0.85


def test_a_table_longer_than_the_sample_can_be_given_to_find_clusters():
    X, truth = blobs(70_000)
    assert ari(truth, find_clusters(X, None, np.random.default_rng(0)).assign(X)) == 1


@pytest.mark.parametrize("n_columns", [1, 2, 4])
def test_rounded_values_do_not_make_clusters(n_columns):
    assert not cluster(np.random.default_rng(0).normal(0, 2, (3000, n_columns)).round()).any()


@given_or_found
@pytest.mark.parametrize(("factor", "shift"), [(1e-9, 0), (1e12, 0), (1, 1.7e9), (1e-200, 0), (1e290, 0)])
def test_units_change_nothing(n_clusters, factor, shift):
    X = blobs()[0] + np.random.default_rng(1).normal(0, 2, (1500, 3))  # touching, so that borders can move
    assert ari(cluster(X, n_clusters), cluster(X * [factor, 1, 1] + [shift, 0, 0], n_clusters)) > 0.999


@given_or_found
@pytest.mark.parametrize("distance", [100, 1e9, 1e299])
@pytest.mark.filterwarnings("error")
def test_a_few_far_rows_take_no_cluster(n_clusters, distance):
    X, truth = blobs()
    X[:5, 0] = distance
    labels = cluster(X, n_clusters)
    assert labels.max() == 2
    assert ari(truth[5:], labels[5:]) == 1


def test_constant_binary_and_noise_columns_do_not_hide_clusters():
    X, truth = blobs()
    rng = np.random.default_rng(1)
    idle = np.column_stack([np.ones(1500), rng.random((1500, 5)) < 0.02, rng.normal(size=(1500, 5))])
    assert ari(truth, cluster(np.hstack([X, idle]), 3)) > 0.99
    assert ari(truth, cluster(np.column_stack([X, rng.random(1500) < 0.5]), 3)) == 1


@given_or_found
def test_copies_of_three_rows_are_three_clusters_the_largest_first(n_clusters):
    counts = [100, 300, 200]
    labels = cluster(np.repeat([[0, 0], [5, 1], [1, 7]], counts, axis=0), n_clusters)
    np.testing.assert_array_equal(labels, np.repeat([2, 0, 1], counts))


@pytest.mark.parametrize("n_clusters", [1, 2, 7, 12])
@pytest.mark.parametrize("copies", [1, 40])
def test_exactly_as_many_clusters_as_asked_for(n_clusters, copies):
    labels = cluster(np.tile(np.random.default_rng(0).random((12, 2)), (copies, 1)), n_clusters)
    assert set(labels) == set(range(n_clusters))
    np.testing.assert_array_equal(labels, np.tile(labels[:12], copies))


@pytest.mark.parametrize("n_rows", [1, 2, 3, 500])
@pytest.mark.filterwarnings("error")
def test_equal_rows_are_one_cluster_and_cannot_be_two(n_rows):
    X = np.full((n_rows, 2), 7.0)
    assert not cluster(X).any()
    with pytest.raises(ValueError, match="Ask for at most 1,"):
        cluster(X, 2)


@pytest.mark.parametrize("n_clusters", [0, 2.5, "3", True, 1001])
def test_a_bad_number_of_clusters_is_refused(n_clusters):
    with pytest.raises(ValueError, match="n_clusters"):
        cluster(blobs()[0], n_clusters)


@given_or_found
@pytest.mark.parametrize("share", [0.003, 0.2])
def test_rows_with_gaps_join_the_cluster_of_their_other_columns(n_clusters, share):
    X, truth = blobs(n_columns=5)
    X[np.random.default_rng(1).random(X.shape) < share] = np.nan
    assert ari(truth, cluster(X, n_clusters)) > 0.99


def test_a_cluster_that_always_lacks_a_column_is_found():
    X, truth = blobs()
    X[truth == 1, 0] = np.nan
    assert ari(truth, cluster(X)) > 0.99


def test_a_frame_with_categories_and_dates_keeps_its_index():
    X, truth = blobs()
    frame = pd.DataFrame(
        {
            "heat": X[:, 0],
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(X[:, 1], "D"),
            "site": np.array(["north", "south", "east"])[truth],
        },
        index=np.arange(1500)[::-1],
    )
    labels = cluster(frame)
    assert labels.index.equals(frame.index)
    assert ari(truth, labels) == 1


def test_placing_by_trees_nearly_always_agrees_with_the_nearest_sampled_row():
    rng = np.random.default_rng(0)
    clusters, X = find_clusters(rng.random((2000, 2)), 10, rng), rng.random((3000, 2))
    nearest = cdist(X * clusters.scale, clusters.points * clusters.scale).argmin(axis=1)
    assert (clusters.assign(X) == clusters.labels[nearest]).mean() > 0.995


def test_partitions_for_the_decomposition():
    X, truth = blobs()
    model = DecomposedDetector(RIFIFI(), partitioner=LeafClustering(), random_state=0).fit(X)
    assert ari(truth, model.groups_) == 1


@pytest.mark.parametrize("k", [1, 3])
def test_more_columns_than_rows_do_not_make_clusters(k):
    X, _ = blobs(300, 1000, k)
    assert LeafClustering(random_state=0).fit(X).n_clusters_ == k


@pytest.mark.parametrize(("n_distinct", "n_copies"), [(60, 50), (400, 10)])
@pytest.mark.parametrize("n_clusters", [None, 3])
def test_rows_that_repeat_are_not_clusters_of_their_own(n_distinct, n_copies, n_clusters):
    X, y = make_blobs(n_distinct, centers=[[0, 0], [10, 10], [20, 0]], random_state=0)
    labels = LeafClustering(n_clusters, random_state=0).fit_predict(X.repeat(n_copies, axis=0))
    assert ari(y.repeat(n_copies), labels) == 1


@pytest.mark.parametrize("n_columns", [1, 3])
def test_copies_that_rounding_made_still_count_as_density(n_columns):
    X = make_blobs(4000, n_columns, centers=10, center_box=(-30, 30), random_state=0)[0].round()
    assert len(without_repeats(X, 20)) == len(X)


@pytest.mark.parametrize("n_clusters", [0, -2, 1.5])
def test_find_clusters_refuses_a_bad_number(n_clusters):
    with pytest.raises(ValueError, match="n_clusters must be"):
        find_clusters(np.eye(5), n_clusters, np.random.default_rng(0))
