"""checked.xlsx: the user's table with its findings marked, and the list of findings."""

import datetime as dt
from collections.abc import Iterable
from decimal import Decimal
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from xlsxwriter import Workbook

from ..tables.encoding import TypedTable
from ..tables.text import as_text as trimmed
from ..tables.text import matches
from .csv_files import beside
from .findings import PUBLISHED, REPEAT, UNUSUAL, VALUE, Report
from .wording import as_text, shorten

MOST_ROWS = 1_048_576 - 1  # Excel's limits, less the names and the two columns that are added
MOST_COLUMNS = 16_384 - 2
MOST_LETTERS = 32_767
MOST_CELLS = 3_000_000  # more take longer to write than all the rest of a report
MOST_CUT_ROWS = 100_000  # a code for unknown can mark most rows of a large table
MOST_NOTES = 10_000  # Excel is slow to open more
COLOURS = {VALUE: "#F9CDB4", REPEAT: "#DDD3F0", UNUSUAL: "#FBEFB8"}
ADDED = ["line", "findings"]
PLAIN_NUMBER = r"[-+]?[\d.,' ]+([eE][-+]?\d+)?"
EXACT = 10**15  # Excel keeps 15 digits of a number
FIRST_YEAR = 1901  # Excel has no dates before 1900, and miscounts that year
TIME_FORMATS = {dt.date: "yyyy-mm-dd", dt.datetime: "yyyy-mm-dd hh:mm:ss"}


def is_cut(cells: pd.DataFrame) -> bool:
    """Whether the workbook holds only the rows with findings."""
    return len(cells) > MOST_ROWS or cells.size > MOST_CELLS


def write_workbook(report: Report, path: Path) -> None:
    findings = report.findings[:MOST_ROWS]
    with Workbook(path, {"constant_memory": True, "use_zip64": True}) as book:
        book.set_properties({"created": dt.datetime(2000, 1, 1)})  # the same file gives the same bytes
        styles = _styles(book)
        marked = pd.concat([findings[report.covered.columns], report.covered], ignore_index=True)
        _write_table(book, styles, report, marked[marked["row"] >= 0])
        sheet = _add_sheet(book, "findings", PUBLISHED, [8, 16, 14, 14, 12, 12, 8, 20, 100], len(findings))
        columns = [_typed(findings[name]) for name in PUBLISHED]
        for place, values in enumerate(zip(*columns, strict=True), 1):
            _write_row(sheet, place, values, styles, {})


def _write_table(book: Workbook, styles: dict[Any, Any], report: Report, findings: pd.DataFrame) -> None:
    cells = report.file.cells.iloc[:, :MOST_COLUMNS]
    rows = np.arange(len(cells))
    if is_cut(cells):
        rows = np.sort(findings["row"].unique()[: min(MOST_CUT_ROWS, MOST_CELLS // cells.shape[1])])
        findings = findings[findings["row"].isin(rows)]
    names = [*beside(cells, ADDED), *ADDED]
    features = {name: place for place, name in enumerate(report.X.rows.names)}
    columns = [_column(cells[name], report.X, features.get(name), rows) for name in cells]
    widths = [_width(name, column) for name, column in zip(cells, columns, strict=True)]
    title = "rows with findings" if is_cut(cells) else "table"
    sheet = _add_sheet(book, title, names, [*widths, 9, 100], len(rows))

    places = {name: place for place, name in enumerate(cells)}
    by_row: dict[int, list[Any]] = {}
    for finding in findings.itertuples():
        by_row.setdefault(finding.row, []).append(finding)
    lines = report.file.lines[rows].astype(float).tolist()
    for place, (row, *values) in enumerate(zip(rows.tolist(), *columns, lines, strict=True), 1):
        marks = {}
        if own := by_row.get(row):
            marks = _marks(own, places)
            values.append(_as_cell(" ".join(finding.reason for finding in own)))
            _add_notes(sheet, place, own, places)
        _write_row(sheet, place, values, styles, marks)


def _marks(findings: list[Any], places: dict[str, int]) -> dict[int, str]:
    """The kind of the worst finding in each of a row's cells. One without a column is in them all."""
    marks: dict[int, str] = {}
    for finding in findings:
        for column in [places[finding.column]] if finding.column in places else places.values():
            marks.setdefault(column, finding.kind)
    return marks


def _add_notes(sheet: Any, place: int, findings: list[Any], places: dict[str, int]) -> None:
    reasons: dict[int, list[str]] = {}
    for finding in findings:
        if finding.Index < MOST_NOTES:
            reasons.setdefault(places.get(finding.column, 0), []).append(finding.reason)
    for column, texts in reasons.items():
        text = shorten("\n".join(texts), 2000)
        sheet.write_comment(place, column, text, {"width": 320, "height": 40 + len(text) // 2})


def _styles(book: Workbook) -> dict[Any, Any]:
    """By a cell's type and the kind of its finding."""
    styles: dict[Any, Any] = {}
    for cell_type in (str, float, bool, type(None), *TIME_FORMATS):
        number_format = {"num_format": TIME_FORMATS[cell_type]} if cell_type in TIME_FORMATS else {}
        styles[cell_type, None] = book.add_format(number_format) if number_format else None
        for kind, colour in COLOURS.items():
            styles[cell_type, kind] = book.add_format(number_format | {"bg_color": colour})
    return styles


def _add_sheet(book: Workbook, title: str, names: list[str], widths: list[int], n_rows: int) -> Any:
    sheet = book.add_worksheet(title)
    heading = book.add_format({"bold": True, "bottom": 1})
    for place, (name, width) in enumerate(zip(names, widths, strict=True)):
        sheet.set_column(place, place, width)
        sheet.write_string(0, place, _as_cell(name) or "", heading)
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, n_rows, len(names) - 1)
    return sheet


def _write_row(
    sheet: Any, row: int, values: Iterable[Any], styles: dict[Any, Any], marks: dict[int, str]
) -> None:
    """Never through `sheet.write`, which takes some text for a formula or a link."""
    for column, value in enumerate(values):
        cell_type = type(value)
        style = styles[cell_type, marks.get(column)]
        if cell_type is str:
            sheet.write_string(row, column, value, style)
        elif cell_type is float:
            sheet.write_number(row, column, value, style)
        elif cell_type is bool:
            sheet.write_boolean(row, column, value, style)
        elif value is None:
            sheet.write_blank(row, column, None, style)
        else:
            sheet.write_datetime(row, column, value, style)


def _column(column: pd.Series, X: TypedTable, place: int | None, rows: np.ndarray) -> list[Any]:
    """Text that is just a number or a date becomes one, so that it sorts. `>2400` and `007` stay text."""
    written = column.iloc[rows]
    if place is None or not isinstance(written.dtype, pd.StringDtype):
        return _typed(written)
    feature = X.encoding.features[place]
    values = X.rows.column(place)[rows]
    is_read = ~np.isnan(values) & (values != feature.odd)
    cells = written.to_numpy(object, copy=True)
    if feature.kind == "number":
        is_read &= matches(trimmed(written), PLAIN_NUMBER) & (np.abs(values) < EXACT)
        cells[is_read] = values[is_read]
    elif feature.kind == "datetime" and not feature.zone:
        cells[is_read] = (values[is_read] * 1e3).round().astype("datetime64[ms]")
    return _typed(cells)


def _typed(cells: Any) -> list[Any]:
    return [_as_cell(cell) for cell in cells.tolist()]


def _as_cell(value: Any) -> Any:
    """As a type that a workbook has. What it could not hold exactly becomes text."""
    if isinstance(value, str):
        # XlsxWriter would take this for the XML of a formatted text.
        is_markup = value.startswith("<r>") and value.endswith("</r>")
        return (value + " " * is_markup)[:MOST_LETTERS] or None
    if isinstance(value, bool):
        return value
    if isinstance(value, float | int | Decimal) and abs(float(value)) < EXACT:
        return float(value)
    if pd.isna(value) is True:
        return None
    if isinstance(value, dt.date) and value.year >= FIRST_YEAR and not getattr(value, "tzinfo", None):
        moment = dt.datetime.combine(value, value.time() if isinstance(value, dt.datetime) else dt.time())
        return moment if moment.time() != dt.time() else moment.date()
    return _as_cell(as_text(value))


def _width(name: str, values: list[Any]) -> int:
    return min(40, 4 + max(len(name), *(len(as_text(value)) for value in values[:100]), 4))
