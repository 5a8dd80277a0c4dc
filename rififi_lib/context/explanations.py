"""What `ContextualDetector.explain` gives: diagnoses as tables, sentences and plots."""

from collections.abc import Hashable
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from ..tables.rows import Rows
from .blame import KINDS, Diagnosis, Explainer
from .reason_wording import sentence


class Explanations:
    """What `ContextualDetector.explain` found. All tables keep the index of the explained rows.

    It is a value: it can be pickled, and a later fit of the model or edit of the table leaves it as it is.

    Attributes
    ----------
    summary : DataFrame of shape (n_rows, 4)
        `score`; the nearest `cluster`; the `kind`, which is "regular", "local" (like its cluster but for a
        few columns) or "global" (like no cluster); and the `reason`, empty for a regular row.
    weights : DataFrame of shape (n_rows, n_features)
        Larger is more to blame. The columns that a reason blames come first.
    ranges : DataFrame
        A row for each blamed value: its `column`, its `value`, and the usual `low` and `high`.
    """

    def __init__(self, rows: Rows, explainer: Explainer, n_jobs: int | None) -> None:
        self._rows = rows.subset(np.arange(len(rows)))  # a copy, which no edit of the table can reach
        self._explainer = explainer
        self._view = explainer.scorer.view
        scores = np.empty(len(rows))
        clusters = np.empty(len(rows), np.int64)
        kinds = np.empty(len(rows), np.int64)
        reasons = np.full(len(rows), "", object)
        weights = np.empty((len(rows), len(rows.names)))

        def explain(start: int, stop: int) -> tuple[np.ndarray, ...]:
            found = explainer.diagnose(self._rows.checked(start, stop))
            scores[start:stop] = found.score
            clusters[start:stop] = found.cluster
            kinds[start:stop] = found.kind
            for place in np.flatnonzero(found.kind).tolist():
                reasons[start + place] = self._reason(found.row(place), start + place)
            weights[start:stop] = self._view.calendar.by_feature(found.weights)
            cells = np.nonzero(found.blamed)
            return start + cells[0], cells[1], found.values[cells], found.low[cells], found.high[cells]

        self._blamed = [np.concatenate(each) for each in zip(*rows.map(explain, n_jobs), strict=True)]
        kind = pd.array(KINDS, "str").take(kinds)
        summary = {"score": scores, "cluster": clusters, "kind": kind, "reason": reasons}
        self.summary = pd.DataFrame(summary, self._rows.index)
        self.weights = pd.DataFrame(weights, self._rows.index, rows.names, copy=False)
        self._index = self.summary.index.copy()  # the user may sort or filter `summary`

    @cached_property
    def ranges(self) -> pd.DataFrame:
        table = []
        for row, j, *values in zip(*(each.tolist() for each in self._blamed), strict=True):
            value, low, high = map(self._view.features[j].value, values)
            name = self._rows.names[self._view.sources[j]]
            table.append((name, self._cell(row, j) if value is None else value, low, high))
        return pd.DataFrame(table, self._index[self._blamed[0]], ["column", "value", "low", "high"])

    def plot(self, row: Hashable, ax: Any = None) -> Any:
        """Draw a row against its usual ranges, and return the Axes. `row` is a label of `summary`'s index."""
        from ..plots.explanation import plot_row  # here, because matplotlib is slow to load

        places = self._index.get_indexer_for([row])
        if len(places) != 1 or places[0] < 0:
            raise KeyError(
                f"{row!r} must label exactly one explained row. The first is {self._index[0]!r}. "
                "If labels repeat, explain X.reset_index(drop=True)."
            )
        [place] = places
        found = self._explainer.diagnose(self._rows.block(place, place + 1))
        return plot_row(found.row(0), self._view.features, partial(self._cell, place), row, ax)

    def _cell(self, row: int, feature: int) -> Any:
        return self._rows.cell(row, self._view.sources[feature])

    def _reason(self, found: Diagnosis, row: int) -> str:
        description = self._explainer.descriptions[found.cluster]
        return sentence(found, self._view.features, description, partial(self._cell, row))
