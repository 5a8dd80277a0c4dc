import io
import os
import subprocess
import sys

import pytest

from rififi_lib.cli import main
from rififi_lib.study.paths import ROOT


def test_reproduce_writes_the_notebook_its_figures_and_its_page(tmp_path, capsys):
    tmp_path, environment = tmp_path / "run{a}", dict(os.environ)
    main(["reproduce", "12", "--out", str(tmp_path), "-p", "repeats", "3", "--recompute"])
    assert dict(os.environ) == environment
    assert "stored full run" not in (tmp_path / "notebooks" / "12_wood_ranking.ipynb").read_text("utf-8")
    assert (tmp_path / "figures" / "rififi_fig03_wood_pca.pdf").exists()
    assert len(list(tmp_path.glob("tables/*.tex"))) >= 4
    assert "repeats = 3" in (tmp_path / "notebooks" / "12_wood_ranking.ipynb").read_text("utf-8")
    assert (tmp_path / "figures" / "rififi_fig03_wood_pca.png").exists()
    assert 'href="13_sensitivity.html"' in (tmp_path / "12_wood_ranking.html").read_text("utf-8")
    assert "12_wood_ranking.html" in capsys.readouterr().out


def test_reproduce_prints_to_an_output_without_greek_letters(tmp_path, monkeypatch):
    output = io.TextIOWrapper(io.BytesIO(), encoding="cp1252", write_through=True)
    monkeypatch.setattr(sys, "stdout", output)
    main(["reproduce", "00", "--out", str(tmp_path / "η")])
    assert b"Table 10" in output.buffer.getvalue()
    assert b"index.html" in output.buffer.getvalue()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["99"], "No notebook is called"),
        (["11", "-p", "repeat", "3"], "Unknown parameters"),
        (["11", "--refresh", "-p", "seed", "3"], "default run"),
        (["11", "--out", str(ROOT)], "overwrite"),
    ],
)
def test_reproduce_refuses_before_it_starts(arguments, cause):
    with pytest.raises(SystemExit, match=cause):
        main(["reproduce", *arguments])


def test_importing_the_library_loads_no_heavy_package():
    code = "import sys; from rififi_lib import *; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert not {"matplotlib", "seaborn", "IPython", "papermill", "nbformat", "pyod", "dask", "duckdb"} & set(
        loaded
    )
