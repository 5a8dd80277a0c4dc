"""The one pass over a training table: each feature's range and gaps, at about the speed of reading it."""

import numpy as np

from .._jit.lanes import greater, lesser
from .._jit.memory import plain
from .._jit.threads import inlined, kernel, map_blocks
from .cells import as_floats
from .features import Feature
from .rows import BLOCK_VALUES, Rows

LOW, HIGH, GAPS = range(3)


@inlined
def _clear(bounds: np.ndarray, place: int) -> None:
    bounds[LOW, place] = np.inf
    bounds[HIGH, place] = -np.inf
    bounds[GAPS, place] = 0


@inlined
def _widen(bounds: np.ndarray, place: int, low: float, high: float, n_gaps: float) -> None:
    bounds[LOW, place] = lesser(low, bounds[LOW, place])
    bounds[HIGH, place] = greater(high, bounds[HIGH, place])
    bounds[GAPS, place] += n_gaps


@kernel
def _scan(tables: np.ndarray, n_columns: int) -> np.ndarray:
    """The bounds of some flattened tables, side by side; shape (3, n_tables * n_columns)."""
    width = n_columns * max(1, 256 // n_columns)  # short rows go side by side, to fill the vector units
    bounds = np.empty((3, len(tables) * n_columns))
    lanes = np.empty((3, width))
    for table in range(len(tables)):
        for place in range(width):
            _clear(lanes, place)
        for first in range(0, tables.shape[1], width):
            some = tables[table, first : first + width]
            for place in range(len(some)):
                _widen(lanes, place, some[place], some[place], np.isnan(some[place]))
        for column in range(n_columns):
            at = table * n_columns + column
            _clear(bounds, at)
            for place in range(column, width, n_columns):
                _widen(bounds, at, lanes[LOW, place], lanes[HIGH, place], lanes[GAPS, place])
    return bounds


def _scan_block(block: np.ndarray, n_columns: int) -> np.ndarray:
    return _scan(plain(block).reshape(1, -1), n_columns)


def _join(parts: list[np.ndarray]) -> np.ndarray:
    low, high, gaps = np.stack(parts, axis=1)
    return np.array([low.min(axis=0), high.max(axis=0), gaps.sum(axis=0)])


def _scan_column(rows: Rows, place: int, feature: Feature) -> np.ndarray:
    if feature.kind == "category":  # its values were counted when it got its categories
        n_gaps = round(len(rows) * (1 - feature.shares.sum()))
        return np.array([[0], [feature.positions[-2]], [n_gaps]])
    starts = range(0, len(rows), BLOCK_VALUES)
    parts = [_scan_block(rows.column(place, slice(start, start + BLOCK_VALUES)), 1) for start in starts]
    return _join(parts) if parts[1:] else parts[0]


def measure(rows: Rows, features: list[Feature], n_jobs: int | None) -> np.ndarray:
    """Each feature's lowest value, highest value and number of gaps, as trees see them; (3, n_features)."""

    def scan_rows(start: int, stop: int) -> np.ndarray:
        return _scan_block(rows.block(start, stop), len(features))

    def scan_columns(start: int, stop: int) -> np.ndarray:
        if isinstance(rows.values, np.ndarray) and stop - start > 1:  # too short for a call each
            return _scan(plain(as_floats(rows.values[:, start:stop]).T), 1)
        return np.hstack([_scan_column(rows, place, features[place]) for place in range(start, stop)])

    if isinstance(rows.values, np.ndarray) and not rows.values.flags.f_contiguous:
        bounds = _join(map_blocks(scan_rows, len(rows), max(512, BLOCK_VALUES // len(features)), n_jobs))
    else:
        bounds = np.hstack(map_blocks(scan_columns, len(features), max(1, BLOCK_VALUES // len(rows)), n_jobs))
    bounds[:GAPS, bounds[GAPS] == len(rows)] = 0
    rows.refuse_infinite(bounds[:GAPS])
    return bounds
