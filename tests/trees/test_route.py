"""Leaves and scores against a plain float64 descent."""

import numpy as np
import pytest

from rififi_lib import RIFIFI
from rififi_lib.trees.layout import CUT


def descend(trees, X):
    leaves = np.zeros((len(X), len(trees.start) - 1), int)
    for tree, root in enumerate(trees.start[:-1]):
        for row, x in enumerate(X):
            node = 0
            while trees.kind[root + node] == CUT:
                goes_left = x[trees.column[root + node]] < trees.threshold[root + node]
                node = node + 1 if goes_left else int(trees.right[root + node])
            leaves[row, tree] = node
    return leaves


RNG = np.random.default_rng(0)
TABLES = {
    "gaussian": RNG.normal(size=(1100, 4)),
    "heavy tails": RNG.standard_cauchy(size=(700, 3)),
    "timestamps": 1.7e9 + RNG.normal(size=(700, 2)),
    "tiny": 1e-60 * RNG.normal(size=(700, 2)),
    "wide": RNG.exponential(size=(300, 700)),
    "one column": RNG.exponential(size=(600, 1)),
}
SHALLOW_AND_DEEP = [{}, {"density_threshold": np.inf, "max_samples": 1024, "max_depth": 40}]


@pytest.mark.parametrize("parameters", SHALLOW_AND_DEEP, ids=["swept", "walked"])
@pytest.mark.parametrize("name", TABLES)
def test_leaves_and_scores_are_exactly_those_of_a_plain_descent(name, parameters):
    forest = RIFIFI(7, random_state=0, **parameters).fit(TABLES[name])
    trees, fences = forest.trees_, forest.fences_
    cuts = trees.threshold[trees.kind == CUT][:50]
    on_the_cuts = np.outer(np.r_[cuts, np.nextafter(cuts, -np.inf)], np.ones(forest.n_features_in_))
    X = np.vstack([TABLES[name], on_the_cuts])
    leaves = descend(trees, X)
    far = ((X[:, :, None] < fences.low) | (X[:, :, None] > fences.high)).any(axis=1)
    total = np.where(far, 1, trees.size[trees.start[:-1] + leaves]).sum(axis=1)
    scores = (7 * forest.max_samples_ - (total - 7)) / (7 * forest.max_samples_)
    for layout in (X, np.asfortranarray(X)):
        np.testing.assert_array_equal(forest.apply(layout), leaves)
        np.testing.assert_array_equal(forest.anomaly_score(layout), scores)


@pytest.mark.parametrize(
    "parameters",
    [{"n_estimators": 2, "max_samples": 40_000}, {"n_estimators": 20, "max_samples": 4096, "max_depth": 60}],
    ids=["large leaves", "many cuts"],
)
def test_forests_that_outgrow_16_bits(parameters):
    X = np.random.default_rng(0).exponential(size=(40_000, 1))
    forest = RIFIFI(density_threshold=np.inf, range_tolerance=None, random_state=0, **parameters).fit(X)
    assert forest._size_router.dtype == np.int32 or forest._leaf_router.dtype == np.int32
    trees, leaves = forest.trees_, descend(forest.trees_, X[:300])
    np.testing.assert_array_equal(forest.apply(X[:3000])[:300], leaves)
    sizes = trees.size[trees.start[:-1] + leaves]
    np.testing.assert_allclose(
        forest.anomaly_score(X[:3000])[:300], 1 - (sizes - 1).mean(axis=1) / forest.max_samples_
    )
