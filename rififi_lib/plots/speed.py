"""Figures about speed."""

import pandas as pd
from matplotlib.axes import Axes

from .style import BLACK, BLUE, GREY, axes_or_new, plain_log_axis


def plot_speed_ups(speed_ups: pd.Series, ax: Axes | None = None) -> Axes:
    """A line for each operation, with a dot for each table. The index holds the `operation`."""
    operations = speed_ups.index.get_level_values("operation")
    ax = axes_or_new(ax, 8, 1.2 + 0.25 * operations.nunique())
    ax.axvline(1, color=BLACK, lw=1, label="as fast as the fastest peer")
    ax.axvline(2, color=GREY, lw=1, ls="--", label="twice as fast")
    ax.plot(speed_ups.to_numpy(), list(operations), "o", color=BLUE, alpha=0.7, label="one real table")
    plain_log_axis(ax, "x")
    ax.set(xlabel="times faster than the fastest peer")
    ax.invert_yaxis()
    ax.grid(axis="y", lw=0.4)
    ax.figure.legend(loc="outside lower center", ncols=3)
    return ax
