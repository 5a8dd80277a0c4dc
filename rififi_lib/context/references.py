"""How far each row lies from its nearest reference rows: the distance of `ContextualDetector`."""

from typing import NamedTuple

import numpy as np

from .._jit.threads import map_blocks
from ..distances import nearest
from ..distances.scaling import Units

MOST_REFERENCES = 2048


class References(NamedTuple):
    """Rows to compare with. There are more than k of them."""

    units: Units
    rows: np.ndarray  # (n_references, n_features) without gaps
    columns: np.ndarray  # the same in `units`, transposed and float32, for vector steps
    cluster: np.ndarray  # (n_references,)
    stretch: np.ndarray  # (n_clusters, n_features) large where a cluster is tight
    usual: np.ndarray  # (n_features,) the difference that a gap counts as
    k: int


class Comparison(NamedTuple):
    distance: np.ndarray  # (n_rows,)
    differences: np.ndarray  # (n_rows, n_features) from the neighbours, on average
    neighbours: np.ndarray  # (n_rows, k)
    cluster: np.ndarray  # (n_rows,) of the nearest reference


class Search:
    """References, made ready to compare rows with. Rows are float64, and a gap is NaN."""

    def __init__(self, references: References) -> None:
        self.references = references
        self.search = nearest.Search(references.rows, references.units)

    def compare(self, block: np.ndarray, in_detail: bool = True) -> Comparison:
        """Compare each row with its k nearest references, found without the columns where it has gaps.

        The distance is the sum of the differences plus the largest, so that one column can stand out among
        many. Without detail, only `distance` and `cluster` are of use.
        """
        references = self.references
        found = self.search.find(block, references.k)
        cluster = references.cluster[found.closest]
        stretched = found.differences * references.stretch[cluster]
        differences = np.where(np.isnan(block), references.usual, stretched)
        return Comparison(differences.sum(axis=1) + differences.max(axis=1), differences, found.rows, cluster)


def compare_all(
    values: np.ndarray, references: References, n_jobs: int | None, in_detail: bool = True
) -> Comparison:
    """`Search.compare` on threads."""
    search, block_size = Search(references), max(128, 2**14 // values.shape[1])
    parts = map_blocks(lambda a, b: search.compare(values[a:b], in_detail), len(values), block_size, n_jobs)
    return Comparison(*map(np.concatenate, zip(*parts, strict=True)))


def plain_references(rows: np.ndarray, units: Units, k: int) -> References:
    """References of one cluster, with each column's centre in their gaps."""
    rows = np.ascontiguousarray(np.where(np.isnan(rows), units.centre, rows))
    columns, ones = np.ascontiguousarray(units.measure(rows).T, np.float32), np.ones((1, rows.shape[1]))
    return References(units, rows, columns, np.zeros(len(rows), np.int64), ones, 0 * ones[0], k)
