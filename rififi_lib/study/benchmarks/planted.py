"""Generated tables whose anomalies have a known cause, to measure detection and explanation."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

N_ROWS = 3000
N_PLANTED = 60
# (columns, clusters)
LAYOUTS = ((5, 3), (10, 3), (10, 5), (20, 4), (30, 6), (8, 8))
MIXED_CAUSES = ("rare category", "wrong category", "date out of range", "gap")


class Planted(NamedTuple):
    """A table, 1 for each planted row, each row's cluster of origin, and the cells that were changed."""

    X: np.ndarray | pd.DataFrame
    y: np.ndarray
    clusters: np.ndarray
    blamed: np.ndarray


def _correlated(rng: np.random.Generator, shape: tuple[int, int]) -> np.ndarray:
    """Two hidden factors carry 80% of each column's variance."""
    loadings = rng.normal(size=(2, shape[1]))
    loadings /= np.linalg.norm(loadings, axis=0)
    return 0.8**0.5 * rng.normal(size=(shape[0], 2)) @ loadings + 0.2**0.5 * rng.normal(size=shape)


def _non_gaussian(rng: np.random.Generator, shape: tuple[int, int]) -> np.ndarray:
    """Each column is flat, skewed or heavy-tailed."""
    flat = rng.uniform(-(3**0.5), 3**0.5, shape)
    skewed = rng.exponential(size=shape) - 1
    heavy = rng.laplace(scale=0.5**0.5, size=shape)
    return np.choose(rng.integers(3, size=shape[1]), [flat, skewed, heavy])


# One cluster's rows around its centre, with unit variance in every column.
NOISES: dict[str, Callable[[np.random.Generator, tuple[int, int]], np.ndarray]] = {
    "gaussian": lambda rng, shape: rng.normal(size=shape),
    "correlated": _correlated,
    "non-gaussian": _non_gaussian,
}


def planted_local(n_columns: int, n_clusters: int, noise: str = "gaussian", seed: int = 0) -> Planted:
    """Clusters in which the first 60 rows have one or two values from another cluster.

    The other cluster's centre is over 6 away on each such column, so the values look ordinary alone.
    """
    rng = np.random.default_rng(seed)
    centres = rng.uniform(-10, 10, (n_clusters, n_columns))
    clusters = rng.integers(n_clusters, size=N_ROWS)
    X = centres[clusters]
    for cluster, size in enumerate(np.bincount(clusters)):
        X[clusters == cluster] += NOISES[noise](rng, (size, n_columns))
    regular = X.copy()
    blamed = np.zeros(X.shape, dtype=bool)
    for row in range(N_PLANTED):
        distant = np.abs(centres[clusters] - centres[clusters[row]]) > 6
        count = min(rng.integers(1, 3), distant.sum(axis=1).max())
        donor = rng.choice(np.flatnonzero(distant.sum(axis=1) >= count))
        columns = rng.choice(np.flatnonzero(distant[donor]), count, replace=False)
        X[row, columns] = regular[donor, columns]
        blamed[row, columns] = True
    return Planted(X, blamed.any(axis=1).astype(int), clusters, blamed)


def planted_mixed(cause: str, seed: int = 0) -> Planted:
    """Three kinds of machine, in numbers, categories, a flag and a date. The first 15 rows are spoiled.

    `model` follows the kind of machine; `site`, `serviced` and `installed` are unrelated to it.
    """
    rng = np.random.default_rng(seed)
    clusters = rng.integers(3, size=N_ROWS)
    numbers = rng.uniform(-10, 10, (3, 4))[clusters] + rng.normal(size=(N_ROWS, 4))
    models = np.array(["pump", "fan", "press"])
    table = pd.DataFrame(numbers + 20, columns=["pressure", "heat", "speed", "load"]).assign(
        model=models[clusters],
        site=rng.choice(["north", "south", "east", "west"], N_ROWS, p=[0.4, 0.3, 0.2, 0.1]),
        serviced=rng.random(N_ROWS) < 0.7,
        installed=pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(365, size=N_ROWS), unit="D"),
    )
    rows = np.arange(15)
    column, values = {
        "rare category": ("site", rng.choice(["harbour", "depot", "annex"], len(rows))),
        "wrong category": ("model", models[(clusters[rows] + rng.integers(1, 3, len(rows))) % 3]),
        "date out of range": ("installed", table.installed[rows] - pd.Timedelta(days=730)),
        "gap": ("heat", np.nan),
    }[cause]
    table.loc[rows, column] = values
    blamed = np.zeros(table.shape, dtype=bool)
    blamed[rows, table.columns.get_loc(column)] = True
    return Planted(table, blamed.any(axis=1).astype(int), clusters, blamed)


def far_clump(n_columns: int, share: float, seed: int = 0) -> Planted:
    """One Gaussian cloud, but for a share of the rows that lie close together, 8 away in every column."""
    X = np.random.default_rng(seed).normal(size=(N_ROWS, n_columns))
    in_clump = np.arange(N_ROWS) < share * N_ROWS
    X[in_clump] = 8 + 0.3 * X[in_clump]
    return Planted(
        X, in_clump.astype(int), np.zeros(N_ROWS, int), in_clump[:, None].repeat(n_columns, axis=1)
    )


def beside_long_tails(seed: int = 0) -> Planted:
    """Five values lie 8 out in one of three Gaussian columns, beside valid amounts and valid rainfall."""
    rng = np.random.default_rng(seed)
    amounts = rng.lognormal(4, 1.2, N_ROWS)
    rainfall = rng.exponential(5, N_ROWS) * (rng.random(N_ROWS) < 0.1)
    X = np.column_stack([rng.normal(size=(N_ROWS, 3)), amounts, rainfall])
    blamed = np.zeros(X.shape, dtype=bool)
    blamed[:5, 0] = True
    X[blamed] = 8 * rng.choice([-1, 1], 5)
    return Planted(X, blamed.any(axis=1).astype(int), np.zeros(N_ROWS, int), blamed)


def blanked(X: np.ndarray, share: float, seed: int) -> np.ndarray:
    """A copy of X with about `share` of its cells, drawn at random, turned into gaps."""
    return np.where(np.random.default_rng(seed).random(X.shape) < share, np.nan, X)
