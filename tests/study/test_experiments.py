from dataclasses import replace
from unittest.mock import Mock

import pytest
from joblib import parallel_config

from rififi_lib.study import datasets, reproduce, results
from rififi_lib.study.baselines import DETECTORS, Method
from rififi_lib.study.experiments import experiment
from rififi_lib.study.page import provenance


@pytest.fixture
def calls():
    return []


@pytest.fixture
def toy(calls, tmp_path, monkeypatch):
    """An experiment on one bundled and one downloaded set, with an empty cache and nothing stored."""
    monkeypatch.setattr(results, "FOLDER", tmp_path)
    monkeypatch.setenv("RIFIFI_DATA", str(tmp_path / "cache"))

    @experiment("11", dataset=["wood", "cover"], method="IF", margin=1.0, seed=range(2))
    def thirds(dataset, method, margin, seed):
        calls.append((dataset, seed))
        return [{"value": (seed + margin) / 3, "part": part} for part in ("a", "b")]

    return thirds


def test_a_default_run_recomputes_local_data_and_reads_the_rest(toy, calls, tmp_path):
    toy.store(tmp_path / "journals")
    stored = (tmp_path / "thirds.csv").read_bytes()
    calls.clear()
    table = toy.run(margin=1)
    assert calls == [("wood", 0), ("wood", 1), ("probe/small", 0), ("probe/large", 1)]
    assert table["source"].tolist() == ["recomputed"] * 4 + ["stored"] * 4
    assert table["value"].tolist() == [0.333333, 0.333333, 0.666667, 0.666667] * 2
    assert "4 of 8 results (IF on wood)" in provenance(table)
    assert (tmp_path / "thirds.csv").read_bytes() == stored


def test_other_settings_never_get_a_stored_row(toy, tmp_path, capsys):
    toy.store(tmp_path / "journals")
    table = toy.run(margin=2)
    assert set(table["dataset"]) == {"wood"}
    assert "2 of 4 runs are left out" in capsys.readouterr().out
    assert list(toy.run(margin=2, dataset="cover")) == list(table)


def test_other_data_or_another_detector_never_get_a_stored_row(toy, tmp_path, monkeypatch):
    toy.store(tmp_path / "journals")
    assert set(toy.stored()["source"]) == {"stored"}
    with monkeypatch.context() as patch:
        patch.setitem(datasets.DATASETS, "wood", datasets.DATASETS["hbk"])
        assert set(toy.stored(dataset="wood")["source"]) == {"recomputed"}
    monkeypatch.setitem(DETECTORS, "IF", Method(DETECTORS["IF"].path, settings={"n_estimators": 5}))
    assert set(toy.stored(dataset="wood")["source"]) == {"recomputed"}


def test_an_interrupted_full_run_stores_nothing_and_then_resumes(toy, calls, tmp_path):
    def thirds(**cell):
        if len(calls) == 5:
            raise KeyboardInterrupt
        return toy.compute(**cell)

    with pytest.raises(KeyboardInterrupt):
        replace(toy, compute=thirds).store(tmp_path / "journals")
    assert not (tmp_path / "thirds.csv").exists()
    with (tmp_path / "journals" / "thirds.jsonl").open("a") as journal:
        journal.write('[["cover", "I')
    toy.store(tmp_path / "journals")
    assert [call for call in calls if "probe" not in call[0]] == [
        ("wood", 0),
        ("wood", 1),
        ("cover", 0),
        ("cover", 1),
    ]
    assert len(toy.stored()) == 8


def test_a_full_run_whose_notebook_fails_resumes_and_the_next_starts_afresh(
    toy, calls, tmp_path, monkeypatch
):
    def full_run():
        calls.clear()
        reproduce.reproduce(["11"], tmp_path / "out", {}, full=True, refresh=False, recompute=False)
        return [call for call in calls if "probe" not in call[0]]

    monkeypatch.setattr(reproduce, "all_experiments", lambda: [toy])
    monkeypatch.setattr(reproduce, "fetch_all", Mock())
    monkeypatch.setattr(reproduce, "build_site", Mock())
    monkeypatch.setattr(reproduce.notebooks, "execute", Mock(side_effect=[RuntimeError, None, None]))
    with parallel_config("sequential"):
        with pytest.raises(RuntimeError):
            full_run()
        assert full_run() == []
        assert len(full_run()) == 4


def test_a_change_of_code_changes_where_a_full_run_resumes(tmp_path, monkeypatch):
    module = tmp_path / "study" / "results.py"
    module.parent.mkdir()
    monkeypatch.setattr(results, "__file__", str(module))
    module.write_text("a = 1")
    before = results.code_fingerprint()
    assert results.code_fingerprint() == before
    module.write_text("a = 2")
    assert results.code_fingerprint() != before


def test_a_misspelt_setting_is_an_error(toy):
    with pytest.raises(ValueError, match="seeds"):
        toy.run(seeds=[1])


def test_a_cell_without_data_or_detector_is_found_again(toy, tmp_path):
    @experiment("32", setting=["None", "NA", "007"])
    def echo(setting):
        return {"length": len(setting)}

    echo.store(tmp_path / "journals")
    assert echo.stored()["source"].tolist() == ["stored"] * 3


def test_processes_store_the_same_rows(toy, tmp_path):
    toy.store(tmp_path / "serial")
    serial = (tmp_path / "thirds.csv").read_bytes()
    toy.store(tmp_path / "parallel", n_processes=2)
    assert (tmp_path / "thirds.csv").read_bytes() == serial
