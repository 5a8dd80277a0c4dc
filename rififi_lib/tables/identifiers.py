"""Which columns name rows rather than describe them. Measurements and dates may all differ, and are kept."""

import re

import numpy as np
import pandas as pd

from .cells import some_rows

FEW = 20  # up to so many different values can be categories or measurements, whatever else is true of them
NEARLY_ALL = 0.95  # a few running numbers may have been entered twice
ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid|guid)$|^id[\W_])|[a-z]I[Dd]$")
SERIAL_NAME = re.compile(r"(^|[\W_])(no|nr|number|key|code|serial)\.?$|^(#|index|row|rownames|unnamed: 0)$")


def why_not_categories(n_distinct: int, n_present: int, n_rows: int) -> str:
    """The reason to leave out a column of text, or ""."""
    if not n_distinct:
        return "empty"
    if n_distinct > max(FEW, n_present / 2) or n_distinct == n_rows > 2:
        return "an identifier or free text: most values differ"
    return ""


def has_suspicious_name(name: str) -> bool:
    return _has_identifier_name(name) or name.lower().endswith("id")  # as PID does, but also paid


def _has_identifier_name(name: str) -> bool:
    return bool(ID_NAME.search(name) or SERIAL_NAME.search(name.lower()))


def could_count_rows(low: np.ndarray, high: np.ndarray, n_rows: int) -> np.ndarray:
    """Whether each range is about that of a running number, perhaps with some rows deleted."""
    return (n_rows >= FEW) & (0.9 * n_rows <= high - low + 1) & (high - low < 1.5 * n_rows)


def why_not_numbers(name: str, values: np.ndarray, counts_rows: bool) -> str:
    """The reason to leave out a column of numbers that has a suspicious name or range, or ""."""
    values = values[~np.isnan(values)]
    sample = values[some_rows(len(values))]
    n_distinct = len(np.unique(sample))
    if len(values) < 3 or (sample % 1).any():
        return ""
    # Keys of other tables repeat, and so do long identifiers once they are rounded to floats.
    is_key = ID_NAME.search(name) and (n_distinct > FEW or sample.min() > 2**53)
    is_long = sample.min() >= 10**5 and len(f"{sample.min():.0f}") == len(f"{sample.max():.0f}")
    is_named = has_suspicious_name(name) if is_long else _has_identifier_name(name)
    if is_key or (is_named and n_distinct > 0.9 * len(sample)):
        return "an identifier: whole numbers under such a name"
    if counts_rows and len(values) >= FEW and len(pd.unique(values)) >= NEARLY_ALL * len(values):
        return "an identifier: a running number"
    return ""
