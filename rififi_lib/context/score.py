"""A row's score: its distance over the automatic cut-off, plus its largest rarity."""

import numpy as np

from ..tables.rows import Rows
from .distance import Comparison, References
from .rarity import Rarity
from .view import View

BLOCK_VALUES = 2**16  # a block is copied several times, and larger copies get new pages of memory each time


class Scorer:
    """The parts of a fitted `ContextualDetector` that give scores, made ready. A refit makes a new one."""

    def __init__(self, view: View, rarity: Rarity, references: References) -> None:
        self.view = view
        self.rarity = rarity
        self.references = references
        self.search = references.search()

    def compare(self, seen: np.ndarray) -> Comparison:
        return self.references.compare(seen, self.search)

    def rarities(self, block: np.ndarray) -> np.ndarray | None:
        return self.rarity.of(block, self.view.encoding.complete)

    def measure(self, rows: Rows, n_jobs: int | None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each row's distance, largest rarity and nearest reference."""
        distance = np.empty(len(rows))
        largest_rarity = np.zeros(len(rows))
        closest = np.empty(len(rows), np.int64)

        def measure_some(start: int, stop: int) -> None:
            block = rows.checked(start, stop)
            comparison = self.compare(self.view.see(block))
            distance[start:stop] = comparison.distance
            closest[start:stop] = comparison.closest
            if (rarity := self.rarities(block)) is not None:
                largest_rarity[start:stop] = rarity.max(axis=1)

        rows.map(measure_some, n_jobs, BLOCK_VALUES)
        return distance, largest_rarity, closest


def score(distance: np.ndarray, largest_rarity: np.ndarray, cutoff: float) -> np.ndarray:
    return distance / cutoff + largest_rarity
