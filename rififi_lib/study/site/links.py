"""Links are written for the repository. On the site they must lead to pages."""

import os
import re
import shutil
from collections.abc import Callable, Collection
from pathlib import Path

from ..paths import NOTEBOOKS, ROOT

_CODE_OR_LINK = re.compile(
    r"(?P<ticks>`+).+?(?P=ticks)"
    r"|(?<!\\)\[(?P<text>[^][]*)\]\((?![a-z]+:)(?P<path>[^)#\s]+)(?P<anchor>#[^)\s]+|)\)",
    re.DOTALL,
)


def replace_links(text: str, replace: Callable[[re.Match[str]], str]) -> str:
    """Replace each link to a file that stands outside code. Its groups are text, path and anchor."""
    return _CODE_OR_LINK.sub(lambda found: found[0] if found["ticks"] else replace(found), text)


def place_of(file: Path) -> Path:
    """Where a file of the project stands among the site's sources. The overview is the front page."""
    if file.parent == NOTEBOOKS:
        return Path("index.ipynb" if file.name.startswith("00") else file.name)
    return file.relative_to(ROOT)


def relink(text: str, page: Path, saved_names: Collection[str], sources: Path) -> str:
    """The Markdown `text` of `page`, with its links for the site. Files that it offers go into `sources`."""

    def replace(found: re.Match[str]) -> str:
        if found["anchor"][1:] in saved_names:  # a table or a figure
            return f"[{found['text']}]({found['anchor']})"
        file = Path(os.path.normpath(page.parent / found["path"]))
        if file.suffix in (".md", ".ipynb") and file.is_relative_to(ROOT):
            return f"[{found['text']}](/{place_of(file).as_posix()}{found['anchor']})"
        if not (file.is_file() and file.is_relative_to(ROOT)):  # a folder, or what only a checkout has
            return found["text"]
        copy = sources / place_of(file)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
        return f"[{found['text']}](/{place_of(file).as_posix()})"

    return replace_links(text, replace)
