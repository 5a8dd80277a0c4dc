import subprocess
import sys

import pytest

from rififi_lib.cli import main
from rififi_lib.study.page import FIGURES_VARIABLE
from rififi_lib.study.paths import ROOT


def test_reproduce_writes_the_notebook_its_figures_and_its_page(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv(FIGURES_VARIABLE, "")  # so that what the command sets is undone
    main(["reproduce", "12", "--out", str(tmp_path), "-p", "repeats", "3"])
    assert "repeats = 3" in (tmp_path / "notebooks" / "12_wood_ranking.ipynb").read_text("utf-8")
    assert (tmp_path / "figures" / "rififi_fig03_wood_pca.png").exists()
    assert 'href="13_sensitivity.html"' in (tmp_path / "12_wood_ranking.html").read_text("utf-8")
    assert "12_wood_ranking.html" in capsys.readouterr().out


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
