"""How a detector sees dates and times.

Time passes, so a date that is merely later than those of the training table is no anomaly: it is moved back
among them. A date many years on stays where it is. So does a stray one of the training table itself, but only
in its own row, because a later table may really reach that day.
A day begins at its quietest hour, so that 23:50 and 00:10 are neighbours.
"""

from typing import NamedTuple
from zlib import crc32

import numpy as np
import pandas as pd

from ..distances.scaling import quantiles
from .encoding import Encoding
from .rows import Rows
from .unknown_codes import UnknownCodes

HOUR = 3600.0
DAY = 24 * HOUR
SHORTEST_FUTURE = 5 * 365.25 * DAY  # for so long, at least, a later date is merely later
TAIL = 0.05  # of a column's values at either end may be errors


class Calendar(NamedTuple):
    """A table's columns of dates and of times. All values are seconds."""

    dates: np.ndarray  # (n_dates,) places among the features
    first: np.ndarray  # (n_dates,) most training rows lie from `first` to `last`
    last: np.ndarray
    latest: np.ndarray  # (n_dates,) after which a date is later than those of the training table
    strays: list[np.ndarray]  # for each of `dates`, the training table's own values after `latest`
    times: np.ndarray  # (n_times,) places of the columns that hold only times of day, around midnight
    stamps: np.ndarray  # (n_stamps,) places of the dates that come with a time of day
    zones: list[str]  # (n_stamps,)
    day_starts: np.ndarray  # (n_times + n_stamps,) after midnight
    stray_rows: np.ndarray | None = None  # checksums of the rows in which `strays` stay; None for any row

    def view(self, block: np.ndarray) -> np.ndarray:
        """Rows of features as a detector sees them, with a further column for each of `stamps`: its time."""
        if not len(self.dates) and not len(self.times):
            return block
        seen = block.copy()
        seen[:, self.dates] = self._moved_back(block)
        seen[:, self.times] = _from_day_start(block[:, self.times], self.day_starts[: len(self.times)])
        clocks = _times_of_day(block[:, self.stamps], self.zones)
        return np.hstack([seen, _from_day_start(clocks, self.day_starts[len(self.times) :])])

    def by_feature(self, of_view: np.ndarray) -> np.ndarray:
        """From the columns of `view` back to features, in place. A timestamp has the larger of its two."""
        own, of_times = np.hsplit(of_view, [of_view.shape[1] - len(self.stamps)])
        own[:, self.stamps] = np.maximum(own[:, self.stamps], of_times)
        return own

    def _are_strays(self, block: np.ndarray) -> np.ndarray:
        is_stray = np.zeros((len(block), len(self.dates)), bool)
        for column, strays in enumerate(self.strays):
            is_stray[:, column] = np.isin(block[:, self.dates[column]], strays)
        if self.stray_rows is not None:
            doubtful = is_stray.any(axis=1)
            is_stray[doubtful] &= np.isin(_checksums(block[doubtful]), self.stray_rows)[:, None]
        return is_stray

    def _moved_back(self, block: np.ndarray) -> np.ndarray:
        """A row's dates move together, so that the time between them is kept."""
        dates = block[:, self.dates]
        span = self.last - self.first
        is_plausible = dates <= self.latest + np.maximum(SHORTEST_FUTURE, span / 2)
        is_plausible &= ~self._are_strays(block)
        # Later rows are spread over the second half of the span. Heaped at its end, they would stand out.
        beyond = dates - self.last
        needed = beyond + np.mod(-beyond, np.maximum(span / 2, 1))
        shift = np.max(needed, axis=1, where=is_plausible & (dates > self.latest), initial=0, keepdims=True)
        moved = np.maximum(dates - shift, np.minimum(dates, self.first - span * TAIL))
        return np.where(is_plausible, np.where(span > 0, moved, np.minimum(dates, self.last)), dates)


def learn_calendar(
    rows: Rows, sample: np.ndarray, encoding: Encoding, codes: UnknownCodes | None = None
) -> Calendar:
    """From a table and a sample of its rows. `view` will get rows with gaps for odd cells and for `codes`."""

    def known(block: np.ndarray) -> np.ndarray:
        block = encoding.hide_odd_cells(block)
        return codes.hide(block) if codes else block

    sample = known(sample)
    kinds = np.array([feature.kind for feature in encoding.features])
    dates = np.flatnonzero(kinds == "datetime")
    first, last = np.nan_to_num(quantiles(sample[:, dates], TAIL, 1 - TAIL))
    latest = np.clip(encoding.high[dates], last, last + (last - first) / 4)
    is_late = np.zeros(len(rows), bool)
    for place, end in zip(dates.tolist(), latest, strict=True):
        is_late |= rows.column(place) > end
    late = known(rows.take(np.flatnonzero(is_late)))
    late = late[(late[:, dates] > latest).any(axis=1)]  # some were only codes for unknown

    zones = np.array([encoding.features[place].zone for place in dates], str)
    clocks = _times_of_day(sample[:, dates], zones.tolist())
    # Within a day or two, the time of day is only the date over again.
    has_clock = (_width(clocks) > HOUR) & (last - first > 2 * DAY)

    durations = np.flatnonzero(kinds == "duration")
    lengths = sample[:, durations]
    starts = _quietest_hours(lengths)
    # Nothing else tells a time of day from a length of time.
    wraps = _width(_from_day_start(lengths, starts)) < _width(lengths) * 2 / 3
    return Calendar(
        dates=dates,
        first=first,
        last=last,
        latest=latest,
        strays=[_values_after(late[:, place], end) for place, end in zip(dates, latest, strict=True)],
        times=durations[wraps],
        stamps=dates[has_clock],
        zones=zones[has_clock].tolist(),
        day_starts=np.append(starts[wraps], _quietest_hours(clocks[:, has_clock])),
        stray_rows=np.unique(_checksums(late)),
    )


def _values_after(dates: np.ndarray, end: float) -> np.ndarray:
    return np.unique(dates[dates > end])


def _checksums(block: np.ndarray) -> np.ndarray:
    """A number for each row, by which it is known again without being kept."""
    canonical = np.nan_to_num(block, nan=np.inf).astype("<f8", order="C")  # NaN has many spellings
    return np.array([crc32(row) for row in canonical], np.int64)


def _width(values: np.ndarray) -> np.ndarray:
    return np.ptp(quantiles(values, TAIL, 1 - TAIL), axis=0)


def _times_of_day(moments: np.ndarray, zones: list[str]) -> np.ndarray:
    """What the local clock showed, summer time included."""
    local = moments.copy()
    for column, zone in enumerate(zones):
        if zone:
            utc = pd.to_datetime(moments[:, column].round(), unit="s", utc=True, errors="coerce")
            ahead = utc.tz_convert(zone).tz_localize(None) - utc.tz_localize(None)
            local[:, column] += ahead.total_seconds()
    return local % DAY


def _quietest_hours(times: np.ndarray) -> np.ndarray:
    """For each column, the full hour with the least going on for some hours around it."""
    hours = np.arange(24)
    nearness = np.exp(4 * np.cos((hours[:, None] - hours) * 2 * np.pi / 24))
    counts = [np.histogram(column, 24, (0, DAY))[0] for column in times.T]
    return HOUR * (np.reshape(counts, (-1, 24)) @ nearness).argmin(axis=1)


def _from_day_start(times: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Times before the start of the day count as the end of the day before: 00:10 becomes 24:10."""
    return times + DAY * ((times >= 0) & (times < starts))
