"""The site's contents list, and the pages of its API reference."""

from collections.abc import Iterable
from inspect import isclass
from pathlib import Path

import rififi_lib

from ..paths import DATA, ROOT
from .links import place_of

DOCS = ROOT / "docs"
API = DOCS / "api.md"

# Each part begins at this notebook.
PARTS = {
    "01": "To begin",
    "10": "The RIFIFI paper",
    "20": "The decomposition paper",
    "23": "Both papers",
    "30": "Beyond the papers",
}
REFERENCE = [DOCS / "glossary.md", API, DATA / "README.md", ROOT / "CHANGELOG.md"]
RETURNED = ["context.explanations.Explanations"]  # what users are handed, and never import


def manual() -> list[Path]:
    return [ROOT / "README.md", *(page for page in sorted(DOCS.glob("*.md")) if page not in REFERENCE)]


def contents(titles: dict[Path, str]) -> str:
    """The contents list, from the title of each notebook after the overview."""
    parts: dict[str, list[str]] = {}
    for path, title in titles.items():
        number = path.name[:2]
        part = PARTS[max(first for first in PARTS if first <= number)]
        parts.setdefault(part, []).append(f"{number} {title} <{path.stem}>")
    parts["Manual"] = [place_of(page).as_posix() for page in manual()]
    parts["Reference"] = [place_of(page).as_posix() for page in REFERENCE]
    return "\n".join(_toctree(entries, f":hidden:\n:caption: {part}") for part, entries in parts.items())


def api_pages() -> dict[Path, str]:
    """A page for each public name, which Sphinx fills from the docstrings."""
    kinds = {
        name: "class" if isclass(getattr(rififi_lib, name)) else "function" for name in rififi_lib.__all__
    }
    pages = {}
    for name, kind in (kinds | dict.fromkeys(RETURNED, "class")).items():
        title = name.rpartition(".")[2]
        pages[Path("api", f"{title}.rst")] = (
            f"{title}\n{'=' * len(title)}\n\n.. auto{kind}:: rififi_lib.{name}\n"
        )
    return pages


def api_contents() -> str:
    return _toctree((f"/{page.as_posix()}" for page in api_pages()), ":maxdepth: 1")


def _toctree(entries: Iterable[str], options: str) -> str:
    return "\n".join(["```{toctree}", options, "", *entries, "```", ""])
