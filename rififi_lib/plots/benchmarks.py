"""Figures of the quality benchmarks."""

import pandas as pd
from matplotlib.axes import Axes

from .style import MARKERS, axes_or_new, method_colour


def plot_by_set(per_set: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Each method's result, from a table with a row for each data set and a column for each method."""
    ax = axes_or_new(ax, 5, 1 + len(per_set) / 6)
    ax.hlines(per_set.index, per_set.min(axis=1), per_set.max(axis=1), color="0.8", zorder=0)
    for method, marker in zip(per_set, MARKERS, strict=False):
        colour = method_colour(method)
        ax.plot(per_set[method], per_set.index, marker, color=colour, fillstyle="none", label=method)
    ax.set(ylabel="data set", ylim=(len(per_set) - 0.5, -0.5))
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
    return ax
