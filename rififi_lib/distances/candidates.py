"""The nearest of a few candidates, for when trees or a graph have already narrowed the search."""

import numpy as np

from .._jit.lanes import greater
from .._jit.memory import plain
from .._jit.threads import kernel


def nearest_candidates(
    X: np.ndarray, references: np.ndarray, scale: np.ndarray, candidates: np.ndarray
) -> np.ndarray:
    """For each row of `X`, the nearest of its `candidates`, which are numbers of `references`.

    The distance is Euclidean, with each column multiplied by its `scale` and the row's gaps left out.
    """
    return _nearest(plain(X), plain(references), plain(scale), plain(candidates.astype(np.uint32)))


@kernel
def _nearest(X: np.ndarray, references: np.ndarray, scale: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    nearest = np.empty(len(X), np.int64)
    for row in range(len(X)):
        nearest[row] = candidates[row, 0]
        least = np.inf
        for place in range(candidates.shape[1]):
            candidate = candidates[row, place]
            distance = 0.0
            for column in range(len(scale)):
                apart = (X[row, column] - references[candidate, column]) * scale[column]
                distance += greater(apart**2, 0.0)  # 0 for a gap
            if distance < least:
                nearest[row], least = candidate, distance
    return nearest
