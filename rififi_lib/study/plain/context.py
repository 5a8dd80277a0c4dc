"""`ContextualDetector`'s score in plain NumPy, for a small table of measurements, without ties or gaps.

Notebook 30 prints these functions, and the tests hold the fast code to them.
"""

import numpy as np


def upper_tail(z: np.ndarray) -> np.ndarray:
    lower, upper, end = np.quantile(z, [0.25, 0.75, 1 - 5 / len(z)], axis=0, method="nearest")
    return np.minimum((upper / lower) ** 2, (end / 4) ** 4).clip(1, 64)


def as_points(X: np.ndarray) -> np.ndarray:
    deviations = X - np.median(X, axis=0)
    sd = np.quantile(np.abs(deviations), 0.9, axis=0, method="nearest") / 1.645
    step = [np.median(np.abs(column[column != 0])) for column in deviations.T]
    z = deviations / np.maximum(sd, step)
    tail = np.where(z > 0, upper_tail(z), upper_tail(-z))
    return z / (1 + (z * tail / 4) ** 2) ** (3 / 8)


def compare(points: np.ndarray, references: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Each point's distance from its k nearest references, and the references from near to far."""
    apart = np.abs(points[:, None] - references)  # points x references x columns
    ranked = np.argsort(apart.sum(axis=2), axis=1)
    is_a_reference = apart.sum(axis=2).min(axis=1, keepdims=True) == 0  # it is not its own neighbour
    neighbours = np.where(is_a_reference, ranked[:, 1 : k + 1], ranked[:, :k])
    differences = np.take_along_axis(apart, neighbours[:, :, None], axis=1).mean(axis=1)
    return differences.sum(axis=1) + differences.max(axis=1), ranked


def stretch(references: np.ndarray, k: int) -> np.ndarray:
    distances, ranked = compare(references, references, k)
    neighbours = ranked[:, 1 : k + 1]
    reaches = np.eye(len(references))
    np.put_along_axis(reaches, neighbours, 1, axis=1)
    for _ in range(9):  # each round doubles the length of the paths
        reaches = np.sign(reaches @ reaches)
    together = reaches * reaches.T  # two references are in one group if each reaches the other
    leaving = 1 - np.take_along_axis(together, neighbours, axis=1).mean(axis=1)
    group_mean = together / together.sum(axis=1, keepdims=True)
    own = np.where(group_mean @ leaving <= 0.02, group_mean @ distances / distances.mean(), 1)
    return 1.1 / (own[neighbours].mean(axis=1) + 0.1)


def distance(points: np.ndarray, references: np.ndarray, k: int, wide_k: int) -> np.ndarray:
    distances, ranked = compare(points, references, k)
    return distances * stretch(references, wide_k)[ranked[:, 0]]


def in_nearby_order(points: np.ndarray) -> np.ndarray:
    if len(points) == 1:
        return points
    ordered = points[np.argsort(points[:, np.ptp(points, axis=0).argmax()])]
    return np.vstack([in_nearby_order(half) for half in np.split(ordered, [len(points) // 2])])


def evenly(points: np.ndarray) -> np.ndarray:
    count = min(384, len(points))
    return points[(2 * np.arange(count) + 1) * len(points) // (2 * count)]


def number_near(references: np.ndarray, k: int) -> int:
    by_rank = np.sort(np.abs(references[:, None] - references).sum(axis=2))[:, 1 : k + 1].mean(axis=0)
    return int(np.sum(by_rank <= 2 * by_rank[3]))


def choose_references(points: np.ndarray, k: int) -> np.ndarray:
    ordered = in_nearby_order(points)
    first = distance(ordered, evenly(ordered), k, k)
    factor = max(15 ** (1 / points.shape[1]), 2.5 if number_near(evenly(ordered), k) < k else 1)
    return evenly(ordered[first <= max(factor * np.median(first), np.quantile(first, 0.75, method="higher"))])


def cutoff(distances: np.ndarray, n_columns: int) -> float:
    median, upper, top = np.quantile(distances, [0.5, 0.75, 0.97])
    edge = upper * 8 ** (1 / (n_columns - 0.25))
    tail = max(upper + 4.5 * (upper - median), edge, top)
    fence = max(edge, 2 * upper, upper * (upper / median) ** 2)
    while fence < tail and np.sum(distances > fence / 1.5) > 1.1 * np.sum(distances > fence):
        fence *= 1.5
    return float(min(tail, fence))


def plain_scores(X: np.ndarray) -> np.ndarray:
    points = as_points(X)
    k = min(32, len(X) // 4)
    references = choose_references(points, k)
    distances = distance(points, references, number_near(references, k), k)
    return distances / cutoff(distances, X.shape[1])
