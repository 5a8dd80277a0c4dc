"""rows.csv and findings.csv, which a spreadsheet opens as they are."""

import codecs
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ..tables.quantities import plain_numbers
from ..tables.text import SPACES, as_text

SIGNED_NUMBER = rf"[{SPACES}]*[-+][$€£]?[\d.,{SPACES}]*([eE][-+]?\d+|%)?"


def beside(cells: pd.DataFrame, added: Iterable[str]) -> list[str]:
    """The names of the user's columns, with a suffix on any that an added column has too."""
    added = set(added)
    names = []
    for name in cells.columns:
        renamed = name
        while renamed in added or (renamed != name and renamed in cells.columns):
            renamed += " (input)"
        names.append(renamed)
    return names


def write_rows(cells: pd.DataFrame, results: pd.DataFrame, path: Path) -> None:
    cells = cells.set_axis(beside(cells, results.columns), axis=1).set_axis(results.index)
    write_csv(pd.concat([cells, results], axis=1), path)


def write_csv(table: pd.DataFrame, path: Path) -> None:
    names = _defused(table.columns.to_series()).tolist()
    defused = pa.table([_defused(column) for _, column in table.items()], names)
    with path.open("wb") as file:
        file.write(codecs.BOM_UTF8)  # without it, Excel garbles accents
        pyarrow.csv.write_csv(defused, file)


def _defused(column: pd.Series) -> pd.Series:
    """A spreadsheet would run text that starts like a formula, but not after an apostrophe."""
    if column.dtype.kind in "fiub":
        return column
    text = (column.map(str, "ignore") if column.dtype == object else column).astype("str")
    trimmed = as_text(text)
    is_risky = np.asarray(pc.match_substring_regex(trimmed, "^[-=+@]").fill_null(False))
    if not is_risky.any() or plain_numbers(trimmed) is not None:
        return text
    return text.mask(is_risky & ~text.str.fullmatch(SIGNED_NUMBER), "'" + text)
