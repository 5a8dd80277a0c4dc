"""No stored row is served once its code behaves differently, and none is lost to a harmless edit."""

import io
import os
import shutil
import subprocess
import sys

import pandas as pd
import pytest

from rififi_lib.study import baselines, results
from rififi_lib.study.experiments import RECOMPUTE_VARIABLE, experiment
from rififi_lib.study.paths import ROOT
from rififi_lib.study.probes import agree

TABLE_3 = """
import sys
import pandas as pd
from rififi_lib.study.detection import baseline_auc, rififi_auc
grid = {"dataset": ["pima", "cover"], "seed": 0}
ours = rififi_auc.run(**grid, margin=0.05, density_threshold=0.5)
runs = pd.concat([ours, rififi_auc.stored(dataset="wood", seed=0), baseline_auc.run(**grid, method="IF")])
runs.to_csv(sys.stderr)
"""


def table_after_edit(folder, file, old, new):
    """Rows of Table 3 from a copy of the project with one edit, on a machine without the downloads."""
    for name in ("rififi_lib", "data"):
        shutil.copytree(ROOT / name, folder / name)
    path = folder / "rififi_lib" / file
    assert old in path.read_text("utf-8")
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")
    environment = os.environ | {"PYTHONPATH": str(folder), "RIFIFI_DATA": str(folder / "empty")}
    command = [sys.executable, "-c", TABLE_3]
    run = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=True)
    table = pd.read_csv(io.StringIO(run.stderr))
    return table.groupby(["method", "dataset"])["source"].first().to_dict(), run.stdout


def test_an_edited_density_limit_leaves_no_old_row_of_rififi(tmp_path):
    edit = "float(self.density_threshold)", "1.2 * float(self.density_threshold)"
    sources, said = table_after_edit(tmp_path, "forest.py", *edit)
    assert sources == {
        ("RIFIFI", "pima"): "recomputed",
        ("RIFIFI", "wood"): "recomputed",
        ("IF", "pima"): "recomputed",
        ("IF", "cover"): "stored",
    }
    assert "no longer gives" in said
    assert "rififi download" in said


def test_an_edit_that_changes_no_result_outdates_nothing(tmp_path):
    edit = "float(self.density_threshold)", "1 * float(\n  # a comment\n self.density_threshold)"
    sources, said = table_after_edit(tmp_path, "forest.py", *edit)
    assert sources["RIFIFI", "cover"] == sources["RIFIFI", "wood"] == "stored"
    assert said == ""


@pytest.fixture
def shifts():
    """What an edit adds to the results of a method, or of a data set."""
    return {}


@pytest.fixture
def toy(shifts, tmp_path, monkeypatch):
    monkeypatch.setattr(results, "FOLDER", tmp_path)
    monkeypatch.setenv("RIFIFI_DATA", str(tmp_path / "cache"))

    @experiment("11", dataset=["wood", "cover"], method=["a", "b", "peer"], needs={"peer": "isotree"})
    def shifted(dataset, method):
        return {"value": 0.5 + shifts.get(method, 0) + shifts.get(dataset, 0)}

    shifted.store(tmp_path / "journals")
    monkeypatch.setattr("rififi_lib.study.experiments.find_spec", lambda package: None)
    return shifted


def served(table):
    return set(table.query("source == 'stored' and dataset == 'cover'")["method"])


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        ({}, {"a", "b", "peer"}),
        ({"a": 1e-5, "b": -1e-5}, {"a", "b", "peer"}),  # another processor's rounding
        ({"a": 1e-3}, {"b", "peer"}),
        ({"a": 0.1, "b": 0.1}, set()),  # shared code, so also that of a method which cannot be probed here
        ({"probe/small": 0.1}, set()),
        ({"wood": 0.1}, {"peer"}),  # seen only by a cell that the default run recomputes
    ],
)
def test_an_edit_outdates_the_methods_that_it_changes(toy, shifts, edit, expected):
    shifts.update(edit)
    assert served(toy.run()) == expected


def test_rows_without_their_probes_are_not_served(toy, tmp_path):
    shutil.rmtree(tmp_path / "probes")
    assert served(toy.stored()) == set()


def test_recompute_serves_no_stored_row(toy, monkeypatch):
    monkeypatch.setenv(RECOMPUTE_VARIABLE, "1")
    assert toy.stored()["source"].tolist() == ["recomputed"] * 2


def test_a_timing_is_left_out_when_its_detector_changes(toy, tmp_path, monkeypatch, capsys):
    @experiment("32", method="RIFIFI", timing=True)
    def clock(method):
        return {"seconds": 1.0}

    clock.store(tmp_path / "journals")
    assert clock.run()["source"].tolist() == ["stored"]
    monkeypatch.setattr(baselines.Method, "scores", lambda self, X, seed: X[:, 0])
    assert clock.run().empty
    assert "--recompute" in capsys.readouterr().out
    monkeypatch.setenv(RECOMPUTE_VARIABLE, "1")
    assert clock.run()["source"].tolist() == ["recomputed"]


def test_only_peers_that_sort_ties_may_differ_in_the_second_digit():
    assert agree([{"ari": 0.765}], [{"ari": 0.774}], "HDBSCAN")
    assert not agree([{"ari": 0.765}], [{"ari": 0.774}], "LeafClustering")
    assert not agree([{"ari": 0.765}], [{"ari": 0.9}], "HDBSCAN")


def test_rows_agree_across_a_csv_file_but_not_with_a_gap_or_other_words():
    assert agree([{"a": None, "b": "", "c": 1}], [{"a": float("nan"), "c": 1.0}])
    assert not agree([{"a": 0.0}], [{"a": float("nan")}])
    assert not agree([{"top": "4 6"}], [{"top": "6 4"}])
    assert not agree([{"a": 1}], [{"a": 1}, {"a": 1}])
