"""Running notebook 40 on a file, and publishing its four results only once all are complete."""

import shutil
import sys
from html import escape
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory
from typing import Any

import mistune

from ..saving.staging import staging_folder
from ..study.notebooks import execute
from ..study.paths import NOTEBOOKS
from .engine import IN_PROCESS

NOTEBOOK = NOTEBOOKS / "40_your_own_data.ipynb"
OUTPUTS = ("rows.csv", "model.npz", "report.ipynb", "report.html")
FIGURE = '<div><img alt="A figure" src="data:image/png;base64,{}"></div>'


def report(file: Path, out: Path, model: Path | None = None, **options: Any) -> Path:
    """Write the report on `file` into `out`, and return its page. `options` are notebook 40's parameters."""
    inputs = {"file": file} | ({"model": model} if model else {})
    _check_paths([*inputs.values()], out)
    if model and any(options.get(name) for name in ("columns", "exclude", "clusters", "contamination")):
        raise ValueError(
            "A saved model has its own columns, clusters and cut-off: give --model without those."
        )
    parameters = {name: str(path.resolve()) for name, path in inputs.items()} | {"out": "."}
    parameters |= {name: value for name, value in options.items() if value is not None}
    with TemporaryDirectory() as folder:
        try:
            notebook = execute(
                NOTEBOOK, Path(folder, "report.ipynb"), parameters, sys.stderr.isatty(), IN_PROCESS
            )
        except Exception as error:
            raise ValueError(str(error) or type(error).__name__) from error
        Path(folder, "report.html").write_text(_as_page(notebook, file.name), encoding="utf-8")
        _publish(Path(folder), out)
    return out / "report.html"


def _check_paths(inputs: list[Path], out: Path) -> None:
    for path in inputs:
        if not path.is_file():
            raise ValueError(f"{path} is not a file.")
        if any((out / name).exists() and path.samefile(out / name) for name in OUTPUTS):
            raise ValueError(f"The report would overwrite {path}. Choose another --out.")
    if out.is_file() or any((out / name).is_dir() for name in OUTPUTS):
        raise ValueError(f"--out must be a folder with room for the files {', '.join(OUTPUTS)}.")


def _as_page(notebook: Any, title: str) -> str:
    """The prose and the results, without code, lessons or warnings."""
    body = "\n".join(
        _as_html(cell) for cell in notebook.cells if "lesson" not in cell.metadata.get("tags", [])
    )
    page = Template(Path(__file__).with_name("page.html").read_text(encoding="utf-8"))
    return page.substitute(title=escape(title), body=body)


def _as_html(cell: Any) -> str:
    if cell.cell_type == "markdown":
        return str(mistune.html(cell.source))
    return "\n".join(_output_as_html(output.data) for output in cell.outputs if "data" in output)


def _output_as_html(data: dict[str, str]) -> str:
    if "image/png" in data:
        return FIGURE.format(data["image/png"])
    return data.get("text/html") or f"<pre>{escape(data.get('text/plain', ''))}</pre>"


def _publish(folder: Path, out: Path) -> None:
    """Copies, unlike moved files, get the permissions of the folder that they are in."""
    out.mkdir(parents=True, exist_ok=True)
    with staging_folder(out) as staging:
        copies = [shutil.copyfile(folder / name, staging / name) for name in OUTPUTS]
        for copy in copies:
            copy.replace(out / copy.name)
