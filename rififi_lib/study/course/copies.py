"""The students' copies of the teaching notebooks, made from the notebooks themselves."""

import re
from pathlib import Path
from typing import Any

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell

from .. import notebooks
from ..paths import ROOT
from ..site.links import replace_links
from .exercises import LESSONS, exercise_in

GLOSSARY = ROOT / "docs" / "glossary.md"

_NEXT_WITHOUT_LINK = re.compile(r"(?m)^Next: [^[\n]*(?:\n\n|\Z)")
_INSTRUCTIONS = """\
**How to work.** Run the cells in order, with Shift+Enter. Under each exercise is an empty cell for your
answer. Use the names that the exercise asks for, and leave the lesson's own variables, such as `X`, as they
are. Then run the `check` below it, as often as you like. Once you are right, it gives our explanation, whose
numbers are those of the notebook's own settings."""


def write_course(out: Path) -> list[Path]:
    """Write the copies and the glossary into `out`. No file is replaced, since it may hold answers."""
    texts = {path.name: nbformat.writes(student_copy(path)) for path in notebooks.find(LESSONS)}
    texts[GLOSSARY.name] = _relink(GLOSSARY.read_text("utf-8"))
    files = {out / name: text for name, text in texts.items()}
    if changed := [file.name for file in files if file.exists() and file.read_text("utf-8") != files[file]]:
        raise ValueError(f"{out} holds {changed[0]}, which may have answers in it: choose another folder.")
    out.mkdir(parents=True, exist_ok=True)
    for file, text in files.items():
        file.write_text(text, "utf-8")
    return list(files)


def student_copy(path: Path) -> Any:
    """The notebook without outputs or solutions, with an empty cell and a check under each question."""
    notebook = nbformat.read(path, 4)
    title, *rest = (copied for cell in notebook.cells for copied in _copies_of(cell, path.name[:2]))
    notebook.cells = [
        title,
        new_markdown_cell(_INSTRUCTIONS, id="instructions", metadata=_off_slides()),
        new_code_cell(
            "from rififi_lib.study.course.checking import check", id="check", metadata=_off_slides()
        ),
        *rest,
    ]
    return notebook


def _copies_of(cell: Any, lesson: str) -> list[Any]:
    if cell.cell_type == "code":
        return [new_code_cell(cell.source, id=cell.id, metadata=cell.metadata)]
    exercise = exercise_in(cell)
    text = new_markdown_cell(
        _relink(exercise.question if exercise else cell.source), id=cell.id, metadata=cell.metadata
    )
    if exercise is None:
        return [text]
    number = exercise.number
    return [
        text,
        new_code_cell(id=f"answer-{number}", metadata=_off_slides()),
        new_code_cell(f'check("{lesson}", {number})', id=f"check-{number}", metadata=_off_slides()),
    ]


def _off_slides() -> dict[str, Any]:
    return {"slideshow": {"slide_type": "skip"}}


def _relink(text: str) -> str:
    """Links to the course's files lead to the copies. Any other would be dead, and becomes plain text."""
    copied = {path.name for path in [*notebooks.find(LESSONS), GLOSSARY]}

    def replace(link: re.Match[str]) -> str:
        name = Path(link["path"]).name
        return f"[{link['text']}]({name}{link['anchor']})" if name in copied else link["text"]

    return _NEXT_WITHOUT_LINK.sub("", replace_links(text, replace))
