"""Which of a file's columns are judged, and which name its rows."""

import warnings
from collections.abc import Sequence
from itertools import islice

import pandas as pd

from ..tables.cells import some_rows
from ..tables.conventions import Hints
from ..tables.encoding import ColumnWarning, Encoding, TypedTable, type_table
from ..tables.identifiers import FEW
from .models import Models
from .reading.files import File
from .wording import shorten

MOST_LABELS = 2
MOSTLY_DIFFERENT = 0.8
COARSE = 0.2  # different values for each row


def type_columns(
    file: File, columns: Sequence[str], exclude: Sequence[str], saved: Models | None
) -> TypedTable:
    """Read the columns asked for, or those of a saved model as it read them, whose IDs may be absent."""
    cells = file.cells.reset_index(drop=True)
    like = saved.detector.encoding_ if saved else None
    needed = [feature.name for feature in like.features] if like else [*columns, *exclude]
    if unknown := [name for name in needed if name not in cells]:
        raise ValueError(f"The file has no columns {unknown}. It has {shorten(str(list(cells)), 2000)}.")
    chosen = (
        like.names if like else [name for name in cells if name in (columns or cells) and name not in exclude]
    )
    return _quietly_typed(cells.reindex(columns=chosen), like, file.hints)


def type_afresh(X: TypedTable) -> TypedTable:
    """A table that a saved model has read, with the ranges and categories of its own rows."""
    hints = X.hints
    conventions = {feature.convention for feature in X.encoding.features}
    for decimal in ("point", "comma"):
        hints = hints._replace(decimal=decimal) if f"decimal {decimal}" in conventions else hints
    for first in ("day", "month", "year"):
        hints = hints._replace(first=first) if f"{first} first" in conventions else hints
    return _quietly_typed(X.given[X.rows.names], None, hints)


def _quietly_typed(cells: pd.DataFrame, like: Encoding | None, hints: Hints) -> TypedTable:
    with warnings.catch_warnings(action="ignore", category=ColumnWarning):  # the page says the same
        return type_table(cells, like, hints)


def label_columns(cells: pd.DataFrame, encoding: Encoding) -> list[str]:
    """The columns by which an owner knows a row: its IDs, or a pair such as a country and a year."""
    sample = cells.iloc[some_rows(len(cells))]
    judged = {feature.name for feature in encoding.features}
    unjudged = [name for name in cells if name not in judged]
    names = [
        name for name in unjudged if sample[name].astype("str").nunique() > MOSTLY_DIFFERENT * len(sample)
    ]
    finest = max(encoding.features, key=lambda feature: len(feature.categories))
    if len(finest.categories) > FEW:
        names += [finest.name, *_second_key(sample, finest.name)]
    return names[:MOST_LABELS]


def _second_key(sample: pd.DataFrame, first: str) -> list[str]:
    """The first coarse column, if any, that tells apart the rows of each category."""
    text = sample.astype("str")
    coarse = text.columns[text.nunique() < COARSE * len(text)]
    keys = (name for name in coarse if not text.duplicated([first, name]).any())
    return list(islice(keys, 1))


def describe_columns(cells: pd.DataFrame, encoding: Encoding) -> pd.DataFrame:
    """How each column of the file was read."""
    table = encoding.describe().reindex(cells.columns).fillna({"read as": "not used"}).fillna("")
    return table.rename_axis("column")
