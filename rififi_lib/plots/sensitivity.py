"""How the AUC varies with the settings and with the seed."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from .style import GREY, axes_or_new, method_colour


def plot_sensitivity(table5: pd.DataFrame, defaults: dict[str, pd.DataFrame], ax: Axes | None = None) -> Axes:
    """Least, mean and greatest AUC as in `beside_table5`, beside the runs of methods at their `defaults`."""
    ax, names = axes_or_new(ax, 9, 4.6), table5.index.unique("dataset")
    places = np.arange(len(names))
    ranges = {"published": ("published", method_colour("published")), "ours": ("over settings", GREY)}
    for shift, (whose, (column, colour)) in zip([-0.27, -0.09], ranges.items(), strict=True):
        low, mean, high = table5[column].to_numpy(float).reshape(-1, 3).T
        spread = np.abs([mean - low, high - mean])
        label = f"RIFIFI over the settings, {whose}: min, mean, max"
        ax.errorbar(places + shift, mean, spread, fmt="D", c=colour, ms=3, capsize=2, lw=1, label=label)
    for shift, marker, (method, runs) in zip([0.09, 0.27], "os", defaults.items(), strict=True):
        aucs = runs.groupby("dataset")["auc"].agg(["mean", "std"]).reindex(names)
        colour, label = method_colour(method), f"{method} at its defaults: mean ± sd"
        ax.errorbar(places + shift, aucs["mean"], aucs["std"], fmt=marker, c=colour, ms=3.5, label=label)
    ax.set_xticks(places, names, rotation=30, ha="right", rotation_mode="anchor")
    ax.vlines(places[1:] - 0.5, 0, 1, GREY, lw=0.3, transform=ax.get_xaxis_transform())
    ax.set(xlabel="data set", ylabel="AUC", xlim=(-0.5, max(len(names), 1) - 0.5))
    ax.legend(loc="lower left", frameon=True, framealpha=1, edgecolor="none")
    return ax
