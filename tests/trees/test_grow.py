"""The growing kernel against the plain-Python grower, the density rule, and scikit-learn's classic trees."""

import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.ensemble import IsolationForest

from rififi_lib import RIFIFI
from rififi_lib.study.datasets import load
from rififi_lib.study.plain import grower as plain_grower
from rififi_lib.trees.density_test import Rule
from rififi_lib.trees.grow import grow_forest
from rififi_lib.trees.layout import CUT, DENSE, DEPTH_LIMIT, ISOLATION, KIND_NAMES
from rififi_lib.trees.random_draws import draw_subsamples, uniform

draw = numba.njit(uniform)  # as plain Python, it would warn of the overflow that it relies on


def states_for(n_trees, seed=0):
    return np.random.default_rng(seed).integers(2**64, size=(n_trees, 1), dtype=np.uint64)


def nested(trees, root, node=0):
    at = root + node
    if trees.kind[at] != CUT:
        return plain_grower.Leaf(KIND_NAMES[trees.kind[at]], trees.size[at])
    children = nested(trees, root, node + 1), nested(trees, root, int(trees.right[at]))
    return plain_grower.Cut(trees.column[at], trees.threshold[at], *children)


@pytest.mark.parametrize("dataset", ["D1", "D5", "wood", "breast", "ionosphere"])
@pytest.mark.parametrize(("margin", "threshold", "depth"), [(0.05, 0.5, 8), (0.1, 1, 12), (0.05, np.inf, 8)])
def test_kernel_builds_the_plain_growers_trees_from_the_same_draws(dataset, margin, threshold, depth):
    X, states = load(dataset).X, states_for(4)
    subsamples = draw_subsamples(len(X), min(256, len(X)), states)
    rule = Rule(np.full(X.shape[1], margin), float(threshold), depth)
    trees, *_ = grow_forest(X, subsamples.copy(), states.copy(), rule, 1)
    for rows, state, root in zip(subsamples, states, trees.start, strict=False):
        plain_rule = plain_grower.our_rule(X[rows], margin, threshold)
        assert nested(trees, root) == plain_grower.grow(X[rows], plain_rule, lambda s=state: draw(s), depth)


tables = arrays(
    np.float64,
    st.tuples(st.integers(2, 120), st.integers(1, 3)),
    elements=st.integers(-60, 60).map(lambda x: x / 7),
    fill=st.nothing(),
)


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(tables, st.floats(0.01, 0.5), st.floats(0, 1.5), st.integers(1, 10))
def test_cuts_obey_the_density_rule_and_leaves_are_of_their_kind(X, margin, threshold, max_depth):
    margins = margin * np.linspace(1, 2, X.shape[1])
    trees = RIFIFI(1, 256, margins, threshold, max_depth, random_state=0).fit(X).trees_
    half_widths = margins / 2 * np.ptp(X, axis=0)

    def is_sparse_around(rows, column, value):
        x, w = rows[:, column], half_widths[column]
        return np.sum((value - w <= x) & (x <= value + w)) <= threshold * margins[column] * len(rows)

    def check(node, rows, depth):
        assert (trees.size[node], trees.depth[node]) == (len(rows), depth)
        assert len(rows) >= 1
        assert (trees.kind[node] == ISOLATION) == (len(rows) == 1)
        assert (trees.kind[node] == DEPTH_LIMIT) == (len(rows) > 1 and depth == max_depth)
        if trees.kind[node] == CUT:
            column, value = trees.column[node], trees.threshold[node]
            assert is_sparse_around(rows, column, value)
            check(node + 1, rows[rows[:, column] < value], depth + 1)
            check(trees.right[node], rows[rows[:, column] >= value], depth + 1)
        if trees.kind[node] == DENSE:
            # Refused values lie at most w from any point, so no empty stretch can be longer than 4w.
            assert np.all(np.diff(np.sort(rows, axis=0), axis=0) <= 4 * half_widths * (1 + 1e-9))

    check(0, X, 0)


def test_most_leaves_of_two_separate_blobs_are_dense():
    X = np.random.default_rng(0).normal(size=(1000, 2)) + np.repeat([[0], [10]], 500, axis=0)
    kinds = RIFIFI(random_state=0).fit(X).leaves().query("size > 1")["kind"]
    classic = RIFIFI(density_threshold=np.inf, random_state=0).fit(X).leaves()["kind"]
    assert (kinds == "dense").mean() > 0.5
    assert not (classic == "dense").any()


def test_subsamples_are_uniform_and_without_replacement():
    subsamples = draw_subsamples(20, 5, states_for(8000))
    assert (np.diff(np.sort(subsamples), axis=1) > 0).all()
    np.testing.assert_allclose(np.bincount(subsamples.ravel()), 2000, rtol=0.08)


@pytest.mark.parametrize("margin", [1e-12, 0.05, 1])
def test_growing_ends_when_values_differ_only_in_their_last_bit(margin):
    X = 1.7e9 + np.spacing(1.7e9) * np.random.default_rng(0).integers(3, size=(300, 2))
    for threshold in (0.5, np.inf):
        assert RIFIFI(margin=margin, density_threshold=threshold).fit(X).leaves()["size"].min() >= 1


@pytest.mark.parametrize("dataset", ["pima", "D3"])
def test_classic_trees_agree_with_scikit_learns_within_its_own_noise(dataset):
    X = load(dataset).X

    def our_depths(seed):
        forest = RIFIFI(density_threshold=np.inf, random_state=seed).fit(X)
        return forest.trees_.depth[forest.trees_.start[:-1] + forest.apply(X)].mean(axis=1)

    def their_depths(seed):
        trees = IsolationForest(random_state=seed).fit(X).estimators_
        return np.mean([tree.tree_.compute_node_depths()[tree.apply(X)] - 1 for tree in trees], axis=0)

    ours, theirs = [our_depths(seed) for seed in range(5)], [their_depths(seed) for seed in range(5)]
    noise = np.mean([np.abs(a - b).mean() for i, a in enumerate(theirs) for b in theirs[:i]])
    gap = np.mean([np.abs(a - b).mean() for a in ours for b in theirs])
    assert gap < 1.2 * noise
