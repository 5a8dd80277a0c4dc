"""Users' rows as the model takes them: unknowns are gaps, and later dates lie among the fitted ones."""

from typing import NamedTuple

import numpy as np

from ..tables.calendar import Calendar
from ..tables.encoding import Encoding
from ..tables.features import Feature
from ..tables.rows import Rows
from ..tables.unknown_codes import UnknownCodes
from .labels import Label
from .model import Model
from .spelling import likely_spelling
from .views import PLAIN


class Reader(NamedTuple):
    """The model's columns are the features, each timestamp's time of day, and each label as a category."""

    encoding: Encoding
    unknown_codes: UnknownCodes
    calendar: Calendar
    labels: tuple[Label, ...]
    model: Model | None = None  # until it is fitted

    @property
    def sources(self) -> np.ndarray:
        """The feature that each of the model's columns comes from."""
        labelled = [label.place for label in self.labels]
        return np.array([*range(len(self.encoding.features)), *self.calendar.stamps, *labelled])

    @property
    def columns(self) -> list[Feature]:
        features = self.encoding.features
        times = [Feature(f"the time of {features[place].name}", "duration") for place in self.calendar.stamps]
        return features + times + [label.feature(features[label.place].name) for label in self.labels]

    def values(self, block: np.ndarray) -> np.ndarray:
        """From a block without odd cells, of shape (n_rows, n_features), to shape (n_columns, n_rows)."""
        known = self.unknown_codes.hide(block)
        values = self._with_labels(self.calendar.view(known).T.copy())
        dates = self.calendar.dates
        is_moved = values[dates] < known.T[dates]
        if self.model and (later := np.flatnonzero(is_moved.any(axis=0))).size:
            values[np.ix_(dates, later)] += _realignment(
                self.model, values[:, later], dates, is_moved[:, later]
            )
        return values

    def _with_labels(self, values: np.ndarray) -> np.ndarray:
        """Fitting takes a common value both ways, so that later a rare one has a number to fall back on."""
        all_codes = []
        for label in self.labels:
            codes = label.codes(values[label.place])
            is_rare = codes == len(label.values)
            if self.model:
                values[label.place, ~is_rare] = np.nan
            else:
                values[label.place, is_rare] = codes[is_rare] = np.nan
            all_codes.append(codes)
        return np.vstack([values, *all_codes]) if all_codes else values

    def by_feature(self, scores: np.ndarray) -> np.ndarray:
        """From the model's columns back to shape (n_rows, n_features). A label has its worse score."""
        n_others = len(scores) - len(self.labels)
        for label, as_category in zip(self.labels, scores[n_others:], strict=True):
            scores[label.place] = np.maximum(scores[label.place], as_category)
        return self.calendar.by_feature(scores[:n_others].T)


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
