"""From a sample of a table to its regular structure: units, reference rows, and how far is too far.

A sample is float64 of shape (n_rows, n_features), in random order. A gap is NaN, and a category is its rank.
"""

import numpy as np

from .leaf_clustering import find_clusters
from .neighbours import FARTHEST, Comparison, References, Units, compare
from .trees.threads import map_blocks, read_only

N_REFERENCES = 512
CORE_SHARE = 0.75
CATEGORY_SPREAD = 1 / 64  # puts any two categories farther apart than their cap
PURITY = 0.95
NARROWEST = 0.25  # in spreads
GAUSSIAN_SHARE = 0.996
HEAVY_TAIL_SHARE = 0.95


def quantiles(values: np.ndarray, *shares: float) -> np.ndarray:
    """For each share, a value that occurs along the first axis, gaps aside. `nanquantile` is far slower."""
    last = np.maximum((~np.isnan(values)).sum(axis=0) - 1, 0)
    places = np.multiply.outer(shares, last).round().astype(np.int64)
    return np.take_along_axis(np.sort(values, axis=0), places, axis=0)


def learn_units(sample: np.ndarray, core: np.ndarray, categorical: list[int], ranges: np.ndarray) -> Units:
    """Measure each column by the rows of the `core`, so that anomalies do not widen their own yardstick."""
    centre = np.nan_to_num(quantiles(sample, 0.5)[0])
    deviations = np.abs(sample - centre)
    seen = np.maximum((deviations[core] >= 0).sum(axis=0), 1)
    sd = 1.25 * np.nansum(deviations[core] / seen, axis=0)  # the factor that holds for a Gaussian
    # A sparse column is constant in the core. Half its usual step keeps a rare 1 from being a far value.
    step = quantiles(np.where(deviations > 0, deviations, np.nan), 0.5)[0]
    step = np.where(step > 0, step, np.where(ranges > 0, ranges, 1))
    is_category = np.isin(np.arange(len(centre)), categorical)
    spread = np.where(is_category, CATEGORY_SPREAD, np.hypot(sd, step / 2))
    return Units(centre, spread, np.where(is_category, 1, np.inf).astype(np.float32))


def standardised(values: np.ndarray, units: Units) -> np.ndarray:
    with np.errstate(over="ignore"):
        return np.clip((values - units.centre) / units.spread, -FARTHEST, FARTHEST)


def plain_references(rows: np.ndarray, units: Units, most_neighbours: int) -> References:
    """References of one cluster, with each column's centre in their gaps."""
    rows = np.ascontiguousarray(np.where(np.isnan(rows), units.centre, rows))
    columns = np.ascontiguousarray(standardised(rows, units).T, np.float32)
    ones, k = np.ones((1, len(columns))), max(1, min(most_neighbours, len(rows) // 5))
    return References(units, rows, columns, np.zeros(len(rows), np.int64), ones, 0 * ones[0], k)


def compare_all(values: np.ndarray, references: References, n_jobs: int | None) -> Comparison:
    values = read_only(np.ascontiguousarray(values))
    parts = map_blocks(lambda start, stop: compare(values[start:stop], references), len(values), 512, n_jobs)
    return Comparison(*map(np.concatenate, zip(*parts, strict=True)))


def with_usual_differences(references: References, n_jobs: int | None) -> References:
    """A gap then neither raises nor lowers a typical row's distance."""
    differences = compare_all(references.rows[:N_REFERENCES], references, n_jobs).differences
    return references._replace(usual=np.median(differences, axis=0))


def weigh_categories(rows: np.ndarray, units: Units) -> Units:
    """Price a differing category by how much rarer that is among neighbours than among any two rows.

    The neighbours are found without that column, so a column that no other predicts costs nothing.
    """
    references, cap = plain_references(rows, units, 4), units.cap.copy()
    for column in np.flatnonzero(units.is_category):
        hidden, own = np.where(np.arange(len(cap)) == column, np.nan, rows), rows[:, column]
        others = own[compare_all(hidden, references, 1).neighbours], own
        near, anywhere = ((np.abs(own[:, None] - other) > 0).mean() + 1 / len(rows) for other in others)
        cap[column] = max(np.log(anywhere / near), 0)
    return units._replace(cap=cap)


def fill_gaps(sample: np.ndarray, neighbours: np.ndarray, units: Units) -> np.ndarray:
    """The sample with the median of a row's neighbours in each of its gaps."""
    filled, (rows, columns) = sample.copy(), np.nonzero(np.isnan(sample))
    filled[rows, columns] = quantiles(sample[neighbours[rows].T, columns], 0.5)[0]
    return np.where(np.isnan(filled), units.centre, filled)


def stand_apart(clusters: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    """Which clusters hold their rows' neighbours. A halo of anomalies does not, nor does a small clump."""
    among_own = (clusters[neighbours] == clusters[:, None]).mean(axis=1)
    return np.bincount(clusters, among_own) >= PURITY * np.bincount(clusters)


def cluster_units(
    filled: np.ndarray, clusters: np.ndarray, apart: np.ndarray, units: Units
) -> tuple[Units, np.ndarray]:
    """Units of the spread within clusters, and how much tighter than those each cluster is.

    Only clusters that stand apart count: anomalies must not be judged by their own spread.
    """
    points, sizes = standardised(filled, units) * ~units.is_category, np.bincount(clusters)

    def width(rows: np.ndarray) -> np.ndarray:
        return np.hypot(np.ptp(quantiles(rows, 0.16, 0.84), axis=0) / 2, NARROWEST)

    widths, stretch = np.ones((2, len(apart), filled.shape[1]))
    if apart.any():
        widths[apart] = [width(points[clusters == each]) for each in np.flatnonzero(apart)] / width(points)
        stretch[apart] = np.average(widths[apart], axis=0, weights=sizes[apart]) / widths[apart]
    return units._replace(spread=units.spread * np.average(widths, axis=0, weights=sizes)), stretch


def choose_references(
    filled: np.ndarray, clusters: np.ndarray, usable: np.ndarray, units: Units
) -> References:
    """Draw from each cluster by its size. In a table of many clusters, each needs enough to keep to itself."""
    sizes = np.bincount(clusters)
    sizeable = sizes >= np.median(sizes[clusters]) / 2
    # With few columns a close look is reliable, and it follows thin shapes better.
    k = max(1, min(32, 4 * filled.shape[1], len(filled) // 5, sizes[sizeable].min() // 2))
    quotas = np.maximum(np.ceil(sizes * N_REFERENCES / len(filled)), 2 * k * sizeable).astype(np.int64)
    drawn = [np.flatnonzero(usable & (clusters == cluster))[:quota] for cluster, quota in enumerate(quotas)]
    chosen = np.sort(np.concatenate(drawn))
    return plain_references(filled[chosen], units, k)._replace(cluster=clusters[chosen], k=int(k))


def least_step(sample: np.ndarray, units: Units) -> float:
    """What the smallest possible change adds to a distance. It matters only if every column is coarse."""
    steps = np.diff(np.sort(standardised(sample, units), axis=0), axis=0)
    return 2 * np.where(units.is_category, np.minimum(steps, 1), steps).min(where=steps > 0, initial=2)


def tail_fence(distances: np.ndarray, step: float) -> float:
    """Where the distances' own tail ends. Rows are admitted from the core upwards until the rest stand clear."""
    ordered, n_admitted, n_within = np.sort(distances) + step, 0, int(np.ceil(CORE_SHARE * len(distances)))
    while n_within > n_admitted:
        n_admitted = n_within
        middle, high = np.quantile(ordered[:n_admitted], [0.5, 0.95])
        fence = max(
            high * (high / middle) ** 1.5, 2 * middle
        )  # an edge row is twice as far from its neighbours
        n_within = int(np.searchsorted(ordered, fence, "right"))
    return float(fence - step)


def gaussian_reach(
    rows: np.ndarray, n_references: int, k: int, rng: np.random.Generator, n_jobs: int | None
) -> float:
    """How many times their median the distances reach in Gaussian clouds with the covariance of `rows`."""
    units = Units(np.zeros(rows.shape[1]), np.ones(rows.shape[1]), np.full(rows.shape[1], np.inf, np.float32))

    def distances_in_cloud(draws: np.ndarray) -> np.ndarray:
        # Sums of random rows tend to a Gaussian, at a cost that is linear in the columns.
        cloud = sum(rows.take(one, axis=0) - rows.take(other, axis=0) for one, other in draws)
        references = plain_references(cloud[: max(n_references, k + 1)], units, k)._replace(k=k)
        return compare_all(cloud, references, n_jobs).distance

    draws = rng.integers(len(rows), size=(4, 8, 2, 1024))  # clouds, pairs in a sum, a pair, rows in a cloud
    middle, high = np.quantile([distances_in_cloud(each) for each in draws], [0.5, GAUSSIAN_SHARE])
    return float(high / middle) if middle else np.inf


def learn_cutoff(
    sample: np.ndarray,
    filled: np.ndarray,
    references: References,
    rng: np.random.Generator,
    n_jobs: int | None,
) -> float:
    """The distance beyond which rows stand clear of the rest, or lie farther out than a Gaussian's would.

    Most real tables have heavier tails than a Gaussian, so the second test alone flags a twentieth at most.
    """
    distances, _, _, clusters = compare_all(sample, references, n_jobs)
    points = (
        standardised(filled, references.units) * references.stretch[clusters] * ~references.units.is_category
    )
    for cluster in np.unique(clusters):
        points[clusters == cluster] -= np.median(points[clusters == cluster], axis=0)
    n_references = int(np.exp(np.log(np.bincount(references.cluster)[clusters]).mean()))
    reach = gaussian_reach(
        points[distances <= np.quantile(distances, 0.9)], n_references, references.k, rng, n_jobs
    )
    step = least_step(sample, references.units)
    middle, heavy_tail = np.quantile(distances, [0.5, HEAVY_TAIL_SHARE])
    return min(
        tail_fence(distances, step), float(max(reach * (middle + step) - step, middle + step, heavy_tail))
    )


def find_references(
    sample: np.ndarray, units: Units, n_clusters: int | None, rng: np.random.Generator, n_jobs: int | None
) -> tuple[References, float]:
    """The references for a sample, and the distance from them beyond which a row is anomalous."""
    # A first look, with no clusters yet, serves to fill gaps and to keep clear anomalies out.
    units = weigh_categories(sample[:N_REFERENCES], units)
    references = with_usual_differences(plain_references(sample[:N_REFERENCES], units, 16), n_jobs)
    distances, _, neighbours, _ = compare_all(sample, references, n_jobs)
    step = least_step(sample, units)
    regular = distances <= tail_fence(distances, step)
    filled = fill_gaps(sample, neighbours, units)

    # Anomalies must not use up one of a given number of clusters.
    clusters = find_clusters(filled[regular] if n_clusters else filled, n_clusters, rng, n_jobs).assign(
        filled
    )
    apart = stand_apart(clusters, neighbours)
    for cluster in np.flatnonzero(apart):
        members = clusters == cluster
        regular[members] = distances[members] <= tail_fence(distances[members], step)

    units, stretch = cluster_units(filled, clusters, apart, units)
    references = choose_references(filled, clusters, regular, units)._replace(stretch=stretch)
    references = with_usual_differences(references, n_jobs)
    return references, learn_cutoff(sample, filled, references, rng, n_jobs)
