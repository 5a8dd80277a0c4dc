"""From a sample of a table to its regular structure: the columns' units, and reference rows in clusters.

A sample is float64 of shape (n_rows, n_features), in random order. A gap is NaN, and a category is its rank.
"""

import numpy as np

from ..distances.gaps import fill_gaps
from ..distances.scaling import Units, quantiles, robust_units
from ..leaf_clustering.estimator import find_clusters
from .cutoff import least_step, tail_fence
from .references import References, compare_all, plain_references

N_REFERENCES = 512
CATEGORY_SPREAD = 1 / 64  # puts any two categories farther apart than their cap
LEAST_COST = 0.1  # of a category that takes part in clustering; chance alone gives less
PURITY = 0.95  # of the neighbours in a cluster that stands apart
LOOSER_BY_CHANCE = 1.1  # the median distances of like clusters differ by about this factor
NARROWEST = 0.25  # in spreads; keeps a column that is constant in a cluster from outweighing all others


def learn_units(sample: np.ndarray, core: np.ndarray, categorical: list[int], ranges: np.ndarray) -> Units:
    """Measure each column by the rows of the `core`, so that anomalies do not widen their own yardstick."""
    centre, spread, cap = robust_units(sample, core, ranges)
    spread[categorical], cap[categorical] = CATEGORY_SPREAD, 1
    return weigh_categories(sample[:N_REFERENCES], Units(centre, spread, cap))


def weigh_categories(rows: np.ndarray, units: Units) -> Units:
    """Price a differing category by how much rarer that is among neighbours than among any two rows.

    The neighbours are found without that column, so a column that no other predicts costs nothing.
    """
    references, cap = plain_references(rows, units, max(1, min(4, len(rows) // 5))), units.cap.copy()
    for column in np.flatnonzero(units.is_category):
        hidden, own = np.where(np.arange(len(cap)) == column, np.nan, rows), rows[:, column]
        others = own[compare_all(hidden, references, 1).neighbours], own
        near, anywhere = ((np.abs(own[:, None] - other) > 0).mean() + 1 / len(rows) for other in others)
        cap[column] = max(np.log(anywhere / near), 0)
    return units._replace(cap=cap)


def find_references(
    sample: np.ndarray, units: Units, n_clusters: int | None, rng: np.random.Generator, n_jobs: int | None
) -> References:
    """Cluster the sample, and draw references from its regular rows."""
    # A first look, with no clusters yet, serves to fill gaps and to keep clear anomalies out.
    first = plain_references(sample[:N_REFERENCES], units, max(1, min(16, len(sample) // 5)))
    distances, _, neighbours, _ = compare_all(sample, with_usual_differences(first), n_jobs)
    step = least_step(sample, units)
    regular = distances <= tail_fence(distances, step)
    filled = fill_gaps(sample, units)

    # A category that no other column predicts would only cut every cluster into like pieces.
    telling = units.cap >= LEAST_COST
    points = filled if telling.all() or not telling.any() else np.ascontiguousarray(filled[:, telling])
    # Anomalies must not use up one of a given number of clusters.
    found = find_clusters(points[regular] if n_clusters else points, n_clusters, rng, n_jobs)
    clusters = found.assign(points)
    # A halo of anomalies finds its neighbours in other clusters, and so does a small clump.
    among_own = (clusters[neighbours] == clusters[:, None]).mean(axis=1)
    apart = np.flatnonzero(np.bincount(clusters, among_own) >= PURITY * np.bincount(clusters))
    for members in clusters == apart[:, None]:
        regular[members] = distances[members] <= tail_fence(distances[members], step)

    units, stretch = cluster_units(filled, clusters, apart, units)
    chosen, k = draw_references(clusters, regular, filled.shape[1])
    references = plain_references(filled[chosen], units, k)
    references = references._replace(cluster=clusters[chosen], stretch=stretch)
    return with_usual_differences(allow_for_looseness(references, apart))


def allow_for_looseness(references: References, apart: np.ndarray) -> References:
    """Shrink the distances in a loose cluster to the table's usual, or its whole fringe would be flagged."""
    distances, _, neighbours, clusters = compare_all(references.rows, references, 1)
    among_own = (references.cluster[neighbours] == clusters[:, None]).mean(axis=1)
    stretch, usual = references.stretch.copy(), LOOSER_BY_CHANCE * np.median(distances)
    for cluster in np.intersect1d(apart, clusters):
        own = np.median(distances[clusters == cluster])
        if own > usual > 0 and among_own[clusters == cluster].mean() >= PURITY:
            stretch[cluster] *= usual / own
    return references._replace(stretch=stretch)


def with_usual_differences(references: References) -> References:
    """Let a gap count as what is usual, so that it neither raises nor lowers a typical row's distance."""
    differences = compare_all(references.rows[:N_REFERENCES], references, 1).differences
    return references._replace(usual=np.median(differences, axis=0))


def cluster_units(
    filled: np.ndarray, clusters: np.ndarray, apart: np.ndarray, units: Units
) -> tuple[Units, np.ndarray]:
    """Units of the spread within clusters, and how much tighter than their average each cluster is.

    Only the clusters that stand `apart` count: anomalies must not be judged by their own spread.
    """

    def width(rows: np.ndarray) -> np.ndarray:
        return np.hypot(np.ptp(quantiles(rows, 0.16, 0.84), axis=0) / 2, NARROWEST)

    points, sizes = units.measure(filled) * ~units.is_category, np.bincount(clusters)
    widths, stretch = np.ones((2, len(sizes), filled.shape[1]))
    if len(apart):
        widths[apart] = [width(points[clusters == cluster]) for cluster in apart] / width(points)
        stretch[apart] = np.average(widths[apart], axis=0, weights=sizes[apart]) / widths[apart]
    return units._replace(spread=units.spread * np.average(widths, axis=0, weights=sizes)), stretch


def draw_references(clusters: np.ndarray, regular: np.ndarray, n_features: int) -> tuple[np.ndarray, int]:
    """Regular rows from each cluster by its size, and the number of neighbours, k.

    In a table of many clusters, each must get enough rows to keep to itself.
    """
    sizes = np.bincount(clusters)
    sizeable = sizes >= np.median(sizes[clusters]) / 2
    # With few columns a close look is reliable, and it follows thin shapes better.
    k = max(1, min(32, 4 * n_features, len(clusters) // 5, int(sizes[sizeable].min()) // 2))
    quotas = np.maximum(np.ceil(sizes * N_REFERENCES / len(clusters)), 2 * k * sizeable).astype(np.int64)
    drawn = [np.flatnonzero(regular & (clusters == cluster))[:quota] for cluster, quota in enumerate(quotas)]
    chosen = np.sort(np.concatenate(drawn))
    return chosen, min(k, len(chosen) - 1)
