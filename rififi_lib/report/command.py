"""`rififi report`: run notebook 40 on a file, and publish the results only once all are complete."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..saving.staging import staging_folder
from ..scoring import check_contamination
from .findings import Report
from .notebook import run_notebook
from .steps import WRITERS

OUTPUTS = (*WRITERS, "report.ipynb")
FITTING_OPTIONS = ("columns", "exclude", "clusters", "contamination")


def report(file: Path, out: Path, announce: Callable[[str], None], **options: Any) -> Report:
    """Write the report on `file` into `out`. `options` are notebook 40's parameters."""
    options = {name: value for name, value in options.items() if value is not None}
    inputs = {"file": file} | ({"model": options["model"]} if "model" in options else {})
    _check_paths(list(inputs.values()), out)
    check_contamination(options.get("contamination", "auto"))
    if "model" in options and any(name in options for name in FITTING_OPTIONS):
        raise ValueError(
            "A saved model has its own columns, clusters and cut-off: give --model without those."
        )
    paths = {name: str(path.absolute()) for name, path in inputs.items()}
    notebook, variables = run_notebook(options | paths, announce)

    out.mkdir(parents=True, exist_ok=True)
    with staging_folder(out) as staging:
        for name, write in WRITERS.items():
            announce(f"Writing {name}")
            write(variables["report"], staging / name)
        (staging / "report.ipynb").write_text(notebook, "utf-8")
        _publish(staging, out)
    return variables["report"]


def _check_paths(inputs: list[Path], out: Path) -> None:
    for path in inputs:
        if not path.is_file():
            raise ValueError(f"{path} is not a file.")
        if any((out / name).exists() and path.samefile(out / name) for name in OUTPUTS):
            raise ValueError(f"The report would overwrite {path}. Choose another --out.")
    if out.is_file() or any((out / name).is_dir() for name in OUTPUTS):
        raise ValueError(f"--out must be a folder with room for the files {', '.join(OUTPUTS)}.")


def _publish(staging: Path, out: Path) -> None:
    """On Windows, a file that is open in Excel cannot be replaced. Find that out before replacing any."""
    for name in OUTPUTS:
        if (out / name).exists():
            (out / name).open("ab").close()
    for name in OUTPUTS:
        (staging / name).replace(out / name)
