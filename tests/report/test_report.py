import runpy
import shutil
import subprocess
import sys

import nbformat
import pandas as pd
import pytest
from bs4 import BeautifulSoup

from rififi_lib import load
from rififi_lib.report.command import NOTEBOOK, OUTPUTS
from rififi_lib.report.steps import EXAMPLE
from rififi_lib.study import notebooks

RESULTS = ["anomaly_score", "is_anomaly", "cluster", "kind", "reason"]
NAMES = {"weight_kg": "$\\frac{kg}$ {0}", "depot": "=<i>depot</i>"}
CELL = "=<script>alert('$x^$ {y}')</script>"


def run(*arguments):
    """In a process of its own, whose settings the command is free to change."""
    command = [
        sys.executable,
        "-c",
        "from rififi_lib.cli import main; main()",
        "report",
        *map(str, arguments),
    ]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode or done.stderr:
        raise SystemExit(done.stderr)


def rows_in(folder):
    return pd.read_csv(folder / "rows.csv", dtype=str)


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    """The example with markup in its cells and names, and its report."""
    folder = tmp_path_factory.mktemp("awkward")
    table = pd.read_csv(EXAMPLE, dtype=str).replace("Nroth", CELL).rename(columns=NAMES)
    table.to_csv(file := folder / "{a} <u>$b$.csv", index=False)
    run(file, "--out", folder / "{out}")
    return table, file, folder / "{out}"


def test_the_example_is_what_its_script_writes(tmp_path):
    runpy.run_path(shutil.copy(EXAMPLE.with_name("make_deliveries.py"), tmp_path))
    assert (tmp_path / EXAMPLE.name).read_text() == EXAMPLE.read_text()


def test_rows_come_back_in_order_with_the_spoiled_ones_on_top(awkward):
    table, _, out = awkward
    assert sorted(path.name for path in out.iterdir()) == sorted(OUTPUTS)
    rows = rows_in(out)
    assert list(rows)[-5:] == RESULTS
    expected = table.replace(CELL, f"'{CELL}").rename(columns={NAMES["depot"]: f"'{NAMES['depot']}"})
    pd.testing.assert_frame_equal(rows.iloc[:, :-5], expected)
    spoiled = rows["distance_km"].isna() | (rows["date"] < "2020") | (table[NAMES["depot"]] == CELL)
    assert rows["is_anomaly"][spoiled].tolist() == ["true"] * 3
    assert rows["anomaly_score"].astype(float).rank(ascending=False)[spoiled].max() <= 6
    assert not rows["reason"].str.startswith("=").any()


def test_markup_stays_text_and_the_page_needs_nothing_else(awkward):
    _, file, out = awkward
    page = BeautifulSoup((out / "report.html").read_text("utf-8"), "html.parser")
    assert all(text in page.get_text() for text in [CELL, file.name, *NAMES.values()])
    assert not page.find_all(["script", "link", "u"])
    assert "depot" not in [tag.get_text() for tag in page.find_all("i")]
    assert {image["src"][:15] for image in page.find_all("img")} == {"data:image/png;"}
    outputs = [
        each for cell in nbformat.read(out / "report.ipynb", 4).cells for each in cell.get("outputs", [])
    ]
    shown = [each["data"]["text/html"] for each in outputs if "text/html" in each.get("data", {})]
    assert all("mathjax_ignore" in html and "<script" not in html for html in shown)


def test_the_notebook_is_what_a_kernel_would_write(awkward, tmp_path):
    _, file, out = awkward
    ours = nbformat.read(out / "report.ipynb", 4)
    nbformat.validate(ours)
    theirs = notebooks.execute(
        NOTEBOOK, tmp_path / "40.ipynb", {"file": str(file), "out": "."}, progress=False
    )
    for cell, expected in zip(ours.cells, theirs.cells, strict=True):
        for key in ("metadata", "execution_count", "outputs"):
            assert cell.get(key) == expected.get(key)


def test_a_second_run_gives_the_same_bytes(awkward, tmp_path):
    _, file, out = awkward
    run(file, "--out", tmp_path)
    for name in ("rows.csv", "model.npz", "report.html"):
        assert (tmp_path / name).read_bytes() == (out / name).read_bytes()


def test_a_saved_model_scores_another_kind_of_file_alike(awkward, tmp_path):
    _, file, out = awkward
    new = pd.read_csv(file, parse_dates=["date"]).drop(columns="order").assign(extra=1).iloc[:50, ::-1]
    new.to_parquet(tmp_path / "new.parquet", index=False)
    run(tmp_path / "new.parquet", "--model", out / "model.npz", "--out", tmp_path)
    pd.testing.assert_frame_equal(rows_in(tmp_path)[RESULTS], rows_in(out)[RESULTS][:50])


def test_options_reach_the_model(tmp_path):
    choice = ["--columns", "price", "minutes", "--exclude", "minutes"]
    run(EXAMPLE, "--out", tmp_path, *choice, "--seed", 7, "--contamination", 0.1)
    model = load(tmp_path / "model.npz")
    assert (model.encoding_.names, model.random_state, model.contamination) == (["price"], 7, 0.1)
    assert rows_in(tmp_path).shape == (600, 9 + 5)


def test_an_error_is_one_line_and_writes_nothing(tmp_path):
    with pytest.raises(SystemExit, match=r"^rififi: The file has no columns \['prize'\][^\n]*$"):
        run(EXAMPLE, "--out", tmp_path / "out", "--exclude", "prize")
    with pytest.raises(SystemExit, match="contamination"):
        run(EXAMPLE, "--out", tmp_path / "out", "--contamination", "nan")
    with pytest.raises(SystemExit, match="is not a file"):
        run(tmp_path / "absent.csv", "--out", tmp_path / "out")
    assert not list(tmp_path.iterdir())


def test_inputs_are_never_overwritten(awkward):
    _, file, out = awkward
    for arguments in ([out / "rows.csv"], [file, "--model", out / "model.npz"]):
        with pytest.raises(SystemExit, match="would overwrite"):
            run(*arguments, "--out", out)
