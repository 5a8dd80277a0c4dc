"""RIFIFI's density test: a cut is refused if many rows lie in the margin around it."""

from typing import NamedTuple

import numpy as np

from .._jit.lanes import count_bits, greater, lesser, load
from .._jit.threads import inlined
from .random_draws import uniform

LANES = 32  # values that one vector step counts


class Rule(NamedTuple):
    """When a cut is accepted, and when a tree stops."""

    margin: np.ndarray  # (n_columns,) α
    density_threshold: float  # η
    max_depth: int  # h


class Workspace(NamedTuple):
    """Working space for one node's search for a cut."""

    half_width: np.ndarray  # (n_columns,) of the margin in this tree
    candidates: np.ndarray  # (n_columns,) the columns that are not exhausted come first
    n_untested: np.ndarray  # (n_columns,) -1 until the node has looked at the column
    untested: np.ndarray  # (n_columns, most intervals, 2) in ascending order
    values: np.ndarray  # (n_columns, Ψ + LANES) the node's values, side by side for counting


def new_workspace(rule: Rule, n_samples: int) -> Workspace:
    n_columns = len(rule.margin)
    # Refused margins are a full width long, and each holds a row: both bound what lies between them.
    most_intervals = int(min(2 * n_samples, 2 / rule.margin.min())) + 4
    return Workspace(
        half_width=np.empty(n_columns),
        candidates=np.empty(n_columns, np.uint32),  # unsigned, to skip wrap-around checks
        n_untested=np.empty(n_columns, np.int64),
        untested=np.empty((n_columns, most_intervals, 2)),
        values=np.empty((n_columns, n_samples + LANES)),
    )


@inlined
def set_margins(rule: Rule, low: np.ndarray, high: np.ndarray, space: Workspace) -> None:
    """The margins of a tree whose subsample ranges from `low` to `high`."""
    for column in range(len(low)):
        half_width = rule.margin[column] / 2 * (high[column] - low[column])
        # A margin narrower than the floats' spacing would mark nothing as tested, and never end.
        spacing = max(-low[column], high[column]) * 2.0**-52 + 5e-324
        space.half_width[column] = max(half_width, spacing)


@inlined
def _look_at(X: np.ndarray, rows: np.ndarray, column: int, space: Workspace) -> None:
    """Gather the node's values on a column, and mark their whole range as untested."""
    low, high = np.inf, -np.inf
    for place in range(len(rows)):
        x = X[np.uint64(rows[place]), column]
        space.values[column, place] = x
        low, high = lesser(x, low), greater(x, high)
    space.untested[column, 0, 0], space.untested[column, 0, 1] = low, high
    space.n_untested[column] = low < high


@inlined
def _is_crowded(values: np.ndarray, n_values: int, low: float, high: float, most: float) -> bool:
    """Whether more than `most` of the first `n_values` lie from `low` to `high`."""
    crowd = first = 0
    while first < n_values and crowd <= most:
        some = load(values, first, LANES)
        present = (1 << min(n_values - first, LANES)) - 1  # a bit for each lane that holds a value
        crowd += count_bits((some >= low) & (some <= high) & present)
        first += LANES
    return crowd > most


@inlined
def _draw_untested(untested: np.ndarray, n_intervals: int, draw: float) -> float:
    total = 0.0
    for interval in range(n_intervals):
        total += untested[interval, 1] - untested[interval, 0]
    position = draw * total
    interval = 0
    while interval < n_intervals - 1 and position > untested[interval, 1] - untested[interval, 0]:
        position -= untested[interval, 1] - untested[interval, 0]
        interval += 1
    low, high = untested[interval, 0], untested[interval, 1]
    # A cut at the very lowest value, which rounding can produce, would leave its left child empty.
    return low + position if low < low + position <= high else high


@inlined
def _mark_tested(untested: np.ndarray, n_intervals: int, low: float, high: float) -> int:
    """Take [low, high] out of the intervals, and return how many are left."""
    for interval in range(n_intervals - 1, -1, -1):  # make room, in case one interval becomes two
        untested[interval + 1, 0], untested[interval + 1, 1] = untested[interval, 0], untested[interval, 1]
    kept = 0
    for interval in range(1, n_intervals + 1):
        start, stop = untested[interval, 0], untested[interval, 1]
        untested[kept, 0], untested[kept, 1] = start, lesser(stop, low)
        kept += start < low
        untested[kept, 0], untested[kept, 1] = greater(start, high), stop
        kept += stop > high
    return kept


@inlined
def find_cut(
    X: np.ndarray, rows: np.ndarray, rule: Rule, space: Workspace, state: np.ndarray
) -> tuple[int, float]:
    """A column and a value with few rows in the margin around it; column -1 if every column is exhausted."""
    half_width, candidates, n_untested, _, values = space
    n_candidates = len(candidates)
    for column in range(n_candidates):
        candidates[column] = column
        n_untested[column] = -1
    while n_candidates:
        place = int(uniform(state) * n_candidates)
        column = candidates[place]
        if n_untested[column] < 0:
            _look_at(X, rows, column, space)
        if n_untested[column]:
            untested = space.untested[column]
            value = _draw_untested(untested, n_untested[column], uniform(state))
            low, high = value - half_width[column], value + half_width[column]
            most = rule.density_threshold * rule.margin[column] * len(rows)
            if most >= len(rows) or not _is_crowded(values[column], len(rows), low, high, most):
                return column, value
            n_untested[column] = _mark_tested(untested, n_untested[column], low, high)
        if not n_untested[column]:
            n_candidates -= 1
            candidates[place] = candidates[n_candidates]
    return -1, -np.inf
