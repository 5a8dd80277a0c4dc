"""The forests' AUCs beside the published ones."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from .style import GREY, MARKERS, axes_or_new, method_colour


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


def plot_sensitivity(table5: pd.DataFrame, defaults: dict[str, pd.DataFrame], ax: Axes | None = None) -> Axes:
    """Least, mean and greatest AUC as in `beside_table5`, beside the runs of methods at their `defaults`."""
    ax = axes_or_new(ax, 9, 4.6)
    names = table5.index.unique("dataset")
    places = np.arange(len(names))
    ranges = {"published": ("published", method_colour("published")), "ours": ("over settings", GREY)}
    for shift, (whose, (column, colour)) in zip([-0.27, -0.09], ranges.items(), strict=True):
        low, mean, high = table5[column].to_numpy(float).reshape(-1, 3).T
        spread = np.abs([mean - low, high - mean])
        label = f"RIFIFI over the settings, {whose}: min, mean, max"
        ax.errorbar(places + shift, mean, spread, fmt="D", c=colour, ms=3, capsize=2, lw=1, label=label)
    for shift, marker, (method, runs) in zip([0.09, 0.27], "os", defaults.items(), strict=True):
        aucs = runs.groupby("dataset")["auc"].agg(["mean", "std"]).reindex(names)
        colour = method_colour(method)
        label = f"{method} at its defaults: mean ± sd"
        ax.errorbar(places + shift, aucs["mean"], aucs["std"], fmt=marker, c=colour, ms=3.5, label=label)
    ax.set_xticks(places, names, rotation=30, ha="right", rotation_mode="anchor")
    ax.vlines(places[1:] - 0.5, 0, 1, GREY, lw=0.3, transform=ax.get_xaxis_transform())
    ax.set(xlabel="data set", ylabel="AUC", xlim=(-0.5, max(len(names), 1) - 0.5))
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
    return ax
