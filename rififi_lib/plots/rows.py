"""Rows as points, by cluster or by score."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from sklearn.preprocessing import minmax_scale

from ..context.detector import ContextualDetector
from .style import (
    ANOMALY,
    BLACK,
    BLUE,
    CLUSTERS,
    GREY,
    MARKERS,
    SEQUENTIAL,
    axes_or_new,
    legend_below,
    method_colour,
    new_panels,
)


def _plot_clusters(X: np.ndarray, labels: np.ndarray, noun: str, ax: Axes) -> None:
    """Colours go by order of appearance, so that a cluster keeps its look whatever a method numbers it."""
    style: dict[str, Any] = {"ls": "", "ms": 3.2 if len(X) > 200 else 4.5, "mew": 0}
    for rank, label in enumerate(pd.unique(labels[labels >= 0])):
        colour = CLUSTERS[rank % len(CLUSTERS)]
        marker = MARKERS[rank % len(MARKERS)]
        ax.plot(*X[labels == label].T, c=colour, marker=marker, label=f"{noun} {label}", **style)
    ax.plot(*X[labels < 0].T, "x", c=ANOMALY, ms=4.5, mew=1.3, label="anomaly")


def plot_partitions(
    panels: dict[str, tuple[np.ndarray, np.ndarray]], n_columns: int, size: tuple[float, float] = (3.6, 3.3)
) -> list[Axes]:
    """A panel for each title's rows and labels, -1 for anomalies, in 3-D if the rows have three columns."""
    projections = ["3d" if X.shape[1] == 3 else None for X, _ in panels.values()]
    axes: list[Any] = new_panels(projections, n_columns, size)
    for ax, (title, (X, labels)) in zip(axes, panels.items(), strict=True):
        renumbered = pd.factorize(np.where(labels < 0, np.nan, labels))[0]  # one legend serves every panel
        _plot_clusters(X, renumbered, "cluster", ax)
        ax.set(title=title, **{f"{axis}label": f"f{j}" for j, axis in enumerate("xyz"[: X.shape[1]], 1)})
        ax.locator_params(nbins=6, steps=[1, 2, 5, 10])
        if X.shape[1] == 3:
            ax.set_box_aspect(None, zoom=0.92)  # or the third label is cut off
        else:
            ax.set_aspect("equal", adjustable="datalim")
    legend_below(ax, markerscale=1.5)
    return axes


def plot_context(model: ContextualDetector, table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """A table of two columns by cluster, and the model's cut-off around them."""
    ax = axes_or_new(ax, 6, 4.5)
    _plot_clusters(table.to_numpy(), np.asarray(model.predict_cluster(table)), "group", ax)
    ax.margins(0.08)
    x, y = np.meshgrid(np.linspace(*ax.get_xlim(), 200), np.linspace(*ax.get_ylim(), 200))
    scores = model.anomaly_score(np.column_stack([x.ravel(), y.ravel()])).reshape(x.shape)
    ax.contour(x, y, scores, [-model.offset_], colors=BLACK, linewidths=0.8)
    ax.plot([], color=BLACK, lw=0.8, label="cut-off")
    ax.set(xlabel=table.columns[0], ylabel=table.columns[1])
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=4)
    return ax


def name_rows(points: np.ndarray, names: Sequence[object], ax: Axes) -> None:
    """Write its name beside each point."""
    for name, point in zip(names, points, strict=True):
        ax.annotate(str(name), point, xytext=(5, 3), textcoords="offset points")


def plot_row_scores(X: np.ndarray, scores: np.ndarray, ax: Axes) -> Axes:
    """Two-dimensional rows, coloured by a score between 0.4 and 1."""
    dots = ax.scatter(
        X[:, 0], X[:, 1], c=scores, s=20, cmap=f"{SEQUENTIAL}_r", vmin=0.4, vmax=1, lw=0.2, ec=GREY
    )
    ax.figure.colorbar(dots, ax=ax, label="anomaly score", extend="min")
    ax.set(xlabel="f1", ylabel="f2")
    return ax


def plot_numbered_rows(points: np.ndarray, y: np.ndarray, numbers: list[int], ax: Axes | None = None) -> Axes:
    """Rows on two principal components, with some of them numbered from 1."""
    ax = axes_or_new(ax, 5.5, 4)
    ax.scatter(*points[y == 0].T, color=BLUE, label="regular")
    ax.scatter(points[y == 1, 0], points[y == 1, 1], color=ANOMALY, marker="X", s=50, label="anomaly")
    name_rows(points[np.subtract(numbers, 1)], numbers, ax)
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
