"""An executed notebook as a chapter: imports folded, tables and figures with anchors and downloads."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import nbformat
from nbformat.v4 import new_markdown_cell, new_output

from ..notebooks import saved_as

FORMATS = {"tables": {"csv": "CSV", "tex": "LaTeX"}, "figures": {"png": "PNG", "pdf": "PDF"}}


class Chapter(NamedTuple):
    path: Path
    notebook: Any
    ran_here: bool


def read_chapter(path: Path, out: Path) -> Chapter:
    """The notebook as it was run into `out`, or as committed if it has not run there in its present form."""
    committed = nbformat.read(path, 4)
    executed = out / "notebooks" / path.name
    if executed.exists() and _written_cells(ran := nbformat.read(executed, 4)) == _written_cells(committed):
        return Chapter(path, ran, ran_here=True)
    return Chapter(path, committed, ran_here=False)


def lay_out(chapter: Chapter, out: Path, relink: Callable[[str], str]) -> None:
    """Change the chapter's notebook into what MyST-NB should show."""
    cells = chapter.notebook.cells
    for cell in cells:
        if cell.cell_type == "markdown":
            cell.source = relink(cell.source)
        elif cell.cell_type == "code":
            if cell.source.startswith(("import ", "from ")):
                cell.metadata.tags = ["hide-input"]
            cell.metadata["mystnb"] = {"image": {"alt": " ".join(_alt_texts(cell))}}
            cell.outputs = list(_outputs(cell, out if chapter.ran_here else None, relink))
    cells.insert(1, new_markdown_cell(_origin(chapter)))


def _written_cells(notebook: Any) -> list[str]:
    return [
        cell.source for cell in notebook.cells if "injected-parameters" not in cell.metadata.get("tags", [])
    ]


def _alt_texts(cell: Any) -> Iterator[str]:
    for output in cell.outputs:
        if "image/png" in output.get("data", {}):
            name = (saved_as(output) or "figure").replace("_", " ")
            yield output.metadata.get("image/png", {}).get("alt", name)


def _outputs(cell: Any, out: Path | None, relink: Callable[[str], str]) -> Iterator[Any]:
    for output in cell.outputs:
        if "text/markdown" in output.get("data", {}):
            output.data["text/markdown"] = relink(output.data["text/markdown"])
        name = saved_as(output)
        if name:
            yield new_output("display_data", {"text/markdown": f"({name})="})
        yield output
        if name and out:
            yield new_output("display_data", {"text/html": _downloads(name, out)})


def _downloads(name: str, out: Path) -> str:
    links = [
        f'<a href="{folder}/{name}.{suffix}" download>{label}</a>'
        for folder, labels in FORMATS.items()
        for suffix, label in labels.items()
        if (out / folder / f"{name}.{suffix}").exists()
    ]
    return f'<p class="downloads">Download: {" · ".join(links)}</p>'


def _origin(chapter: Chapter) -> str:
    if chapter.ran_here:
        link = f'<a href="notebooks/{chapter.path.name}" download>Download this notebook</a>'
        return f'<p class="downloads">{link}</p>'
    command = f"rififi reproduce {chapter.path.name[:2]}"
    note = f"These outputs came with the project. `{command}` computes them here, with downloads."
    return f"```{{note}}\n{note}\n```"
