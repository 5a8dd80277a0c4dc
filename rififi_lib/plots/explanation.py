"""One row against the usual ranges of its cluster."""

from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ..context.blame import KINDS, Diagnosis
from ..context.reason_wording import as_text
from ..tables.features import Feature
from .style import ANOMALY, BLACK, BLUE, axes_or_new

MOST_COLUMNS = 10
FARTHEST = 4  # in widths of the usual range; a value beyond is drawn as an arrow


def _short(text: str) -> str:
    return text if len(text) <= 42 else text[:41] + "…"


def _place(feature: Feature, blamed: bool, value: float, low: float, high: float) -> float:
    """0 at the low end of the usual range, and 1 at the high end."""
    if feature.kind == "category":
        return np.nan if np.isnan(value) else 2.0 if blamed else 0.5
    if low < high:
        return (value - low) / (high - low)
    return 0.5 + 1.5 * np.sign(value - low)


def plot_row(
    row: Diagnosis, features: list[Feature], cell: Callable[[int], Any], label: Hashable, ax: Axes | None
) -> Axes:
    """The columns most to blame from the top down, each scaled so that its usual range has the same width."""
    shown = np.argsort(-row.weights, kind="stable")[:MOST_COLUMNS]
    ax = axes_or_new(ax, 7.5, 1.5 + 0.32 * len(shown))
    heights = np.arange(len(shown))
    context = "similar rows" if row.by_neighbours else f"group {row.cluster}"
    ax.barh(heights, 1, 0.55, color=BLUE, alpha=0.25, lw=0, label=f"usual range of {context}")
    names = []
    ranges = []
    places = np.empty(len(shown))
    for height, j in enumerate(shown):
        feature = features[j]
        values = float(row.values[j]), float(row.low[j]), float(row.high[j])
        value, *ends = as_text(feature, *values)
        if feature.kind == "category":
            value = "missing" if np.isnan(values[0]) else f"'{cell(j)}'"
        names.append(f"{_short(feature.name)} = {_short(value)}")
        ranges.append(
            ("commonest: " if feature.kind == "category" else "") + _short(" to ".join(dict.fromkeys(ends)))
        )
        places[height] = _place(feature, row.blamed[j], *values)
    drawn = np.clip(places, -FARTHEST, 1 + FARTHEST)
    blamed = row.blamed[shown]
    for height, (place, at, is_blamed) in enumerate(zip(places, drawn, blamed, strict=True)):
        colour = ANOMALY if is_blamed else BLACK
        ax.plot(at, height, ">" if place > at else "<" if place < at else "o", color=colour)
        if np.isnan(place):
            ax.text(0.5, height, "gap", color=colour, ha="center", va="center")
    ax.plot([], [], "o", color=BLACK, label="this row")
    if blamed.any():
        ax.plot([], [], "o", color=ANOMALY, label="to blame")
    ax.set_yticks(heights, names, parse_math=False)
    right = ax.secondary_yaxis("right")
    right.set_yticks(heights, ranges, parse_math=False)
    ax.set_xticks([0, 1], ["low", "high"])
    limits = np.nanmin([*drawn, -1]) - 0.3, np.nanmax([*drawn, 2]) + 0.3
    ax.set(xlabel="value, relative to the usual range", xlim=limits, ylim=(len(shown) - 0.4, -0.6))
    kind = KINDS[row.kind] + (" anomaly" if row.kind else "")
    # Given y, matplotlib does not measure every label again to place the title.
    ax.set_title(f"Row {_short(str(label))}: {kind}", parse_math=False, pad=24, y=1)
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, borderaxespad=0)
    return ax
