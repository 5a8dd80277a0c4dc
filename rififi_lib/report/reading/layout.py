"""The table in a grid as people lay it out, with titles, units and totals."""

import re
from collections import Counter
from itertools import pairwise

import numpy as np
import pandas as pd

from ...tables.quantities import unit_of
from ...tables.text import GAP_WORDS
from ...tables.times import DAY
from .grid import Grid, Note

TOP_ROWS = 50
PREAMBLE_ROWS = 8
TIME = re.compile(rf"({DAY}|\d+[-/:]\d+).*")
TOTAL = re.compile(r"(?i)(grand )?(totals?|sum):?")
FOOTNOTE = re.compile(r"[^\w\s].*|.*:\s.*")
GAP, WORD = "gap", "word"


class Top:
    """A grid's first rows, which show where the table starts."""

    def __init__(self, grid: Grid, n_rows: int) -> None:
        self.rows = _as_lists(grid.cells[:n_rows])
        self.lines = grid.lines
        self.forms = [list(map(_form, row)) for row in self.rows]
        self.usual = {}  # the form of each column that holds numbers or times
        for j, forms in enumerate(zip(*self.forms, strict=True)):
            counts = Counter(form for form in reversed(forms) if form != GAP)
            if counts and (form := counts.most_common(1)[0][0]) != WORD:
                self.usual[j] = form

    def n_fitting(self, row: int) -> int:
        """The row's cells that are numbers or times like the rest of their column."""
        return sum(self.forms[row][j] == form for j, form in self.usual.items())

    def n_foreign(self, row: int) -> int:
        """The row's cells that are neither that nor gaps."""
        return sum(self.forms[row][j] not in (form, GAP) for j, form in self.usual.items())

    def is_heading(self, row: int) -> bool:
        """Whether the row has words in place of all numbers and times, and words that do not come again."""
        if row >= len(self.rows) or self.n_fitting(row) or (self.usual and not self.n_foreign(row)):
            return False
        words = [(j, cell) for j, cell in enumerate(self.rows[row]) if self.forms[row][j] == WORD]
        return not any(later[j] == cell for later in self.rows[row + 1 :] for j, cell in words)

    def find_names(self) -> tuple[int, bool]:
        """The table's first row, and whether it holds the column names."""
        row = self._first_full_row()
        while self._spans_columns(row):
            row += 1
        is_data = self.n_fitting(row) and not self.n_foreign(row)
        return row, not is_data or (self._counts_up(row) and not self._counts_up(row + 1))

    def _first_full_row(self) -> int:
        n_filled = np.array([sum(map(bool, row)) + (not row[0] and bool(row[-1])) for row in self.rows])
        is_full = n_filled > 2 / 3 * np.quantile(n_filled, 0.75)  # the sum above counts an unnamed index
        # Lines such as "Date,2024-01-31" fill a narrow table's width, but an empty line sets them apart.
        for row in range(1, min(PREAMBLE_ROWS, len(self.rows) - 1)):
            starts_block = self.lines[row - 1] + 1 < self.lines[row] == self.lines[row + 1] - 1
            is_new = self.rows[row] not in self.rows[:row]
            if starts_block and is_new and n_filled[row] >= n_filled[:row].max() and self.is_heading(row):
                return row
        return int(is_full.argmax())

    def _spans_columns(self, row: int) -> bool:
        """Whether the row holds titles, repeated or followed by blanks, with names under all of them."""
        cells = self.rows[row]
        spans = any(cell in ("", before) for before, cell in pairwise(cells))
        if not (spans and self.usual and self.is_heading(row + 1)):
            return False
        return all(below or not cell for cell, below in zip(cells[1:], self.rows[row + 1][1:], strict=True))

    def _counts_up(self, row: int) -> bool:
        """Whether the row's numbers are like names: years, positions, or other even steps."""
        cells = [self.rows[row][j] for j in self.usual] if row < len(self.rows) else []
        if not cells or not all(re.fullmatch("[0-9]{1,9}", cell) for cell in cells):
            return False
        numbers = list(map(int, cells))
        steps = {later - earlier for earlier, later in pairwise(numbers)}
        are_years = len(self.rows[row]) > 1 and all(1900 <= number <= 2100 for number in numbers)
        are_even = len(steps) == 1 and 0 not in steps and (len(numbers) > 2 or numbers == [0, 1])
        return are_years or are_even

    def holds_units(self, row: int) -> bool:
        """Whether the row under the names is more than data such as "Bob, absent"."""
        if not self.is_heading(row):
            return False
        units = {self.rows[row][j] for j in self.usual if self.forms[row][j] != GAP}
        labels = [cell for j, cell in enumerate(self.rows[row]) if j not in self.usual]
        return len(units) > any(labels[:1])


def find_table(grid: Grid, header: int | None) -> tuple[pd.DataFrame, np.ndarray, list[Note]]:
    """The table's cells, each row's line, and notes. `header` counts the grid's rows from 1."""
    if header is not None and not 0 <= header <= len(grid.lines):
        raise ValueError(
            f"--header must be from 0 to {len(grid.lines)}, the number of rows that are not empty."
        )
    top = Top(grid, (header or 0) + TOP_ROWS)
    start, has_names = top.find_names() if header is None else (max(header - 1, 0), header > 0)
    first = start + has_names
    if has_names and top.holds_units(first):
        first += 1
    end = len(grid.lines)
    while end > first + 1 and _is_footer(*_as_lists(grid.cells[end - 1 : end])):
        end -= 1
    if first >= end:
        raise ValueError("The file holds no rows under its column names. See --header and --encoding.")

    body = Grid(grid.cells[first:end], grid.lines[first:end], grid.widths[first:end])
    width = int(grid.widths[start] if has_names else np.bincount(body.widths).argmax())
    names = top.rows[start] if has_names else [""] * grid.cells.shape[1]
    if has_names and start and top.is_heading(start):  # a title may stand for the name under it
        names = [name or above for name, above in zip(names, top.rows[start - 1], strict=True)]
    is_doubtful = header is None and not (has_names and top.is_heading(start))
    found = f"The column names are in line {grid.lines[start]}" if has_names else "No row holds column names"
    notes = [Note(found + (" (see --header)." if is_doubtful else "."), is_doubtful)]
    notes += _note_rows_left_out(
        grid, [*range(start), *range(start + has_names, first), *range(end, len(grid.lines))]
    )
    notes += _note_uneven_rows(body)
    return _name_columns(body, names, width), body.lines, notes


def _as_lists(cells: pd.DataFrame) -> list[list[str]]:
    """Text for judging the layout. The table's values never come from it."""
    return [[" ".join(str(cell).split()) for cell in row] for row in cells.to_numpy(object, na_value="")]


def _form(cell: str) -> str:
    if cell.lower() in GAP_WORDS:
        return GAP
    if TIME.fullmatch(cell):
        return "time"
    unit = unit_of(cell)
    if unit is None:
        return WORD
    return f"number in {unit}" if unit.isalpha() else "number"


def _is_footer(row: list[str]) -> bool:
    cells = [cell for cell in row if cell]
    is_footnote = (
        len(cells) == 1 and len(row) > 2 and FOOTNOTE.fullmatch(cells[0]) and _form(cells[0]) == WORD
    )
    return bool(is_footnote or TOTAL.fullmatch(cells[0]))


def _note_rows_left_out(grid: Grid, rows: list[int]) -> list[Note]:
    notes = []
    for line, row in zip(grid.lines[rows], _as_lists(grid.cells.iloc[rows]), strict=True):
        cells = [cell for cell in row if cell]
        could_be_data = len(cells) > 1 and 2 * len(cells) > len(row) and not TOTAL.fullmatch(cells[0])
        notes.append(Note(f"Line {line} is not taken as data: {', '.join(cells)[:100]!r}.", could_be_data))
    return notes


def _note_uneven_rows(body: Grid) -> list[Note]:
    uneven = body.lines[body.widths != np.bincount(body.widths).argmax()]
    text = "Rows with more or fewer fields than most: {:,}, from line {}. Their cells may be out of place."
    return [Note(text.format(len(uneven), line), True) for line in uneven[:1]]


def _name_columns(body: Grid, names: list[str], width: int) -> pd.DataFrame:
    """The columns that have a name or a value, with gaps for their empty cells."""
    kept = []
    for j, name in enumerate(names):
        if name and j < width:
            kept.append(j)
            continue
        filled = np.flatnonzero(body.cells.iloc[:, j].astype("str").str.strip() > "")
        if len(filled) and j >= width:
            raise ValueError(
                f"Line {body.lines[filled[0]]} has more fields than the table's {width}, among them "
                f"{body.cells.iloc[filled[0], j]!r}. Put quotes around cells that hold the separator, "
                "or give --separator or --header."
            )
        if len(filled):
            kept.append(j)
    cells = body.cells.iloc[:, kept].reset_index(drop=True)
    cells = cells.infer_objects().mask(cells == "")
    return cells.set_axis([names[j] for j in kept], axis=1)
