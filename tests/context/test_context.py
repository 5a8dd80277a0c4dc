"""What is particular to ContextualDetector. Awkward inputs are in test_inputs.py."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score, average_precision_score, roc_auc_score

from rififi_lib import ContextualDetector
from rififi_lib.study.benchmarks.planted import NOISES, blanked, planted_local, planted_mixed
from rififi_lib.study.datasets import load


def fit(X, **parameters):
    return ContextualDetector(random_state=0, **parameters).fit(X)


def blobs(sizes, n_columns, sds=1):
    rng, clusters = np.random.default_rng(0), np.repeat(np.arange(len(sizes)), sizes)
    noise = rng.normal(size=(len(clusters), n_columns)) * (np.ones(len(sizes)) * sds)[clusters, None]
    return rng.uniform(-20, 20, (len(sizes), n_columns))[clusters] + noise, clusters


@pytest.mark.parametrize("name", ["D1", "D2", "D3", "D4"])
def test_the_cutoff_separates_the_stand_ins(name):
    tables = [load(name, seed) for seed in range(10)]
    flags, y = np.array([fit(each.X).labels_ == -1 for each in tables]), tables[0].y
    assert flags[:, y == 1].mean() >= 0.85
    assert flags[:, y == 0].mean() <= 0.01


@pytest.mark.parametrize("n_clusters", [None, 1])
def test_a_clump_of_anomalies_is_flagged_and_is_no_cluster(n_clusters):
    hbk = load("hbk")
    model = fit(hbk.X, n_clusters=n_clusters)
    assert model.labels_.tolist() == [-1] * 14 + [0] * 61
    assert model.n_clusters_ == 1


@pytest.mark.parametrize("n_columns", [2, 3, 10, 50, 200])
@pytest.mark.parametrize("share", [0.01, 0.03, 0.05])
def test_a_far_clump_ranks_first_and_is_flagged(share, n_columns):
    for seed, n_rows in enumerate([200, 1000, 4000]):
        X = np.random.default_rng(seed).normal(size=(n_rows, n_columns))
        size = round(share * n_rows)
        X[:size] = 8 + 0.3 * X[:size]
        scores = ContextualDetector(random_state=seed).fit(X).anomaly_score(X)
        assert scores[:size].min() > max(1, scores[size:].max())


@pytest.mark.parametrize("share", [0.05, 0.2])
def test_many_scattered_faults_stand_clear(share):
    X = np.random.default_rng(0).normal(size=(2000, 6))
    size = round(share * len(X))
    X[:size] *= 30
    flags = fit(X).labels_ == -1
    assert flags[:size].mean() > 0.95
    assert flags[size:].mean() < 0.01


def test_rows_that_stray_from_a_tight_cluster_beside_a_loose_one_come_first():
    tables = [load("local_anomalies", seed) for seed in range(5)]
    assert (
        np.mean([average_precision_score(each.y, fit(each.X).anomaly_score(each.X)) for each in tables]) > 0.9
    )


def test_a_clump_beside_clusters_stands_clear_and_hides_no_other_anomaly():
    data = load("local_anomalies")
    X = np.vstack([data.X, np.random.default_rng(0).normal((13, 11), 0.2, (31, 2))])
    flags = fit(X).labels_ == -1
    assert flags[600:].all()
    assert flags[:600].mean() < 0.01


@pytest.mark.parametrize("share", [0.04, 0.06])
def test_an_uncommon_flag_beside_one_measurement_does_not_stand_clear(share):
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.normal(size=2000), rng.random(2000) < share])
    assert (fit(X).labels_ == -1).mean() <= 0.03


def test_the_number_of_clusters_changes_no_score():
    X, _ = blobs([500, 400, 300], 4)
    np.testing.assert_array_equal(fit(X, n_clusters=7).anomaly_score(X), fit(X).anomaly_score(X))


@pytest.mark.parametrize("noise", NOISES)
def test_planted_local_anomalies_come_first_and_the_clusters_are_found(noise):
    X, y, clusters, _ = planted_local(10, 5, noise)
    model = fit(X)
    regular = model.labels_ >= 0
    assert roc_auc_score(y, model.anomaly_score(X)) > 0.99
    assert adjusted_rand_score(clusters[regular], model.labels_[regular]) > 0.99


def test_a_tight_and_a_loose_cluster_are_each_judged_by_their_own_spread():
    X, clusters = blobs([1600, 400], 10, sds=[1, 3])
    model = fit(X)
    assert (model.labels_[clusters == 1] == -1).mean() < 0.05  # one yardstick would flag all of them
    centres = np.array([X[clusters == each].mean(axis=0) for each in (0, 1)])
    assert model.predict(centres + 2.5).tolist() == [-1, 1]


@pytest.mark.parametrize(("sizes", "sds"), [([700, 200, 100], [1, 2, 4]), ([300, 300, 300], [0.2, 1, 3])])
def test_far_apart_clusters_of_unequal_spread_get_few_flags(sizes, sds):
    clusters = np.repeat(range(3), sizes)[:, None]
    tables = (
        np.random.default_rng(1).normal(size=(5, len(clusters), 4)) * np.take(sds, clusters) + 60 * clusters
    )
    shares = [(fit(X).labels_ == -1).mean() for X in tables]
    assert np.mean(shares) <= 0.02


def test_local_anomalies_show_among_many_clusters():
    X, _ = blobs([120] * 25, 8)
    model = fit(X)
    assert model.n_clusters_ == 25
    assert (model.labels_ == -1).mean() < 0.01
    assert (model.predict(X[::120] + 10 * np.eye(8)[0]) == -1).all()


def test_anomalies_do_not_use_up_a_given_number_of_clusters():
    X, clusters = blobs([1000, 1000, 30], 4)
    X[clusters == 2] += 500
    labels = fit(X, n_clusters=2).labels_
    assert (labels[clusters == 2] == -1).all()
    assert adjusted_rand_score(clusters[labels >= 0], labels[labels >= 0]) == 1


def test_one_wild_value_does_not_blind_its_column():
    X, _ = blobs([1000], 3)
    X[0, 0] = 1e300
    X[1, 0] += 9
    model = fit(X)
    scores = model.anomaly_score(X)
    assert np.isfinite(scores).all()
    assert np.argsort(-scores)[:2].tolist() == [0, 1]
    assert "x0 is 1e+300" in model.explain(X[:1]).summary["reason"].item()


def test_common_gaps_are_no_anomalies_and_hide_none():
    X, y, _, blamed = planted_local(10, 3)
    X = np.where(blamed, X, blanked(X, 0.1, seed=1))
    model = fit(X)
    assert roc_auc_score(y, model.anomaly_score(X)) > 0.99
    assert (model.labels_[y == 0] == -1).mean() < 0.02
    assert np.isfinite(model.anomaly_score(np.full((1, 10), np.nan))).all()


def test_no_category_is_rare_in_a_column_of_many_small_ones():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {"x": rng.normal(size=3000), "town": [f"t{n}x" for n in rng.integers(300, size=3000)]}
    )
    assert (fit(table).labels_ == -1).mean() < 0.02


def test_a_table_of_categories_alone():
    rng = np.random.default_rng(0)
    animal = rng.integers(3, size=900)
    table = pd.DataFrame(
        {"sound": ["woof", "moo", "baa"], "coat": ["fur", "hide", "wool"], "home": ["hut", "barn", "hill"]}
    )
    table = table.iloc[animal].reset_index(drop=True).assign(owner=rng.choice(["ann", "bob", "cy"], 900))
    table.loc[0, ["sound", "coat", "home"]] = "woof", "fur", "hill"
    model = fit(table)
    assert np.flatnonzero(model.labels_ == -1).tolist() == [0]
    assert model.explain(table[:1]).weights.idxmax(axis=1).item() == "home"


def test_spelling_and_order_of_categories_change_nothing():
    table = planted_mixed("wrong category").X
    renamed = table.assign(
        model=table["model"].str[::-1], site=pd.Categorical(table["site"], ["west", "south", "north", "east"])
    )
    np.testing.assert_array_equal(fit(table).anomaly_score(table), fit(renamed).anomaly_score(renamed))


@pytest.mark.parametrize("contamination", ["auto", 0.001, 0.2])
def test_all_answers_agree_and_keep_the_index(contamination):
    table = planted_mixed("gap").X.rename(index=lambda row: f"unit {row}")
    model = fit(table, contamination=contamination)
    why, flagged = model.explain(table), model.labels_ == -1
    pd.testing.assert_series_equal(model.predict_cluster(table), model.labels_)
    pd.testing.assert_series_equal(model.fit_predict(table), model.predict(table))
    assert flagged.equals(model.predict(table) == -1)
    assert flagged.equals(why.summary["kind"] != "regular")
    assert flagged.equals(why.summary["reason"] != "")
    assert why.summary["score"].equals(model.anomaly_score(table))
    assert why.summary["cluster"][~flagged].equals(model.labels_[~flagged])
    assert why.weights.index.equals(table.index)
    assert model.describe_clusters()["size"].tolist() == np.bincount(model.labels_[~flagged]).tolist()
    if contamination != "auto":
        assert flagged.mean() == pytest.approx(contamination, abs=1e-3)


def test_described_ranges_hold_nine_in_ten_rows():
    X, _ = blobs([1500, 1000], 3)
    model = fit(pd.DataFrame(X, columns=["size", "low", "c"]))
    for cluster, described in model.describe_clusters().iterrows():
        values = X[model.labels_ == cluster, 0]
        inside = (described["size", "low"] <= values) & (values <= described["size", "high"])
        assert inside.mean() == pytest.approx(0.9, abs=0.02)


@pytest.mark.parametrize("parameters", [{"n_clusters": 0}, {"n_clusters": 2.5}, {"contamination": 0.7}])
def test_parameters_out_of_range_are_named(parameters):
    with pytest.raises(ValueError, match=next(iter(parameters))):
        fit(np.eye(3), **parameters)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("seed", range(60))
def test_small_ragged_tables_get_finite_scores_and_reasons(seed):
    rng = np.random.default_rng(seed)
    shape = rng.choice([1, 2, 3, 5, 12, 40, 200]), rng.integers(1, 6)
    X = blanked(rng.standard_cauchy(shape).round(rng.integers(-1, 2)), rng.choice([0, 0.3, 0.9]), seed)
    model = fit(X)
    why = model.explain(np.vstack([X, np.full(shape[1], 1e9), np.full(shape[1], np.nan)]))
    assert np.isfinite(why.summary["score"]).all()
    assert np.isfinite(why.weights).all(axis=None)
    assert why.summary["cluster"].between(0, model.n_clusters_ - 1).all()
    assert model.describe_clusters()["size"].sum() == (model.labels_ >= 0).sum() > 0


def test_booleans_written_as_text_are_the_same_booleans():
    table = pd.DataFrame(blobs([300], 2)[0]).assign(paid=np.arange(300) % 3 == 0)
    written = table.assign(paid=table["paid"].map({True: "TRUE", False: "FALSE"}))
    model = fit(table.assign(paid=table["paid"].astype(str)))
    assert model.anomaly_score(written).equals(fit(table).anomaly_score(table))


@pytest.mark.parametrize("n_levels", [3, 200])
def test_an_unrelated_category_makes_no_clusters_and_no_anomalies(n_levels):
    levels = np.random.default_rng(0).integers(n_levels, size=2000)
    model = fit(pd.DataFrame(blobs([2000], 2)[0]).assign(kind=[f"k{level}" for level in levels]))
    assert model.n_clusters_ == 1
    assert (model.labels_ == -1).mean() <= 0.01


def test_many_clusters_can_be_asked_for():
    X, _ = blobs([4000], 2)
    assert fit(X, n_clusters=30).n_clusters_ == 30
    assert 30 < fit(X, n_clusters=1000).n_clusters_ <= 384


def test_references_refuse_rows_of_another_width():
    references = fit(np.eye(9)).references_
    with pytest.raises(ValueError, match="9 columns"):
        references.compare(np.zeros((2, 2000)), references.search())


def test_two_columns_of_one_name_are_both_described():
    table = pd.DataFrame(blobs([300], 2)[0], columns=["x", "x"])
    assert fit(table).describe_clusters().columns.unique(0).tolist() == ["size", "description", "x", "x (2)"]
