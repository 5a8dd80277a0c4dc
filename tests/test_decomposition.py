import multiprocessing
import os
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pandas as pd
import psutil
import pytest
from pyod.models.cof import COF
from pyod.models.copod import COPOD
from pyod.models.iforest import IForest
from pyod.models.knn import KNN
from pyod.models.lof import LOF
from pyod.models.pca import PCA
from scipy import sparse
from sklearn.cluster import DBSCAN, KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture
from sklearn.utils.estimator_checks import parametrize_with_checks

from rififi_lib import RIFIFI, DecomposedDetector, decomposition
from rififi_lib.detectors.fitted import seeded_copy

SIX = [IForest(20), KNN(), PCA(), LOF(), COF(), COPOD()]
each_of_six = pytest.mark.parametrize("detector", SIX, ids=lambda detector: type(detector).__name__)
each_combine = pytest.mark.parametrize("combine", ["threshold", "minmax"])


def blobs(*sizes, seed=0):
    """Unit Gaussians in three columns, 100 apart on the first."""
    X = np.random.default_rng(seed).normal(size=(sum(sizes), 3))
    X[:, 0] += 100 * np.repeat(np.arange(len(sizes)), sizes)
    return X


def fit(X, detector=None, **parameters):
    return DecomposedDetector(detector or KNN(), **{"random_state": 0, **parameters}).fit(X)


class ByHundreds:
    """A partitioner that is no scikit-learn estimator: the blob of `blobs` that a row is nearest to."""

    def fit(self, X):
        pass

    def predict(self, X):
        return np.round(X[:, 0] / 100).astype(int)


@parametrize_with_checks([DecomposedDetector(RIFIFI(20, contamination=0.1), random_state=0)])
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_importing_the_library_does_not_load_pyod():
    code = "import sys; from rififi_lib import DecomposedDetector; sys.exit('pyod' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@each_of_six
@each_combine
def test_one_group_scores_and_flags_as_the_bare_detector(detector, combine):
    X = blobs(150, 50)
    model, bare = fit(X, detector, n_clusters=1, combine=combine), seeded_copy(detector, 0).fit(X)
    assert np.array_equal(model.training_scores_, bare.decision_scores_)
    assert np.array_equal(model.training_outliers_, bare.labels_ == 1)


def test_the_papers_method_is_k_means_then_a_min_max_scaled_iforest_in_each_group():
    X = blobs(80, 60, 40)
    model = DecomposedDetector(combine="minmax", random_state=5).fit(X)
    groups = KMeans(3, random_state=5).fit_predict(X)
    assert np.array_equal(model.groups_, groups)
    for group in range(3):
        bare = IForest(random_state=5).fit(X[groups == group])
        scores = bare.decision_scores_
        expected = (scores - scores.min()) / np.ptp(scores)
        np.testing.assert_allclose(model.training_scores_[groups == group], expected, atol=1e-12)
        assert np.array_equal(model.training_outliers_[groups == group], bare.labels_ == 1)


def test_by_default_one_cut_off_serves_groups_of_any_spread():
    tight = blobs(100)
    model = fit(np.vstack([tight, 5 * tight + 1000]), n_clusters=2)
    assert np.array_equal(model.training_scores_ > 0, model.training_outliers_)
    np.testing.assert_allclose(model.training_scores_[:100], model.training_scores_[100:])


@each_combine
def test_new_rows_are_judged_by_their_own_groups_detector(combine):
    X, new = blobs(100, 100), blobs(30, 30, seed=1) * [1, 2, 2]
    model = fit(X, n_clusters=2, combine=combine)
    flagged = np.r_[KNN().fit(X[:100]).predict(new[:30]), KNN().fit(X[100:]).predict(new[30:])] == 1
    assert 0 < flagged.sum() < 60
    assert np.array_equal(model.predict(new) == -1, flagged)
    assert np.array_equal(model.decision_function(new) < 0, flagged)


@each_combine
@pytest.mark.parametrize("n_clusters", [1, 3])
def test_scores_and_flags_follow_scikit_learns_conventions(combine, n_clusters):
    model = fit(blobs(100, 100, 3), n_clusters=n_clusters, combine=combine)
    new = blobs(30, 30, 30, seed=1) * [1, 2, 2]
    assert np.array_equal(model.score_samples(new), -model.anomaly_score(new))
    assert np.array_equal(model.decision_function(new), model.score_samples(new) - model.offset_)


def test_the_scale_is_fixed_by_the_training_rows(monkeypatch):
    X = blobs(100, 100, 3)
    model = fit(X, RIFIFI(20))
    assert np.array_equal(model.anomaly_score(X[::-1])[::-1], model.training_scores_)
    assert [model.anomaly_score(row[None])[0] for row in X[::20]] == model.training_scores_[::20].tolist()
    monkeypatch.setattr(decomposition, "BLOCK_VALUES", 100)
    assert np.array_equal(model.anomaly_score(X), model.training_scores_)


@each_combine
@pytest.mark.parametrize(("n_rows", "small"), [(350, 7), (500, 10), (1450, 29)])
def test_a_group_of_exactly_two_percent_is_an_outlier_cluster(n_rows, small, combine):
    X = blobs(n_rows - small, small)
    model = fit(X, n_clusters=2, combine=combine)
    assert model.outlier_clusters_ == [model.groups_[-1]]
    assert list(model.detectors_) == [model.groups_[0]]
    assert model.training_outliers_[-small:].all()
    assert model.training_scores_[-small:].min() > model.training_scores_[:-small].max()
    assert model.predict([[100, 0, 0]]) == [-1]

    just_over = fit(X[1:], n_clusters=2, combine=combine)
    assert just_over.outlier_clusters_ == []
    assert not just_over.training_outliers_[-small:].all()


def test_flagging_every_group_is_refused():
    X = blobs(*[10] * 50)
    with pytest.raises(ValueError, match=r"Each of the 50 groups .* 2% .* outlier_cluster_share"):
        fit(X, partitioner=ByHundreds())
    assert len(fit(X, partitioner=ByHundreds(), outlier_cluster_share=0.01).detectors_) == 50


def test_a_far_row_in_a_small_table_does_not_hide_in_a_group_of_its_own():
    model = fit(blobs(19, 1), n_clusters=2)
    assert model.training_scores_.argmax() == 19
    assert model.training_outliers_[19]


@pytest.mark.parametrize("seed", range(3))
def test_a_far_row_among_many_is_first_and_flagged(seed):
    X = np.random.default_rng(0).uniform(size=(100_000, 3))
    X[-1] = 50
    model, unseen = (fit(rows, RIFIFI(), random_state=seed) for rows in (X, X[:-1]))
    for scores in (model.training_scores_, unseen.anomaly_score(X)):
        assert scores[-1] > max(scores[:-1].max(), 0)


@pytest.mark.parametrize("n_columns", [1, 5, 50])
def test_the_wrapper_flags_nothing_of_its_own_on_clean_data(n_columns):
    X = np.random.default_rng(0).normal(size=(3000, n_columns))
    assert fit(X, KNN(contamination=0.005)).training_outliers_.mean() <= 0.01


def test_scores_can_be_combined_the_other_way_without_a_new_fit():
    X = blobs(50, 60, 2)
    assert np.array_equal(fit(X).combined_scores("minmax"), fit(X, combine="minmax").training_scores_)


def test_any_partitioner_will_do_and_gets_the_seed():
    model = fit(blobs(60, 60), IForest(5), partitioner=GaussianMixture(2), random_state=4)
    assert np.bincount(model.groups_).tolist() == [60, 60]
    assert [each.random_state for each in (model.partitioner_, *model.detectors_.values())] == [4, 4, 4]


def test_groups_without_rows():
    model = fit(blobs(60, 0, 60), partitioner=ByHundreds())
    assert list(model.detectors_) == [0, 2]
    assert model.predict([[200, 0, 0]]) == [1]  # group 0 receives no new row
    assert model.predict([[100, 0, 0]]) == [-1]  # group 1 had no training row


@each_of_six
@pytest.mark.filterwarnings("ignore:Weighted PCA dropped", "ignore:Precision loss")
def test_a_column_constant_inside_a_group(detector):
    X = blobs(60, 60)
    X[:60, 2] = 7
    X[0, 1] = 12
    scores = fit(X, detector, n_clusters=2).training_scores_
    assert np.isfinite(scores).all()
    assert scores[0] > max(0, np.sort(scores[:60])[-4])


@pytest.mark.filterwarnings("ignore:n_neighbors")
@pytest.mark.parametrize("size", [2, 3, 5])
@each_of_six
def test_a_group_smaller_than_n_neighbors_is_scored_or_refused_with_advice(detector, size):
    try:
        with warnings.catch_warnings(action="ignore"):
            assert np.isfinite(fit(blobs(40, size), detector, n_clusters=2).training_scores_).all()
    except ValueError as error:
        assert isinstance(detector, KNN | COF)
        assert f"a group of {size} rows" in str(error)
        assert "lower n_clusters" in str(error)


@each_combine
@pytest.mark.parametrize("detector", [IForest(5), KNN(), RIFIFI(5)], ids=lambda each: type(each).__name__)
@pytest.mark.parametrize("distinct", [1, 2])
def test_fewer_distinct_rows_than_groups(distinct, detector, combine):
    X = np.repeat(blobs(1, 1)[:distinct], 30, axis=0)
    with pytest.warns(ConvergenceWarning, match="distinct clusters"):
        model = fit(X, detector, n_clusters=4, combine=combine)
    assert len(model.detectors_) == distinct
    assert np.isfinite(model.training_scores_).all()
    assert not model.training_outliers_.any()
    assert (model.predict(X) == 1).all()


def test_a_single_row():
    model = fit([[1.0, 2.0]], RIFIFI(5))
    assert not model.training_outliers_.any()
    same, different = model.anomaly_score([[1, 2], [1, 3]])
    assert -np.inf < same < different


def test_outliers_stay_first_beside_many_duplicates():
    X = blobs(300, 300)
    X[:300], X[0] = 0, 6
    scores = fit(X, n_clusters=2).training_scores_
    assert np.isfinite(scores).all()
    assert scores.argmax() == 0


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_cofs_huge_scores_beside_duplicates_stay_finite():
    X = blobs(100, 100)
    X[:40] = 0
    assert np.isfinite(fit(X, COF(), n_clusters=2).training_scores_).all()


def test_new_rows_find_their_group_on_a_column_like_a_timestamp():
    X = blobs(100, 100) / [20, 1, 1] + [1.7e9, 0, 0]
    model = fit(X, RIFIFI(20), n_clusters=2)
    assert np.array_equal(model.anomaly_score(X), model.training_scores_)


@pytest.mark.parametrize("detector", [COF(), COPOD()], ids=["COF", "COPOD"])
@pytest.mark.parametrize("method", ["anomaly_score", "score_samples", "decision_function", "predict"])
def test_scores_that_depend_on_the_batch_are_refused(detector, method):
    X, model = blobs(40, 40), DecomposedDetector(detector, n_clusters=2, random_state=0)
    assert (model.fit_predict(X) == -1).sum() == 8
    with pytest.raises(ValueError, match=f"{type(detector).__name__} cannot .* training_scores_"):
        getattr(model, method)(X)


@pytest.mark.parametrize("seed", range(4))
def test_rounding_among_duplicates_is_not_taken_for_batch_dependence(seed):
    X = 7.3 * np.random.default_rng(seed).normal(size=(200, 20))  # wide enough for brute-force neighbours
    X[100:] = X[100] + 50.1
    assert fit(X, n_clusters=2).predict(X[:1] - 50) == [-1]


def test_a_cof_too_large_for_memory_is_refused_before_any_group_is_fitted(monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=16 * 60**2 - 1))
    assert len(fit(blobs(59, 30), COF(), n_clusters=2).detectors_) == 2
    assert len(fit(blobs(60, 30), COF(method="memory"), n_clusters=2).detectors_) == 2
    monkeypatch.setattr(COF, "fit", pytest.fail)
    with pytest.raises(MemoryError, match=r"group of 60 rows.*Raise n_clusters"):
        fit(blobs(60, 30), COF(), n_clusters=2)


def test_slow_groups_are_fitted_in_other_processes_with_the_same_result(monkeypatch):
    class Traced(IForest):
        def fit(self, X):
            self.process_ = os.getpid()
            return super().fit(X)

    monkeypatch.setattr(decomposition, "SECONDS_WORTH_PROCESSES", 0)
    one, two = (fit(blobs(50, 60, 70), Traced(5), n_jobs=n_jobs) for n_jobs in (1, 2))
    assert np.array_equal(one.training_scores_, two.training_scores_)
    assert [sum(each.process_ != os.getpid() for each in m.detectors_.values()) for m in (one, two)] == [0, 2]


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_use_from_threads_and_after_a_fork(monkeypatch):
    monkeypatch.setattr(decomposition, "VALUES_WORTH_THREADS", 0)
    X = blobs(700, 700, 700)
    model = fit(X, RIFIFI(20), n_jobs=2)
    with ThreadPoolExecutor(3) as pool:
        assert all(
            np.array_equal(each, model.training_scores_) for each in pool.map(model.anomaly_score, [X] * 3)
        )

    def refit():
        assert np.array_equal(fit(X, RIFIFI(20), n_jobs=2).training_scores_, model.anomaly_score(X))

    child = multiprocessing.get_context("fork").Process(target=refit, daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0


AFTER_OPENMP = """
import os, signal
import numpy as np
from pyod.models.knn import KNN

X = np.random.default_rng(0).normal(size=(3000, 20))
KNN().fit(X)  # starts OpenMP's threads
if os.fork() == 0:
    signal.alarm(60)
    from rififi_lib import DecomposedDetector, decomposition

    decomposition.VALUES_WORTH_THREADS = 0
    DecomposedDetector(KNN(), n_jobs=2).fit(X).anomaly_score(X)
    os._exit(0)
raise SystemExit(os.waitstatus_to_exitcode(os.wait()[1]))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
def test_a_forked_process_does_not_wait_for_its_parents_openmp_threads():
    subprocess.run(
        [sys.executable, "-c", AFTER_OPENMP], env=os.environ | {"OMP_NUM_THREADS": "2"}, check=True
    )


@pytest.mark.parametrize(
    "convert", [np.asfortranarray, np.float32, np.int64, pd.DataFrame, np.ndarray.tolist]
)
def test_the_container_does_not_matter(convert):
    X = np.round(10 * blobs(50, 50, 50))
    X.flags.writeable = False
    assert np.array_equal(fit(convert(X)).training_scores_, fit(X).training_scores_)


def test_a_dask_table_is_fitted_on_a_sample_and_labelled_in_full():
    X = blobs(50, 50, 50)
    lazy = pytest.importorskip("dask.array").from_array(X, chunks=(40, 3))
    model = DecomposedDetector(KNN(), random_state=0)
    assert np.array_equal(model.fit_predict(lazy).compute(scheduler="synchronous"), model.predict(X))


def test_frames_keep_their_index_and_their_columns_are_checked():
    frame = pd.DataFrame(blobs(50, 50, 50), columns=["a", "b", "c"], index=range(7, 157))
    frame.iloc[3, 1] = np.nan
    model = DecomposedDetector(KNN(), random_state=0)
    assert model.fit_predict(frame).index.equals(frame.index)
    assert np.isfinite(model.anomaly_score(frame)).all()
    with pytest.raises(ValueError, match=r"'b', 'a'"):
        model.predict(frame[["b", "a", "c"]])
    with pytest.raises(ValueError, match=r"'c'.*infinity"):
        model.predict(frame.assign(c=np.inf))


@pytest.mark.parametrize("X", [np.empty((0, 3)), np.empty((3, 0)), [[np.inf]], sparse.eye(5, format="csr")])
def test_unusable_tables_are_refused(X):
    with pytest.raises(
        (ValueError, TypeError), match=r"(?i)0 sample|0 feature|no rows|no col|infinity|sparse"
    ):
        fit(X)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("n_clusters", 0),
        ("n_clusters", 2.5),
        ("outlier_cluster_share", 2),
        ("combine", "mean"),
        ("detector", KNN),
        ("detector", "knn"),
        ("detector", KMeans()),
        ("partitioner", DBSCAN()),
        ("partitioner", KMeans),
        ("n_jobs", 0),
    ],
)
def test_a_bad_parameter_is_named(name, value):
    with pytest.raises(ValueError, match=f"^{name} must"):
        DecomposedDetector(**{name: value}).fit(blobs(20))
