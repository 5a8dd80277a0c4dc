"""The steps of `ContextualDetector`, on a table of two columns."""

import numpy as np
from matplotlib.axes import Axes

from .style import ANOMALY, BLACK, BLUE, axes_or_new, plain_log_axis


def plot_farthest(X: np.ndarray, distances: np.ndarray, count: int, title: str, ax: Axes) -> Axes:
    """All rows, with a cross on the `count` that have the largest distances."""
    farthest = np.argsort(-distances)[:count]
    ax.plot(*X.T, ".", color=BLUE, ms=3, label="row")
    ax.plot(*X[farthest].T, "x", color=ANOMALY, ms=5, mew=1.3, label=f"the {count} farthest")
    ax.set(title=title, xlabel="f1", ylabel="f2", aspect="equal")
    return ax


def plot_tail(distances: np.ndarray, cutoff: float, ax: Axes | None = None) -> Axes:
    """The distances from the smallest to the largest, and the cut-off."""
    ax = axes_or_new(ax, 6, 3.4)
    ordered = np.sort(distances)
    shares = np.linspace(0, 100, len(ordered))
    flagged = ordered > cutoff
    ax.plot(shares[~flagged], ordered[~flagged], ".", color=BLUE, ms=3, label="regular")
    ax.plot(shares[flagged], ordered[flagged], "x", color=ANOMALY, ms=4, label="flagged")
    ax.axhline(cutoff, color=BLACK, lw=0.8, label="cut-off")
    ax.set(xlabel="rows with a smaller distance (%)", ylabel="distance", yscale="log")
    plain_log_axis(ax, "y")
    ax.legend()
    return ax
