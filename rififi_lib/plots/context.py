"""What a `ContextualDetector` has learnt from a table of two columns."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ..context import ContextualDetector
from .style import ANOMALY, BLACK, CLUSTERS, MARKERS, axes_or_new


def plot_context(
    model: ContextualDetector, table: pd.DataFrame, named: Sequence[str] = (), ax: Axes | None = None
) -> Axes:
    """The fitted rows by cluster and the cut-off around them, with a label on the `named` rows."""
    ax, labels = axes_or_new(ax, 6, 4.5), model.predict_cluster(table)
    for cluster, rows in table[labels >= 0].groupby(labels):
        colour, marker = CLUSTERS[cluster % len(CLUSTERS)], MARKERS[cluster % len(MARKERS)]
        ax.plot(*rows.to_numpy().T, marker, c=colour, ms=3.5, mew=0, label=f"group {cluster}")
    ax.plot(*table[labels < 0].to_numpy().T, "x", c=ANOMALY, ms=5.5, mew=1.2, label="anomaly")
    for name in named:
        ax.annotate(name, table.loc[name], xytext=(6, 3), textcoords="offset points")
    ax.margins(0.08)
    x, y = np.meshgrid(np.linspace(*ax.get_xlim(), 200), np.linspace(*ax.get_ylim(), 200))
    scores = model.anomaly_score(np.column_stack([x.ravel(), y.ravel()])).reshape(x.shape)
    ax.contour(x, y, scores, [-model.offset_], colors=BLACK, linewidths=0.8)
    ax.plot([], color=BLACK, lw=0.8, label="cut-off")
    ax.set(xlabel=table.columns[0], ylabel=table.columns[1])
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=4)
    return ax
