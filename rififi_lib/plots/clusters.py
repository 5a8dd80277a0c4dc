"""Rows by cluster or score, and the inseparability index between them."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from scipy.cluster.hierarchy import dendrogram

from .style import (
    ANOMALY,
    BLACK,
    BLUE,
    CLUSTERS,
    GREY,
    MARKERS,
    ORANGE,
    SEQUENTIAL,
    axes_or_new,
    legend_below,
)


def plot_partitions(
    panels: dict[str, tuple[np.ndarray, np.ndarray]], n_columns: int, size: tuple[float, float] = (3.6, 3.3)
) -> list[Axes]:
    """A panel for each title's rows and labels, -1 for anomalies, in 3-D if the rows have three columns."""
    n_rows = -(-len(panels) // n_columns)
    figure = plt.figure(figsize=(size[0] * n_columns, size[1] * n_rows + 0.3))
    for place, (title, (X, labels)) in enumerate(panels.items(), 1):
        ax: Any = figure.add_subplot(n_rows, n_columns, place, projection="3d" if X.shape[1] == 3 else None)
        style = {"ls": "", "ms": 3.2 if len(X) > 200 else 4.5, "mew": 0}
        # In order of appearance, so that a cluster keeps its colour from panel to panel.
        for rank, label in enumerate(pd.unique(labels[labels >= 0])):
            look = {"c": CLUSTERS[rank % len(CLUSTERS)], "marker": MARKERS[rank % len(MARKERS)]}
            ax.plot(*X[labels == label].T, label=f"cluster {rank + 1}", **look, **style)
        ax.plot(*X[labels < 0].T, "x", c=ANOMALY, ms=4.5, mew=1.3, label="anomaly")
        ax.set(title=title, **{f"{axis}label": f"f{j}" for j, axis in enumerate("xyz"[: X.shape[1]], 1)})
        ax.locator_params(nbins=6, steps=[1, 2, 5, 10])
        if X.shape[1] == 3:
            ax.set_box_aspect(None, zoom=0.92)  # or the third label is cut off
        else:
            ax.set_aspect("equal", adjustable="datalim")
    legend_below(ax, markerscale=1.5)
    return figure.axes


def plot_row_scores(X: np.ndarray, scores: np.ndarray, ax: Axes) -> Axes:
    """Two-dimensional rows, coloured by a score between 0.4 and 1."""
    dots = ax.scatter(
        X[:, 0], X[:, 1], c=scores, s=20, cmap=f"{SEQUENTIAL}_r", vmin=0.4, vmax=1, lw=0.2, ec=GREY
    )
    ax.figure.colorbar(dots, ax=ax, label="anomaly score", extend="min")
    ax.set(xlabel="f1", ylabel="f2")
    return ax


def plot_index(index: np.ndarray, ax: Axes | None = None) -> Axes:
    """The inseparability matrix."""
    ax = axes_or_new(ax, 5, 4)
    image = ax.imshow(index, cmap=SEQUENTIAL, vmin=0, vmax=1, interpolation="nearest")
    ax.figure.colorbar(image, ax=ax, label="inseparability index")
    ax.set(xlabel="row", ylabel="row")
    return ax


def plot_dendrogram(merges: np.ndarray, labels: np.ndarray, ax: Axes | None = None) -> Axes:
    """scipy's `merges`, coloured by the merged rows' `labels`, and the height at which merging stopped."""
    ax = axes_or_new(ax, 7, 3.6)
    colours = [CLUSTERS[label % len(CLUSTERS)] for label in labels]
    for label in range(labels.max() + 1):
        ax.plot([], c=CLUSTERS[label % len(CLUSTERS)], label=f"cluster {label + 1}")
    for a, b in merges[:, :2].astype(int):
        colours.append(colours[a] if colours[a] == colours[b] else GREY)
    dendrogram(merges, ax=ax, no_labels=True, link_color_func=colours.__getitem__)
    stop = merges[len(merges) - labels.max() - 1 :, 2][:2].mean()
    ax.axhline(stop, color=BLACK, ls="--", lw=1, label=f"stop at {labels.max() + 1} groups")
    ax.set(xlabel="rows that are not anomalies", ylabel="1 − mean inseparability", ylim=(-0.04, 1.04))
    ax.set_xlim(np.array([-0.02, 1.02]) * ax.get_xlim()[1])
    legend_below(ax)
    return ax


def plot_pairs(index: np.ndarray, distance: np.ndarray, labels: np.ndarray, ax: Axes) -> Axes:
    """Every pair of rows, in the order of scipy's `pdist`, coloured by the two rows' true `labels`."""
    a, b = labels[np.array(np.triu_indices(len(labels), 1))]
    kinds = {
        "with an anomaly": (np.minimum(a, b) < 0, GREY),
        "in one cluster": ((a == b) & (a >= 0), BLUE),
        "in different clusters": ((a != b) & (np.minimum(a, b) >= 0), ORANGE),
    }
    for name, (chosen, colour) in kinds.items():
        spots = pd.unique(
            index[chosen] + 1j * (distance[chosen] // 0.004 * 0.004)
        )  # most pairs would hide another
        ax.plot(spots.real, spots.imag, "o", c=colour, ms=1.8, mew=0, label=f"pair {name}")
    ax.set(xlabel="inseparability index, scaled", ylabel="Euclidean distance, scaled")
    return ax
