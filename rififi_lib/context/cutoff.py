"""Step 5: how far is too far, by the table's own distances. The automatic cut-off of `ContextualDetector`."""

import numpy as np

from .distance import total

TAIL_REACH = 4.5  # times the way from the median to the upper quartile
THIN_EDGE = 8.0
MOST_IN_TAIL = 0.03  # of the rows are flagged without standing clear
GAP = 1.5  # a gap spans this factor of distance, and holds at most a tenth as many rows as lie beyond it


def learn_cutoff(distances: np.ndarray, steps: np.ndarray, share_rare: float) -> float:
    """The distance beyond which a row is in the far end of the tail, or stands clear of the other rows.

    `steps` holds the smallest step in each column that tells rows apart. `share_rare` of the rows are
    flagged in any case, and leave less room for the tail.
    """
    room = max(MOST_IN_TAIL - share_rare, MOST_IN_TAIL / 3)
    median, upper, top = np.quantile(distances, [0.5, 0.75, 1 - room]).tolist()
    # In few dimensions, distances grow fast towards the thin edge of any cloud. That is no anomaly.
    edge = upper * THIN_EDGE ** (1 / (len(steps) - 0.25))
    # If nearly all rows are equal, there is no tail to measure: half a usual step is then too far.
    tail = max(upper + TAIL_REACH * (upper - median), edge, top) or 1.0

    # Coarse columns leave gaps of their own: a rare 1 does not stand clear.
    fence = max(edge, _past_the_bulk(median, upper, len(steps))) + total(steps[None]).item()
    far = distances[distances > fence / GAP]
    while fence < tail and not _is_gap(far, fence):
        fence *= GAP
    return float(min(tail, fence))


def _past_the_bulk(median: float, upper: float, n_dimensions: int) -> float:
    """Twice the upper quartile, and more if the bulk itself is drawn out."""
    if not median:  # most rows repeat exactly, so take two spreads in every column as the measure
        return 2 * max(upper, n_dimensions + 1)
    return upper * max(2, (upper / median) ** 2)


def _is_gap(distances: np.ndarray, fence: float) -> bool:
    """Whether the rows beyond a fence are more than the rest of a long tail."""
    n_beyond = np.count_nonzero(distances > fence)
    n_within = np.count_nonzero(distances > fence / GAP) - n_beyond
    return bool(10 * n_within <= n_beyond)
