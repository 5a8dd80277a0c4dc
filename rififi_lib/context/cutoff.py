"""Step 5: how far is too far, by the table's own distances. The automatic cut-off of `ContextualDetector`."""

import numpy as np

TAIL_REACH = 4.5  # times the way from the median to the upper quartile
THIN_EDGE = 6.0
MOST_IN_TAIL = 0.03  # of the rows are flagged without standing clear
GAP = 1.25  # a gap spans this factor of distance, and holds under a quarter as many rows as lie beyond it


def learn_cutoff(distances: np.ndarray, n_dimensions: int, share_rare: float) -> float:
    """The distance beyond which a row is in the far end of the tail, or stands clear of the other rows.

    `share_rare` of the rows are flagged in any case, and leave less room for the tail.
    """
    room = max(MOST_IN_TAIL - share_rare, MOST_IN_TAIL / 3)
    median, upper, top = np.quantile(distances, [0.5, 0.75, 1 - room]).tolist()
    # In few dimensions, distances grow fast towards the thin edge of any cloud. That is no anomaly.
    edge = upper * THIN_EDGE ** (1 / (n_dimensions - 0.5))
    # If nearly all rows are equal, there is no tail to measure: half a usual step is then too far.
    tail = max(upper + TAIL_REACH * (upper - median), edge, top) or 1.0

    fence = _first_fence(median, upper, n_dimensions)
    far = distances[distances > fence / GAP]
    while fence < tail and not _is_gap(far, fence):
        fence *= GAP
    return float(min(tail, fence))


def _first_fence(median: float, upper: float, n_dimensions: int) -> float:
    """No nearer row stands clear: it must be well beyond the bulk, and a spread away in every column."""
    one_spread = n_dimensions + 1
    if not median:  # most rows repeat exactly, so any other row lies beyond a gap
        return 2 * max(upper, one_spread)
    return max(upper * max(2, (upper / median) ** 2), one_spread)


def _is_gap(distances: np.ndarray, fence: float) -> bool:
    """Whether the rows beyond a fence are more than the rest of a long tail."""
    return bool(np.count_nonzero(distances > fence / GAP) <= GAP * np.count_nonzero(distances > fence))
