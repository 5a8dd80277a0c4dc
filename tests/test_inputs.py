"""Awkward inputs, for every estimator that they apply to."""

import multiprocessing
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from sklearn.utils.estimator_checks import check_estimator

from rififi_lib import RIFIFI, ContextualDetector, LeafClustering, ValueChecker
from rififi_lib._jit.memory import flatten
from rififi_lib.tables.rows import _count_unusable

DETECTORS = [RIFIFI, ContextualDetector, ValueChecker]
ESTIMATORS = [*DETECTORS, LeafClustering]

detectors = pytest.mark.parametrize("kind", DETECTORS)
estimators = pytest.mark.parametrize("kind", ESTIMATORS)


def gaussian(n_rows, n_columns, seed=0):
    return np.random.default_rng(seed).normal(size=(n_rows, n_columns))


BLOBS = gaussian(3000, 4) + 8 * (np.arange(3000) % 3)[:, None]


def answers(model, X):
    return model.anomaly_score(X) if hasattr(model, "anomaly_score") else model.predict(X)


def fit_and_answer(kind, X, **parameters):
    return answers(kind(random_state=0, **parameters).fit(X), X)


@estimators
def test_scikit_learns_checks(kind):
    wants_a_flag = dict.fromkeys(
        ["check_outliers_train", "check_outliers_fit_predict"], "its blobs are clean"
    )
    expected = wants_a_flag if kind in (ContextualDetector, ValueChecker) else None
    check_estimator(kind(), on_skip=None, expected_failed_checks=expected)


@detectors
@pytest.mark.parametrize(("factor", "shift"), [(1e-9, 0), (1e12, 0), (1, 1.7e9)])
def test_units_do_not_change_the_ranking(kind, factor, shift):
    if kind is ValueChecker and shift:
        pytest.skip("products and signs depend on where zero is")
    X = BLOBS * [factor, 1, 1, 1] + [shift, 0, 0, 0]
    assert stats.spearmanr(fit_and_answer(kind, X), fit_and_answer(kind, BLOBS)).statistic > 0.999


@detectors
@pytest.mark.parametrize("contamination", ["auto", 0.1])
@pytest.mark.parametrize("n_rows", [1, 2, 500])
def test_equal_rows_are_regular_and_a_different_one_scores_higher(kind, contamination, n_rows):
    X = np.full((n_rows, 3), 7.0)
    model = kind(contamination=contamination, random_state=0).fit(X)
    same, different = model.anomaly_score([[7, 7, 7], [7, 7.5, 7]])
    assert np.isfinite([same, different]).all()
    assert different > same
    assert (model.predict(X) == 1).all()


@detectors
def test_a_new_value_in_a_constant_column_scores_higher(kind):
    model = kind(random_state=0).fit(np.column_stack([BLOBS, np.ones(3000)]))
    same, different = model.anomaly_score([[0, 0, 0, 0, 1], [0, 0, 0, 0, 1.001]])
    assert different > same


@detectors
def test_a_rare_one_in_sparse_binary_columns_is_not_far(kind):
    X = np.random.default_rng(0).random((5000, 60)) < 0.002
    model = kind(random_state=0).fit(X)
    rare_ones, far_values = model.anomaly_score(np.eye(60)), model.anomaly_score(5 * np.eye(60))
    assert rare_ones.max() < far_values.min()
    assert (model.predict(X) == -1).mean() < 0.02


@detectors
def test_outliers_come_first_among_many_duplicates(kind):
    X = np.vstack([np.repeat(gaussian(5, 3), 400, axis=0), [[9, 9, 9], [-9, 0, 9], [0, -9, 0]]])
    scores = fit_and_answer(kind, X)
    assert np.isfinite(scores).all()
    assert scores[-3:].min() > scores[:-3].max()


@detectors
@pytest.mark.parametrize("n_rows", [300, 4000])
@pytest.mark.parametrize("n_columns", [1, 2, 3, 5, 10, 50])
@pytest.mark.parametrize("shape", ["evenly spaced", "uniform", "gaussian"])
def test_little_is_flagged_in_clean_data(kind, shape, n_columns, n_rows):
    rng = np.random.default_rng(0)
    X = {
        "evenly spaced": rng.permuted(np.tile(np.arange(n_rows)[:, None], n_columns), axis=0),
        "uniform": rng.random((n_rows, n_columns)),
        "gaussian": gaussian(n_rows, n_columns),
    }[shape]
    allowed = 0.05 if (kind, shape) == (RIFIFI, "gaussian") else 0.01
    assert (kind(random_state=0).fit_predict(X) == -1).mean() <= allowed


@detectors
@pytest.mark.parametrize("in_training", [True, False])
def test_a_far_row_among_100_000_is_first_and_flagged(kind, in_training):
    X = np.vstack([np.random.default_rng(0).random((100_000, 3)), [50, 50, 50]])
    model = kind(random_state=0).fit(X if in_training else X[:-1])
    scores = model.anomaly_score(X)
    assert scores[-1] > scores[:-1].max()
    assert model.predict(X[-1:]) == -1


@detectors
@pytest.mark.parametrize("contamination", [0.001, 0.3])
def test_tied_top_scores_are_flagged_together(kind, contamination):
    X = np.vstack([np.zeros((990, 2)), np.full((10, 2), 5)])
    labels = kind(contamination=contamination, random_state=0).fit_predict(X)
    assert labels.tolist() == [1] * 990 + [-1] * 10


@estimators
def test_a_row_gets_the_same_answer_alone_in_a_batch_and_in_another_order(kind):
    model = kind(random_state=0).fit(BLOBS)
    X = 1.2 * BLOBS
    together = answers(model, X)
    np.testing.assert_array_equal(answers(model, X[::-1])[::-1], together)
    np.testing.assert_array_equal([answers(model, row[None])[0] for row in X[:100]], together[:100])


@estimators
def test_threads_change_nothing(kind):
    expected = fit_and_answer(kind, BLOBS, n_jobs=1)
    with ThreadPoolExecutor(4) as callers:
        for found in callers.map(lambda n_jobs: fit_and_answer(kind, BLOBS, n_jobs=n_jobs), [2, 2, 3, -1]):
            np.testing.assert_array_equal(found, expected)


@estimators
@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="this system cannot fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_process_gives_the_same_answers(kind):
    expected = fit_and_answer(kind, BLOBS, n_jobs=2)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        found = pool.apply_async(fit_and_answer, (kind, BLOBS), {"n_jobs": 2}).get(60)
    np.testing.assert_array_equal(found, expected)


@estimators
@pytest.mark.filterwarnings("error")
def test_reordered_or_renamed_columns_are_named(kind):
    frame = pd.DataFrame(BLOBS, columns=["heat", "flow", "load", "wear"])
    model = kind(random_state=0).fit(frame)
    np.testing.assert_array_equal(answers(model, frame), fit_and_answer(kind, BLOBS))
    with pytest.raises(ValueError, match=r"flow.*heat"):
        model.predict(frame[["flow", "heat", "load", "wear"]])
    with pytest.raises(ValueError, match=r"load.*weight"):
        model.predict(frame.rename(columns={"load": "weight"}))


def memory_mapped(X, path):
    np.save(path / "X.npy", X)
    return np.load(path / "X.npy", mmap_mode="r")


FORMS = {
    "read-only": lambda X, path: np.broadcast_to(X, X.shape),
    "Fortran": lambda X, path: np.asfortranarray(X),
    "sliced": lambda X, path: np.repeat(np.repeat(X, 2, axis=0), 2, axis=1)[::2, ::2],
    "reversed": lambda X, path: np.asfortranarray(X)[:, ::-1],
    "integer": lambda X, path: (10 * X).astype(np.int16),
    "boolean": lambda X, path: X > 1,
    "float32": lambda X, path: X.astype(np.float32),
    "big-endian": lambda X, path: X.astype(">f8"),
    "memory-mapped": memory_mapped,
}


@estimators
@pytest.mark.parametrize("form", FORMS)
def test_any_array_gives_the_result_of_float64_and_is_unchanged(kind, form, tmp_path):
    X = FORMS[form](BLOBS, tmp_path)
    plain = np.array(X, np.float64, order="C")
    np.testing.assert_array_equal(fit_and_answer(kind, X), fit_and_answer(kind, plain))
    np.testing.assert_array_equal(X, plain)


@estimators
@pytest.mark.parametrize("form", ["Fortran", "float32", "memory-mapped"])
def test_large_input_is_not_copied_whole(kind, form, tmp_path):
    X = FORMS[form](gaussian(400_000, 30), tmp_path)
    fit_and_answer(kind, X[:1000])  # compiling allocates too
    tracemalloc.start()
    fit_and_answer(kind, X, n_jobs=2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * X.size / 2


@estimators
@pytest.mark.parametrize(
    ("X", "cause"),
    [
        (pd.DataFrame({"heat": [1, 2, 2.5], "flow": [1, -np.inf, 2]}), "'flow'.*infinity"),
        (np.array([[1, np.nan], [2, np.inf]]), "x1.*infinity"),
        (np.empty((0, 2)), "0 sample"),
        (np.empty((5, 0)), "0 feature"),
        (np.ones(5), "2D"),
        (np.ones((2, 20_001)), "limit is 20,000|has 20001 features"),
        (sparse.eye(2).tocsr(), "[Ss]parse"),
    ],
)
def test_unusable_input_is_refused_with_its_cause(kind, X, cause):
    fitted = kind().fit(
        pd.DataFrame(BLOBS[:50, :2], columns=["heat", "flow"]) if "flow" in cause else BLOBS[:50, :2]
    )
    for method in (kind().fit, fitted.predict):
        with pytest.raises((ValueError, TypeError), match=cause):
            method(X)


@estimators
def test_sliding_windows_give_the_answers_of_their_copy(kind):
    series = np.append(gaussian(700, 1), np.full(9000, np.inf))  # what lies behind them must not be read
    windows = np.lib.stride_tricks.sliding_window_view(series[:700], 12)
    np.testing.assert_array_equal(fit_and_answer(kind, windows), fit_and_answer(kind, windows.copy()))
    np.testing.assert_array_equal(_count_unusable(*flatten(windows), *windows.shape), [0, 0])
