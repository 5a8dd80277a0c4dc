"""What many rows with one fault have in common, which points to its source."""

import numpy as np
import pandas as pd

from ..tables.encoding import TypedTable
from .reading.files import File
from .wording import shorten

FEWEST = 10  # fewer rows often share something by chance
NEARLY_ALL = 0.9  # of these rows
UNCOMMON = 0.6  # of the table
LONGEST_BREAK = 5  # rows, within a stretch of the file


def common_trait(file: File, X: TypedTable, rows: np.ndarray, blamed: str) -> str:
    """Such as "nearly all with store = York" or "all in lines 2 to 401", and empty if there is nothing."""
    if len(rows) < FEWEST:
        return ""
    traits = [_stretch(file, np.sort(rows)), *_categories(X, rows, blamed)]
    fitting = [each for each in traits if each[0] <= UNCOMMON and each[1] >= NEARLY_ALL]
    if not fitting:
        return ""
    _, share, words = min(fitting)
    return f"{'all' if share == 1 else 'nearly all'} {words}"


def _stretch(file: File, rows: np.ndarray) -> tuple[float, float, str]:
    """A trait's share of the table, its share of the rows, and its words."""
    stretches = np.split(rows, np.flatnonzero(np.diff(rows) > LONGEST_BREAK) + 1)
    longest = max(stretches, key=len)
    first, last = longest[[0, -1]]
    words = f"in {file.line_name}s {file.lines[first]} to {file.lines[last]}"
    return (last - first + 1) / len(file.lines), len(longest) / len(rows), words


def _categories(X: TypedTable, rows: np.ndarray, blamed: str) -> list[tuple[float, float, str]]:
    traits = []
    for place, feature in enumerate(X.encoding.features):
        if feature.kind != "category" or feature.name == blamed:
            continue
        codes = X.rows.column(place)
        counts = pd.Series(codes[rows]).value_counts()
        if len(counts) and (name := feature.value(counts.index[0])):
            words = f"with {shorten(feature.name, 40)} = {shorten(name, 40)}"
            traits.append((np.mean(codes == counts.index[0]), counts.iloc[0] / len(rows), words))
    return traits
