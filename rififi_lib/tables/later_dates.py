"""For the detectors that take features as they are: new rows' later dates are moved back among the fitted."""

from dataclasses import replace

import numpy as np

from .calendar import Calendar, learn_calendar
from .cells import some_rows
from .encoding import Encoding
from .rows import Rows


def learn_dates(rows: Rows, encoding: Encoding) -> Calendar | None:
    """The table's calendar, or None if it has no dates."""
    if rows.cells is None or all(feature.kind != "datetime" for feature in encoding.features):
        return None
    return learn_calendar(rows, rows.take(some_rows(len(rows))), encoding)


def move_back(rows: Rows, calendar: Calendar, encoding: Encoding) -> Rows:
    def move(start: int, stop: int) -> np.ndarray:
        block = rows.checked(start, stop)
        moved = calendar.view(encoding.hide_odd_cells(block))[:, calendar.dates]
        return np.where(np.isnan(moved), block[:, calendar.dates], moved)

    limits = zip(calendar.dates, calendar.latest, strict=True)
    if not any((rows.column(j) > latest).any() for j, latest in limits):
        return rows
    columns = rows.columns()
    for j, dates in zip(calendar.dates, np.concatenate(rows.map(move, None)).T, strict=True):
        columns[j] = dates
    return replace(rows, values=columns)
