"""CSV, TSV, Excel and Parquet files in, and rows.csv out."""

import codecs
import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import duckdb
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from bs4 import UnicodeDammit
from python_calamine import CalamineError

from ...tables.quantities import plain_numbers
from ...tables.text import SPACES, as_text
from .sheets import find_table, map_columns

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
# Left to itself, the sniffer drops rows that start with "#", and joins rows between two apostrophes.
DIALECT = """header = false, all_varchar = true, quote = '"', comment = '', null_padding = true,
    nullstr = '\x01', parallel = $2"""
SIGNED_NUMBER = rf"[{SPACES}]*[-+][$€£]?[\d.,{SPACES}]*([eE][-+]?\d+|%)?"


class File(NamedTuple):
    """A table's cells as they were written, and sentences on how they were found."""

    cells: pd.DataFrame
    notes: list[str]


def read_file(
    path: str | Path, sheet: str | None = None, header: int | None = None, encoding: str | None = None
) -> File:
    """Read a table. `header` counts non-empty rows from 1, and 0 means that the columns have no names."""
    path = Path(path)
    try:
        if path.suffix.lower() in (".parquet", ".pq"):
            return File(_read_parquet(path), ["A Parquet file."])
        is_workbook = path.suffix.lower() in WORKBOOKS
        grid, note = _read_workbook(path, sheet) if is_workbook else _read_text(path, encoding)
    except (duckdb.Error, CalamineError, pa.ArrowException, OSError) as error:
        cause = " ".join(str(error).split("Possible")[0].split())[:300]
        raise ValueError(f"{path.name} cannot be read as a table: {cause}") from error
    cells, notes = find_table(grid, header)
    return File(cells, [note, *notes])


def _read_parquet(path: Path) -> pd.DataFrame:
    with path.open("rb") as file:
        cells = pd.read_parquet(file, dtype_backend="pyarrow")
    for name in cells.columns[cells.dtypes.astype(str).str.contains("binary")]:
        cells[name] = cells[name].map(repr, "ignore")  # bytes, which need not be text
    return cells.reset_index(drop=not any(cells.index.names)).rename(columns=str)


def _read_workbook(path: Path, sheet: str | None) -> tuple[pd.DataFrame, str]:
    with pd.ExcelFile(path, engine="calamine") as book:
        grids = pd.read_excel(book, [sheet] if sheet else None, header=None, dtype=object, na_filter=False)
        name = max(grids, key=lambda name: grids[name].size)
        others = [other for other in book.sheet_names if other != name]
    return grids[name].fillna(""), f"Sheet {name!r}." + (
        f" Not read (see --sheet): {others}." if others else ""
    )


def _read_text(path: Path, encoding: str | None) -> tuple[pd.DataFrame, str]:
    stated = [codecs.lookup(encoding).name] if encoding else []
    decoded = UnicodeDammit(path.read_bytes(), stated, user_encodings=["utf-8", "windows-1252"])
    if decoded.contains_replacement_characters and decoded.unicode_markup:
        raise ValueError(f"{path.name} is not CSV, Excel or Parquet, or it needs --encoding.")
    text = re.sub("\r\n?", "\n", decoded.unicode_markup or "")
    with TemporaryDirectory() as folder, duckdb.connect(config={"arrow_large_buffer_size": True}) as database:
        copy = Path(folder) / "table.csv"  # DuckDB wants UTF-8, one kind of line end, and no * or [ in a name
        copy.write_text(text, "utf-8", newline="")
        database.execute("set enable_progress_bar = false")
        params = [str(copy), '"' not in text]  # in parallel, it cannot pad rows if cells hold line ends
        sniffed = database.sql(f"select Delimiter, SkipRows from sniff_csv($1, {DIALECT})", params=params)
        [(separator, n_skipped)] = sniffed.fetchall()
        grid = pa.table(database.sql(f"from read_csv($1, {DIALECT})", params=params)).to_pandas()
    start = f", from line {n_skipped + 1}" if n_skipped else ""
    return grid, f"Text in {decoded.original_encoding}, with fields separated by {separator!r}{start}."


def _defused(column: pd.Series) -> pd.Series:
    """A spreadsheet would run text that starts like a formula, but not after an apostrophe."""
    if column.dtype.kind in "fiub":
        return column
    text = column.astype("str")
    if plain_numbers(as_text(text)) is not None or not (risky := text.str.match(f"[{SPACES}]*[-=+@]")).any():
        return text
    return text.mask(risky & ~text.str.fullmatch(SIGNED_NUMBER), "'" + text)


def write_rows(cells: pd.DataFrame, results: pd.DataFrame, path: str | Path) -> None:
    """Write each row with its results, as CSV that a spreadsheet opens as it is."""
    taken, names = {*cells.columns, *results.columns}, []
    for name in cells.columns:
        while name in results.columns or (name not in cells.columns and name in taken):
            name += " (input)"
        names.append(name)
    columns = map_columns(_defused, (column for table in (cells, results) for _, column in table.items()))
    table = pa.table(columns, _defused(pd.Series([*names, *results.columns])).tolist())
    with Path(path).open("wb") as file:
        file.write(codecs.BOM_UTF8)  # without it, Excel garbles accents
        pyarrow.csv.write_csv(table, file)
