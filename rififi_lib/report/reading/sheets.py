"""From a sheet as people lay it out, with titles, units and totals, to a table of typed columns."""

import re
from collections.abc import Callable, Container, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..._jit.threads import map_blocks
from ...tables.features import Feature, infer_features, stored_kind
from ...tables.text import SPACES, as_text, is_gap, plain_numbers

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


def _common_unit(text: pd.Series) -> str:
    """What follows the number in every cell, as in "12.5 kg"."""
    first = re.fullmatch(f"{QUANTITY}( ?[^\\d\\s.,:+-][^\\s]{{0,7}})", text.iloc[0]) if len(text) else None
    return first[1] if first and text.str.removesuffix(first[1]).str.fullmatch(QUANTITY).all() else ""


def _tidied(column: pd.Series) -> pd.Series:
    """The same letter can be stored in several ways, which must not make several categories."""
    text = as_text(column)
    if text.dropna().str.isascii().all():
        return text
    places, distinct = text.factorize(use_na_sentinel=False)
    return pd.Series(distinct.str.normalize("NFKC")[places], text.index)


def _converted(feature: Feature, text: pd.Series, plain: np.ndarray | None) -> np.ndarray | pd.Series:
    if plain is not None and feature.kind == "number" and feature.convention != "decimal comma":
        return plain
    if feature.kind == "category" or not (convert := feature.converter(text.array)):
        return text
    micros = {"datetime": "M8[us]", "duration": "m8[us]"}.get(feature.kind)
    return np.round(convert(text.array) * 1e6).astype(micros) if micros else convert(text.array)


def typed(
    cells: pd.DataFrame, conventions: Mapping[str, str], keep_text: Container[str]
) -> tuple[pd.DataFrame, dict[str, str]]:
    """The table with its text read as numbers, dates or categories, and a note on each such column."""
    table, notes, units = dict(cells.items()), {}, {}
    texts = {
        name: column.astype("str") for name, column in table.items() if stored_kind(column.array) == "text"
    }
    table |= texts
    plain = dict(zip(texts, map_columns(plain_numbers, texts.values()), strict=True))
    for name in (name for name in plain if plain[name] is None):
        texts[name] = _tidied(texts[name])
        table[name] = texts[name].mask(is_gap(texts[name]))
        if name not in keep_text and (unit := _common_unit(table[name].dropna())):
            table[name], units[name] = table[name].str.removesuffix(unit), f"in {unit.strip()}"
    names = [name for name in texts if name not in keep_text]
    for feature in infer_features(names, [table[name].array for name in names], conventions):
        name = feature.name
        table[name] = _converted(feature, table[name], plain[name])
        lost = texts[name].array[np.asarray(pd.isna(table[name]))].dropna()
        remark = f"text such as {lost[0]!r} is read as a gap ({len(lost):,}×)" if len(lost) else ""
        convention = feature.convention.replace("decimal point", "")  # it goes without saying
        notes[name] = "; ".join(filter(None, [convention, units.get(name), remark]))
    return pd.DataFrame(table, cells.index, copy=False), notes
