"""One column as one float64 feature, and back."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

NOTHING = np.empty(0)
NOUNS = {"number": "a number", "boolean": "true or false", "datetime": "a date", "duration": "a time"}
# The years 1 to 9999, which Python can write, in seconds since 1970.
FIRST_SECOND = -62_135_596_800
LAST_SECOND = 253_402_300_799
DAY_SECONDS = 86_400


class Feature(NamedTuple):
    """A used column, and how it is read. A gap is NaN.

    Booleans are 0 and 1, and dates and durations are seconds. A category's code is its place in `categories`,
    and any unseen category has the code after the last.
    """

    name: str
    kind: str = "number"  # or "boolean", "datetime", "duration", "category"
    categories: tuple[str, ...] = ()  # the commonest first
    shares: np.ndarray = NOTHING  # (n_categories,) of the training rows
    positions: np.ndarray = NOTHING  # (n_categories + 1,) what a tree sees for each code
    convention: str = ""  # for text: "decimal comma", "day first", ...
    zone: str = ""  # of dates
    remark: str = ""  # what the user should know about how it was read
    unit: str | None = None  # written with the numbers; None if they did not come as text
    odd: float = np.nan  # stands in for a cell that does not fit the column, far from those that do
    last_year: int = 0  # that a year of two digits can mean; with 0, it means the nearest

    def value(self, x: float) -> Any:
        """A feature value in the user's terms. A gap, an odd cell and an unseen category are None."""
        if np.isnan(x) or x == self.odd:
            return None
        if self.kind == "category":
            return self.categories[int(x)] if x < len(self.categories) else None
        if self.kind == "datetime":
            return self._moment(x)
        if self.kind == "duration":
            return pd.Timedelta(round(x * 1e6), unit="us")
        return bool(x >= 0.5) if self.kind == "boolean" else float(x)

    def format(self, x: float, digits: int = 4) -> str:
        """A feature value as text for a sentence or an axis. A number keeps every digit before its point."""
        value = self.value(x)
        if x == self.odd:
            return f"not {NOUNS[self.kind]}" + (f" in {self.unit}" if self.unit else "")
        if value is None:
            return "missing" if np.isnan(x) else "an unseen category"
        if self.kind == "datetime":
            return value.strftime("%Y-%m-%d %H:%M:%S").removesuffix(":00").removesuffix(" 00:00")
        if self.kind == "duration":
            return str(value.round("s") if abs(x) >= 60 else value).removeprefix("0 days ")
        if self.kind == "number":
            return f"{x:.0f}" if 10 ** (digits - 1) <= abs(x) < 1e15 else f"{x:.{digits}g}"
        return str(value)

    def _moment(self, x: float) -> pd.Timestamp:
        margin = DAY_SECONDS if self.zone else 0  # local time must stay within those years too
        x = min(max(x, FIRST_SECOND + margin), LAST_SECOND - margin)
        moment = pd.Timestamp(round(x * 1e3), unit="ms")
        return moment.tz_localize("UTC").tz_convert(self.zone) if self.zone else moment
