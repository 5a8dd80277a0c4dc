"""Figures about decomposition: what is flagged, and AUC, ROC curves and cost against the number of groups."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from .style import ANOMALY, BLACK, CLUSTERS, GREY, ORANGE, SKY, legend_below, method_colour, new_panels


def plot_flagged(X: np.ndarray, y: np.ndarray, groups: np.ndarray, flagged: np.ndarray, ax: Axes) -> Axes:
    """Two-dimensional rows by group, with rings on false alarms and diamonds for the true outliers."""
    palette = [colour for colour in CLUSTERS if colour != ORANGE]  # too like the outliers that it surrounds
    colours = np.take(palette, pd.factorize(groups)[0], mode="wrap") if np.ptp(groups) else GREY
    ax.scatter(X[:, 0], X[:, 1], s=7, c=colours, lw=0, alpha=0.7, label="row, coloured by its group")
    ax.plot(*X[flagged & (y == 0)].T, "o", ms=4.7, mfc="none", mec=BLACK, mew=0.5, label="false alarm")
    return _mark_outliers(X[y == 1], flagged[y == 1], ax, "f1", "f2")


def plot_found(layout: pd.DataFrame, outliers: pd.DataFrame, ax: Axes) -> Axes:
    """A t-SNE `layout` with columns x and y, and the true `outliers`, with columns row and found."""
    points = layout[["x", "y"]].to_numpy()
    ax.plot(*np.delete(points, outliers["row"], axis=0).T, "o", ms=2, c=SKY, mew=0, label="inlier")
    return _mark_outliers(points[outliers["row"]], outliers["found"].to_numpy(bool), ax, "t-SNE 1", "t-SNE 2")


def _mark_outliers(points: np.ndarray, found: np.ndarray, ax: Axes, xlabel: str, ylabel: str) -> Axes:
    ax.plot(*points[~found].T, "D", ms=4, mfc="white", mec=BLACK, mew=0.7, label="outlier, missed")
    ax.plot(*points[found].T, "D", ms=4.5, mfc=ANOMALY, mec="white", mew=0.3, label="outlier, found")
    ax.set(xlabel=xlabel, ylabel=ylabel)
    ax.set_aspect("equal", "datalim")
    return ax


def plot_auc_against_k(runs: pd.DataFrame, table: pd.DataFrame) -> list[Axes]:
    """A panel for each data set: each run's AUC, and the columns ours and published of `table`."""
    names = runs["dataset"].unique()
    colour = method_colour("IForest")
    axes = new_panels([None] * len(names), n_columns=4, size=(2.3, 2.35))
    for ax, name in zip(axes, names, strict=True):
        own = runs[runs["dataset"] == name]
        beside = 0.4 * (own["seed"].rank(pct=True) - 0.5)
        ax.scatter(
            own["n_clusters"] + beside, own["auc"], s=7, color=colour, alpha=0.5, lw=0, label="one seed"
        )
        ax.plot(table.loc[name, "ours"], color=colour, label="our mean")
        ax.plot(
            table.loc[name, "published"], "x:", color=method_colour("published"), lw=0.8, label="published"
        )
        ax.set(title=name, xlabel="K", ylabel="AUC, %", xticks=own["n_clusters"].unique())
    if axes:
        legend_below(ax)
    return axes


def plot_roc(curves: pd.DataFrame, ax: Axes) -> Axes:
    """A ROC curve for each n_clusters, from columns fpr and tpr. K = 1 is black and dashed."""
    ax.plot([0, 1], [0, 1], color=GREY, lw=0.5, ls=":")
    for k, curve in curves.groupby("n_clusters"):
        colour, line = (BLACK, "--") if k == 1 else (CLUSTERS[k - 2], "-")
        ax.plot(
            curve["fpr"], curve["tpr"], line, color=colour, label=f"K = {k}: AUC {curve['auc'].iloc[0]:.1f}%"
        )
    ax.set(xlabel="false positive rate", ylabel="true positive rate", xlim=(-0.01, 1), ylim=(0, 1.01))
    ax.legend(loc="lower right")
    return ax


def plot_cost(timings: pd.DataFrame, ax: Axes) -> Axes:
    """One detector's time against K as a share of that at K = 1, beside what a quadratic cost predicts."""
    method, dataset, whole = timings.iloc[0][["method", "dataset", "seconds"]]
    k = timings["n_clusters"]
    ax.plot(k, timings["seconds"] / whole, marker="o", color=method_colour(method), label="measured")
    ax.plot(k, timings["quadratic_share"], ":", color=BLACK, label="if purely quadratic")
    ax.set(title=f"{method} on {dataset}", xlabel="K", ylabel="time, as a share of K = 1", xticks=k)
    ax.set_ylim(bottom=0)
    ax.legend(loc="lower left")
    return ax
