"""Cells, expected values and counts as the report writes them."""

import re
from typing import Any

import numpy as np
import pandas as pd

from ..tables.cells import some_rows
from ..tables.features import Feature

DIGITS = 3  # of an expected value
RANGE_DIGITS = 2  # of the width of its range


def counted(n: int, noun: str) -> str:
    return f"1 {noun}" if n == 1 else f"{n:,} {noun}s"


def percent(share: float) -> str:
    """Never 0% for some rows, nor 100% for nearly all."""
    if 0 < share < 0.001:
        return "<0.1%"
    return f"{min(share, 0.999):.1%}" if 0 < share < 0.1 or 0.99 < share < 1 else f"{share:.0%}"


def with_commas(value: int | str) -> str:
    """For a count, or for text that is a whole number too long to be a year."""
    return f"{int(value):,}" if not isinstance(value, str) or re.fullmatch(r"-?[0-9]{5,}", value) else value


def shorten(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def as_text(value: Any) -> str:
    """A cell as a spreadsheet would show it. A gap is empty."""
    if pd.isna(value) is True:
        return ""
    if isinstance(value, float | np.floating):
        return str(value).removesuffix(".0")
    return str(value) if isinstance(value, str) else str(value).removesuffix(" 00:00:00")


def cells_at(cells: pd.DataFrame, rows: pd.Series, columns: pd.Series) -> pd.Series:
    """The text of one cell for each pair of a row's position and a column's name."""
    texts = pd.Series("", rows.index, dtype=object)
    for name, part in rows[columns != ""].groupby(columns):
        texts[part.index] = [as_text(cell) for cell in cells[name].iloc[part].tolist()]
    return texts


def count_decimals(values: np.ndarray) -> int:
    """The decimals in which nearly all of a column's numbers are written."""
    sample = values[some_rows(len(values))]
    sample = sample[np.abs(sample) < 1e15]
    fitting = (n for n in range(12) if np.sum(sample.round(n) == sample) >= 0.95 * len(sample))
    return next(fitting, 300)


def as_expected(feature: Feature, decimals: int, *values: Any) -> list[str]:
    """An expected value and the ends of its range, no finer than their column or than the range needs."""
    if feature.kind != "number":
        return [as_text(_to_the_second(value)) for value in values]
    numbers = [float(value) for value in values if pd.notna(value)]
    width = max(numbers, default=0) - min(numbers, default=0)
    return ["" if pd.isna(value) else _rounded(value, width, decimals) for value in values]


def _rounded(value: float, width: float, decimals: int) -> str:
    if value and 0 < width < np.inf:
        needed = max(DIGITS - _magnitude(value), RANGE_DIGITS - _magnitude(width))
        decimals = min(decimals, needed)
    return f"{round(value, decimals):z.15g}"


def _magnitude(number: float) -> int:
    """The digits before the decimal point."""
    return 1 + int(np.floor(np.log10(abs(number))))


def _to_the_second(value: Any) -> Any:
    if isinstance(value, pd.Timedelta):
        return str(value.round("s")).removeprefix("0 days ")
    return value.replace(microsecond=0, nanosecond=0) if isinstance(value, pd.Timestamp) else value
