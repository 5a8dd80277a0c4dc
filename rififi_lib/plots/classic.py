"""The classic isolation forest: one row's path through a tree, and the curves that judge a ranking."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from sklearn.metrics import precision_recall_curve, roc_curve

from .style import ANOMALY, BLACK, GREY, legend_below, method_colour, new_panels

LABEL = {"fc": "white", "ec": "none", "pad": 0.5}


def plot_path(X: np.ndarray, row: np.ndarray, cuts: Sequence[Any], ax: Axes, numbered: bool) -> Axes:
    """The `cuts` that close in on `row`, each with a column and a value."""
    border = 0.06 * np.ptp(X, axis=0)
    box = np.array([X.min(axis=0) - border, X.max(axis=0) + border])
    ax.set(xlim=box[:, 0], ylim=box[:, 1], xlabel="f1", ylabel="f2")
    ax.scatter(X[:, 0], X[:, 1], s=10, color=GREY, lw=0, label="row")
    for turn, cut in enumerate(cuts, 1):
        ends = np.where(np.arange(2) == cut.column, cut.value, box)
        ax.plot(*ends.T, color=BLACK, lw=1, solid_capstyle="butt", label="cut, numbered by its turn")
        if numbered:
            x, y = np.average(ends, axis=0, weights=[3, 1])
            ax.annotate(str(turn), (x, y), ha="center", va="center", size=7, bbox=LABEL)
        box[int(row[cut.column] < cut.value), cut.column] = cut.value
    ax.plot(*row, "o", color=ANOMALY, mec="white", label="the row to isolate")
    return ax


def plot_ranking_curves(is_anomaly: np.ndarray, scores: np.ndarray) -> list[Axes]:
    """The ROC curve and the precision-recall curve, each beside what random scores would give."""
    roc, precise = new_panels([None, None], n_columns=2, size=(4, 3.4))
    forest: dict[str, Any] = {"color": method_colour("IF"), "lw": 2, "label": "our forest"}
    chance: dict[str, Any] = {"color": GREY, "ls": "--", "label": "random scores"}

    false_alarms, recall, _ = roc_curve(is_anomaly, scores)
    roc.plot(false_alarms, recall, **forest)
    roc.plot([0, 1], [0, 1], **chance)
    roc.set(title="ROC curve", xlabel="share of regular rows flagged", ylabel="recall")

    precision, recall, _ = precision_recall_curve(is_anomaly, scores)
    precise.step(recall, precision, where="post", **forest)
    precise.plot([0, 1], [is_anomaly.mean()] * 2, **chance)
    precise.set(title="Precision-recall curve", xlabel="recall", ylabel="precision")
    legend_below(roc)
    return [roc, precise]
