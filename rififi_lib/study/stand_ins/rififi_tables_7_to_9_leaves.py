"""Tables 7 to 9 and Fig. 7: the leaves' sizes, depths and distances."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist, squareform
from sklearn.preprocessing import minmax_scale

from ...forest import RIFIFI
from ...trees.grow import grow_at_random
from ...trees.layout import DEPTH_LIMIT
from ...trees.route import leaf_router
from ..detection import DEFAULTS
from ..experiments import experiment
from ..results import Results, Row
from .draws import FORESTS, GRID, draw, is_needed, is_variant, published_forest


def measure_leaves(
    X: np.ndarray, seed: int, margin: float = 0.05, density_threshold: float = 0.5, max_depth: int = 8
) -> Row:
    """Means over a forest's leaves of more than one row. A leaf's rows are those of its tree's subsample."""
    trees, subsamples = grow_at_random(
        X,
        100,
        min(256, len(X)),
        float(density_threshold),
        max_depth,
        np.random.default_rng(seed),
        margin=margin,
    )
    leaves = leaf_router(trees, X.shape[1]).find_labels(X)
    nodes = np.take_along_axis(leaves.T, subsamples, axis=1) + trees.start[:-1, None]
    has_company = trees.size[nodes] > 1
    kept, leaf = np.unique(nodes[has_company], return_inverse=True)
    rows = X[subsamples[has_company]]
    size = trees.size[kept]
    centres = np.column_stack([np.bincount(leaf, column) / size for column in rows.T])
    centres_by_tree = np.split(centres, np.searchsorted(kept, trees.start[1:-1]))
    return {
        "size": size.mean(),
        "depth": trees.depth[kept].mean(),
        "deepest": np.maximum.reduceat(trees.depth, trees.start[:-1]).mean(),
        "depth_limit": 100 * np.mean(trees.kind[kept] == DEPTH_LIMIT),
        "within": np.mean(np.bincount(leaf, np.linalg.norm(rows - centres[leaf], axis=1)) / size),
        "between": pd.Series([pdist(each).mean() for each in centres_by_tree if len(each) > 1]).mean(),
    }


@experiment("14", **GRID, **DEFAULTS, only=is_needed, quick=lambda cell: not is_variant(cell))
def leaf_statistics(dataset: str, redrawn: int, seed: int, **settings: float) -> Results:
    X = draw(dataset, redrawn, seed).X
    variants: dict[str, Any] = {
        "IF": {"density_threshold": np.inf},
        "RIFIFI": {},
        "deeper": {"max_depth": 15},
    }
    return [{"forest": name} | measure_leaves(X, seed, **settings | own) for name, own in variants.items()]


def scaled_pairs(X: np.ndarray, forest: RIFIFI) -> tuple[np.ndarray, np.ndarray]:
    """The inseparability index and the Euclidean distance of every pair of rows, both min-max scaled."""
    return minmax_scale(squareform(forest.fit(X).inseparability(X), checks=False)), minmax_scale(pdist(X))


@experiment(
    "14", **GRID | {"redrawn": 1}, **DEFAULTS, detectors=FORESTS, quick=lambda cell: not is_variant(cell)
)
def surprising_pairs(dataset: str, redrawn: int, seed: int, **settings: float) -> Results:
    index, distance = scaled_pairs(draw(dataset, redrawn, seed).X, published_forest(seed, **settings))
    return {
        "near_but_apart": 100 * np.mean((distance < 0.1) & (index < 0.1)),
        "far_but_together": 100 * np.mean((distance > 0.25) & (index > 0.5)),
    }
