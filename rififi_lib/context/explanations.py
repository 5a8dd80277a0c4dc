"""What `ContextualDetector.explain` gives: diagnoses as tables, sentences and plots."""

from collections.abc import Callable, Hashable
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from ..tables.rows import Rows
from .blame import KINDS, Diagnosis, Explainer
from .reason_wording import sentence


class Explanations:
    """What `ContextualDetector.explain` found. All tables keep the index of the explained rows.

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

    def __init__(
        self, rows: Rows, read: Callable[[int, int], np.ndarray], explainer: Explainer, n_jobs: int | None
    ) -> None:
        self._read, self._explainer = read, explainer
        scores, weights = np.empty(len(rows)), np.empty((len(rows), len(rows.names)))
        clusters, kinds = np.empty((2, len(rows)), np.int64)
        reasons = np.full(len(rows), "", object)

        def explain(start: int, stop: int) -> tuple[np.ndarray, ...]:
            scores[start:stop], found = explainer.diagnose(read(start, stop))
            clusters[start:stop], kinds[start:stop], weights[start:stop] = (
                found.cluster,
                found.kind,
                found.weights,
            )
            for i in np.flatnonzero(found.kind).tolist():
                row = Diagnosis(*(each[i] for each in found))
                reasons[start + i] = sentence(row, explainer.features, partial(rows.cell, start + i))
            cells = np.nonzero(found.blamed)
            return start + cells[0], cells[1], found.values[cells], found.low[cells], found.high[cells]

        self._blamed = [np.concatenate(each) for each in zip(*rows.map(explain, n_jobs), strict=True)]
        self._cell = rows.cell
        kind = pd.array(KINDS, "str").take(kinds)
        self.summary = pd.DataFrame(
            {"score": scores, "cluster": clusters, "kind": kind, "reason": reasons}, rows.index
        )
        self.weights = pd.DataFrame(weights, rows.index, rows.names, copy=False)

    @cached_property
    def ranges(self) -> pd.DataFrame:
        table = []
        for row, j, *values in zip(*(each.tolist() for each in self._blamed), strict=True):
            feature = self._explainer.features[j]
            value, low, high = (feature.value(each) for each in values)
            table.append((feature.name, self._cell(row, j) if value is None else value, low, high))
        return pd.DataFrame(table, self.summary.index[self._blamed[0]], ["column", "value", "low", "high"])

    def plot(self, row: Hashable, ax: Any = None) -> Any:
        """Draw a row against its usual ranges, and return the Axes. `row` is a label of `summary`'s index."""
        from ..plots.explanation import plot_row  # here, because matplotlib is slow to load

        places = self.summary.index.get_indexer_for([row])
        if len(places) != 1 or places[0] < 0:
            raise KeyError(
                f"{row!r} must label exactly one explained row. The first is {self.summary.index[0]!r}. "
                "If labels repeat, explain X.reset_index(drop=True)."
            )
        _, found = self._explainer.diagnose(self._read(places[0], places[0] + 1))
        cells = partial(self._cell, places[0])
        return plot_row(Diagnosis(*(each[0] for each in found)), self._explainer.features, cells, row, ax)
