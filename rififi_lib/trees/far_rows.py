"""The trees in which a row lies far beyond the subsample's range, and so counts as isolated."""

from typing import NamedTuple

import numpy as np

from .._jit.lanes import first_bit, load
from .._jit.threads import inlined
from .layout import Fences

WORD = 32  # rows or trees that one vector step compares, giving a bit for each


class RankedFences(NamedTuple):
    """`Fences` as the kernels read them: whole words of trees, and the inner fences as ranks."""

    low: np.ndarray  # (n_columns, n_words * WORD)
    high: np.ndarray  # (n_columns, n_words * WORD)
    inner_low: np.ndarray  # (n_columns,) a value of a lower rank is far in some tree
    inner_high: np.ndarray  # (n_columns,) so is a value of this rank or more


def inner_thresholds(fences: Fences) -> tuple[np.ndarray, np.ndarray]:
    """The inner fences as cuts, so that a value's rank shows whether it needs a closer look."""
    columns = np.tile(np.arange(len(fences.low)), 2)
    return columns, np.concatenate([fences.inner_low, np.nextafter(fences.inner_high, np.inf)])


def rank_fences(fences: Fences, inner_ranks: np.ndarray) -> RankedFences:
    padding = [(0, 0), (0, -fences.low.shape[1] % WORD)]
    return RankedFences(np.pad(fences.low, padding), np.pad(fences.high, padding), *np.split(inner_ranks, 2))


@inlined
def mark_far(
    tile: np.ndarray,
    n_rows: int,
    values: np.ndarray,
    strides: tuple[int, int],
    fences: RankedFences,
    far: np.ndarray,
) -> None:
    """Fill `far`, of shape (n_words, rows of a tile), with a bit for each tree in which a row is far."""
    n_columns, width = tile.shape
    for word in range(len(far)):
        for row in range(n_rows):
            far[word, row] = 0
    for column in range(n_columns):
        for first in range(0, n_rows, WORD):
            ranks = load(tile, column * width + first, WORD)
            below = ranks <= fences.inner_low[column] - 1
            above = ranks >= fences.inner_high[column]
            outside = (below | above) & ((1 << min(n_rows - first, WORD)) - 1)  # may pass the last row
            while outside:
                place = first_bit(outside)
                outside &= outside - 1
                row = first + place
                x = values[row * strides[0] + column * strides[1]]
                for word in range(len(far)):
                    start = (column * len(far) + word) * WORD
                    if below >> place & 1:
                        far[word, row] |= ~(load(fences.low, start, WORD) <= x)
                    if above >> place & 1:
                        far[word, row] |= ~(load(fences.high, start, WORD) >= x)
