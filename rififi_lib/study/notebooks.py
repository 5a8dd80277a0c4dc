"""Running notebooks through papermill."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import nbformat
import papermill
from traitlets.config import Config

from .course.exercises import LESSONS
from .course.slides import add_slides
from .page import OUTPUT_PARAMETER, assigned_names
from .paths import NOTEBOOKS

WIDGET = "application/vnd.jupyter.widget-view+json"


def find(names: Iterable[str]) -> list[Path]:
    """The notebooks with these numbers, names or file names, in reading order; all if none is named."""
    paths = sorted(NOTEBOOKS.glob("[0-9][0-9]_*.ipynb"))
    wanted = {Path(name).stem for name in names}
    if unknown := sorted(wanted - {name for path in paths for name in (path.stem, path.stem[:2])}):
        raise ValueError(f"No notebook is called {unknown}. Choose from: {', '.join(p.stem for p in paths)}.")
    return [path for path in paths if not wanted or wanted & {path.stem, path.stem[:2]}]


def parameter_names(path: Path) -> set[str]:
    cells = [cell for cell in nbformat.read(path, 4).cells if "parameters" in cell.metadata.get("tags", [])]
    return {name for cell in cells for name in assigned_names(cell.source)} - {OUTPUT_PARAMETER}


def execute(source: Path, target: Path, parameters: Mapping[str, Any]) -> Any:
    """Run a notebook in the folder of `target`, and save it there without any trace of the run's machine."""
    notebook = papermill.execute_notebook(
        _literal(source),
        _literal(target),
        dict(parameters),
        kernel_name="python3",
        cwd=target.parent,
        progress_bar={"desc": f"{source.stem:<32}", "unit": "cell"},
        request_save_on_cell_execute=False,
        shutdown_kernel="immediate",
        config=Config({"KernelManager": {"transport_encryption": "auto"}}),
    )
    notebook.metadata = {"kernelspec": notebook.metadata.kernelspec, "language_info": {"name": "python"}}
    for cell in notebook.cells:
        cell.metadata = {key: cell.metadata[key] for key in ("tags", "slideshow") if cell.metadata.get(key)}
        if cell.cell_type == "code":  # a widget is dead without its kernel
            cell.outputs = [output for output in cell.outputs if WIDGET not in output.get("data", {})]
    if source.name[:2] in LESSONS:
        add_slides(notebook)
    nbformat.write(notebook, target)
    return notebook


def saved_as(output: Any) -> str | None:
    """The name under which a cell's output was saved as a table or a figure."""
    return output.get("metadata", {}).get("saved_as")


def saved_names(notebook: Any) -> list[str]:
    outputs = (output for cell in notebook.cells for output in cell.get("outputs", []))
    return [name for output in outputs if (name := saved_as(output))]


def _literal(path: Path) -> str:
    """papermill fills its parameters into a path's braces."""
    return str(path).replace("{", "{{").replace("}", "}}")
