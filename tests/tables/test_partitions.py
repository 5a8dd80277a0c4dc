import pickle
import time

import numpy as np
import pandas as pd
import psutil
import pytest

from rififi_lib import RIFIFI, ContextualDetector, LeafClustering, ValueChecker
from rififi_lib.study.benchmarks.planted import planted_mixed
from rififi_lib.tables import partitions
from rififi_lib.tables.encoding import ColumnWarning

distributed = pytest.importorskip("distributed", reason="needs the dask extra")
dask, da, dd = (pytest.importorskip(name) for name in ("dask", "dask.array", "dask.dataframe"))

TABLE = planted_mixed("rare category").X
ARRAY = TABLE.iloc[:, :4].to_numpy()


def test_a_small_frame_gives_the_results_in_memory():
    lazy = dd.from_pandas(TABLE, 4)
    model, expected = RIFIFI(random_state=0).fit(lazy), RIFIFI(random_state=0).fit(TABLE)
    pd.testing.assert_series_equal(model.anomaly_score(lazy).compute(), expected.anomaly_score(TABLE))
    pd.testing.assert_series_equal(model.predict(lazy).compute(), expected.predict(TABLE))
    pd.testing.assert_frame_equal(model.apply(lazy).compute(), expected.apply(TABLE))


@pytest.mark.parametrize("estimator", [RIFIFI, LeafClustering, ContextualDetector, ValueChecker])
def test_every_row_is_labelled_though_the_fit_saw_a_sample(estimator, monkeypatch):
    monkeypatch.setattr(partitions, "SAMPLE_ROWS", 500)
    model = estimator(random_state=0)
    labels = model.fit_predict(dd.from_pandas(TABLE, 4)).compute()
    assert model.encoding_.n_rows == 500
    pd.testing.assert_series_equal(labels, model.predict(TABLE))


def test_arrays_may_be_chunked_in_any_way():
    lazy = da.from_array(ARRAY, chunks=((1000, 0, 2000), (1, 3)))
    model, expected = RIFIFI(random_state=0).fit(lazy), RIFIFI(random_state=0).fit(ARRAY)
    assert np.array_equal(model.anomaly_score(lazy).compute(), expected.anomaly_score(ARRAY))
    assert np.array_equal(model.apply(lazy).compute(), expected.apply(ARRAY))
    assert model.apply(lazy).shape == (3000, 100)


def test_empty_partitions_and_unknown_lengths():
    lazy = dd.from_pandas(TABLE.iloc[:, :4].assign(keep=TABLE.index > 2000), 4)
    lazy = lazy[lazy.keep]
    for form in (lazy, lazy.astype(float).to_dask_array()):
        assert len(RIFIFI().fit_predict(form).compute()) == 999


def test_the_sample_is_bounded_and_follows_the_partitions_sizes(monkeypatch):
    monkeypatch.setattr(partitions, "SAMPLE_ROWS", 1000)
    sample, n_rows = partitions.draw_sample(da.arange(50_000, chunks=((5000, 45_000),))[:, None])
    assert (len(np.unique(sample)), n_rows) == (1000, 50_000)
    assert 70 < (sample < 5000).sum() < 130
    with pytest.warns(ColumnWarning, match="running number"):
        RIFIFI().fit(dd.from_pandas(TABLE.assign(line=TABLE.index), 3))


def test_scoring_is_lazy_but_wrong_columns_are_refused_at_once():
    model = RIFIFI().fit(TABLE)
    unreadable = dd.from_map(lambda _: 1 / 0, [0], meta=TABLE)
    scores = model.anomaly_score(unreadable)
    with pytest.raises(ZeroDivisionError):
        scores.compute()
    with pytest.raises(ValueError, match="Missing"):
        model.anomaly_score(unreadable.drop(columns="heat"))


def test_a_cluster_survives_the_loss_of_a_worker(tmp_path):
    dd.from_pandas(TABLE, 12).to_parquet(tmp_path / "table")
    lazy = dd.read_parquet(tmp_path / "table")
    gate = tmp_path / "gate"

    def held_back(part):
        while not gate.exists():
            time.sleep(0.01)
        return part

    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    cluster = distributed.LocalCluster(n_workers=2, memory_limit="1GB", **options)
    with cluster, cluster.get_client() as client:
        model = RIFIFI(random_state=0).fit(lazy)
        job = client.compute(model.anomaly_score(lazy.map_partitions(held_back, meta=lazy._meta)))
        worker = cluster.workers[0]
        while not client.processing()[worker.worker_address]:
            time.sleep(0.01)
        psutil.Process(worker.pid).kill()
        gate.touch()
        pd.testing.assert_series_equal(job.result(timeout=120), model.anomaly_score(TABLE))


def test_lazy_scores_are_a_value():
    model = RIFIFI(random_state=0).fit(TABLE)
    expected = model.anomaly_score(TABLE)
    lazy = model.anomaly_score(dd.from_pandas(TABLE, 3))
    model.fit(ARRAY)
    for scores in (lazy, pickle.loads(pickle.dumps(lazy))):
        pd.testing.assert_series_equal(scores.compute(), expected)


def test_partitions_with_different_integer_categories_and_a_column_named_chunks():
    table = pd.DataFrame({"chunks": ARRAY[:400, 0], "site": np.repeat([7, 3, 9, 1], 100)})
    lazy = dd.from_pandas(table, 2).astype({"site": "category"})
    model = RIFIFI(random_state=0).fit(lazy)
    assert model.encoding_.features[1].categories == ("7", "3", "9", "1")
    pd.testing.assert_series_equal(model.predict(lazy).compute(), model.predict(table))


def test_a_partition_with_only_stray_words():
    table = pd.DataFrame({"heat": [*map(str, ARRAY[:450, 0]), *["lost"] * 50]})
    model = RIFIFI(random_state=0).fit(table[:450])
    labels = model.predict(dd.from_pandas(table, 10)).compute()
    pd.testing.assert_series_equal(labels, model.predict(table))
    assert (labels[450:] == -1).all()


def test_a_mask_survives_the_sample():
    X = np.arange(40.0).reshape(20, 2)
    lazy = da.ma.masked_greater(da.from_array(X, chunks=5), 35)
    assert RIFIFI().fit(lazy).encoding_.n_gaps.tolist() == [2, 2]
