"""Generated data. Each function takes a seed and returns rows and their clusters, -1 for anomalies.

The RIFIFI paper's D1-D5 and the data of both papers' sketches were never published. These are stand-ins,
shaped after the papers' descriptions. What those leave open is a factor on the clusters' `spread`, and on the
`gap` between them and the scattered anomalies.
"""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.datasets import make_moons

Labelled = tuple[np.ndarray, np.ndarray]
Blob = tuple[tuple[float, ...], float | tuple[float, ...], int]  # centre, standard deviation, rows

# A verdict must hold with each unknown halved and doubled.
VARIANTS: dict[str, dict[str, float]] = {
    "tighter": {"spread": 0.5},
    "looser": {"spread": 2},
    "nearer anomalies": {"gap": 0.5},
    "farther anomalies": {"gap": 2},
}


def gaussian_blobs(rng: np.random.Generator, *blobs: Blob, spread: float = 1) -> Labelled:
    """Draw one axis-aligned Gaussian cluster for each (centre, standard deviation, rows)."""
    clusters = [
        rng.normal(centre, np.multiply(sd, spread), (rows, len(centre))) for centre, sd, rows in blobs
    ]
    return np.vstack(clusters), np.repeat(np.arange(len(blobs)), [rows for _, _, rows in blobs])


def with_anomalies(regular: Labelled, anomalies: ArrayLike) -> Labelled:
    """Append the given anomalies as the last rows."""
    X, clusters = regular
    X = np.vstack([X, anomalies])
    return X, np.pad(clusters, (0, len(X) - len(clusters)), constant_values=-1)


def with_scattered_anomalies(rng: np.random.Generator, regular: Labelled, count: int, gap: float) -> Labelled:
    """Append uniform draws that lie over `gap` box diagonals from every regular row.

    The box is the regular rows' bounding box, widened by a tenth on each side.
    """
    X = regular[0]
    border = 0.1 * np.ptp(X, axis=0)
    low, high = X.min(axis=0) - border, X.max(axis=0) + border
    anomalies: list[np.ndarray] = []
    while len(anomalies) < count:
        candidate = rng.uniform(low, high)
        if np.linalg.norm(X - candidate, axis=1).min() > gap * np.linalg.norm(high - low):
            anomalies.append(candidate)
    return with_anomalies(regular, anomalies)


def d1(seed: int, n_anomalies: int = 10, spread: float = 1, gap: float = 1) -> Labelled:
    """Two compact clusters, apart on both axes."""
    rng = np.random.default_rng(seed)
    regular = gaussian_blobs(rng, ((0, 0), 0.2, 250), ((2, 2), 0.2, 250), spread=spread)
    return with_scattered_anomalies(rng, regular, count=n_anomalies, gap=0.08 * gap)


def d2(seed: int, spread: float = 1, gap: float = 1) -> Labelled:
    """Two wider clusters, with anomalies closer to them."""
    rng = np.random.default_rng(seed)
    regular = gaussian_blobs(rng, ((-8, 5), 0.6, 400), ((-3, 0), 0.6, 400), spread=spread)
    return with_scattered_anomalies(rng, regular, count=20, gap=0.04 * gap)


def d3(seed: int, spread: float = 1, gap: float = 1) -> Labelled:
    """A stretched cluster between two round ones."""
    rng = np.random.default_rng(seed)
    regular = gaussian_blobs(
        rng, ((4, 0), (1.5, 10), 600), ((-7, 15), 1.2, 200), ((17, -1), 1.2, 200), spread=spread
    )
    return with_scattered_anomalies(rng, regular, count=25, gap=0.03 * gap)


def d4(seed: int, spread: float = 1, gap: float = 1) -> Labelled:
    """Two interleaved half-moons."""
    regular = make_moons(500, noise=0.05 * spread, random_state=seed)
    return with_scattered_anomalies(np.random.default_rng(seed), regular, count=10, gap=0.06 * gap)


def d5(seed: int, spread: float = 1) -> Labelled:
    """Four rods in three dimensions, each compact in only two of them. No anomalies."""
    thickness = 0.1 * spread
    upright = (thickness, thickness, 1)
    lying = (1, thickness, thickness)
    return gaussian_blobs(
        np.random.default_rng(seed),
        ((-0.5, 0.5, 0), upright, 100),
        ((0.5, 0.5, 0), upright, 100),
        ((0, -0.5, -0.5), lying, 100),
        ((0, -0.5, 0.5), lying, 100),
    )


def toy(seed: int, spread: float = 1) -> Labelled:
    """RIFIFI's Fig. 1: circles (cluster 0), squares (cluster 1), then x1 to x4 as the last four rows.

    x1 and x2 resemble neither cluster. x3 is a circle but for a high f1; x4 is a square but for a low f2.
    """
    regular = gaussian_blobs(
        np.random.default_rng(seed), ((2, 7), 0.4, 60), ((7, 3.5), 0.4, 60), spread=spread
    )
    return with_anomalies(regular, [(10, 10), (-0.5, 0), (4.4, 7), (7, 1.1)])


def local_anomalies(seed: int, spread: float = 1) -> Labelled:
    """RIFIFI's Fig. 4: a tight and a loose cluster, six anomalies around the tight one, then two far ones."""
    regular = gaussian_blobs(
        np.random.default_rng(seed), ((0, 0), 0.25, 300), ((6, 4), 1, 300), spread=spread
    )
    return with_anomalies(regular, [*_ring(1.5), (-1, 8), (10, -2)])


def hidden_outliers(seed: int, spread: float = 1) -> Labelled:
    """The decomposition paper's Fig. 1: six outliers around a tight cluster that lies between two loose ones.

    Eight more outliers, the last rows, form a far cluster of their own.
    """
    rng = np.random.default_rng(seed)
    regular = gaussian_blobs(rng, ((-9, -3), 1.5, 200), ((0, 0), 0.3, 200), ((9, 3), 1.5, 200), spread=spread)
    return with_anomalies(regular, [*_ring(1.3), *rng.normal((-9, 15), 0.4, (8, 2))])


def probe(n_rows: int, n_columns: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Rows, clusters and blamed values that no method gets right, so that any change to one shows.

    It has what methods treat apart: equal rows, a skewed column, one of few values, and two far groups whose
    sizes lie either side of an outlier cluster's.
    """
    rng = np.random.RandomState(0)  # unlike a Generator's, its stream is the same in every NumPy
    clusters = rng.randint(3, size=n_rows)
    X = rng.normal(0, 2, (3, n_columns))[clusters] + rng.normal(size=(n_rows, n_columns))
    X[:, 0] *= np.abs(X[:, 0]) / 4
    X[:, -1] = X[:, -1].round()
    is_anomaly = rng.random_sample(n_rows) < 0.15
    blamed = is_anomaly[:, None] & (rng.randint(n_columns, size=(n_rows, 1)) == np.arange(n_columns))
    X[blamed] += rng.normal(0, 3, blamed.sum()).round()
    X[: n_rows // 60, 1] += 40
    X[-n_rows // 36 :, 1] -= 30
    regular = np.flatnonzero(~is_anomaly)
    X[regular[-n_rows // 10 : -n_rows // 20]] = X[regular[-n_rows // 10]]
    return X.round(4), np.where(is_anomaly, -1, clusters), blamed


def _ring(radius: float) -> np.ndarray:
    angles = np.linspace(0, 2 * np.pi, 6, endpoint=False)
    return radius * np.column_stack([np.cos(angles), np.sin(angles)])
