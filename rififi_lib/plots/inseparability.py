"""The inseparability index: as a matrix, as a hierarchy, and against distance."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from scipy.cluster.hierarchy import dendrogram

from .style import BLACK, BLUE, CLUSTERS, GREY, ORANGE, SEQUENTIAL, axes_or_new, legend_below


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
        ax.plot([], c=CLUSTERS[label % len(CLUSTERS)], label=f"cluster {label}")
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
        # Most pairs would hide another, so each spot is drawn once.
        spots = pd.unique(index[chosen] + 1j * (distance[chosen] // 0.004 * 0.004))
        ax.plot(spots.real, spots.imag, "o", c=colour, ms=1.8, mew=0, label=f"pair {name}")
    ax.set(xlabel="inseparability index, scaled", ylabel="Euclidean distance, scaled")
    return ax
