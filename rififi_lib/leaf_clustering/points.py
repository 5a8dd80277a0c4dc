"""Step 1 of `LeafClustering`: the sampled rows as points, in a space in which every column counts alike."""

import numpy as np

FARTHEST = 1e6  # in ranges; squares must fit in float32
FINE = 0.75  # values of a column for each distinct row, from which rounding cannot have made the copies


def without_repeats(sample: np.ndarray, fewest: int) -> np.ndarray:
    """Each row once, if most are repeated, as a customer is on each order. Copies would pass for a cluster.

    Copies stay where they show density: among under `fewest` distinct rows, and in a grid of rounded values.
    """
    as_bytes = sample.view((np.void, sample[0].nbytes))
    _, first, counts = np.unique(as_bytes, return_index=True, return_counts=True)
    if len(first) < fewest or np.median(counts) < 2:
        return sample
    distinct = sample[np.sort(first)]
    n_values = np.array([len(np.unique(column)) for column in distinct.T])
    is_grid = n_values.max() < FINE * len(distinct) or np.count_nonzero(n_values > 1) == 1
    return sample if is_grid else distinct


def column_scales(sample: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's median, and a factor that brings its range, far values aside, to 1 or less.

    A spread would not do here: it is largest in the very columns that hold the clusters apart, and would
    shrink them most. A column that leaves most of its range empty, as a rare 1 does, counts for less.
    """
    ordered = np.sort(sample, axis=0)
    n_tail = len(sample) // 40 + (len(sample) > 10)
    low, centre, high = ordered[[n_tail, len(sample) // 2, -1 - n_tail]]
    reach = np.where(low < high, high - low, np.inf)
    is_usual = (low - reach <= ordered) & (ordered <= high + reach)
    usual = np.where(is_usual, ordered - centre, 0)
    width = np.ptp(usual, axis=0)
    scale = np.divide(1, width, out=np.zeros_like(width), where=width > 1e-300)
    filling = np.minimum(4 * (usual * scale).std(axis=0), 1)
    # The whole range of a 0/1 column is one step, which would otherwise be the widest gap in any table.
    is_binary = ((ordered == ordered[0]) | (ordered == ordered[-1])).all(axis=0)
    return centre, scale * filling / (1 + is_binary)


def to_points(
    sample: np.ndarray, centre: np.ndarray, scale: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Scale, and spread rounded values over their rounding step, or each would be a cluster."""
    with np.errstate(over="ignore"):
        points = ((sample - centre) * scale).clip(-FARTHEST, FARTHEST)
    steps = np.diff(np.sort(points, axis=0), axis=0)
    step = np.maximum(steps.min(axis=0, where=steps > 0, initial=1), 1e-5)
    width = np.minimum(step, points.std(axis=0))  # 0 and 1 stay apart
    return points + (rng.random(points.shape) - 0.5) * width
