"""A column's cells, sorted by how they arrived. One that arrives typed is never turned into text."""

import datetime as dt
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .quantities import read_numbers
from .text import as_text, each_once, is_gap
from .times import read_dates, read_durations, seconds

SAMPLE_ROWS = 2048
DTYPE_KINDS = {"f": "number", "i": "number", "u": "number", "b": "boolean", "M": "datetime", "m": "duration"}
TYPE_KINDS: dict[Any, str] = {  # the first that fits counts
    bool | np.bool_: "boolean",
    dt.timedelta | np.timedelta64 | dt.time: "duration",
    Real | Decimal: "number",
    dt.date | np.datetime64 | pd.Period: "datetime",
    object: "text",
}
TRUTHS = {"false": 0, "true": 1, "0": 0, "1": 1}


def some_rows(n_rows: int, size: int = SAMPLE_ROWS) -> np.ndarray:
    """The same scattered rows every time. Even steps could fall in with a pattern in the table."""
    if n_rows <= size:
        return np.arange(n_rows)
    return np.sort(np.random.default_rng(0).choice(n_rows, size, replace=False))


class Cells(NamedTuple):
    """Every array is as long as the column, with gaps where a cell is in another."""

    typed: dict[str, np.ndarray]  # feature values, by kind
    text: pa.Array
    present: np.ndarray  # whether a cell is no gap

    def sample(self) -> "Cells":
        """Some of the cells that are present."""
        rows = np.flatnonzero(self.present)
        rows = rows[some_rows(len(rows))]
        typed = {kind: values[rows] for kind, values in self.typed.items()}
        return Cells(typed, self.text.take(rows), self.present[rows])

    @property
    def has_text(self) -> bool:
        return self.text.null_count < len(self.text)

    def read_as(self, kind: str, convention: str = "", unit: str = "") -> np.ndarray:
        """Feature values, with NaN for gaps and for cells of another kind."""
        values = np.full(len(self.text), np.nan)
        if self.has_text:
            values = _parse(self.text, kind, convention, unit)
        for own_kind, typed in self.typed.items():
            if own_kind == kind or {own_kind, kind} == {"number", "boolean"}:
                values = np.where(np.isnan(typed), values, typed)
        return values


def split_cells(column: Any) -> Cells:
    if column.dtype.kind == "c":
        raise ValueError("Complex data not supported. Use two columns, for the real and the imaginary part.")
    typed = {}
    text = pa.nulls(len(column), pa.large_string())
    if kind := DTYPE_KINDS.get(column.dtype.kind):
        typed[kind] = as_floats(column) if kind in ("number", "boolean") else seconds(column)
    elif isinstance(column.dtype, pd.StringDtype):
        text = as_text(column)
    else:
        typed, text = _split_objects(np.asarray(column, object))
    present = ~is_gap(text)
    text = pc.if_else(present, text, None)
    for values in typed.values():
        present = present | ~np.isnan(values)
    return Cells(typed, text, present)


def as_floats(column: Any) -> np.ndarray:
    """Numbers or booleans, of a type that may have gaps."""
    if isinstance(column, np.ndarray):
        return column.astype(np.float64, copy=False)
    return column.to_numpy(np.float64, na_value=np.nan)


def _split_objects(cells: np.ndarray) -> tuple[dict[str, np.ndarray], pa.Array]:
    places, types = pd.factorize(np.frompyfunc(type, 1, 1)(cells))
    type_kinds = [next(kind for base, kind in TYPE_KINDS.items() if issubclass(each, base)) for each in types]
    present = pd.notna(cells)
    typed = {}
    is_text = present
    for kind in sorted(set(type_kinds) - {"text"}):
        chosen = present & (np.array(type_kinds) == kind)[places]
        typed[kind] = np.full(len(cells), np.nan)
        typed[kind][chosen] = _from_objects(cells[chosen], kind)
        is_text = is_text & ~chosen
    return typed, as_text(np.where(is_text, cells, ""))


def _from_objects(cells: np.ndarray, kind: str) -> np.ndarray:
    if kind in ("number", "boolean"):
        return cells.astype(np.float64)
    places, distinct = pd.factorize(cells)
    convert = pd.to_timedelta if kind == "duration" else lambda moments: pd.to_datetime(moments, utc=True)
    return seconds(convert([_as_pandas_takes_it(each) for each in distinct]))[places]


def _as_pandas_takes_it(time: Any) -> Any:
    if isinstance(time, dt.time):
        return dt.datetime.combine(dt.date.min, time, None) - dt.datetime.min
    return time.start_time if isinstance(time, pd.Period) else time


def _parse(text: pa.Array, kind: str, convention: str, unit: str) -> np.ndarray:
    if kind == "number":
        return read_numbers(text, convention, unit)
    if kind == "datetime":
        return read_dates(text, convention)
    if kind == "duration":
        return read_durations(text)
    return each_once(lambda cell: TRUTHS.get(cell.lower(), np.nan), text)
