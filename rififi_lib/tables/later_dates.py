"""For the detectors that take features as they are: new rows' later dates are moved back among the fitted."""

from dataclasses import replace

import numpy as np

from .calendar import SHORTEST_FUTURE, Calendar, learn_calendar
from .cells import some_rows
from .encoding import Encoding
from .rows import Rows


def learn_dates(rows: Rows, encoding: Encoding) -> Calendar | None:
    """A calendar that moves none of these rows, so that a stray date among them is still found."""
    if rows.cells is None or all(feature.kind != "datetime" for feature in encoding.features):
        return None
    sample = rows.take(some_rows(len(rows)))
    sample[sample == encoding.odd_values()] = np.nan
    calendar = learn_calendar(sample, encoding)
    reach = calendar.latest + SHORTEST_FUTURE
    latest = calendar.latest.copy()
    for place, j in enumerate(calendar.dates):
        dates = rows.column(j)
        is_near = (dates <= reach[place]) & (dates != encoding.features[j].odd)
        latest[place] = dates.max(where=is_near, initial=latest[place])
    return calendar._replace(latest=latest)


def move_back(rows: Rows, calendar: Calendar, encoding: Encoding) -> Rows:
    odd_values = encoding.odd_values()

    def move(start: int, stop: int) -> np.ndarray:
        block = rows.checked(start, stop)
        is_odd = block == odd_values
        moved = calendar.view(np.where(is_odd, np.nan, block))[:, : block.shape[1]]
        return np.where(is_odd, block, moved)[:, calendar.dates]

    limits = zip(calendar.dates, calendar.latest, strict=True)
    if not any((rows.column(j) > latest).any() for j, latest in limits):
        return rows
    columns = rows.columns()
    for j, dates in zip(calendar.dates, np.concatenate(rows.map(move, None)).T, strict=True):
        columns[j] = dates
    return replace(rows, values=columns)
