"""Random numbers with a generator for each tree, so that threads cannot change a forest."""

import numpy as np

from .._jit.threads import inlined, kernel


@inlined
def uniform(state: np.ndarray) -> float:
    """The next draw in [0, 1) of a SplitMix64 generator, whose state is one uint64 and so free to seed."""
    state[0] += np.uint64(0x9E3779B97F4A7C15)
    bits = state[0]
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return ((bits ^ (bits >> np.uint64(31))) >> np.uint64(11)) * 2.0**-53


@kernel
def draw_subsamples(n_rows: int, n_samples: int, states: np.ndarray) -> np.ndarray:
    """Each tree's rows, without replacement (Floyd's algorithm); shape (n_trees, n_samples)."""
    subsamples = np.empty((len(states), n_samples), np.int64)
    taken = np.zeros(n_rows, np.bool_)
    for tree in range(len(states)):
        state = states[tree]
        for place in range(n_samples):
            last = n_rows - n_samples + place
            row = int(uniform(state) * (last + 1))
            row = last if taken[row] else row
            subsamples[tree, place] = row
            taken[row] = True
        for row in subsamples[tree]:
            taken[row] = False
    return subsamples
