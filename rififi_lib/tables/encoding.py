"""How a user's columns become features."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..distances.scaling import quantiles
from .bounds import GAPS, HIGH, LOW, measure
from .cells import some_rows
from .conventions import Hints
from .features import Feature
from .frames import Source, holds_numbers, split_table
from .identifiers import could_count_rows, has_suspicious_name, why_not_numbers
from .kinds import Column, learn_columns, read_columns
from .rows import LARGEST_VALUE, Rows

NO_HINTS = Hints()
MOST_COLUMNS = 20_000
RARE_GAPS = 0.01  # of a column's values
RARE_GAP_ROWS = 0.03  # of all rows


class ColumnWarning(UserWarning):
    """A column was left out, or read in a way that the user should check."""


class Encoding(NamedTuple):
    """What an estimator learnt about the columns of its training table."""

    names: list[str]  # of all columns; an array's are x0, x1, ...
    named: bool  # whether they came from a frame
    left_out: dict[str, str]  # the reason for each column that is not a feature
    used: np.ndarray  # (n_features,) positions of the columns that are features
    features: list[Feature]
    numeric: bool  # whether every column is a feature of numbers or booleans
    n_rows: int
    low: np.ndarray  # (n_features,) the range in all training rows, as trees see it
    high: np.ndarray
    n_gaps: np.ndarray  # (n_features,)
    complete: np.ndarray  # (n_features,) whether gaps are so rare that one is an anomaly
    fill: np.ndarray  # (n_features,) what a tree sees in a gap: far away if complete, else the median

    def read(self, X: Any, owner: str, hints: Hints = NO_HINTS, n_jobs: int | None = None) -> Rows:
        """New rows, whose columns must be those of the training table."""
        if isinstance(X, TypedTable):
            return (
                X.rows if X.encoding.features is self.features else self.read(X.given, owner, X.hints, n_jobs)
            )
        source = split_table(X)
        self.check_columns(source.names, source.n_columns, owner)
        if self.numeric and (isinstance(source.values, np.ndarray) or all(map(holds_numbers, source.values))):
            return Rows(source.values, unique_names(self.names), source.index)
        given = _choose(source, self.used)
        columns = read_columns(self.features, given, hints, n_jobs)
        if not self.named:
            _refuse_odd_cells(columns, given)
        _mark_odd_cells(columns, self.features)
        return _as_rows(columns, given, source.index)

    def odd_values(self) -> np.ndarray:
        """What stands in for a cell that does not fit its column; shape (n_features,)."""
        return np.array([feature.odd for feature in self.features])

    def hide_odd_cells(self, block: np.ndarray) -> np.ndarray:
        """Rows with gaps for the cells that do not fit their column: `block` itself if it has none."""
        if not self.named:  # an array holds nothing but numbers
            return block
        is_odd = block == self.odd_values()
        return np.where(is_odd, np.nan, block) if is_odd.any() else block

    def check_columns(self, names: list[str] | None, n_columns: int, owner: str) -> None:
        if self.named and names is not None and names != self.names:
            raise ValueError(_describe_mismatch(self.names, names))
        if n_columns != len(self.names):
            raise ValueError(
                f"X has {n_columns} features, but {owner} is expecting {len(self.names)} features as input."
            )

    def describe(self) -> pd.DataFrame:
        """A row for each column: what it was read as, its gaps, its values, and a note."""
        table = [
            {"read as": "left out", "note": self.left_out.get(name)} for name in unique_names(self.names)
        ]
        for j, (place, feature) in enumerate(zip(self.used, self.features, strict=True)):
            notes = [feature.convention, feature.unit and f"in {feature.unit}", feature.remark]
            table[place] = {
                "read as": feature.kind,
                "gaps": f"{self.n_gaps[j]:,}",
                "values": self._describe_values(j),
                "note": "; ".join(note for note in notes if note and note != "decimal point"),
            }
        index = pd.Index(self.names, name="column")
        return pd.DataFrame(table, index, ["read as", "gaps", "values", "note"]).fillna("")

    def _describe_values(self, j: int) -> str:
        feature = self.features[j]
        if names := feature.categories:
            return ", ".join(map(repr, names[:5])) + (f" and {len(names) - 5:,} more" if names[5:] else "")
        ends = sorted({self.low[j], self.high[j]}) if self.n_gaps[j] < self.n_rows else []
        return " to ".join(map(feature.format, ends))


@dataclass(frozen=True)
class TypedTable:
    """A table that has been read. Any number of estimators can take it as X, and none reads it again."""

    encoding: Encoding
    rows: Rows
    given: Any  # for an estimator with another encoding
    hints: Hints

    def subset(self, rows: np.ndarray) -> "TypedTable":
        """The rows at these positions, of a table that was given as a pandas frame or an array."""
        return TypedTable(self.encoding, self.rows.subset(rows), self.given.take(rows, axis=0), self.hints)


def type_table(
    X: Any, like: Encoding | None = None, hints: Hints = NO_HINTS, n_jobs: int | None = -1
) -> TypedTable:
    """Read a table to be fitted, or one to be scored by a model whose encoding is `like`."""
    if like is not None:
        return TypedTable(like, like.read(X, "the model", hints, n_jobs), X, hints)
    return TypedTable(*learn_encoding(X, n_jobs, hints=hints), X, hints)


def learn_encoding(
    X: Any, n_jobs: int | None, n_population: int | None = None, hints: Hints = NO_HINTS
) -> tuple[Encoding, Rows]:
    """Read a training table, and check every value of it. It may be a sample of `n_population` rows."""
    if isinstance(X, TypedTable):
        return X.encoding, X.rows
    source = split_table(X)
    if source.n_columns > MOST_COLUMNS:
        raise ValueError(
            f"X has {source.n_columns:,} columns, and the limit is {MOST_COLUMNS:,}. Is it transposed?"
        )
    names = source.names or [f"x{place}" for place in range(source.n_columns)]
    columns = _learn_columns(source, unique_names(names), hints, n_jobs)
    used, rows = _keep(columns, source)
    bounds = measure(rows, [columns[place].feature for place in used], n_jobs)
    if source.names and (serials := _find_serials(rows, columns, used, bounds, n_population or len(rows))):
        for j, reason in serials.items():
            columns[used[j]] = columns[used[j]]._replace(left_out=reason)
        bounds = np.delete(bounds, list(serials), axis=1)
        used, rows = _keep(columns, source)

    kept = [columns[place] for place in used]
    features = [column.feature for column in kept]
    n_gaps = bounds[GAPS].astype(np.int64)
    if source.names:  # an array holds nothing but numbers
        features = _with_stand_ins(features, bounds[LOW], bounds[HIGH])
        _mark_odd_cells(kept, features)
        n_gaps -= [len(column.odd_rows) for column in kept]
        if message := _describe_columns(columns):
            warnings.warn(message, ColumnWarning, stacklevel=3)
    complete, fill = _choose_fill(rows, features, bounds[LOW], bounds[HIGH], n_gaps)
    encoding = Encoding(
        names=names,
        named=source.names is not None,
        left_out={column.feature.name: column.left_out for column in columns if column.left_out},
        used=np.array(used, np.int64),
        features=features,
        numeric=_all_numeric(features, len(names)),
        n_rows=len(rows),
        low=bounds[LOW],
        high=bounds[HIGH],
        n_gaps=n_gaps,
        complete=complete,
        fill=fill,
    )
    return encoding, rows


def unique_names(names: list[str]) -> list[str]:
    """A name that is taken gets its column's number."""
    if len(set(names)) == len(names):
        return names
    unique: dict[str, None] = {}
    for number, name in enumerate(names, 1):
        while name in unique:
            name += f" ({number})"
        unique[name] = None
    return list(unique)


def _learn_columns(source: Source, names: list[str], hints: Hints, n_jobs: int | None) -> list[Column]:
    if isinstance(source.values, list):
        return learn_columns(names, source.values, hints, n_jobs)
    kind = "boolean" if source.values.dtype == bool else "number"
    return [Column(Feature(name, kind), None) for name in names]


def _keep(columns: list[Column], source: Source) -> tuple[list[int], Rows]:
    """The positions of the columns that are not left out, and their rows."""
    used = [place for place, column in enumerate(columns) if not column.left_out]
    if not used:
        raise ValueError(f"No column describes the rows. {_describe_columns(columns)}")
    kept = [columns[place] for place in used]
    if isinstance(source.values, list):
        return used, _as_rows(kept, _choose(source, used), source.index)
    values = source.values if len(used) == len(columns) else _choose(source, used)
    return used, Rows(values, [column.feature.name for column in kept], source.index)


def _choose(source: Source, places: Iterable[int]) -> list[Any]:
    columns = source.values if isinstance(source.values, list) else source.values.T
    return [columns[place] for place in places]


def _as_rows(columns: list[Column], given: list[Any], index: pd.Index | None) -> Rows:
    return Rows([each.values for each in columns], [each.feature.name for each in columns], index, given)


def _find_serials(
    rows: Rows, columns: list[Column], used: list[int], bounds: np.ndarray, n_rows: int
) -> dict[int, str]:
    """The features that number the rows, each with the reason to think so."""
    counts_rows = could_count_rows(bounds[LOW], bounds[HIGH], n_rows).tolist()
    reasons = {}
    for j, place in enumerate(used):
        feature = columns[place].feature
        is_suspect = feature.kind == "number" and (counts_rows[j] or has_suspicious_name(feature.name))
        if is_suspect and (reason := why_not_numbers(feature.name, rows.column(j), counts_rows[j])):
            reasons[j] = reason
    return reasons if len(reasons) < len(used) else {}  # with nothing else to go by, they are the data


def _beyond(low: np.ndarray, high: np.ndarray, n_ranges: float) -> np.ndarray:
    """A value so many ranges above the highest."""
    return np.minimum(high + n_ranges * np.where(low < high, high - low, np.abs(high) + 1), LARGEST_VALUE)


def _with_stand_ins(features: list[Feature], low: np.ndarray, high: np.ndarray) -> list[Feature]:
    stand_ins = _beyond(low, high, np.pi).tolist()  # no round number, which a real value could equal
    return [
        feature if feature.kind == "category" else feature._replace(odd=odd)
        for feature, odd in zip(features, stand_ins, strict=True)
    ]


def _refuse_odd_cells(columns: list[Column], given: list[Any]) -> None:
    for column, cells in zip(columns, given, strict=True):
        for row in column.odd_rows:
            raise ValueError(f"The model was fitted on an array, and {cells[row]!r} is not a number.")


def _mark_odd_cells(columns: list[Column], features: list[Feature]) -> None:
    for column, feature in zip(columns, features, strict=True):
        if len(column.odd_rows):
            column.values[column.odd_rows] = feature.odd


def _all_numeric(features: list[Feature], n_columns: int) -> bool:
    return len(features) == n_columns and all(each.kind in ("number", "boolean") for each in features)


def _choose_fill(
    rows: Rows, features: list[Feature], low: np.ndarray, high: np.ndarray, n_gaps: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Which features are complete but for a rare gap, and what stands in for each feature's gaps."""
    complete = n_gaps <= max(1, RARE_GAPS * len(rows))
    far = _beyond(low, high, 1)
    if not n_gaps.any():
        return complete, far
    sample = rows.for_trees(features).take(some_rows(len(rows)))
    gaps = np.isnan(sample)
    # In a wide table, gaps that are rare in every column can still touch a good part of the rows.
    if gaps[:, complete].any(axis=1).sum() > max(1, RARE_GAP_ROWS * len(sample)):
        complete = n_gaps == 0
    complete &= n_gaps < len(rows)
    return complete, np.where(complete, far, np.fmax(quantiles(sample, 0.5)[0], low))


def _describe_columns(columns: list[Column]) -> str:
    notes = []
    for column in columns:
        if column.left_out:
            notes.append(f"Column {column.feature.name!r} is left out ({column.left_out}).")
        elif column.feature.remark:
            notes.append(f"Column {column.feature.name!r}: {column.feature.remark}.")
    return " ".join(notes)


def _describe_mismatch(expected: list[str], given: list[str]) -> str:
    missing = [name for name in expected if name not in given]
    unknown = [name for name in given if name not in expected]
    if missing or unknown:
        return f"The columns differ from those seen in fit. Missing: {missing}. Not seen in fit: {unknown}."
    moved = [name for name, place in zip(given, expected, strict=False) if name != place]
    return f"The columns {moved} are not in the order seen in fit. Pass X[model.feature_names_in_]."
