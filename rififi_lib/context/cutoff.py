"""How far from its neighbours is too far: the automatic cut-off of `ContextualDetector`."""

import numpy as np

from .references import References, Units, compare_all, plain_references

CORE_SHARE = 0.75  # of the rows are taken to be regular
N_CLOUDS, CLOUD_ROWS = 6, 768
TAILS = np.geomspace(0.001, 0.05, 40)  # shares of a Gaussian cloud
FALSE_ALARMS = 0.2  # the most that a Gaussian's tail may explain of the flagged rows
BY_CHANCE = 0.005  # of the rows may be flagged in any case, if as far out as that share of a Gaussian


def learn_cutoff(
    distances: np.ndarray,
    sample: np.ndarray,
    references: References,
    rng: np.random.Generator,
    n_jobs: int | None,
) -> float:
    """The distance beyond which rows stand clear of the rest, or are far more than a Gaussian would have."""
    step, middle = least_step(sample, references.units), np.median(distances)
    clear = tail_fence(distances, step)

    fences = gaussian_reach(references, rng, n_jobs) * (middle + step) - step
    beyond = (distances[:, None] > fences).mean(axis=0)
    few, excess = np.maximum(beyond, TAILS) <= BY_CHANCE, FALSE_ALARMS * beyond >= TAILS
    gaussian = fences[few | excess].min(initial=fences[0])

    # Most real tables have heavier tails than a Gaussian, which alone would flag a good part of their rows.
    bounded = np.minimum(distances, clear)
    return min(clear, float(max(gaussian, bounded.mean() + bounded.std(), middle + step)))


def least_step(sample: np.ndarray, units: Units) -> float:
    """A little more than the smallest change adds to a distance. It matters if all columns are coarse."""
    steps = np.diff(np.sort(units.measure(sample), axis=0), axis=0)
    return 3 * float(np.where(units.is_category, np.minimum(steps, 1), steps).min(where=steps > 0, initial=2))


def tail_fence(distances: np.ndarray, step: float) -> float:
    """Where the distances' own tail ends: rows join, from the core up, until the rest stand clear."""
    ordered, n_admitted, n_within = np.sort(distances) + step, 0, int(np.ceil(CORE_SHARE * len(distances)))
    while n_within > n_admitted:
        n_admitted = n_within
        middle, high = np.quantile(ordered[:n_admitted], [0.5, 0.95])
        # However even the rows, one at the edge is twice as far from its neighbours.
        fence = max(high * (high / middle) ** 1.5, 2 * middle)
        n_within = int(np.searchsorted(ordered, fence, "right"))
    return float(fence - step)


def gaussian_reach(references: References, rng: np.random.Generator, n_jobs: int | None) -> np.ndarray:
    """Where each of `TAILS` would begin, in median distances, if every cluster were Gaussian."""
    own = compare_all(references.rows, references, 1, in_detail=False).distance
    points, ones = references.columns.T * ~references.units.is_category, np.ones(len(references.columns))
    units = Units(0 * ones, ones, np.full(len(ones), np.inf, np.float32))

    def distances_in_cloud(cluster: int) -> np.ndarray:
        members = references.cluster == cluster
        inner = points[members & (own <= np.quantile(own[members], 0.9))]
        # Sums of random rows tend to a Gaussian with their covariance, at a cost linear in the columns.
        pairs = rng.integers(len(inner), size=(8, 2, CLOUD_ROWS))
        cloud = np.sum([inner[one] - inner[other] for one, other in pairs], axis=0) / 4
        twin = plain_references(cloud[: max(members.sum(), references.k + 1)], units, references.k)
        return compare_all(
            cloud, twin._replace(stretch=references.stretch[[cluster]]), n_jobs, False
        ).distance

    by_size = np.quantile(references.cluster, (np.arange(N_CLOUDS) + 0.5) / N_CLOUDS, method="lower")
    clouds = (distances_in_cloud(cluster) for cluster in by_size)
    ratios = [distances / middle for distances in clouds if (middle := np.median(distances))]
    return np.quantile(ratios, 1 - TAILS) if ratios else np.inf * TAILS
