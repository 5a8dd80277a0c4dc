"""Step 2: how far a row lies from the reference rows that are nearest to it."""

from typing import NamedTuple

import numpy as np

from .._jit.lanes import greater
from .._jit.threads import kernel
from ..distances.nearest import Search
from ..distances.scaling import Units
from .units import as_points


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
        return Search(as_points(self.rows, self.units), self.units.cap)

    def compare(self, values: np.ndarray, search: Search, n_jobs: int | None = None) -> Comparison:
        """Compare each row with its k nearest references, found without the columns where it has gaps."""
        points = as_points(values, self.units)
        found = search.find(points, self.k, n_jobs)
        _stretch_and_fill(found.differences, points, self.stretch[found.closest], self.usual)
        return Comparison(total(found.differences), found.differences, found.rows, found.closest)


@kernel
def _stretch_and_fill(
    differences: np.ndarray, points: np.ndarray, stretch: np.ndarray, usual: np.ndarray
) -> None:
    for row in range(len(points)):
        for column in range(len(usual)):
            stretched = differences[row, column] * stretch[row]
            differences[row, column] = usual[column] if np.isnan(points[row, column]) else stretched


@kernel
def total(differences: np.ndarray) -> np.ndarray:
    """The sum of each row's differences plus the largest, so that one column can stand out among many."""
    totals = np.empty(len(differences))
    for row in range(len(differences)):
        summed = largest = 0.0
        for column in range(differences.shape[1]):
            summed += differences[row, column]
            largest = greater(differences[row, column], largest)
        totals[row] = summed + largest
    return totals
