import gc
import os
import runpy
import shutil
import subprocess
import sys
import warnings
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest

from rififi_lib import RIFIFI, ContextualDetector, load, save
from rififi_lib.report import steps
from rififi_lib.report.command import OUTPUTS
from rififi_lib.report.steps import EXAMPLE, LATER_ORDERS, ORDERS
from rififi_lib.saving.archive import load_with, save_with
from rififi_lib.study import notebooks
from rififi_lib.study.paths import ROOT

RESULTS = ["anomaly_score", "is_anomaly", "cluster", "kind", "reason"]


def rows_in(folder):
    return pd.read_csv(folder / "rows.csv", dtype=str)


@pytest.fixture(scope="module")
def deliveries(run, tmp_path_factory):
    out = tmp_path_factory.mktemp("deliveries") / "{out}"
    run(EXAMPLE, "--out", out)
    return out


@pytest.mark.parametrize(
    ("script", "files"), [("make_deliveries.py", [EXAMPLE]), ("make_orders.py", [ORDERS, LATER_ORDERS])]
)
def test_the_examples_are_what_their_scripts_write(script, files, tmp_path):
    runpy.run_path(shutil.copy(EXAMPLE.with_name(script), tmp_path))
    for file in files:
        assert (tmp_path / file.name).read_text() == file.read_text()


def test_rows_come_back_in_order_with_their_results(deliveries):
    assert sorted(path.name for path in deliveries.iterdir()) == sorted(OUTPUTS)
    rows = rows_in(deliveries)
    assert list(rows)[-5:] == RESULTS
    pd.testing.assert_frame_equal(rows.iloc[:, :-5], pd.read_csv(EXAMPLE, dtype=str))
    assert set(rows["is_anomaly"]) == {"true", "false"}


def test_each_spoiled_delivery_has_a_finding(deliveries):
    table = pd.read_csv(EXAMPLE)
    heavy_bike = (table["vehicle"] == "bike") & (table["weight_kg"] > 100)
    cheap_truck = (table["vehicle"] == "truck") & (table["price"] < 20)
    others = table["distance_km"].isna() | (table["date"] < "2020") | (table["depot"] == "Nroth")
    lines = set(table.index[heavy_bike | cheap_truck | others] + 2)
    assert len(lines) == 6
    assert lines <= set(pd.read_csv(deliveries / "findings.csv")["line"])


def test_the_saved_model_is_a_detector_with_the_scores_of_the_rows(deliveries):
    model = load(deliveries / "model.npz")
    assert type(model) is ContextualDetector
    scores = rows_in(deliveries)["anomaly_score"].astype(float)
    np.testing.assert_allclose(model.anomaly_score(pd.read_csv(EXAMPLE)), scores)


def test_the_notebook_is_what_a_kernel_would_write(deliveries, tmp_path):
    ours = nbformat.read(deliveries / "report.ipynb", 4)
    nbformat.validate(ours)
    theirs = notebooks.execute(deliveries / "report.ipynb", tmp_path / "again.ipynb", {})
    assert sum(len(cell.get("outputs", [])) for cell in ours.cells) >= 5
    for cell, expected in zip(ours.cells, theirs.cells, strict=True):
        for key in ("execution_count", "outputs"):
            assert cell.get(key) == expected.get(key)


def test_a_second_run_gives_the_same_bytes_and_leaves_the_process_as_it_was(run, deliveries, tmp_path):
    def state():
        return dict(os.environ), Path.cwd(), list(warnings.filters), sys.stdout, gc.isenabled()

    before = state()
    run(EXAMPLE, "--out", tmp_path)
    assert state() == before
    for name in OUTPUTS:
        assert (tmp_path / name).read_bytes() == (deliveries / name).read_bytes(), name


def test_the_command_waits_for_no_plotting_or_notebook_package(tmp_path):
    code = (
        "import sys; from rififi_lib.cli import main; main(); "
        "sys.exit(str({'matplotlib', 'IPython', 'nbformat', 'papermill'} & set(sys.modules)))"
    )
    command = [sys.executable, "-c", code, "report", str(ORDERS), "--out", str(tmp_path)]
    assert subprocess.run(command, capture_output=True, text=True, check=False).stderr == "set()\n"


def test_a_saved_model_scores_another_kind_of_file_alike(run, deliveries, tmp_path):
    new = pd.read_csv(EXAMPLE, parse_dates=["date"]).drop(columns="order").assign(extra=1).iloc[::3, ::-1]
    new.to_parquet(tmp_path / "new.parquet", index=False)
    run(tmp_path / "new.parquet", "--model", deliveries / "model.npz", "--out", tmp_path)
    expected = rows_in(deliveries)[RESULTS][::3].reset_index(drop=True)
    pd.testing.assert_frame_equal(rows_in(tmp_path)[RESULTS], expected)
    assert (tmp_path / "model.npz").read_bytes() == (deliveries / "model.npz").read_bytes()


def test_the_same_file_gets_the_same_findings_from_its_saved_model(run, deliveries, tmp_path):
    run(EXAMPLE, "--model", deliveries / "model.npz", "--out", tmp_path)
    assert (tmp_path / "findings.csv").read_text("utf-8") == (deliveries / "findings.csv").read_text("utf-8")


@pytest.mark.parametrize(("version", "table"), [(1, "table.csv"), (2, "context.csv")])
def test_a_model_of_an_earlier_release_gives_its_old_scores(run, version, table, tmp_path):
    folder = ROOT / "tests" / f"saved_v{version}"
    printed = run(folder / table, "--model", folder / "context.npz", "--out", tmp_path)
    scores = rows_in(tmp_path)["anomaly_score"].astype(float)
    np.testing.assert_allclose(scores, pd.read_csv(folder / "context.csv")["anomaly_score"], rtol=1e-4)
    assert "Check: The saved model knows unusual rows only" in printed
    assert "Changed" not in printed


def test_a_model_that_is_no_report_s_is_refused(run, deliveries, tmp_path):
    save(RIFIFI(random_state=0).fit(np.eye(9)), tmp_path / "forest.npz")
    detector, companions = load_with(deliveries / "model.npz")
    save_with(detector, companions | {"sample": np.zeros((5, 1))}, tmp_path / "odd.npz")
    for name, message in [("forest.npz", "is a RIFIFI"), ("odd.npz", "is damaged")]:
        with pytest.raises(SystemExit, match=message):
            run(EXAMPLE, "--model", tmp_path / name, "--out", tmp_path / "out")


def test_options_reach_the_model(run, tmp_path):
    choice = ["--columns", "price", "minutes", "--exclude", "minutes"]
    run(EXAMPLE, "--out", tmp_path, *choice, "--seed", 7, "--contamination", 0.1)
    model = load(tmp_path / "model.npz")
    assert (model.encoding_.names, model.random_state, model.contamination) == (["price"], 7, 0.1)
    assert rows_in(tmp_path).shape == (600, 9 + 5)


def test_the_terminal_shows_the_steps_the_counts_and_the_worst(run, tmp_path):
    printed = run(ORDERS, "--out", tmp_path)
    findings = pd.read_csv(tmp_path / "findings.csv")
    assert printed.startswith("Reading the file ...\n")
    assert f"{len(findings)} findings in orders.csv" in printed
    assert f"line {findings['line'][0]}: {findings['reason'][0]}" in printed


def test_too_many_findings_give_status_3_after_everything_is_written(run, deliveries, tmp_path):
    n_findings = len(pd.read_csv(deliveries / "findings.csv"))
    with pytest.raises(SystemExit) as stop:
        run(EXAMPLE, "--out", tmp_path, "--fail-above", n_findings - 1)
    assert stop.value.code == 3
    assert sorted(path.name for path in tmp_path.iterdir()) == sorted(OUTPUTS)
    run(EXAMPLE, "--out", tmp_path, "--fail-above", n_findings)


@pytest.mark.parametrize("text", ["a\n1\n", "a,b\n1,x\n2,x\n", "a,b\n" + "1,2\n" * 50, "id,a\n1,\n2,\n3,5\n"])
def test_the_smallest_tables_get_a_report(run, text, tmp_path):
    (tmp_path / "small.csv").write_text(text)
    assert "No findings" in run(tmp_path / "small.csv", "--out", tmp_path / "first", "--fail-above", 0)
    again = run(tmp_path / "small.csv", "--out", tmp_path, "--model", tmp_path / "first" / "model.npz")
    assert "No findings" in again


def test_an_error_is_one_line_and_writes_nothing(run, tmp_path):
    with pytest.raises(SystemExit, match=r"^rififi: The file has no columns \['prize'\][^\n]*$"):
        run(EXAMPLE, "--out", tmp_path / "out", "--exclude", "prize")
    with pytest.raises(SystemExit, match="contamination"):
        run(EXAMPLE, "--out", tmp_path / "out", "--contamination", "nan")
    with pytest.raises(SystemExit, match="is not a file"):
        run(tmp_path / "absent.csv", "--out", tmp_path / "out")
    assert not list(tmp_path.iterdir())


def test_a_failure_in_writing_leaves_the_earlier_report_whole(run, deliveries, tmp_path, monkeypatch):
    def fail(report, path):
        raise OSError("No space left on device")

    out = shutil.copytree(deliveries, tmp_path / "out")
    monkeypatch.setitem(steps.WRITERS, "report.html", fail)
    with pytest.raises(SystemExit, match="No space"):
        run(ORDERS, "--out", out)
    assert {path.name: path.read_bytes() for path in out.iterdir()} == {
        name: (deliveries / name).read_bytes() for name in OUTPUTS
    }


def test_inputs_are_never_overwritten(run, deliveries):
    inputs = [[deliveries / "rows.csv"], [deliveries / "checked.xlsx"]]
    for arguments in [*inputs, [EXAMPLE, "--model", deliveries / "model.npz"]]:
        with pytest.raises(SystemExit, match="would overwrite"):
            run(*arguments, "--out", deliveries)
