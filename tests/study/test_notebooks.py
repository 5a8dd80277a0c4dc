"""What nbval does not check: the notebooks' form, their exercises, and their parameters."""

import re
import subprocess
import sys

import nbformat
import papermill
import pytest

from rififi_lib.study import notebooks, results
from rififi_lib.study.paths import ROOT

PATHS = notebooks.find([])
every_notebook = pytest.mark.parametrize("path", PATHS, ids=[path.stem for path in PATHS])


def prose(notebook):
    return "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")


@every_notebook
def test_committed_notebook_is_clean_and_complete(path):
    notebook = nbformat.read(path, 4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert code[0].metadata.tags == ["parameters"]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    assert not [output for cell in code for output in cell.outputs if output.get("name") == "stderr"]
    assert set(notebook.metadata) == {"kernelspec", "language_info"}
    assert not re.search(r'[ "\'(](/home|/root|/tmp|/work|/Users)/|site-packages', path.read_text("utf-8"))
    for link in re.findall(r"\]\((?!http|#)([^)#]+)", re.sub(r"(?s)```.*?```", "", prose(notebook))):
        assert (path.parent / link).exists(), link


def test_every_figure_comes_from_a_notebook():
    sources = "".join(cell.source for path in PATHS for cell in nbformat.read(path, 4).cells)
    assert set(re.findall(r'figure\(\s*"(\w+)"', sources)) == {p.stem for p in (ROOT / "figures").iterdir()}


def test_plain_papermill_refuses_a_misspelt_parameter(tmp_path):
    with pytest.raises(papermill.PapermillExecutionError, match=r"Unknown parameters \['repeat'\]"):
        papermill.execute_notebook(notebooks.find(["11"])[0], tmp_path / "out.ipynb", {"repeat": 2})


def test_plain_papermill_uses_other_parameters_and_leaves_the_project_alone(tmp_path):
    kept = [*results.FOLDER.iterdir(), *(ROOT / "figures").iterdir()]
    before = [path.stat().st_mtime_ns for path in kept]
    parameters = {"seed": 50, "repeats": 2, "datasets": "wood,hbk", "margin": 0.1}
    parameters["output_folder"] = str(tmp_path)
    notebook = papermill.execute_notebook(notebooks.find(["11"])[0], tmp_path / "out.ipynb", parameters)
    first_table = next(
        o.data["text/plain"] for c in notebook.cells for o in c.get("outputs", []) if "data" in o
    )
    assert "hbk" in first_table
    assert "pima" not in first_table
    assert (tmp_path / "figures" / "rififi_table03_auc_errors.pdf").exists()
    assert any("hbk" in path.read_text("utf-8") for path in tmp_path.glob("tables/*.tex"))
    assert [path.stat().st_mtime_ns for path in kept] == before


def test_nbval_fails_when_a_result_changes(tmp_path):
    notebook = nbformat.read(notebooks.find(["12"])[0], 4)
    cell = next(cell for cell in notebook.cells if cell.get("outputs"))
    shown = cell.outputs[0].data
    shown["text/plain"] = re.sub(r"\d+\s*$", "99", shown["text/plain"])
    notebook.cells = notebook.cells[: notebook.cells.index(cell) + 1]
    nbformat.write(notebook, tmp_path / "changed.ipynb")
    command = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", "changed.ipynb"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert "Cell outputs differ" in run.stdout
    assert re.search(r"\b1 failed, \d+ passed", run.stdout)
