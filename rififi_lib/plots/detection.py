"""Figures about detection: AUCs beside the published ones, and scores on two-dimensional data."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from sklearn.preprocessing import minmax_scale

from .style import ANOMALY, BLACK, BLUE, GREY, MARKERS, axes_or_new, method_colour


def plot_errors(errors: pd.DataFrame, tolerance: float, ax: Axes | None = None) -> Axes:
    """Our AUC minus the published, with a row of `errors` for each data set and a column for each method."""
    ax = axes_or_new(ax, 7, 4.8)
    ax.axvspan(-tolerance, tolerance, color=GREY, alpha=0.15, lw=0, label=f"within {tolerance}")
    for place, method in enumerate(errors):
        heights = np.arange(len(errors)) + 0.6 * ((place + 0.5) / errors.shape[1] - 0.5)
        marker = MARKERS[place % len(MARKERS)]
        ax.scatter(errors[method], heights, 20, method_colour(method), marker=marker, label=method)
    ax.set_yticks(range(len(errors)), errors.index)
    ax.set_yticks(np.arange(len(errors)) + 0.5, minor=True)
    ax.tick_params(axis="y", which="both", length=0)
    ax.grid(axis="y", which="minor", lw=0.4)
    ax.set(xlabel="our mean AUC minus the published", ylabel="data set", ylim=(len(errors) - 0.5, -0.5))
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return ax


def plot_numbered_rows(points: np.ndarray, y: np.ndarray, numbers: list[int], ax: Axes | None = None) -> Axes:
    """Rows on two principal components, with some of them numbered from 1."""
    ax = axes_or_new(ax, 5.5, 4)
    ax.scatter(*points[y == 0].T, color=BLUE, label="regular")
    ax.scatter(points[y == 1, 0], points[y == 1, 1], color=ANOMALY, marker="X", s=50, label="anomaly")
    for number in numbers:
        ax.annotate(str(number), points[number - 1], xytext=(5, 3), textcoords="offset points")
    ax.set(xlabel="first principal component", ylabel="second principal component")
    ax.margins(0.08)
    ax.legend()
    return ax


def plot_score_opacity(X: np.ndarray, y: np.ndarray, scores: np.ndarray, method: str, ax: Axes) -> Axes:
    """Each row as opaque as its min-max scaled score, with a ring around the true anomalies."""
    colours = np.column_stack(
        [np.tile(to_rgb(method_colour(method)), (len(X), 1)), minmax_scale(scores).clip(0, 1)]
    )
    ax.scatter(X[:, 0], X[:, 1], color=GREY, s=1, lw=0, label="row")
    ax.scatter(X[:, 0], X[:, 1], color=colours, s=18, lw=0)
    ax.scatter(
        X[y == 1, 0], X[y == 1, 1], s=90, facecolor="none", edgecolor=BLACK, lw=0.6, label="true anomaly"
    )
    ax.set(title=f"{method}: opacity follows the score", xlabel="f1", ylabel="f2", aspect="equal")
    ax.legend(loc="upper right", ncols=2, columnspacing=0.5, handletextpad=0)
    return ax
