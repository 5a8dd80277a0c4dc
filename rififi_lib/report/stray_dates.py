"""Mistyped years. A checker takes them for merely later dates, but a report sees where its file ends."""

import copy

import numpy as np
import pandas as pd

from ..tables.encoding import TypedTable
from ..values.checker import ValueChecker

LONGEST_PAUSE = 0.5  # of the span of a column's dates


def own_suspects(checker: ValueChecker, X: TypedTable) -> pd.DataFrame:
    """The suspects of the very table that the checker was fitted on."""
    suspects = checker.suspects(X)
    calendar = checker.calendar_
    if not np.any(X.encoding.high[calendar.dates] > calendar.latest):
        return suspects
    literal = copy.copy(checker)
    literal.calendar_ = calendar._replace(latest=np.full_like(calendar.latest, np.inf))
    found = literal.suspects(X)
    # The late end of a long tail is only suspect if it also is when moved back.
    return found[found["row"].isin(suspects["row"]) | found["row"].isin(_stray_rows(checker, X))]


def _stray_rows(checker: ValueChecker, X: TypedTable) -> np.ndarray:
    """The rows with a date that follows all the others after a long pause."""
    calendar = checker.calendar_
    is_stray = np.zeros(len(X.rows), bool)
    for place, first, last in zip(calendar.dates, calendar.first, calendar.last, strict=True):
        dates = X.rows.column(place)
        is_known = ~np.isin(dates, checker.unknown_codes_.values[checker.unknown_codes_.columns == place])
        tail = np.unique(dates[(dates > last) & is_known])
        resumed = tail[np.diff(tail, prepend=last) > LONGEST_PAUSE * (last - first)]
        is_stray |= is_known & (dates >= resumed.min(initial=np.inf))
    return np.flatnonzero(is_stray)
