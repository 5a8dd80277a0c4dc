"""Steps 3 and 4: which rows of a sample serve as references, and how tight each one's group is."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from ..distances.nearest import Search
from ..distances.scaling import Units
from .distance import References, total
from .units import as_points, plain_points

MOST_REFERENCES = 384
FEWEST_REFERENCES = 128
REFERENCE_VALUES = 8192  # in between, so that a row's search takes the same time at any width
CLUMP_SHARE = 1 / 12  # of the references; a smaller clump cannot keep its rows company
FEWEST_NEIGHBOURS = 4
SPARSER = 15  # than around the median row, for a row to be dropped
GROUP_SPACING = 2.5  # among many small groups, one may lie this many times farther out than the median one
MOST_DROPPED = 0.25  # of the sample
MOST_LEAVING = 0.02  # of the links of a group that stands apart
TIGHTEST = 0.1  # of the usual distance; rows that repeat exactly must not make every other row infinitely far


def choose_references(
    filled: np.ndarray, units: Units, telling: np.ndarray, finest_step: float, n_jobs: int | None
) -> References:
    """Rows spread evenly over the regular part of a sample without gaps."""
    count = int(np.clip(REFERENCE_VALUES // filled.shape[1], FEWEST_REFERENCES, MOST_REFERENCES))
    k = int(np.clip(len(filled) // 4, 1, round(CLUMP_SHARE * count)))
    ordered = filled[_nearby_order(plain_points(filled, units, telling))]
    first, near_k = _as_references(_evenly(ordered, count), units, k)
    distances = first.compare(ordered, first.search(), n_jobs).distance
    # Density falls with the distance to the power of the dimensions.
    factor = max(SPARSER ** (1 / telling.sum()), GROUP_SPACING if near_k < k else 1)
    usual = max(np.median(distances), finest_step)  # in a coarse table, most rows repeat exactly
    limit = max(factor * usual, np.quantile(distances, 1 - MOST_DROPPED, method="higher"))

    rows = _evenly(ordered[distances <= limit], count)
    wide, near_k = _as_references(rows, units, k)
    if near_k == k:
        return wide
    near, _ = _as_references(rows, units, near_k)
    return near._replace(stretch=wide.stretch)  # with few links, a clump would seem to stand apart


def _as_references(rows: np.ndarray, units: Units, k: int) -> tuple[References, int]:
    """References that compare a row with k of them, and how many of those k are near as a rule."""
    points = as_points(rows, units)
    found = Search(points, units.cap).find(points, k)
    stretch = _stretch(found.rows, total(found.differences))
    usual = np.mean(stretch[:, None] * found.differences, axis=0)
    return References(units, rows, stretch, usual, k), _number_near(found.distances)


def _nearby_order(points: np.ndarray) -> np.ndarray:
    """Like rows follow each other in a k-d tree, so even steps through it vary less than a random draw."""
    return KDTree(points, leafsize=1).indices


def _evenly(rows: np.ndarray, count: int) -> np.ndarray:
    count = min(count, len(rows))
    return rows[(2 * np.arange(count) + 1) * len(rows) // (2 * count)]


def _number_near(distances: np.ndarray) -> int:
    """As many as lie within twice the distance of the fourth: few along thin shapes and in small groups."""
    by_rank = np.sort(distances).mean(axis=0)
    return int(np.count_nonzero(by_rank <= 2 * by_rank[:FEWEST_NEIGHBOURS].max()))


def _stretch(neighbours: np.ndarray, distances: np.ndarray) -> np.ndarray:
    """For each reference, the usual distance over that of its group, if the group stands apart.

    In a group, links from row to neighbour lead from any row to any other. A clump or a halo of anomalies has
    links that leave it, and so is not judged by its own spread.
    """
    usual = distances.mean()
    if not usual:
        return np.ones(len(distances))
    n_rows, k = neighbours.shape
    links = csr_array((np.ones(n_rows * k), neighbours.ravel(), k * np.arange(n_rows + 1)), (n_rows, n_rows))
    group = connected_components(links, connection="strong")[1]
    sizes = np.bincount(group)
    leaving = np.bincount(group, np.mean(group[neighbours] != group[:, None], axis=1)) / sizes
    own = np.where(leaving <= MOST_LEAVING, np.bincount(group, distances) / sizes, usual)
    around = own[group[neighbours]].mean(axis=1)  # a stray row is judged by the group that it strays from
    return (1 + TIGHTEST) / (around / usual + TIGHTEST)
