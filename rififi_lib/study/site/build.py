"""Gathering the site's sources, and running Sphinx on them."""

import os
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbformat.v4 import new_markdown_cell

from .. import notebooks
from .chapters import Chapter, lay_out, read_chapter
from .contents import API, REFERENCE, api_contents, api_pages, contents, manual
from .links import place_of, relink


def build_site(out: Path) -> None:
    """Write the site into `out`, beside the notebooks, tables and figures of the runs made there."""
    # Not straight into `out`, because MyST-NB leaves a folder beside the one that it builds.
    with TemporaryDirectory() as temporary:
        sources = Path(temporary).resolve() / "sources"
        site = sources.with_name("site")
        _gather(out, sources)
        options = ["--quiet", "--fail-on-warning", "--no-color", "--conf-dir", str(Path(__file__).parent)]
        command = [sys.executable, "-m", "sphinx", *options, str(sources), str(site)]
        sphinx = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
        if (site / "index.html").exists():  # a warning leaves the pages whole
            shutil.copytree(site, out, ignore=shutil.ignore_patterns(".*"), dirs_exist_ok=True)
    if sphinx.returncode:
        faults = sphinx.stderr.replace(f"{sources}{os.sep}", "")
        raise ValueError(f"The results are in {out}, but its pages have faults: {faults}")


def page_of(notebook: Path) -> Path:
    return place_of(notebook).with_suffix(".html")


def _gather(out: Path, sources: Path) -> None:
    overview, *others = chapters = [read_chapter(path, out) for path in notebooks.find([])]
    names = {name for chapter in chapters for name in notebooks.saved_names(chapter.notebook)}
    for chapter in chapters:
        lay_out(chapter, out, partial(relink, page=chapter.path, saved_names=names, sources=sources))
    overview.notebook.cells.append(new_markdown_cell(contents({each.path: _title(each) for each in others})))

    texts = {place_of(chapter.path): nbformat.writes(chapter.notebook) for chapter in chapters}
    for page in [*manual(), *REFERENCE]:
        texts[place_of(page)] = relink(page.read_text("utf-8"), page, names, sources)
    texts[place_of(API)] += f"\n{api_contents()}"
    for place, text in (texts | api_pages()).items():
        (sources / place).parent.mkdir(parents=True, exist_ok=True)
        (sources / place).write_text(text, "utf-8")


def _title(chapter: Chapter) -> str:
    return chapter.notebook.cells[0].source.splitlines()[0].removeprefix("# ").replace("`", "")
