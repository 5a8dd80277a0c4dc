"""Users' rows as the model takes them: unknowns are gaps, and later dates lie among the fitted ones."""

from typing import NamedTuple

import numpy as np

from ..tables.calendar import Calendar
from ..tables.encoding import Encoding
from ..tables.features import Feature
from ..tables.rows import Rows
from ..tables.unknown_codes import UnknownCodes
from .model import Model
from .spelling import likely_spelling
from .views import PLAIN


class Reader(NamedTuple):
    """The model's columns are the features, and then the time of day of each that is a timestamp."""

    encoding: Encoding
    unknown_codes: UnknownCodes
    calendar: Calendar
    model: Model | None = None  # until it is fitted

    @property
    def sources(self) -> np.ndarray:
        """The feature that each of the model's columns comes from."""
        return np.append(np.arange(len(self.encoding.features)), self.calendar.stamps)

    @property
    def columns(self) -> list[Feature]:
        features = self.encoding.features
        times = [Feature(f"the time of {features[place].name}", "duration") for place in self.calendar.stamps]
        return features + times

    def values(self, block: np.ndarray) -> np.ndarray:
        """From a block without odd cells, of shape (n_rows, n_features), to shape (n_columns, n_rows)."""
        known = self.unknown_codes.hide(block)
        values = self.calendar.view(known).T.copy()
        dates = self.calendar.dates
        is_moved = values[dates] < known.T[dates]
        if self.model and (later := np.flatnonzero(is_moved.any(axis=0))).size:
            values[np.ix_(dates, later)] += _realignment(
                self.model, values[:, later], dates, is_moved[:, later]
            )
        return values

    def by_feature(self, scores: np.ndarray) -> np.ndarray:
        """From the model's columns back to shape (n_rows, n_features). A timestamp has its worse score."""
        merged, of_times = np.split(scores, [len(self.encoding.features)])
        merged[self.calendar.stamps] = np.maximum(merged[self.calendar.stamps], of_times)
        return merged.T


def _realignment(model: Model, values: np.ndarray, dates: np.ndarray, is_moved: np.ndarray) -> np.ndarray:
    """What takes a later row's dates, together, to where its other values put them.

    Moved back blindly, a date would contradict a column such as the day of the month.
    """
    undated = values.copy()
    undated[dates] = np.nan
    implied = model.views.restore(model.judge(undated).predictions)[PLAIN]
    offsets = implied[model.is_number.cumsum()[dates] - 1] - values[dates]
    return offsets.mean(axis=0, where=is_moved) * is_moved


def read_block(encoding: Encoding, rows: Rows, start: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
    """Some rows with gaps for cells that do not fit their column, and where those are.

    An unseen category that is a known one misspelt gets the code after that of other unseen ones.
    """
    given = rows.checked(start, stop)
    block = encoding.hide_odd_cells(given)
    is_odd = np.zeros_like(given, bool) if block is given else np.isnan(block) != np.isnan(given)
    for place, feature in enumerate(encoding.features):
        if (
            feature.kind == "category"
            and (unseen := np.flatnonzero(block[:, place] == len(feature.categories))).size
        ):
            names = [str(rows.cell(start + row, place)) for row in unseen.tolist()]
            is_misspelt = {name: likely_spelling(name, feature) >= 0 for name in set(names)}
            block = block.copy(order="K") if block is given else block
            block[unseen, place] += [is_misspelt[name] for name in names]
    return block, is_odd
