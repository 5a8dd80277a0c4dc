"""rows.csv: the user's rows with their results."""

import codecs
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from ..tables.quantities import plain_numbers
from ..tables.text import SPACES, as_text

SIGNED_NUMBER = rf"[{SPACES}]*[-+][$€£]?[\d.,{SPACES}]*([eE][-+]?\d+|%)?"


def _defused(column: pd.Series) -> pd.Series:
    """A spreadsheet would run text that starts like a formula, but not after an apostrophe."""
    if column.dtype.kind in "fiub":
        return column
    text = (column.map(str, "ignore") if column.dtype == object else column).astype("str")
    if plain_numbers(as_text(text)) is not None or not (risky := text.str.match(f"[{SPACES}]*[-=+@]")).any():
        return text
    return text.mask(risky & ~text.str.fullmatch(SIGNED_NUMBER), "'" + text)


def write_rows(cells: pd.DataFrame, results: pd.DataFrame, path: str | Path) -> None:
    """Write each row with its results, as CSV that a spreadsheet opens as it is."""
    taken = {*cells.columns, *results.columns}
    names = []
    for name in cells.columns:
        while name in results.columns or (name not in cells.columns and name in taken):
            name += " (input)"
        names.append(name)
    columns = [_defused(column) for table in (cells, results) for _, column in table.items()]
    table = pa.table(columns, _defused(pd.Series([*names, *results.columns])).tolist())
    with Path(path).open("wb") as file:
        file.write(codecs.BOM_UTF8)  # without it, Excel garbles accents
        pyarrow.csv.write_csv(table, file)
