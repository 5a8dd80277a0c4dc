"""Figures about speed."""

import pandas as pd
from matplotlib.axes import Axes

from .style import BLACK, BLUE, GREY, axes_or_new, plain_log_axis


def plot_speed_ups(speed_ups: pd.Series, goals: list[float], ax: Axes | None = None) -> Axes:
    """A bar for each case, from level with the fastest peer to our speed-up."""
    ax = axes_or_new(ax, 7, 1 + 0.25 * len(speed_ups))
    bars = ax.barh(list(speed_ups.index), speed_ups - 1, left=1, color=BLUE, height=0.65)
    ax.bar_label(
        bars, [f"{ratio:.1f}×" for ratio in speed_ups], padding=3, bbox={"fc": "white", "pad": 0.5, "lw": 0}
    )
    ax.axvline(1, color=BLACK, lw=1, label="fastest peer")
    for goal, dashes in zip(goals, ["--", ":"], strict=False):
        ax.axvline(goal, color=GREY, lw=1, ls=dashes, zorder=0, label=f"{goal}× faster")
    plain_log_axis(ax, "x")
    ax.set(xlabel="times faster than the fastest peer", ylim=(len(speed_ups) - 0.4, -0.6))
    ax.set_xlim(min(0.9, speed_ups.min() / 1.5), speed_ups.max() * 4)
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return ax
