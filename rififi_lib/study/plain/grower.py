"""One RIFIFI tree in plain Python, to read and change. From the same draws, the kernel builds the same."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

Intervals = list[tuple[float, float]]


class Leaf(NamedTuple):
    kind: str
    size: int


class Cut(NamedTuple):
    column: int
    value: float
    left: "Cut | Leaf"
    right: "Cut | Leaf"


class Rule(NamedTuple):
    """The two steps on which the paper's listing and its prose disagree."""

    half_widths: Callable[[np.ndarray], np.ndarray]  # from a node's rows: w for each column
    accepts: Callable[[int, int], bool]  # from the numbers of rows in the margin and in the node


def our_rule(subsample: np.ndarray, margin: float = 0.05, density_threshold: float = 0.5) -> Rule:
    half_widths = margin / 2 * np.ptp(subsample, axis=0)
    return Rule(lambda rows: half_widths, lambda crowd, n_rows: crowd <= density_threshold * margin * n_rows)


def grow(rows: np.ndarray, rule: Rule, random: Callable[[], float], depth_left: int = 8) -> Cut | Leaf:
    if len(rows) == 1:
        return Leaf("isolation", 1)
    if depth_left == 0:
        return Leaf("depth-limit", len(rows))
    untested = [
        [(low, high)] if low < high else [] for low, high in zip(rows.min(0), rows.max(0), strict=True)
    ]
    candidates = list(range(rows.shape[1]))
    half_widths = rule.half_widths(rows)
    while candidates:
        place = int(random() * len(candidates))
        column = candidates[place]
        if untested[column]:
            x = rows[:, column]
            value = draw_from(untested[column], random())
            low, high = value - half_widths[column], value + half_widths[column]
            if rule.accepts(int(np.sum((low <= x) & (x <= high))), len(rows)):
                left = grow(rows[x < value], rule, random, depth_left - 1)
                right = grow(rows[x >= value], rule, random, depth_left - 1)
                return Cut(column, value, left, right)
            untested[column] = without(untested[column], low, high)
        if not untested[column]:  # exhausted: the last candidate takes its place
            candidates[place] = candidates[-1]
            candidates.pop()
    return Leaf("dense", len(rows))


def draw_from(intervals: Intervals, draw: float) -> float:
    """The value that lies a share `draw` of the way along the intervals, laid end to end."""
    position = draw * sum(high - low for low, high in intervals)
    for low, high in intervals:
        if position <= high - low:
            break
        position -= high - low
    return low + position


def without(intervals: Intervals, low: float, high: float) -> Intervals:
    """What is left of the intervals once [low, high] is taken out."""
    parts = [part for a, b in intervals for part in [(a, min(b, low)), (max(a, high), b)]]
    return [(a, b) for a, b in parts if a < b]
