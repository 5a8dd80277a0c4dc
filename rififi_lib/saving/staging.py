"""Where files are written before they replace their targets."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4


@contextmanager
def staging_folder(parent: Path) -> Iterator[Path]:
    """A temporary folder on the targets' disk, where renaming cannot be cut short.

    Not a `TemporaryDirectory`: on Windows, files moved out of one stay readable by their owner alone.
    """
    folder = parent / f".rififi-{uuid4().hex}"
    folder.mkdir()
    try:
        yield folder
    finally:
        shutil.rmtree(folder)
