"""Step 2: how far a row lies from the reference rows that are nearest to it."""

from typing import NamedTuple

import numpy as np

from ..distances.nearest import Search
from ..distances.scaling import Units
from .units import as_points, search_among


class Comparison(NamedTuple):
    distance: np.ndarray  # (n_rows,)
    differences: np.ndarray  # (n_rows, n_features) from the neighbours, on average
    neighbours: np.ndarray  # (n_rows, k)
    closest: np.ndarray  # (n_rows,) the nearest reference


class References(NamedTuple):
    """Rows to compare with. There are more than k of them."""

    units: Units
    rows: np.ndarray  # (n_references, n_features) without gaps
    stretch: np.ndarray  # (n_references,) above 1 in a tight group, and below 1 in a loose one
    usual: np.ndarray  # (n_features,) the difference that a gap counts as
    k: int

    def search(self) -> Search:
        return search_among(as_points(self.rows, self.units), self.units)

    def compare(self, values: np.ndarray, search: Search, n_jobs: int | None = None) -> Comparison:
        """Compare each row with its k nearest references, found without the columns where it has gaps."""
        found = search.find(as_points(values, self.units), self.k, n_jobs)
        differences = found.differences
        differences *= self.stretch[found.closest, None]
        np.copyto(differences, self.usual, where=np.isnan(values))
        return Comparison(total(differences), differences, found.rows, found.closest)


def total(differences: np.ndarray) -> np.ndarray:
    """The sum of each row's differences plus the largest, so that one column can stand out among many."""
    return differences.sum(axis=1) + differences.max(axis=1)
