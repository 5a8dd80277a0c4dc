"""From a sheet as people lay it out, with titles, units and totals, to a table of typed columns."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from .features import infer_features, stored_kind
from .text import as_text, is_gap

TOP_ROWS = 50
NUMBER_LIKE = r"[-+−($€£]*[.,]?\d[-\d.,:/\s%)$€£eET+]*"  # dates too
QUANTITY = r"[-+−]?[\d.,]+"
TOTAL = r"(?i)(grand )?(totals?|sum):?"
FOOTNOTE = r"[^\w\s].*|.*:\s.*"


def _as_text(grid: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame({name: as_text(column) for name, column in grid.items()})


def find_table(grid: pd.DataFrame, header: int | None) -> tuple[pd.DataFrame, list[str]]:
    """The table in a grid of cells, and sentences on what else was there. A cell that a line lacks is NaN."""
    filled = _as_text(grid).notna()
    grid = grid.loc[filled.any(axis=1), filled.any(axis=0)]
    if len(grid) <= max(1, header or 0):
        raise ValueError("The file holds no rows under its column names.")
    top = _as_text(grid[: (header or 0) + TOP_ROWS])
    numbers = top.apply(lambda column: column.str.fullmatch(NUMBER_LIKE))
    words = ~numbers & ~top.apply(is_gap)
    numeric = numbers.columns[numbers.sum() > words.sum()]
    header = _find_header(top, numbers[numeric]) if header is None else header
    first, end = header, len(grid)
    if header and not numbers.iloc[first].any() and _holds_units(top[first:].where(words[first:]), numeric):
        first += 1
    while end > first + 1 and _is_footer(as_text(grid.iloc[end - 1]).dropna(), grid.shape[1]):
        end -= 1
    cells = grid[first:end].reset_index(drop=True)
    cells = cells.mask(cells == "")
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


def typed(
    cells: pd.DataFrame, conventions: Mapping[str, str], keep_text: list[str]
) -> tuple[pd.DataFrame, dict[str, str]]:
    """The table with its text read as numbers, dates or categories, and a note on each such column."""
    table, notes = cells.copy(deep=False), {}
    units = {}
    written = [name for name in cells if stored_kind(cells[name].array) == "text"]
    texts = {name: as_text(cells[name]) for name in written}
    for name, text in texts.items():
        # The same letter can be stored in several ways, which must not make several categories.
        texts[name] = text if text.dropna().str.isascii().all() else text.str.normalize("NFKC")
        table[name] = texts[name].mask(is_gap(texts[name]))
        if name not in keep_text and (unit := _common_unit(table[name].dropna())):
            table[name], units[name] = table[name].str.removesuffix(unit), f"in {unit.strip()}"
    names = [name for name in written if name not in keep_text]
    for feature in infer_features(names, [table[name].array for name in names], conventions):
        name, column = feature.name, table[feature.name].array
        if feature.kind != "category" and (convert := feature.converter(column)):
            values = convert(column)
            micros = {"datetime": "M8[us]", "duration": "m8[us]"}.get(feature.kind)
            table[name] = np.round(values * 1e6).astype(micros) if micros else values
        lost = texts[name][table[name].isna()].dropna()
        remark = f"text such as {lost.iloc[0]!r} is read as a gap ({len(lost):,}×)" if len(lost) else ""
        convention = feature.convention.replace("decimal point", "")  # it goes without saying
        notes[name] = "; ".join(filter(None, [convention, units.get(name), remark]))
    return table, notes
