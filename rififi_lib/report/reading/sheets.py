"""From a sheet as people lay it out, with titles, units and totals, to a table of typed columns."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from ..._jit.threads import map_blocks
from ...tables.text import GAP_WORDS, SPACES

TOP_ROWS = 50
NUMBER_LIKE = rf"[-+−($€£]*[.,]?\d[-\d.,:/{SPACES}%)$€£eET+]*"  # dates too
QUANTITY = r"[-+−]?[\d.,]+"
TOTAL = r"(?i)(grand )?(totals?|sum):?"
FOOTNOTE = r"[^\w\s].*|.*:\s.*"


def map_columns(function: Callable[[pd.Series], Any], columns: Iterable[pd.Series]) -> list[Any]:
    """On every core, because Arrow releases the GIL."""
    listed = list(columns)
    return map_blocks(lambda place, _: function(listed[place]), len(listed), 1, -1) if listed else []


def _cellwise(function: Callable[[pd.Series], pd.Series], grid: pd.DataFrame) -> pd.DataFrame:
    """Apply `function` to the text of all cells at once, because a call for each of many columns is slow."""
    cells = pd.concat([column for _, column in grid.items()] or [pd.Series()], ignore_index=True)
    values = function(cells.astype("str")).to_numpy().reshape(grid.shape, order="F")
    return pd.DataFrame(values, grid.index, grid.columns, values.dtype)


def find_table(grid: pd.DataFrame, header: int | None) -> tuple[pd.DataFrame, list[str]]:
    """The table in a grid of cells, and sentences on what else was there. A cell that a line lacks is NaN."""
    filled = _cellwise(lambda text: (text > "") & ~text.str.isspace(), grid)
    if has_blanks := not filled.all(axis=None):
        grid = grid.loc[filled.any(axis=1), filled.any(axis=0)]
    if len(grid) <= max(1, header or 0):
        raise ValueError("The file holds no rows under its column names.")
    top = _cellwise(as_text, grid[: (header or 0) + TOP_ROWS])
    numbers = _cellwise(lambda text: text.str.fullmatch(NUMBER_LIKE), top)
    words = ~numbers & ~_cellwise(is_gap, top)
    numeric = numbers.columns[numbers.sum() > words.sum()]
    header = _find_header(top, numbers[numeric]) if header is None else header
    first, end = header, len(grid)
    if header and not numbers.iloc[first].any() and _holds_units(top[first:].where(words[first:]), numeric):
        first += 1
    while end > first + 1 and _is_footer(as_text(grid.iloc[end - 1]).dropna(), grid.shape[1]):
        end -= 1
    cells = grid[first:end].reset_index(drop=True)
    cells = cells.mask(cells == "") if has_blanks else cells
    if header:
        _refuse_long_rows(cells.loc[:, grid.iloc[header - 1].isna()])
    cells.columns = _names(top.iloc[header - 1] if header else [np.nan] * grid.shape[1])
    notes = [f"The column names are in non-empty row {header}." if header else "No row holds column names."]
    for row in [*range(header - 1), *range(header, first), *range(end, len(grid))]:
        notes.append(f"Not taken as data: {', '.join(as_text(grid.iloc[row]).dropna())[:100]!r}.")
    return cells, notes


def _find_header(top: pd.DataFrame, numbers: pd.DataFrame) -> int:
    """The first row about as full as the others, counted from 1; or 0 if that row holds data."""
    n_filled = top.notna().sum(axis=1) + (top.iloc[:, 0].isna() & top.iloc[:, -1].notna())  # an unnamed index
    row = int((n_filled > 2 / 3 * n_filled.quantile(0.75)).argmax())
    labels = pd.to_numeric(top[numbers.columns].iloc[row], errors="coerce")
    steps = np.diff(labels)
    are_years_or_positions = len(steps) and (steps == steps[0]).all() and steps[0] in (1, 5, 10)
    is_data = numbers.shape[1] and numbers.iloc[row].all() and not are_years_or_positions
    return 0 if is_data and not row else row + (not is_data)


def _holds_units(words: pd.DataFrame, numeric: pd.Index) -> bool:
    """Whether the first row of `words`, which has no number, is more than data such as "Bob, absent"."""
    row = words.iloc[0]
    n_units, has_label = row[numeric].nunique(), row.drop(numeric).head(1).notna().any()
    return n_units > has_label and not (words[1:] == row).any(axis=None)


def _is_footer(cells: pd.Series, width: int) -> bool:
    return cells.str.fullmatch(f"{TOTAL}|{FOOTNOTE}" if len(cells) == 1 and width > 2 else TOTAL).iloc[0]


def _refuse_long_rows(surplus: pd.DataFrame) -> None:
    for row in np.flatnonzero(surplus.notna().any(axis=1)):
        raise ValueError(
            f"Data row {row + 1} has more fields than there are column names, and ends in "
            f"{surplus.iloc[row].dropna().iloc[-1]!r}. Put quotes around cells that hold the separator."
        )


def _names(cells: pd.Series | list[float]) -> list[str]:
    names: dict[str, None] = {}
    for place, cell in enumerate(cells, 1):
        name = f"column {place}" if pd.isna(cell) else " ".join(str(cell).split())
        while name in names:
            name += f" ({place})"
        names[name] = None
    return list(names)


def as_text(values: pd.Series) -> pd.Series:
    text = values.astype("str").str.strip()
    return text.mask(text == "")


def is_gap(text: pd.Series) -> pd.Series:
    return text.isna() | text.str.lower().isin(GAP_WORDS)
