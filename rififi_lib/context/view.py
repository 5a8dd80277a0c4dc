"""What `ContextualDetector` sees of a row: its values, with a gap for each that says nothing about it."""

from typing import Any

import numpy as np

from ..tables.calendar import DAY, Calendar
from ..tables.encoding import Encoding
from ..tables.features import Feature
from ..tables.unknown_codes import UnknownCodes


class TimeOfDay(Feature):
    """A time that may run past midnight, and is shown as a clock would show it."""

    def value(self, x: float) -> Any:
        return super().value(x if x == self.odd else x % DAY)


class View:
    """The features, followed by a further one for the time of day of each timestamp."""

    def __init__(self, encoding: Encoding, unknown_codes: UnknownCodes, calendar: Calendar) -> None:
        self.unknown_codes = unknown_codes
        self.calendar = calendar
        self.features = list(encoding.features)
        for place in calendar.times:
            self.features[place] = TimeOfDay(*self.features[place])
        for place in calendar.stamps:
            self.features.append(TimeOfDay(f"the time of {self.features[place].name}", "duration"))
        self.sources = np.append(np.arange(len(encoding.features)), calendar.stamps)
        self.encoding = encoding

    def see(self, block: np.ndarray) -> np.ndarray:
        """Rows with gaps for their odd cells, their codes for unknown, and dates that are merely later."""
        known = self.unknown_codes.hide(self.encoding.hide_odd_cells(block))
        seen = self.calendar.view(known)
        for place in self.calendar.dates:
            # A trend says nothing of the days after it, so no earlier date can stand in for a later one.
            seen[seen[:, place] != known[:, place], place] = np.nan
        return seen

    def show(self, block: np.ndarray, seen: np.ndarray) -> np.ndarray:
        """`seen`, with the values that were hidden put back."""
        n_columns = block.shape[1]
        shown = seen.copy()
        np.copyto(shown[:, :n_columns], block, where=np.isnan(seen[:, :n_columns]))
        return shown
