"""Workbooks, Parquet and JSON, whose cells come typed and stay so."""

import datetime as dt
import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from .grid import Grid, Note


def read_sheet(path: Path, name: str | None) -> tuple[Grid, Note]:
    """The sheet of this name, or else the largest that is visible."""
    with CalamineWorkbook.from_path(path) as book:
        tables = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        visible = [each.name for each in tables if each.visible == SheetVisibleEnum.Visible]
        if name not in [None, *book.sheet_names] or not (name or visible):
            raise ValueError(f"--sheet must be one of {book.sheet_names}.")
        wanted = [name] if name else visible
        sheets = [book.get_sheet_by_name(each, load_merged_cells=False) for each in wanted]
        sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width)
        others = [each for each in book.sheet_names if each != sheet.name]
    rows = {
        line: [_as_shown(cell) for cell in row]
        for line, row in enumerate(sheet.to_python(skip_empty_area=False), 1)
        if any(str(cell).strip() for cell in row)
    }
    if not rows:
        raise ValueError(f"Sheet {sheet.name!r} holds no rows.")
    cells = pd.DataFrame(rows.values(), dtype=object)
    for j in cells:
        if dt.time in set(map(type, cells[j].to_numpy())):
            cells[j] = pd.Series(map(_as_duration, cells[j]), dtype=object)
    grid = Grid(cells, np.array(list(rows)), np.full(len(cells), cells.shape[1]))
    unread = f" Not read (see --sheet): {others}." if others else ""
    has_rival = sum(2 * each.height > sheet.height for each in sheets) > 1
    return grid, Note(f"Sheet {sheet.name!r}.{unread}", has_rival)


def _as_shown(cell: Any) -> Any:
    """A workbook stores 5 as 5.0."""
    return int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53 else cell


def _as_duration(cell: Any) -> Any:
    """Among times, 26 hours come as a moment on 1 January 1900, unless the cell's format is [h]:mm."""
    if isinstance(cell, dt.date) and cell.year <= 1900:
        return pd.Timestamp(cell).to_pydatetime() - dt.datetime(1899, 12, 31)
    return cell


def read_parquet(path: Path) -> pd.DataFrame:
    with path.open("rb") as file:
        cells = pyarrow.parquet.read_table(file).to_pandas(types_mapper=_exact_type)
    named_levels = [name for name in cells.index.names if name is not None and name not in cells.columns]
    return cells.reset_index(named_levels).reset_index(drop=True)


def _exact_type(kind: pa.DataType) -> Any:
    """A gap must not turn whole numbers into floats."""
    return pd.ArrowDtype(kind) if pa.types.is_integer(kind) else None


def read_json_lines(text: str) -> tuple[pd.DataFrame, np.ndarray]:
    """A record on each line, and those lines."""
    lines = {number: line for number, line in enumerate(text.split("\n"), 1) if line.strip()}
    records = [_parse_json(line, number) for number, line in lines.items()]
    return _from_records(records), np.array(list(lines))


def read_json(text: str) -> pd.DataFrame:
    """A list of records, or an object with one such list."""
    document = _parse_json(text, 1)
    if isinstance(document, dict):
        lists = [each for each in document.values() if _are_records(each)]
        document = lists[0] if len(lists) == 1 else None
    return _from_records(document)


def _parse_json(text: str, first_line: int) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise ValueError(f"Line {first_line + error.lineno - 1} is not valid JSON: {error.msg}.") from error


def _are_records(document: Any) -> bool:
    return bool(isinstance(document, list) and document) and all(isinstance(each, dict) for each in document)


def _from_records(records: Any) -> pd.DataFrame:
    if not _are_records(records):
        raise ValueError(
            'JSON must hold one list of records, such as [{"price": 2}], or a record on each line.'
        )
    cells = pd.DataFrame(records, dtype=object)
    is_nested = any(dict in set(map(type, column.to_numpy())) for _, column in cells.items())
    return pd.json_normalize(records) if is_nested else cells.infer_objects()  # the first is far slower
