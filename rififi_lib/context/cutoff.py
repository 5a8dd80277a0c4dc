"""Step 5: how far is too far, by the table's own distances. The automatic cut-off of `ContextualDetector`."""

import numpy as np

TAIL_REACH = 1.5  # times the way from the median to the 90% quantile
THIN_EDGE = 3.5
MOST_IN_TAIL = 0.03  # of the rows are flagged without standing clear
CLEAR_POWER = 4


def learn_cutoff(distances: np.ndarray, n_dimensions: int) -> float:
    """The distance beyond which a row is in the far end of the tail, or stands clear of the other rows."""
    median, upper, high, top = np.quantile(distances, [0.5, 0.75, 0.9, 1 - MOST_IN_TAIL])
    # In few dimensions, distances grow fast towards the thin edge of any cloud. That is no anomaly.
    edge = high * THIN_EDGE ** (1 / (n_dimensions - 0.5))
    tail = max(high + TAIL_REACH * (high - median), edge, top)
    # If nearly all rows are equal, there is no tail to measure: half a usual step is then too far.
    return float(min(tail, _clear_fence(median, upper, n_dimensions))) or 1.0


def _clear_fence(median: float, upper: float, n_dimensions: int) -> float:
    """Beyond the reach of the bulk, however long its tail. Up to a quarter of the rows may lie there."""
    a_spread_in_every_column = n_dimensions + 1
    if not median:
        return 2 * max(upper, a_spread_in_every_column)
    growth = min(upper / median, 100) ** CLEAR_POWER
    return max(upper * max(growth, 2), a_spread_in_every_column)
