"""Methods against each other, and our numbers against the published ones."""

import pandas as pd
from matplotlib.axes import Axes

from .style import BLACK, BLUE, GREY, ORANGE, VERMILION, axes_or_new, legend_below, new_panels

VERDICT_MARKS = {"reproduced": (BLUE, "o"), "inconclusive": (ORANGE, "s"), "differs": (VERMILION, "X")}


def plot_critical_difference(ranks: pd.Series, p_values: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Each method's mean rank. A bar joins methods that `p_values` does not tell apart at the 5% level."""
    from scikit_posthocs import critical_difference_diagram  # here, because it imports statsmodels

    ax = axes_or_new(ax, 6, 1.1 + 0.16 * len(ranks))
    critical_difference_diagram(
        ranks,
        p_values,
        ax=ax,
        label_fmt_left="{label} ({rank:.2f}) ",
        label_fmt_right=" ({rank:.2f}) {label}",
        label_props={"parse_math": False},  # a method's name may hold dollar signs
        elbow_props={"linewidth": 0.8},
        crossbar_props={"linewidth": 3},
        marker_props={"s": 12},
        color_palette=[BLACK] * len(ranks),
        text_h_margin=0.08 * len(ranks),
    )
    ax.spines["top"].set_visible(True)
    ax.set_xticks(range(1, len(ranks) + 1))
    ax.set_xlabel("mean rank (1 is best)")
    ax.xaxis.set_label_position("top")
    return ax


def plot_against_published(cells: pd.DataFrame) -> list[Axes]:
    """A panel for each `panel` of `cells`, whose other columns are ours, published and verdict."""
    panels = cells.groupby("panel", sort=False)
    axes = new_panels([None] * len(panels), n_columns=3, size=(3, 3))
    for ax, (title, own) in zip(axes, panels, strict=True):
        ends = own[["ours", "published"]].to_numpy()
        ax.plot([ends.min(), ends.max()], [ends.min(), ends.max()], color=GREY, lw=0.6, zorder=0)
        for verdict, (colour, marker) in VERDICT_MARKS.items():
            chosen = own[own["verdict"] == verdict]
            ax.scatter(chosen["published"], chosen["ours"], 22, colour, marker=marker, lw=0, label=verdict)
        n_close = sum(own["verdict"] == "reproduced")
        ax.set(title=f"{title}\n{n_close} of {len(own)} within tolerance", xlabel="published", ylabel="ours")
    if axes:
        legend_below(axes[0], markerscale=1.4)
    return axes
