"""Dates, times of day and durations, as seconds."""

import re
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .text import SPACES, all_distinct, each_once, matches

WEEKDAY = r"(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? "
MONTH = r"[A-Za-z]{3,9}\.?"
ORDINAL = r"\d\d?(?:st|nd|rd|th)?"
YEAR_FIRST = rf"\d{{4}}[-/.](?:\d\d?|{MONTH})[-/.]\d\d?"
DAY = (  # 2024/1/31, 31/1/24, 31 Jan 2024 or Jan 31, 2024
    rf"(?:{WEEKDAY})?(?:{YEAR_FIRST}"
    rf"|(?:\d\d?[-/.] ?\d\d?[-/.] ?|{ORDINAL}\.?[-/ ]?{MONTH},?[-/ ]?)(?:\d{{4}}|\d\d)"
    rf"|{MONTH} {ORDINAL},? \d{{4}})"
)
SHORT_DATE = r"\d\d[-/.](0[1-9]|1[012])[-/.](0[1-9]|[12]\d|3[01])(\D.*)?"  # either end can be the year
BEFORE_CLOCK = rf"(?:,?[{SPACES}]+|T)"
CLOCK = re.compile(
    r"(?:(?P<days>-?\d+) days?,? \+?|(?P<minus>-))?"
    r"(?P<hours>\d+):(?P<minutes>[0-5]\d)(?::(?P<seconds>[0-5]\d(?:[.,]\d+)?))?(?:\s?(?P<half>[AaPp])\.?[Mm]\.?)?"
)
ZONE = re.compile(r"\s?(?:Z|UTC|GMT)?(?:(?P<sign>[-+])(?P<hours>\d\d):?(?P<minutes>\d\d)?)?$")


def seconds(values: Any) -> np.ndarray:
    """Dates as seconds since 1970 in UTC, or durations as seconds."""
    times = pd.DatetimeIndex(values) if values.dtype.kind == "M" else pd.TimedeltaIndex(values)
    ticks = np.timedelta64(1, "s") / np.timedelta64(1, times.unit)
    return np.where(times.isna(), np.nan, times.asi8 / ticks)


def zone_of(values: Any) -> str:
    """The name of the dates' time zone, or else its offset, or "" if they have none."""
    moments = pd.DatetimeIndex(values).dropna()
    if moments.tz is None or moments.empty:
        return ""
    # Only the standard library's zones and those of pytz tell their name.
    name = getattr(moments.tz, "key", None) or getattr(moments.tz, "zone", None)
    return name or re.sub(r"(...)(..).*", r"\1:\2", moments[0].strftime("%z"))


def read_durations(text: pa.Array) -> np.ndarray:
    """Times of day count from midnight. NaN for a cell that is neither."""
    return each_once(_read_clock, text)


def _read_clock(cell: str) -> float:
    clock = CLOCK.fullmatch(cell)
    if not clock:
        return np.nan
    hours = float(clock["hours"])
    if clock["half"]:
        hours = hours % 12 + 12 * (clock["half"] in "Pp")
    hours += 24 * float(clock["days"] or 0)
    total = 3600 * hours + 60 * int(clock["minutes"]) + float((clock["seconds"] or "0").replace(",", "."))
    return -total if clock["minus"] else total


def read_dates(text: pa.Array, convention: str) -> np.ndarray:
    """NaN for a cell that is no date. `convention` settles what 01/02/2024 means."""
    return all_distinct(partial(_read_distinct_dates, convention=convention), text)


def _read_distinct_dates(text: pa.Array, convention: str) -> np.ndarray:
    moments = np.full(len(text), np.nan)
    is_iso = matches(text, r"\d{4}-\d\d-\d\d.*")
    moments[is_iso] = _parse(text.filter(is_iso), format="ISO8601")
    # Other spellings are slow to read, but a table holds few different days, and few times of day.
    others = np.isnan(moments) & matches(text, rf"{DAY}({BEFORE_CLOCK}\d\d?:.*)?")
    if others.any():
        days = pc.replace_substring_regex(text.filter(others), rf"{BEFORE_CLOCK}\d\d?:.*", "")
        clocks = pc.replace_substring_regex(text.filter(others), f"^{DAY}{BEFORE_CLOCK}?", "")
        midnights = all_distinct(partial(_read_days, convention=convention), days)
        moments[others] = midnights + each_once(_read_zoned_clock, clocks)
    return moments


def _read_days(days: pa.Array, convention: str) -> np.ndarray:
    turned = (convention == "day first") & ~matches(days, f"({WEEKDAY})?{YEAR_FIRST}")
    midnights = np.empty(len(days))
    midnights[turned] = _parse(days.filter(turned), format="mixed", dayfirst=True)
    midnights[~turned] = _parse(days.filter(~turned), format="mixed", yearfirst=convention == "year first")
    return midnights


def _read_zoned_clock(cell: str) -> float:
    zone: Any = ZONE.search(cell)  # it always matches, if only the end of the cell
    offset = 3600 * int(zone["hours"] or 0) + 60 * int(zone["minutes"] or 0)
    return _read_clock(cell[: zone.start()] or "0:00") + (offset if zone["sign"] == "-" else -offset)


def _parse(text: pa.Array, **how: Any) -> np.ndarray:
    return seconds(pd.to_datetime(text.to_pandas(), errors="coerce", utc=True, **how).array)
