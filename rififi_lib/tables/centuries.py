"""Years of two digits. A column's dates lie together, so that birthdays in 40 and 03 are in 1940 and 2003."""

import datetime as dt

import numpy as np
import pyarrow as pa

from .features import DAY_SECONDS
from .text import matches

CENTURY = 36_525 * DAY_SECONDS  # with its 25 leap days, as from 1900 to 2099
YEARS_AHEAD = 25  # a column's middle date is at most so far in the future


def find_last_year(text: pa.Array, dates: np.ndarray) -> int:
    """The end of the hundred years that hold the `dates` read from `text`; 0 if no year has two digits."""
    if not _has_short_year(text, dates).any():
        return 0
    years = _years(dates[~np.isnan(dates)])
    used = np.unique(years % 100)
    pauses = np.diff(used, append=used[0] + 100)
    digits = (used + pauses // 2)[pauses.argmax()]  # in the middle of the longest pause
    after_the_middle = np.median((digits - years) % 100)
    latest = dt.date.today().year + YEARS_AHEAD + int(after_the_middle)
    return int(latest - (latest - digits) % 100)


def in_century(text: pa.Array, dates: np.ndarray, last_year: int) -> np.ndarray:
    """The `dates`, with each year of two digits among the hundred that end in `last_year`."""
    is_short = _has_short_year(text, dates)
    moved = dates.copy()
    moved[is_short] += CENTURY * ((last_year - _years(dates[is_short])) // 100)
    return moved


def _has_short_year(text: pa.Array, dates: np.ndarray) -> np.ndarray:
    has_long_year = matches(text, r"[^:]*\d{4}.*")  # after a colon, four digits are a fraction or a zone
    return np.asarray(text.is_valid()) & ~has_long_year & ~np.isnan(dates)


def _years(dates: np.ndarray) -> np.ndarray:
    return 1970 + dates.astype("datetime64[s]").astype("datetime64[Y]").astype(np.int64)
