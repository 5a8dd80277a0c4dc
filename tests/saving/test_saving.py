"""The files in the saved_v* folders were written by released versions. Never write them again."""

import io
import json
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from rififi_lib import RIFIFI, ContextualDetector, DecomposedDetector, LeafClustering, load, save
from rififi_lib.cli import main

FIXTURES = Path(__file__).parents[1] / "saved_v1"
ESTIMATORS = {
    "forest": RIFIFI(n_estimators=10, margin=np.full(8, 0.05), density_threshold=np.inf, random_state=0),
    "clustering": LeafClustering(random_state=0),
    "context": ContextualDetector(random_state=0),
}
every_estimator = pytest.mark.parametrize("name", ESTIMATORS)
later_formats = pytest.mark.parametrize(
    ("folder", "source"),
    [
        (FIXTURES.with_name("saved_v3"), FIXTURES / "table.csv"),
        (FIXTURES.with_name("saved_v4"), FIXTURES.with_name("saved_v4") / "table.csv"),
    ],
    ids=["3", "4"],
)
pytestmark = pytest.mark.filterwarnings("ignore::rififi_lib.tables.encoding.ColumnWarning")


def table():
    return pd.read_csv(FIXTURES / "table.csv")


def results(model, X):
    methods = [name for name in ("anomaly_score", "predict", "predict_cluster") if hasattr(model, name)]
    found = pd.DataFrame({name: getattr(model, name)(X) for name in methods})
    return found.assign(reason=model.explain(X).summary["reason"]) if hasattr(model, "explain") else found


def rewritten(source, target, changes):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        for name in old.namelist():
            new.writestr(name, changes.get(name) or old.read(name))
    return target


def as_npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


@every_estimator
def test_a_loaded_model_gives_the_same_results_and_saves_the_same_bytes(name, tmp_path):
    model = ESTIMATORS[name].fit(table()[:100])
    save(model, tmp_path / "model")
    loaded = load(tmp_path / "model")
    pd.testing.assert_frame_equal(results(loaded, table()), results(model, table()), check_exact=True)
    assert repr(loaded) == repr(model)
    save(loaded, tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == (tmp_path / "model").read_bytes()


@every_estimator
def test_version_1_files_still_give_their_scores(name):
    expected = pd.read_csv(FIXTURES / f"{name}.csv", keep_default_na=False)
    found = results(load(FIXTURES / f"{name}.npz"), table())
    pd.testing.assert_frame_equal(found, expected, check_dtype=False)


def test_a_version_2_file_still_gives_its_scores():
    folder = FIXTURES.with_name("saved_v2")
    model, stored = load(folder / "context.npz"), pd.read_csv(folder / "context.csv", keep_default_na=False)
    assert min(each.min() for each in model.references_.allowances) < 1
    found = results(model, stored[model.feature_names_in_])
    pd.testing.assert_frame_equal(found, stored[found.columns], check_dtype=False)


@later_formats
@pytest.mark.parametrize("name", ["forest", "clustering", "context", "values", "decomposition"])
def test_files_of_later_formats_still_give_their_scores(folder, source, name):
    [path] = folder.glob(f"{name}.*")
    model = load(path) if path.suffix == ".npz" else pickle.loads(path.read_bytes())
    X = pd.read_csv(source)
    found = model.predict(X) if name == "clustering" else model.anomaly_score(X)
    np.testing.assert_allclose(found, pd.read_csv(folder / "scores.csv")[name], atol=1e-4)


@later_formats
def test_a_report_of_a_later_format_still_gives_its_findings(folder, source, tmp_path):
    main(["report", str(source), "--model", str(folder / "report.npz"), "--out", str(tmp_path)])
    found, stored = (pd.read_csv(each / "findings.csv") for each in (tmp_path, folder))
    assert len(stored) > 0
    pd.testing.assert_frame_equal(found[["line", "column", "cause"]], stored[["line", "column", "cause"]])


def test_pickles_of_the_first_release_still_give_their_scores():
    """The docs advise pickle for `DecomposedDetector`, and these hold all three of our other estimators."""
    models = pickle.loads((FIXTURES / "decomposition.pickle").read_bytes())
    found = pd.DataFrame({name: model.anomaly_score(table()) for name, model in models.items()})
    pd.testing.assert_frame_equal(found, pd.read_csv(FIXTURES / "decomposition.csv"), atol=1e-5)


@every_estimator
def test_nothing_derived_is_pickled_or_outlives_a_fit(name):
    model, expected = ESTIMATORS[name], results(clone(ESTIMATORS[name]).fit(table()[:100]), table())
    results(model.fit(table()[40:]), table())
    assert not [key for key in model.__getstate__() if key.startswith("_") and key != "_sklearn_version"]
    pd.testing.assert_frame_equal(results(model.fit(table()[:100]), table()), expected)


@pytest.mark.parametrize("share", [0, 0.01, 0.5, 0.999])
def test_a_truncated_file_is_refused(share, tmp_path):
    content = (FIXTURES / "forest.npz").read_bytes()
    (tmp_path / "cut").write_bytes(content[: int(share * len(content))])
    with pytest.raises(ValueError, match="is damaged"):
        load(tmp_path / "cut")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"model.json": json.dumps({"format": 5})}, "format version 5"),
        ({"model.json": json.dumps({"format": 1, "model": {"Path": {}}})}, "not a saved rififi model"),
        ({"0.npy": as_npy(np.array([print], object))}, "allow_pickle"),
    ],
)
def test_newer_and_foreign_files_are_refused(changes, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        load(rewritten(FIXTURES / "forest.npz", tmp_path / "changed", changes))


def arrays_of(packed, owner=""):
    """The file name of each array in a named tuple, as ("Trees.right", "7.npy")."""
    for key, value in packed.items() if isinstance(packed, dict) else []:
        if isinstance(value, dict) and "array" in value:
            yield f"{owner}.{key}", f"{value['array']}.npy"
        yield from arrays_of(value, key)


INDICES = {"used", "start", "column", "right", "neighbours", "tenant", "labels", "cluster"}


@every_estimator
def test_arrays_that_would_send_a_kernel_out_of_bounds_are_refused(name, tmp_path):
    archive = np.load(FIXTURES / f"{name}.npz")
    for field, member in arrays_of(json.loads(archive["model.json"])):
        if field.endswith(("_", "margin")):
            continue
        array = archive[member]
        spoiled = [array[:-1], array.astype(np.complex64)]
        if field.split(".")[1] in INDICES:
            spoiled += [array + 10**6, array - np.array(10**6, array.dtype)]
        for each in spoiled:
            with pytest.raises(ValueError, match="is damaged"):
                load(rewritten(FIXTURES / f"{name}.npz", tmp_path / "changed", {member: as_npy(each)}))


@pytest.mark.parametrize(("field", "value"), [("right", 0), ("threshold", np.nan)])
def test_trees_whose_descent_would_not_stop_are_refused(field, value, tmp_path):
    model = load(FIXTURES / "forest.npz")
    getattr(model.trees_, field)[:] = value
    save(model, tmp_path / "model")
    with pytest.raises(ValueError, match="trees do not fit"):
        load(tmp_path / "model")


def test_a_failed_save_leaves_the_earlier_file(tmp_path):
    (path := tmp_path / "model").write_text("earlier")
    model = load(FIXTURES / "forest.npz")
    model.extra_ = np.array([None])
    for unfit, error in [(model, ValueError), (RIFIFI(), NotFittedError), (DecomposedDetector(), TypeError)]:
        with pytest.raises(error):
            save(unfit, path)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["earlier"]
