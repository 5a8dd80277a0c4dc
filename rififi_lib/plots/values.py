"""Figures of how suspect values are found."""

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes

from .style import ANOMALY, BLUE, CLUSTERS, GREY, MARKERS, axes_or_new, plain_log_axis


def plot_groups(
    x: pd.Series, y: pd.Series, groups: pd.Series, wrong: list[int], ax: Axes | None = None
) -> Axes:
    """Two columns by group, with a numbered ring around each of the rows `wrong`."""
    ax = axes_or_new(ax)
    for name, colour, marker in zip(groups.unique(), CLUSTERS, MARKERS, strict=False):
        ax.plot(
            x[groups == name], y[groups == name], marker, color=colour, markersize=2.5, alpha=0.6, label=name
        )
    ax.plot(
        x[wrong], y[wrong], "o", color=ANOMALY, fillstyle="none", markersize=10, label="row with an error"
    )
    for row in wrong:
        ax.annotate(str(row), (x[row], y[row]), (7, 5), textcoords="offset points", color=ANOMALY)
    ax.set(xlabel=x.name, ylabel=y.name)
    return ax


def plot_misses(sizes: np.ndarray, wrong: list[int], ax: Axes | None = None) -> Axes:
    """The size of each row's miss, on a logarithmic axis."""
    ax = axes_or_new(ax)
    ax.plot(sizes, ".", color=GREY, markersize=3, label="right row")
    ax.plot(wrong, sizes[wrong], "o", color=ANOMALY, label="row with an error")
    plain_log_axis(ax, "y")
    ax.set(xlabel="row", ylim=(1e-5, 10))
    return ax


def plot_tail(sizes: np.ndarray, grid: np.ndarray, scores: np.ndarray, ax: Axes | None = None) -> Axes:
    """How rare each of `sizes` is among them, against the `scores` that a fitted tail gives along `grid`."""
    ax = axes_or_new(ax, 6, 3.5)
    shares = np.arange(len(sizes), 0, -1) / len(sizes)
    ax.plot(np.sort(sizes), -np.log10(shares), ".", color=GREY, label="counted")
    ax.plot(grid, scores, color=BLUE, label="fitted tail")
    ax.set(xlabel="size of the miss, in standard deviations of the column", ylabel="score")
    ax.legend()
    return ax


def plot_value_scores(scores: pd.DataFrame, cutoff: float, ax: Axes | None = None) -> Axes:
    """A few rows' scores, with those past the cut-off in colour."""
    ax = axes_or_new(ax)
    sns.heatmap(
        scores > cutoff,
        annot=scores,
        fmt=".1f",
        cmap=["0.93", ANOMALY],
        vmin=0,
        vmax=1,
        cbar=False,
        linewidths=1,
        ax=ax,
    )
    ax.set(xlabel="column", ylabel="row")
    ax.tick_params(rotation=0)
    return ax
