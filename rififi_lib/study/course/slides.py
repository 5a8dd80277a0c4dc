"""Slide metadata for a teaching notebook, from its headings."""

from typing import Any

from .exercises import exercise_in


def add_slides(notebook: Any) -> None:
    """Give a slide type to each cell that its author left without one."""
    for previous, cell in zip([None, *notebook.cells], notebook.cells, strict=False):
        cell.metadata.setdefault("slideshow", {"slide_type": _slide_type(cell, previous)})


def _slide_type(cell: Any, previous: Any) -> str:
    if cell.cell_type == "code":
        if "parameters" in cell.metadata.get("tags", []) or cell.source.startswith(("import ", "from ")):
            return "skip"
        return "subslide" if any("image/png" in output.get("data", {}) for output in cell.outputs) else "-"
    if cell.source.startswith("#"):
        return "slide"
    return "subslide" if exercise_in(cell) or previous.cell_type == "code" else "-"
