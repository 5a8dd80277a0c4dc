import nbformat
from vulture import Vulture

from rififi_lib.study import notebooks
from rififi_lib.study.paths import ROOT

# Read by numba, numpy, papermill, scikit-learn, the installed command, or users (fitted attributes).
USED_ELSEWHERE = [
    "writeable",
    "allow_nan",
    "main",
    "_Model",
    "EXAMPLE",
    "execution_count",
    "meminfo",
    "_mu",  # and the next, by PyOD
    "_sigma",
    "*_",
]


def test_the_library_or_a_notebook_uses_everything_in_the_library():
    vulture = Vulture(ignore_names=USED_ELSEWHERE)
    vulture.scavenge([ROOT / "rififi_lib"], exclude=["*/site/conf.py"])  # Sphinx reads that
    for path in notebooks.find([]):
        cells = nbformat.read(path, 4).cells
        vulture.scan("\n".join(cell.source for cell in cells if cell.cell_type == "code"), path)
    assert [item.get_report() for item in vulture.get_unused_code() if item.filename.suffix == ".py"] == []
