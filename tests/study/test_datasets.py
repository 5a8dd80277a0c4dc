import numpy as np
import pytest

from rififi_lib.study import datasets, synthetic
from rififi_lib.study.datasets import DATASETS, fingerprint, is_available, is_local, load, published, suite
from rififi_lib.study.downloads import MANIFEST

# (rows, columns, anomalies) where the public file is not what the paper's Table 2 describes.
UNLIKE_TABLE_2 = {
    "arrhythmia": (452, 274, 66),
    "http": (567498, 3, 2211),
    "shuttle": (49097, 9, 3511),
    "pendigits": (9868, 16, 20),
    "thyroid": (7200, 21, 534),
    "letter": (1600, 32, 100),
}


def load_or_skip(name):
    if not is_available(name):
        pytest.skip(f"{name} is not in the download cache (RIFIFI_DATA)")
    return load(name)


@pytest.mark.parametrize("paper", ["rififi", "decomposition"])
def test_a_papers_suite_holds_the_sets_of_its_table_2(paper):
    assert set(suite(paper)) >= set(published(f"{paper}_table02_datasets").dataset)


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        (row.dataset, (row.n_rows, row.n_features, row.n_anomalies))
        for paper in ("rififi", "decomposition")
        for row in published(f"{paper}_table02_datasets").itertuples()
    ],
)
def test_the_papers_sets_have_their_known_sizes(name, shape):
    data = load_or_skip(name)
    assert (*data.X.shape, data.y.sum()) == UNLIKE_TABLE_2.get(name, shape)


def test_every_file_of_the_manifest_belongs_to_a_data_set():
    assert {file for source in DATASETS.values() for file in source.files} == set(MANIFEST)
    sizes = {"synthetic": 5, "detection": 30, "clustering": 49, "explanation": 8}
    assert all(len(suite(name)) >= size for name, size in sizes.items())


@pytest.mark.parametrize("name", DATASETS)
def test_every_set_is_a_finite_read_only_table_with_labels(name):
    data = load_or_skip(name)
    assert data.X.dtype == np.float64
    assert data.X.flags.c_contiguous
    assert np.isfinite(data.X).all()
    assert not any(array.flags.writeable for array in (data.X, data.y, *data.clusters, *data.blamed))
    assert set(data.y) <= {0, 1}
    assert all(len(labels) == len(data.X) for labels in (data.y, *data.clusters))
    assert len(data.columns) in (0, data.X.shape[1])
    for mask in data.blamed:
        assert np.array_equal(mask.any(axis=1), data.y)


def test_references_are_read_with_their_set():
    assert [np.unique(each).tolist() for each in load_or_skip("graves/ring_noisy").clusters] == [[-1, 0, 1]]
    assert len(load_or_skip("sipu/r15").clusters) == 3
    first_row = [np.flatnonzero(mask[0]).tolist() for mask in load_or_skip("aton/pima").blamed]
    assert first_row == [[0, 1, 3, 6, 7], [0, 1, 6, 7], [7]]


@pytest.mark.parametrize(
    ("name", "copy"),
    [("breast", "breastw"), ("ionosphere", "ionosphere"), ("pima", "pima"), ("satellite", "satellite")],
)
def test_bundled_sets_match_adbench(name, copy):
    ours, theirs = load(name), load_or_skip(f"adbench/{copy}")
    # ADBench rescaled ionosphere from [-1, 1] to [0, 1].
    np.testing.assert_allclose((ours.X + 1) / 2 if name == "ionosphere" else ours.X, theirs.X, atol=1e-12)
    assert np.array_equal(ours.y, theirs.y)


def test_the_anomalies_of_wood_and_hbk_are_the_known_rows():
    assert (np.flatnonzero(load("wood").y) + 1).tolist() == [4, 6, 8, 19]
    assert np.flatnonzero(load("hbk").y).tolist() == list(range(14))


def test_only_generated_sets_follow_the_seed():
    assert load("D1") is load("D1", seed=0)
    assert not np.array_equal(load("D1").X, load("D1", seed=1).X)
    assert np.array_equal(load("wood").X, load("wood", seed=1).X)


def test_availability_and_fingerprints_need_no_download(tmp_path, monkeypatch):
    monkeypatch.setenv("RIFIFI_DATA", str(tmp_path))
    monkeypatch.setattr(datasets, "fetch", pytest.fail)
    assert [is_local(name) for name in ("wood", "D1", "cover")] == [True, True, False]
    assert [is_available(name) for name in ("wood", "D1", "cover")] == [True, True, False]
    assert fingerprint("cover") == fingerprint("adbench/cover") != fingerprint("http")


def test_one_entry_adds_a_set_and_its_fingerprint_follows_its_recipe(monkeypatch):
    monkeypatch.setitem(DATASETS, "mine", datasets.generated(synthetic.d1, "detection"))
    assert "mine" in suite("detection")
    assert fingerprint("mine") == fingerprint("D1")
    monkeypatch.setitem(DATASETS, "mine", datasets.generated(synthetic.d2))
    assert fingerprint("mine") != fingerprint("D1")


@pytest.mark.parametrize(
    ("rows", "cause"),
    [("1,2,1\n3,4,-1", "last column"), ("1,2,no\n3,4,yes", "last column"), ("1,x,0\n,4,1", "'a', 'b'")],
)
def test_a_users_file_that_cannot_be_compared_is_refused(rows, cause, tmp_path):
    (tmp_path / "mine.csv").write_text(f"a,b,fault\n{rows}")
    with pytest.raises(ValueError, match=cause):
        datasets.bundled(str(tmp_path / "mine.csv")).read(0)


@pytest.mark.parametrize(
    ("function", "hint"),
    [(load, "wood"), (is_local, "wood"), (fingerprint, "wood"), (suite, "detection"), (published, "table03")],
)
def test_an_unknown_name_gets_suggestions(function, hint):
    with pytest.raises(ValueError, match=f"Unknown .*'wod'.*{hint}"):
        function("wod")
