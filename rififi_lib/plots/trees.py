"""How a tree grows on two-dimensional rows. `boxes` is a table of its nodes, as `node_boxes` makes it."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from .style import BLACK, BLUE, GREEN, GREY, VERMILION, axes_or_new

# Tints, to lie under rows.
KIND_COLOURS = {"dense": "#B3DDF5", "isolation": "#FAE7D9", "depth-limit": "#BDBDBD"}


def plot_candidate(
    X: np.ndarray, column: int, value: float, half_width: float, limit: float, ax: Axes
) -> Axes:
    """A candidate cut and its margin, which may hold `limit` rows."""
    inside = np.abs(X[:, column] - value) <= half_width
    verdict, colour = ("accepted", GREEN) if inside.sum() <= limit else ("refused", VERMILION)
    line, span = (ax.axhline, ax.axhspan) if column else (ax.axvline, ax.axvspan)
    span(value - half_width, value + half_width, color=colour, alpha=0.2, lw=0, label=f"margin, {verdict}")
    line(value, color=colour)
    ax.scatter(X[:, 0], X[:, 1], s=12, color=GREY, lw=0)
    ax.scatter(X[inside, 0], X[inside, 1], s=16, color=BLACK, lw=0, zorder=3, label="row in the margin")
    ax.set(title=f"{inside.sum()} rows in the margin: {verdict}", xlabel="f1", ylabel="f2")
    return ax


def plot_crowding(values: np.ndarray, half_width: float, limit: float, ax: Axes) -> Axes:
    """For every cut on one column, the rows in its margin."""
    cuts = np.linspace(values.min(), values.max(), 1000)
    crowd = (np.abs(values - cuts[:, None]) <= half_width).sum(axis=1)
    ax.plot(cuts, crowd, color=BLUE, label="rows in the margin")
    ax.axhline(limit, color=BLACK, ls="--", lw=1, label="limit η·α·N")
    height = ax.get_xaxis_transform()
    ax.fill_between(
        cuts, 1, where=crowd <= limit, transform=height, fc=GREEN, alpha=0.2, label="acceptable cuts"
    )
    ax.set(xlabel="cut value v", ylabel="rows", ylim=(0, 1.1 * max(crowd.max(), limit)))
    return ax


def plot_cuts(boxes: pd.DataFrame, ax: Axes) -> Axes:
    """A tree's cuts, thinner with depth."""
    for box in boxes[boxes["kind"] == "cut"].itertuples():
        ends = np.where(np.arange(2) == box.column, box.value, [box.low, box.high])
        ax.plot(*ends.T, color=BLACK, lw=2.6 / (1 + 0.7 * box.depth), solid_capstyle="butt")
    (left, bottom), (right, top) = boxes.loc[0, ["low", "high"]]
    ax.set(adjustable="box", xlim=(left, right), ylim=(bottom, top), xlabel="f1", ylabel="f2")
    return ax


def plot_leaves(X: np.ndarray, boxes: pd.DataFrame, ax: Axes) -> Axes:
    """The rows in a tree's leaves, which are coloured by kind."""
    for box in boxes[boxes["kind"] != "cut"].itertuples():
        ax.add_patch(
            Rectangle(box.low, *(box.high - box.low), fc=KIND_COLOURS[box.kind], label=f"{box.kind} leaf")
        )
    ax.scatter(X[:, 0], X[:, 1], s=7, color=BLACK, lw=0, zorder=3)
    return plot_cuts(boxes, ax)


def plot_branches(boxes: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """A tree as a diagram: a test at each cut, and the number of rows in each leaf."""
    ax = axes_or_new(ax)
    nodes = boxes.set_index("path")
    place = {path: rank for rank, path in enumerate(sorted(nodes.index, key=lambda path: path + "M"))}
    for path, node in nodes.iterrows():
        if path:
            ax.plot(
                [place[path[:-1]], place[path]], [node.depth - 1, node.depth], color=GREY, lw=0.8, zorder=1
            )
        if node.kind != "cut":
            ax.scatter(place[path], node.depth, 260, KIND_COLOURS[node.kind], ec=GREY)
        text = f"f{node.column + 1:.0f} < {node.value:.1f}" if node.kind == "cut" else f"{node['size']:.0f}"
        backdrop = {"fc": "white", "ec": GREY, "pad": 2} if node.kind == "cut" else None
        ax.text(place[path], node.depth, text, ha="center", va="center", size=8, bbox=backdrop)
    deepest = nodes["depth"].max()
    ax.set(ylabel="depth", xticks=[], yticks=range(deepest + 1), ylim=(deepest + 0.6, -0.6))
    ax.spines["bottom"].set_visible(False)
    return ax
