"""One look for every figure: Okabe and Ito's colour-blind-safe palette, and a colour for each method."""

from collections.abc import Sequence

import matplotlib.pyplot as plt
import seaborn as sns
from matplotlib.axes import Axes

BLUE, ORANGE, GREEN, PINK = "#0072B2", "#E69F00", "#009E73", "#CC79A7"
SKY, VERMILION, YELLOW, GREY = "#56B4E9", "#D55E00", "#F0E442", "#7F7F7F"
BLACK = "#000000"

ANOMALY = VERMILION
CLUSTERS = (BLUE, ORANGE, GREEN, PINK, SKY, YELLOW, GREY)  # never the colour of anomalies
MARKERS = "os^DvP*"
SEQUENTIAL = "viridis"

_METHODS = {
    "published": BLACK,
    "IF": ORANGE,
    "IForest": ORANGE,
    "RIFIFI": BLUE,
    "EIF": GREEN,
    "SCiForest": PINK,
    "FCF": SKY,
    "COF": GREEN,
    "draw again": ORANGE,  # the IF of scikit-learn
    "stop, no c(n)": VERMILION,
    "ContextualDetector": BLACK,
    "LeafClustering": VERMILION,
    "ValueChecker": BLUE,
    "boosted trees": PINK,
    "Genie": BLUE,
    "HDBSCAN, size 15": GREEN,
}


def method_colour(method: str) -> str:
    """The same colour for a method in every figure."""
    return _METHODS.get(method, GREY)


def use_style() -> None:
    sns.set_theme(context="paper", style="ticks", palette=list(CLUSTERS), font="DejaVu Sans", font_scale=1.05)
    plt.rcParams.update(
        {
            "axes.spines.right": False,
            "axes.spines.top": False,
            "figure.constrained_layout.use": True,
            "figure.dpi": 90,
            "figure.figsize": (7, 4),
            "legend.frameon": False,
            "text.parse_math": False,  # users' column names may hold dollar signs
        }
    )


def axes_or_new(ax: Axes | None, width: float = 7, height: float = 4) -> Axes:
    return ax or plt.subplots(figsize=(width, height))[1]


def new_panels(projections: Sequence[str | None], n_columns: int, size: tuple[float, float]) -> list[Axes]:
    """A figure with a panel of this size for each projection, None or "3d", and room for a legend below."""
    n_rows = -(-len(projections) // n_columns)
    figure = plt.figure(figsize=(size[0] * n_columns, size[1] * n_rows + 0.3))
    return [figure.add_subplot(n_rows, n_columns, i, projection=p) for i, p in enumerate(projections, 1)]


def plain_log_axis(ax: Axes, which: str) -> None:
    """A logarithmic "x" or "y" axis labelled 0.1, 1, 10, because powers of ten would need math text."""
    getattr(ax, f"set_{which}scale")("log")
    axis = getattr(ax, f"{which}axis")
    axis.set_major_formatter(lambda value, _: f"{value:,.10g}")
    axis.set_minor_formatter("")


def legend_below(ax: Axes, markerscale: float = 1) -> None:
    """One legend under the figure of `ax`, for everything that is labelled in any of its panels."""
    found = (zip(*panel.get_legend_handles_labels(), strict=True) for panel in ax.figure.axes)
    handles = {label: handle for pairs in found for handle, label in pairs}
    ordered = [handles[label] for label in sorted(handles)]
    ax.figure.legend(handles=ordered, loc="outside lower center", ncols=5, markerscale=markerscale)
