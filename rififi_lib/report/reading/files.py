"""Any file of a table, with the line of each row and notes on how it was read."""

import bz2
import gzip
import lzma
import re
import zlib
from pathlib import Path
from typing import IO, Any, NamedTuple
from zipfile import BadZipFile, ZipFile

import numpy as np
import pandas as pd
import pyarrow as pa
from bs4 import UnicodeDammit
from python_calamine import CalamineError

from ...tables.conventions import Hints
from ...tables.encoding import unique_names
from .delimited import find_dialect, read_grid
from .grid import Note
from .layout import find_table
from .typed_files import read_json, read_json_lines, read_parquet, read_sheet

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
MOST_BYTES = 2**31  # of text, once it is decompressed
JSON_LINES = re.compile(r'\s*\{\s*".*\}\s*\n\s*\{')
JSON = re.compile(r'\s*(\[\s*)?\{\s*"|\s*\[\s*[\[\]]')
DAMAGE = (
    CalamineError,
    pa.ArrowException,
    OSError,
    EOFError,
    BadZipFile,
    lzma.LZMAError,
    zlib.error,
    RuntimeError,
)


class File(NamedTuple):
    """A table as it stands in its file. `type_table(cells, hints=hints)` reads the values."""

    cells: pd.DataFrame  # text as it was written, and typed cells as they came
    lines: np.ndarray  # (n_rows,) where each row starts, counted from 1
    line_name: str  # what `lines` counts: "line", "row" or "record"
    notes: list[Note]
    hints: Hints = Hints()


def read_file(
    path: str | Path,
    sheet: str | None = None,
    header: int | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    first: str | None = None,
) -> File:
    """Read a table. The options are those of `rififi report`."""
    path = Path(path)
    try:
        if path.suffix.lower() in (".parquet", ".pq"):
            file = _numbered(read_parquet(path), "row", Note("A Parquet file."))
        elif path.suffix.lower() in WORKBOOKS:
            grid, note = read_sheet(path, sheet)
            cells, lines, notes = find_table(grid, header)
            file = File(cells, lines, "row", [note, *notes])
        else:
            file = _read_text(path, header, encoding, separator)
    except DAMAGE as error:
        raise ValueError(f"{path.name} cannot be read as a table: {str(error)[:300]}") from error
    names = [str(name) or f"column {number}" for number, name in enumerate(file.cells.columns, 1)]
    file.cells.columns = unique_names(names)
    return file._replace(hints=file.hints._replace(decimal=decimal, first=first))


def _numbered(cells: pd.DataFrame, line_name: str, *notes: Note) -> File:
    return File(cells, np.arange(1, len(cells) + 1), line_name, list(notes))


def _read_text(path: Path, header: int | None, encoding: str | None, separator: str | None) -> File:
    with _open(path) as stream:
        content = stream.read(MOST_BYTES + 1)
    if len(content) > MOST_BYTES:
        raise ValueError(f"{path.name} holds over {MOST_BYTES >> 30} GB of text. Read it with Dask.")
    if not content:
        raise ValueError("The file holds no rows.")
    text, decoded = _decode(content, encoding)
    if JSON_LINES.match(text):
        return File(*read_json_lines(text), "line", [decoded, Note("JSON, with a record on each line.")])
    if JSON.match(text):
        return _numbered(read_json(text), "record", decoded, Note("JSON records."))

    dialect = find_dialect(text, separator)
    grid, quote_notes = read_grid(text, dialect)
    cells, lines, notes = find_table(grid, header)
    separated = Note(f"The fields are separated by {dialect['delimiter']!r}.")
    return File(
        cells,
        lines,
        "line",
        [decoded, separated, *quote_notes, *notes],
        Hints(doubt_points=dialect["delimiter"] != ","),
    )


def _open(path: Path) -> IO[bytes]:
    if path.suffix.lower() == ".zip":
        with ZipFile(path) as archive:
            names = [name for name in archive.namelist() if not re.search(r"/$|^__MACOSX/", name)]
            if len(names) != 1:
                raise ValueError(f"{path.name} holds {len(names)} files. Unpack it, and give one of them.")
            return archive.open(names[0])
    openers: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
    return openers.get(path.suffix.lower(), open)(path, "rb")


def _decode(content: bytes, encoding: str | None) -> tuple[str, Note]:
    """The text, with one kind of line end."""
    if encoding:
        try:
            text = content.decode(encoding)
        except (UnicodeError, LookupError) as error:
            raise ValueError(f"The file cannot be read with --encoding {encoding}: {error}.") from error
        note = Note(f"Text in {encoding}.")
    else:
        found = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"])
        text = found.unicode_markup or ""
        name = found.original_encoding or "utf-8"
        is_guess = not name.startswith("utf")
        note = Note(f"Text in {name}." + " If letters look wrong, give --encoding." * is_guess, is_guess)
    if "\0" in text:
        raise ValueError("The file is not CSV, JSON, Excel or Parquet, or it needs another --encoding.")
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n"), note
