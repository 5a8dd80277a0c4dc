"""Figures for a user's own table."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patheffects import withStroke

from .style import ANOMALY, BLACK, BLUE, CLUSTERS, GREY, MARKERS, axes_or_new, plain_log_axis


def plot_map(points: pd.DataFrame, n_numbered: int, ax: Axes | None = None) -> Axes:
    """Rows at their `x` and `y`, by `cluster`, with the anomalies marked and the top ones numbered."""
    ax = axes_or_new(ax, 8.5, 5)
    anomalies, last = points[points["is_anomaly"]], len(CLUSTERS) - 1
    regular = points[~points["is_anomaly"]]
    for cluster, part in regular.groupby(regular["cluster"].clip(upper=last)):
        label = f"group {cluster}" + (" and above" if part["cluster"].max() > last else "")
        ax.scatter(
            part["x"], part["y"], 12, CLUSTERS[cluster], marker=MARKERS[cluster], lw=0, alpha=0.6, label=label
        )
    top = anomalies.nlargest(n_numbered, "anomaly_score")
    ax.scatter(anomalies["x"], anomalies["y"], 18, ANOMALY, marker="x", lw=1, label="anomaly")
    ax.scatter(top["x"], top["y"], 60, ANOMALY, marker="X", edgecolor=BLACK, lw=0.5, label="top anomaly")
    halo = [withStroke(linewidth=2.5, foreground="white")]
    for row in top.itertuples():
        ax.annotate(str(row.Index), (row.x, row.y), (5, 4), textcoords="offset points", path_effects=halo)
    ax.set(xlabel="first principal component", ylabel="second principal component")
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return ax


def plot_scores(scores: pd.Series, cutoff: float, ax: Axes | None = None) -> Axes:
    """How many rows have each score, with all above four times the cut-off in the last bar."""
    ax = axes_or_new(ax, 8.5, 2.6)
    edges = np.linspace(0, 4 * cutoff or 1, 61)
    shown = scores.clip(upper=edges[-1])
    for label, colour, part in [("regular", BLUE, scores <= cutoff), ("anomaly", ANOMALY, scores > cutoff)]:
        ax.hist(shown[part], edges.tolist(), color=colour, label=label, lw=0.3)
    ax.axvline(cutoff, color=GREY, ls="--", label="cut-off")
    plain_log_axis(ax, "y")
    ax.set(xlabel="anomaly score (higher ones are in the last bar)", ylabel="rows", ylim=(0.5, None))
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return ax
